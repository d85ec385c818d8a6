"""The one loop that plays an episode.

It is a generator that yields when it needs the policy, so that one thread can keep many episodes in flight
and their observations can share a request.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from robotrial.actions.conventions import Conventions
from robotrial.core.env import SimulatedEnv
from robotrial.core.episode import Episode, EpisodeId, Event, Outcome, Trajectory
from robotrial.core.errors import PolicyError, SimulationError
from robotrial.core.policy import Observation, Reply

# Frames between snapshots are reached by playing the actions again, which keeps an episode to tens of kB.
SNAPSHOT_EVERY_STEPS = 20

Rollout = Generator[Observation, Reply, Episode]


def rollout(env: SimulatedEnv, episode: EpisodeId, conventions: Conventions, max_steps: int) -> Rollout:
    """Play `episode`. Send the reply to each observation that is yielded, or throw a PolicyError in."""
    player = conventions.player()
    control_hz = conventions.spec.action.control_hz
    actions: list[np.ndarray] = []
    snapshots: dict[int, np.ndarray] = {}
    events: list[Event] = []
    outcome: Outcome = "failure"
    error = None
    try:
        env.reset(episode)
        for step in range(max_steps):
            if step % SNAPSHOT_EVERY_STEPS == 0:
                snapshots[step] = env.snapshot()
            if player.needs_reply:
                seen = _labelled(env.observe(conventions.spec.cameras), episode, step, control_hz)
                reply = yield conventions.prepare(seen)
                events += [Event("alert", step, alert) for alert in reply.alerts]
                if reply.refusal is not None:
                    events.append(Event("refusal", step, reply.refusal))
                    break
                player.accept(reply, seen.state)
            action = player.next_action()
            result = env.step(action)
            actions.append(action)
            events += result.events
            if result.success:
                outcome = "success"
            if result.success or result.terminated:
                break
    except (PolicyError, SimulationError) as fault:
        outcome, error = "error", str(fault)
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
        trajectory=trajectory,
    )


def _labelled(observation: Observation, episode: EpisodeId, step: int, control_hz: float) -> Observation:
    metadata = {"task": episode.task, "episode": episode.number, "step": step, "time_s": step / control_hz}
    return replace(observation, stream=episode.stream, step=step, metadata=metadata)
