"""What `run.json` says of a run, and its conventions in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from robotrial.actions.realtime import describe_latency
from robotrial.api.resolve.entrants import Entrant
from robotrial.api.running.calls import present_call
from robotrial.api.running.manner import Manner
from robotrial.core.spec import Spec
from robotrial.evaluation.run import FORMAT, PlannedTask, Run
from robotrial.reporting.command import without_secrets
from robotrial.version import __version__


def describe_run(
    entrant: Entrant,
    env: Spec,
    plan: Sequence[PlannedTask],
    manner: Manner,
    versions: Mapping[str, str],
    **options: Any,
) -> Run:
    checkpoint = manner.hints.get("checkpoint")
    addresses = [without_secrets(server.address) for server in entrant.servers if server.address]
    return Run(
        format=FORMAT,
        robotrial=__version__,
        settings={
            "policy": entrant.name,
            "privileged": entrant.make_policy is None,
            "can_alert": entrant.can_alert,
            **manner.settings,
            "max_steps": manner.max_steps,
            "latency_ms": manner.latency_ms,
            "conventions": entrant.conventions.settings(),
        },
        options={
            "address": ", ".join(addresses) or None,
            "checkpoint": checkpoint and str(checkpoint),
            **options,
            "timeout_s": manner.timeout_s,
            "videos": manner.videos,
            "call": present_call(),
            "against": manner.against and str(manner.against.root),
        },
        versions=dict(versions),
        env_spec=env,
        policy_spec=entrant.conventions.spec,
        conventions={
            **policy_in_words(entrant, manner.hints),
            **describe_latency(manner.latency_ms, env.action.control_hz),
            **manner.rules,
            "step limit": manner.rules.get("step limit") or _limit_in_words(plan, manner.max_steps),
        },
        tasks=tuple(plan),
    )


def policy_in_words(entrant: Entrant, hints: Mapping[str, Any]) -> dict[str, str]:
    if not entrant.in_worker:
        return entrant.conventions.describe()
    words = "built in: it is shown no images, and acts in the benchmark's own conventions"
    if entrant.address:
        words = (
            "a planner: it sees the start, and privileged skills that read the simulator carry out its plan"
        )
    elif entrant.make_policy is None:
        words += "; privileged, since it reads the simulator's state"
    if unused := [f"--{name.replace('_', '-')}" for name, hint in hints.items() if hint]:
        words += f"; so {', '.join(unused)} has no effect"
    return {"policy": words}


def _limit_in_words(plan: Sequence[PlannedTask], max_steps: int | None) -> str:
    limits = " or ".join(map(str, sorted({task.max_steps for task in plan})))
    return f"{limits} (from {'--max-steps' if max_steps else 'the benchmark'})"
