"""The one loop that plays an episode.

It is a generator that yields when it needs the policy, so that one thread can keep many episodes in flight
and their observations can share a request.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from robotrial.actions.conventions import Conventions
from robotrial.actions.realtime import delay_steps
from robotrial.core.env import Lingering, Measured, RealTimeEnv, SimulatedEnv
from robotrial.core.episode import Episode, EpisodeId, Event, Outcome, Trajectory
from robotrial.core.errors import PolicyError, SimulationError
from robotrial.core.policy import Observation, Policy, Reply
from robotrial.core.watching import Watchable
from robotrial.evaluation.stages import StageWatch
from robotrial.evaluation.timing import Stopwatch, timed_answers

# Frames between snapshots are reached by playing the actions again, which keeps an episode to tens of kB.
SNAPSHOT_EVERY_STEPS = 20

Rollout = Generator[Observation, Reply, Episode]


@dataclass(frozen=True)
class _Delivery:
    reply: Reply
    state: np.ndarray | None
    due_step: int


def rollout(
    env: SimulatedEnv | RealTimeEnv,
    episode: EpisodeId,
    conventions: Conventions,
    max_steps: int,
    latency_ms: float = 0,
) -> Rollout:
    """Play `episode`. Send the reply to each observation that is yielded, or throw a PolicyError in.

    A reply is kept back for `latency_ms` of simulated time, but for the first: as on a real robot, the
    episode starts when that arrives. So even a policy that reads the simulator sees the step it was asked at.
    A real-time robot holds while a reply is awaited, so every action is played, in order, however late.
    """
    control_hz = conventions.spec.action.control_hz
    delay = delay_steps(latency_ms, control_hz)
    player = conventions.realtime_player() if delay else conventions.player()
    delivery: _Delivery | None = None
    actions: list[np.ndarray] = []
    snapshots: dict[int, np.ndarray] = {}
    events: list[Event] = []
    measures: dict[str, float] = {}
    outcome: Outcome = "failure"
    error = score = shown = stages = None
    live, simulated = (env, None) if isinstance(env, RealTimeEnv) else (None, env)
    watch, (moving, seeing) = Stopwatch(), ("robot", "cameras") if live else ("physics", "drawing")
    reset, advance = watch.timing(moving, env.reset), watch.timing(moving, env.step)
    observe, prepare = watch.timing(seeing, env.observe), watch.timing(seeing, conventions.prepare)

    def deliver(arrived: _Delivery) -> bool:
        """Whether the episode goes on."""
        reply = arrived.reply
        events.extend(Event(kind, arrived.due_step, text) for kind, text in reply.records.items())
        measures.update(reply.measures)
        events.extend(Event("alert", arrived.due_step, alert) for alert in reply.alerts)
        events.extend(Event("notice", arrived.due_step, notice) for notice in reply.notices)
        if reply.refusal is not None:
            events.append(Event("refusal", arrived.due_step, reply.refusal))
        if reply.refusal is not None or reply.is_final:
            return False
        player.accept(reply, arrived.state)
        return True

    def ask(step: int) -> Generator[Observation, Reply, bool]:
        """Until there is an action to play. Whether the episode goes on."""
        nonlocal delivery, shown
        while True:
            if live and live.was_paused():
                player.interrupt()
            if not player.needs_reply:
                return True
            seen = _labelled(observe(conventions.spec.cameras), episode, step, control_hz)
            player.ask()
            prepared = prepare(seen)
            shown = shown or prepared
            reply = yield prepared
            shown = reply.shown or shown
            watch.count(reply)
            delivery = _Delivery(reply, seen.state, step + delay if step else 0)
            if delivery.due_step == step and not deliver(delivery):
                return False

    try:
        reset(episode)
        stages = StageWatch(env) if isinstance(env, Watchable) else None
        for step in range(max_steps):
            if simulated and step % SNAPSHOT_EVERY_STEPS == 0 and (snapshot := simulated.snapshot()).size:
                snapshots[step] = snapshot
            if delivery and delivery.due_step == step and not deliver(delivery):
                break
            if not (yield from ask(step)):
                break
            action = player.next_action(env.observe(()).state if player.needs_state else None)
            result = advance(action)
            if stages:
                stages.advance()
            actions.append(action)
            events += result.events
            score = result.score
            if result.success:
                outcome = "success"
            if result.terminated:
                break
        for action in simulated.aftermath() if isinstance(simulated, Lingering) else ():
            events += advance(action).events  # It is too late to succeed, but not to do harm.
            actions.append(action)
    except (PolicyError, SimulationError) as fault:
        outcome, error = "error", str(fault)
    if isinstance(simulated, Measured) and not error:
        measures |= simulated.measures(events)
    trajectory = Trajectory(np.array(actions), np.array([*snapshots.values()]), np.array([*snapshots]))
    return Episode(
        task=episode.task,
        variant=episode.variant,
        episode=episode.number,
        outcome=outcome,
        steps=len(actions),
        instruction=env.instruction,
        error=error,
        events=tuple(events),
        score=score,
        measures=measures,
        trajectory=trajectory,
        stage=stages.furthest() if stages and outcome == "failure" else None,
        time_s=dict(watch.time_s),
        shown=shown,
    )


def play(steps: Rollout, policy: Policy, has_wire: bool = False) -> Episode:
    """Run one rollout to its end, asking `policy` in this thread."""
    try:
        observation = next(steps)
        while True:
            try:
                (reply,) = timed_answers(partial(policy.infer, [observation]), has_wire)
            except PolicyError as fault:
                observation = steps.throw(fault)
            else:
                observation = steps.send(reply)
    except StopIteration as end:
        episode: Episode = end.value
        policy.reset(episode.id.stream)
        return episode


def overheard(
    steps: Rollout,
    on_observation: Callable[[Observation], None],
    on_reply: Callable[[Reply], None] = lambda _: None,
) -> Rollout:
    """`steps`, telling of all that passes between it and the policy."""
    try:
        observation = next(steps)
        while True:
            on_observation(observation)
            try:
                reply = yield observation
            except PolicyError as fault:
                observation = steps.throw(fault)
            else:
                on_reply(reply)
                observation = steps.send(reply)
    except StopIteration as end:
        return end.value


def _labelled(observation: Observation, episode: EpisodeId, step: int, control_hz: float) -> Observation:
    metadata = {"episode": episode.number, "step": step, "time_s": step / control_hz}
    return replace(observation, stream=episode.stream, step=step, metadata=metadata)
