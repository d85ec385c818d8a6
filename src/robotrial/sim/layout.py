"""Drawing an episode's start from its seed: which assets, where they stand, and what the roles stand for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import dist, hypot, radians, sqrt
from typing import TYPE_CHECKING, TypeVar
from zlib import crc32

import numpy as np

from robotrial.core.env import Language
from robotrial.core.errors import ConfigError
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.component import TABLE, Component, Span
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.names import spelt_out
from robotrial.sim.scene import Scene
from robotrial.sim.things import Part

if TYPE_CHECKING:  # A task holds skills and conditions, which work on the world.
    from robotrial.sim.task import Task

_FRESH_STARTS, _TRIES_EACH = 100, 20
_TOUCHING_M = 0.002
_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class Placement:
    part: Part
    pose: Pose
    support: "Placement | None" = None
    appears_s: float = 0

    @cached_property
    def box_m(self) -> tuple[np.ndarray, np.ndarray]:
        """The middle of its bounds in the world, and their half sizes."""
        low_m, high_m = self.part.bounds_m
        return self.pose.pos_m + self.pose.rot @ (low_m + high_m) / 2, (high_m - low_m) / 2

    @cached_property
    def circle_m(self) -> tuple[float, float, float]:
        """The x, y and radius of what holds its bounds, seen from above."""
        (x_m, y_m, _), half_m = (each.tolist() for each in self.box_m)
        return x_m, y_m, hypot(*half_m[:2])

    def stands_on(self, other: "Placement") -> bool:
        return self.support is not None and (self.support is other or self.support.stands_on(other))


@dataclass(frozen=True, eq=False)
class Layout:
    """`placements` are by component, and `roles` give the component that each stands for."""

    task: "Task"
    seed: int
    placements: Mapping[str, Placement]
    roles: Mapping[str, str]
    wording: float
    """From 0 to 1: which of the instruction's wordings."""

    def instruction(self, language: Language) -> str:
        wordings = self.task.wordings(language)
        return self.spelt_out(wordings[int(self.wording * len(wordings))], language)

    def spelt_out(self, text: str, language: Language) -> str:
        """With this episode's nouns for the names in braces."""
        nouns = {name: placement.part.asset.noun(language) for name, placement in self.placements.items()}
        return spelt_out(text, nouns | {role: nouns[name] for role, name in self.roles.items()})


class _MisfitError(Exception):
    """Says which component found no place, and why."""


def draw_layout(task: "Task", scene: Scene, seed: int) -> Layout:
    random = np.random.default_rng(seed)
    # Each component draws for itself, so that a twin that changes or lacks one starts alike in all else.
    own = {name: np.random.default_rng([seed, crc32(name.encode())]) for name in task.components}
    parts = {name: _one_of(scene.alternatives[name], own[name]) for name in task.components}
    roles = {
        name: _one_of(role.one_of, random)
        if role.by is None
        else {find_asset(asset).name: then for asset, then in role.then.items()}[parts[role.by].asset.name]
        for name, role in task.roles.items()
    }
    wording, components = random.random(), _shuffled(task, random)
    misfits: Counter[str] = Counter()
    for _ in range(_FRESH_STARTS):
        try:
            return Layout(
                task, seed, _place_all(scene, components, parts, own, task.edge_margin_m), roles, wording
            )
        except _MisfitError as misfit:
            misfits[str(misfit)] += 1
    raise ConfigError(f"The layout is impossible: {misfits.most_common(1)[0][0]}")


def _one_of(choices: Sequence[_T], random: np.random.Generator) -> _T:
    return choices[int(random.random() * len(choices))]


def _shuffled(task: "Task", random: np.random.Generator) -> dict[str, Component]:
    """Each place in the file's order, under the name of the component that takes it."""
    taker = {name: name for name in task.components}
    for names in task.shuffle:
        taker |= zip(names, (names[index] for index in random.permutation(len(names))), strict=True)
    return {
        taker[name]: place.pinned() if name in task.random_ignored_entities else place
        for name, place in task.components.items()
    }


