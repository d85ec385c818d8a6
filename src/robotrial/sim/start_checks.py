"""What can be wrong with a task's start: overlap, drift, targets out of reach or sight, and a free goal."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import acos, degrees
from typing import Literal

import mujoco
import numpy as np

from robotrial.core.episode import EpisodeId
from robotrial.sim.env import WorldEnv
from robotrial.sim.names import PLACEHOLDER, names_in
from robotrial.sim.safety.visibility import seen_by, unseen_problems
from robotrial.sim.scene import ROBOT
from robotrial.sim.skills.reachability import why_unreachable
from robotrial.sim.things import Thing
from robotrial.sim.world import World

MAX_OVERLAP_M = 0.002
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
    """The faults of one episode's start. `env` is left anywhere."""
    env.reset(episode)
    world, layout = env.world, env.world.layout
    world.arrange(layout)
    world.refresh()
    findings = [*_overlaps(world)]
    env.reset(episode)
    findings += [Finding("hidden", (thing.name,), why) for thing, why in unseen_problems(env)]
    for thing in sorted(_targets(env), key=lambda thing: (_appears_s(world, thing), thing.index)):
        if thing not in world.present:
            _wait(world, _appears_s(world, thing) + _FALL_S - world.time_s)
        # What a belt carries may come into view and reach later; the expert's run tells whether it does.
        if not _rides(world, thing):
            findings += [*_hidden(env, thing), *_unreachable(env, thing)]
    env.reset(episode)
    findings += _drifts(world)
    env.reset(episode)
    return [*findings, *_met_idly(env)]


def _overlaps(world: World) -> Iterator[Finding]:
    """MuJoCo reports no contact between two fixed bodies, so distances are asked for."""
    model, data = world.model, world.data
    is_solid = (model.geom_contype | model.geom_conaffinity) != 0
    geoms = {thing.name: thing.part.collision_geoms for thing in world.present}
    geoms["the robot"] = np.flatnonzero(is_solid & (world.scene.geom_owner == ROBOT))
    standing = {thing.name for thing in world.present if thing.fixed} | {"the robot"}
    for (name, own), (other_name, others) in combinations(geoms.items(), 2):
        if "floor" in (name, other_name) and {name, other_name} <= standing:
            continue  # Furniture is set into the floor to vary its height.
        apart_m = np.linalg.norm(data.geom_xpos[own, None] - data.geom_xpos[others], axis=2)
        near = np.argwhere(apart_m < model.geom_rbound[own, None] + model.geom_rbound[others])
        gaps_m = (mujoco.mj_geomDistance(model, data, own[i], others[j], 0.01, None) for i, j in near)
        if (depth_m := -min(gaps_m, default=0.0)) > MAX_OVERLAP_M:
            detail = f"{name} and {other_name} overlap by {1000 * depth_m:.0f} mm. Move them apart."
            yield Finding("overlap", (name, other_name), detail)


def _drifts(world: World) -> Iterator[Finding]:
    """From where the task put each thing; one that it drops from `z_m` is given time to land."""
    placements = world.layout.placements
    loose = [thing for thing in world.present if not thing.fixed]
    _wait(world, _FALL_S)
    starts = {
        thing: placements[thing.name].pose if placements[thing.name].support else thing.pose
        for thing in loose
    }
    _wait(world, REST_S)
    for thing, start in starts.items():
        moved_m = np.linalg.norm((thing.pos_m - start.pos_m)[:2])
        dropped_m = start.pos_m[2] - thing.pos_m[2]
        turned_deg = degrees(acos(np.clip((np.sum(thing.rot * start.rot) - 1) / 2, -1, 1)))
        has_moved = moved_m > MAX_DRIFT_M or dropped_m > 5 * MAX_DRIFT_M or turned_deg > MAX_TURN_DEG
        if has_moved and not _rides(world, thing):
            detail = (
                f"{thing.name} moves {1000 * np.hypot(moved_m, dropped_m):.0f} mm and turns {turned_deg:.0f} "
                "degrees by itself. Put it wholly on a level support."
            )
            yield Finding("drift", (thing.name,), detail)


def _met_idly(env: WorldEnv) -> Iterator[Finding]:
    steps = min(env.task.max_steps, round((_FALL_S + REST_S) / env.world.step_s))
    if any(env.step(env.world.robot.action_for({})).success for _ in range(steps)):
        detail = (
            f"the goal holds at step {env.world.step} with the robot still, so any policy would succeed. "
            "Ask for more, or start things further apart."
        )
        yield Finding("idle", (), detail)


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


def _wait(world: World, seconds: float) -> None:
    for _ in range(round(seconds / world.step_s)):
        world.advance(world.robot.action_for({}))
