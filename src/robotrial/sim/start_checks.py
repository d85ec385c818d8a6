"""What can be wrong with a task's start: overlap, drift, targets out of reach or sight, and a free goal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import degrees
from typing import Literal

import numpy as np

from robotrial.core.episode import EpisodeId
from robotrial.sim.env import WorldEnv
from robotrial.sim.geometry import Pose
from robotrial.sim.names import PLACEHOLDER, names_in
from robotrial.sim.overlaps import overlaps
from robotrial.sim.safety.visibility import seen_by, unseen_problems
from robotrial.sim.skills.poses import angle_rad
from robotrial.sim.skills.reachability import why_unreachable
from robotrial.sim.things import Thing
from robotrial.sim.world import World

REST_S, MAX_DRIFT_M, MAX_TURN_DEG = 2.0, 0.002, 2.0
MIN_SHARE_OF_PICTURE = 2e-4
"""Ten pixels at 224x224."""
_FALL_S = 1.0


@dataclass(frozen=True)
class Finding:
    check: Literal["overlap", "drift", "unreachable", "hidden", "idle"]
    things: tuple[str, ...]
    detail: str


def check_start(env: WorldEnv, episode: EpisodeId) -> list[Finding]:
    """The faults of one episode's start. `env` is left anywhere; it raises if it refuses the start."""
    world = env.world
    world.arrange(env.layout_of(episode))
    findings = [Finding("overlap", each.names, str(each)) for each in overlaps(world)]
    env.reset(episode)
    findings += [Finding("hidden", (thing.name,), why) for thing, why in unseen_problems(env)]
    for thing in sorted(_targets(env), key=lambda thing: (_appears_s(world, thing), thing.index)):
        if thing not in world.present:
            world.wait(_appears_s(world, thing) + _FALL_S - world.time_s)
        # What a belt carries may come into view and reach later; the expert's run tells whether it does.
        if not _rides(world, thing):
            findings += [*_hidden(env, thing), *_unreachable(env, thing)]
    env.reset(episode)
    return [*findings, *_when_left_alone(env)]


def _when_left_alone(env: WorldEnv) -> Iterator[Finding]:
    """Drift is from where the task put each thing; one that it drops from `z_m` is given time to land."""
    world, placements = env.world, env.world.layout.placements
    loose = [thing for thing in world.present if not thing.fixed]
    successes = _keep_still(env, _FALL_S)
    starts = {
        thing: placements[thing.name].pose if placements[thing.name].support else thing.pose
        for thing in loose
    }
    successes += _keep_still(env, REST_S)
    yield from _drifts(world, starts)
    if any(successes[: env.task.max_steps]):
        detail = (
            f"the goal holds at step {successes.index(True) + 1} with the robot still, so any policy would "
            "succeed. Ask for more, or start things further apart."
        )
        yield Finding("idle", (), detail)


def _keep_still(env: WorldEnv, seconds: float) -> list[bool]:
    """Whether the goal held, at each step."""
    steps = range(round(seconds / env.world.step_s))
    return [bool(env.step(env.world.robot.action_for({})).success) for _ in steps]


def _drifts(world: World, starts: Mapping[Thing, Pose]) -> Iterator[Finding]:
    for thing, start in starts.items():
        moved_m = np.linalg.norm((thing.pos_m - start.pos_m)[:2])
        dropped_m = start.pos_m[2] - thing.pos_m[2]
        turned_deg = degrees(angle_rad(thing.rot, start.rot))
        has_moved = moved_m > MAX_DRIFT_M or dropped_m > 5 * MAX_DRIFT_M or turned_deg > MAX_TURN_DEG
        if has_moved and not _rides(world, thing):
            detail = (
                f"{thing.name} moves {1000 * np.hypot(moved_m, dropped_m):.0f} mm and turns {turned_deg:.0f} "
                "degrees by itself. Put it wholly on a level support."
            )
            yield Finding("drift", (thing.name,), detail)


def _hidden(env: WorldEnv, thing: Thing) -> Iterator[Finding]:
    """No camera of the robot's sees the floor, so of a thing there it is enough that an onlooker would."""
    robot = env.world.scene.robot
    is_shards = env.task.components[thing.name].state.broken
    if is_shards and any(thing in seen_by(env, camera, [thing]) for camera in robot.spec.cameras):
        return
    is_on_floor = env.task.components[thing.name].on == "floor" and not thing.fixed
    cameras = (*robot.spec.cameras, *(robot.spare_cameras if is_on_floor else ()))
    for camera in cameras:
        env.cameras.aim(env.world.data, camera, env.consequences.draw)
        if np.isin(env.cameras.geoms(), thing.part.visual_geoms).mean() >= MIN_SHARE_OF_PICTURE:
            return
    detail = f"{thing.name} cannot be seen from {' or '.join(cameras)}. Move it, or what hides it."
    yield Finding("hidden", (thing.name,), detail)


def _unreachable(env: WorldEnv, thing: Thing) -> Iterator[Finding]:
    if reason := why_unreachable(env, thing):
        yield Finding("unreachable", (thing.name,), reason)


def _targets(env: WorldEnv) -> set[Thing]:
    """What the instruction, the goal or the expert names."""
    task = env.task
    texts = [text for language in task.instruction for text in task.wordings(language)]
    names = [*names_in((task.goal, task.expert)), *PLACEHOLDER.findall(" ".join(texts))]
    return {thing for thing in map(env.world.thing, names) if thing.name in task.components}


def _appears_s(world: World, thing: Thing) -> float:
    return world.layout.placements[thing.name].appears_s


def _rides(world: World, thing: Thing) -> bool:
    components = world.layout.task.components
    return any(
        other.name in components and components[other.name].belt_m_s for other in world.touching(thing)
    )