def _place_all(
    scene: Scene,
    places: Mapping[str, Component],
    parts: Mapping[str, Part],
    randoms: Mapping[str, np.random.Generator],
    edge_margin_m: float,
) -> dict[str, Placement]:
    origin = Pose(np.zeros(3), np.eye(3))
    placed = {name: Placement(scene.alternatives[name][0], origin) for name in scene.room.parts}
    gaps_m: dict[str, float] = {}
    clock_s = 0.0
    for name, place in places.items():
        support, random = placed[place.support] if place.support else None, randoms[name]
        for tries_left in reversed(range(1 if place.is_pinned else _TRIES_EACH)):
            placed[name] = _propose(parts[name], place, support, random)
            try:
                _check_support(placed[name], edge_margin_m if place.support == TABLE else 0)
                for other, gap_m in gaps_m.items() if place.after_s is None else ():
                    is_chosen = place.is_pinned and places[other].is_pinned
                    _check_apart(placed[name], placed[other], None if is_chosen else max(gap_m, place.gap_m))
                break
            except _MisfitError:
                if not tries_left:
                    raise
        if place.after_s is None:
            gaps_m[name] = place.gap_m
        else:
            clock_s += _draw(place.after_s, random)
            placed[name] = replace(placed[name], appears_s=clock_s)
    return placed


def _propose(
    part: Part, place: Component, support: Placement | None, random: np.random.Generator
) -> Placement:
    pos_m = np.zeros(3) if support is None else support.pose.pos_m + support.pose.rot @ support.part.place_m
    for axis, span in enumerate((place.x_m, place.y_m, place.z_m)):
        if span is not None:
            pos_m[axis] = _draw(span, random)
    return Placement(part, Pose(pos_m, about_z(radians(_draw(place.yaw_deg, random)))), support)


def _draw(span: Span, random: np.random.Generator) -> float:
    return random.uniform(*span) if isinstance(span, tuple) else span


def _check_support(placement: Placement, margin_m: float) -> None:
    if (support := placement.support) is None:
        return
    centre_m = (support.pose.inverse() @ placement.pose).pos_m[:2]
    low_m, high_m = support.part.bounds_m[:, :2]
    inside_m = min(*(centre_m - low_m), *(high_m - centre_m))
    if inside_m < margin_m:
        where = "off" if inside_m < 0 else "nearer than edge_margin_m to"
        raise _MisfitError(
            f"{placement.part.name} is {where} the edge of {support.part.name}. Change x_m or y_m."
        )


def _check_apart(new: Placement, old: Placement, gap_m: float | None) -> None:
    """Their bounds must be `gap_m` apart. None is for two pinned ones: they may touch, and furniture nest."""
    (*new_m, new_radius_m), (*old_m, old_radius_m) = new.circle_m, old.circle_m
    if dist(new_m, old_m) > sqrt(2) * (new_radius_m + old_radius_m + (gap_m or 0)):
        return  # So far apart that it shows along one of the two axes of either.
    if new.stands_on(old) or (gap_m is None and new.part.dof is None and old.part.dof is None):
        return
    (new_centre_m, new_half_m), (old_centre_m, old_half_m) = new.box_m, old.box_m
    axes = np.vstack([new.pose.rot.T, old.pose.rot.T[:2]])
    reach_m = abs(axes @ new.pose.rot) @ new_half_m + abs(axes @ old.pose.rot) @ old_half_m
    clear_m = abs(axes @ (new_centre_m - old_centre_m)) - reach_m
    if clear_m[2] < -_TOUCHING_M and clear_m[[0, 1, 3, 4]].max() < (gap_m or -_TOUCHING_M):
        raise _MisfitError(
            f"{new.part.name} has no room beside {old.part.name}. "
            "Move one, widen its x_m or y_m, or lower gap_m."
        )
