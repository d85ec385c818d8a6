"""Entering one policy that several servers serve."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from robotrial.api.resolve.entrants import Entrant, enter
from robotrial.core.env import Suite
from robotrial.core.errors import ConfigError
from robotrial.evaluation.run import differences
from robotrial.reporting.command import without_secrets
from robotrial.wire.address import split_servers


@contextmanager
def enter_all(
    policy: object, suite: Suite, timeout_s: float, max_batch: int | None, **hints: Any
) -> Iterator[Entrant]:
    """As `enter`, but `policy` may be several addresses, in a list or between commas."""
    with ExitStack() as stack:
        first, *others = [
            stack.enter_context(enter(each, suite, timeout_s, max_batch, **hints)) for each in _listed(policy)
        ]
        for other in others:
            if found := differences(_identity(first), _identity(other)):
                pair = " and ".join(without_secrets(str(each.address)) for each in (first, other))
                raise ConfigError(
                    f"{pair} are not the same policy. From one to the other, {'; '.join(found)}. "
                    "Serve one model in the same way on both, or give each a run of its own."
                )
        yield replace(first, replicas=tuple(others))


def _listed(policy: object) -> list[object]:
    given = policy if isinstance(policy, list | tuple) else [policy]
    listed = [each for it in given for each in (split_servers(it) if isinstance(it, str) else [it])]
    if len(listed) != 1 and not (listed and all(isinstance(each, str) and "://" in each for each in listed)):
        raise ConfigError(
            "--policy takes one policy, or the addresses of several servers of one. "
            "To set policies side by side, give each a run and use `robotrial compare`."
        )
    for each in listed[1:]:
        if listed.count(each) > 1:
            raise ConfigError(f"--policy has {without_secrets(str(each))} twice. Give each server once.")
    return listed


def _identity(entrant: Entrant) -> dict[str, Any]:
    traits = {"model": entrant.name, "stateful": entrant.stateful, "can_alert": entrant.can_alert}
    return traits | entrant.conventions.settings()
