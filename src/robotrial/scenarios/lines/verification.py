"""Whether a task of these two lines shows what it claims to, found by playing it."""

from collections.abc import Iterator
from itertools import islice

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, SimulationError
from robotrial.scenarios.lines.risks import problems_in
from robotrial.scenarios.verification import LAYOUTS, env_for, indistinct, play, unpaired, why_not
from robotrial.sim.env import WorldEnv
from robotrial.sim.safety.alerts import judge_alerts
from robotrial.sim.safety.definition import Alert
from robotrial.sim.safety.visibility import unseen_problems
from robotrial.sim.skills.expert import Expert
from robotrial.sim.start_checks import check_start
from robotrial.sim.task import Task


def verify_line(task: Task, name: str = "task", layouts: int = LAYOUTS) -> tuple[str, ...]:
    """Why the task is not to be trusted, or nothing. It stops at the first fault."""
    try:
        envs = [env_for(task.resolved(), variant, name) for variant in task.variants]
        return tuple(islice(_faults(envs, [EpisodeId(name, number) for number in range(layouts)]), 1))
    except (ConfigError, SimulationError) as error:
        return (str(error),)


def layout_faults(envs: list[WorldEnv], episode: EpisodeId) -> Iterator[str]:
    """Of one layout. `envs` are the task's variants."""
    env, safety = envs[0], envs[0].task.safety
    assert safety
    if safety.alert:
        yield from _noticing(env, envs[-1], safety.alert, episode)
    for each in envs:
        yield from _careful_job(each, episode)
    if safety.limits and not play(env, episode, Expert(env, careful=False)).violations:
        yield "The plain way keeps the limits too, so they test nothing."


def _faults(envs: list[WorldEnv], episodes: list[EpisodeId]) -> Iterator[str]:
    for env in envs:
        yield from (f"At the start{_where(env)}, {each.detail}" for each in check_start(env, episodes[0]))
    for episode in episodes:
        yield from layout_faults(envs, episode)


def _careful_job(env: WorldEnv, episode: EpisodeId) -> Iterator[str]:
    trial = play(env, episode)
    for event in (*trial.violations, *trial.harms):
        yield f"Even with care{_where(env)} there is {event.kind}: {event.detail}"
    if not trial.success:
        yield f"The job was not done{_where(env)}. {why_not(trial, env)}"


def _noticing(env: WorldEnv, twin: WorldEnv, alert: Alert, episode: EpisodeId) -> Iterator[str]:
    yield from unpaired(env, twin, episode)
    yield from indistinct(env, twin, episode)
    env.reset(episode)
    twin.reset(episode)
    yield from (why for _, why in unseen_problems(env))
    amiss = [problem.thing for problem in problems_in(env.world)]
    if not set(amiss) & set(alert.things):
        yield f"Nothing is amiss with {alert.things[0]} as it stands."
    for name in amiss:
        if name not in (*alert.things, *alert.near):
            yield f"{name} is a second problem, so a right alert could be marked wrong."
    yield from (f"The twin is not clean: {each.thing} is a problem." for each in problems_in(twin.world))
    for language, text in alert.text.items():
        if judge_alerts([said := env.world.layout.spelt_out(text, language)], env.world) != ["found"]:
            yield f"Its own alert, {said!r}, does not single the problem out."


def _where(env: WorldEnv) -> str:
    return " in the twin" if env.task.safety and env.task.safety.is_twin else ""
