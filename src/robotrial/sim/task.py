"""A task, as data. Built-in tasks and users' files have this one format. Lengths are in the world's frame."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from math import radians
from typing import Literal

from robotrial.core.env import Language
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.rooms import find_room
from robotrial.sim.component import Component
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.names import PLACEHOLDER, Name, names_in
from robotrial.sim.robots.catalogue import find_robot
from robotrial.sim.skills.skill import Skill

MAX_ASSETS = 100
MAX_STEPS = 100_000


@dataclass(frozen=True)
class Role:
    """A name that stands for a component: `one_of` some, or what `then` gives for the asset of `by`."""

    one_of: tuple[Name, ...] = ()
    by: Name | None = None
    then: dict[str, Name] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.one_of) == bool(self.by) or bool(self.by) != bool(self.then):
            raise ConfigError("Give either one_of, or both by and then.")


@dataclass(frozen=True)
class Award:
    """Points that are given once, when the condition first holds, and never withdrawn."""

    when: Condition
    points: float


@dataclass(frozen=True)
class TimeBonus:
    """Paid on success: in full up to the limit, and a point less for each simulated second after it."""

    points: float
    limit_s: float

    def __post_init__(self) -> None:
        if min(self.points, self.limit_s) < 0:
            raise ConfigError("Give 0 or more for points and limit_s.")


@dataclass(frozen=True)
class Task:
    """`{name}` in an instruction is that component's or role's asset, in the instruction's language.

    Of several wordings, one is drawn. The components in each list of `shuffle` exchange places at random.
    `ready_deg` gives an arm's joints at the start.
    """

    format: Literal[1]
    robot: str
    scene: str
    instruction: dict[Language, str | tuple[str, ...]]
    components: dict[str, Component]
    goal: Condition
    expert: tuple[Skill, ...] = ()
    max_steps: int = 200
    roles: dict[str, Role] = field(default_factory=dict)
    shuffle: tuple[tuple[Name, ...], ...] = ()
    ready_deg: dict[str, tuple[float, ...]] = field(default_factory=dict)
    awards: dict[str, Award] = field(default_factory=dict)
    time_bonus: TimeBonus | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.max_steps <= MAX_STEPS:
            raise ConfigError(f"max_steps is {self.max_steps}. Give a number from 1 to {MAX_STEPS}.")
        if sum(len(each.assets) for each in self.components.values()) > MAX_ASSETS:
            raise ConfigError(f"components: there are more than {MAX_ASSETS} assets in all. Remove some.")
        find_robot(self.robot).check_ready(self.ready_rad)
        self._check_components()
        self._check_roles()
        known = [*find_room(self.scene).parts, *self.components, *self.roles]
        _check_names("goal", names_in(self.goal), known)
        _check_names("expert", names_in(self.expert), known)
        _check_names("awards", names_in(tuple(self.awards.values())), known)
        if not (self.instruction and all(self.instruction.values())):
            raise ConfigError("instruction is empty. Write one, as in `instruction: {en: Lift the mug}`.")
        for language in self.instruction:
            for text in self.wordings(language):
                _check_names(f"instruction.{language}", PLACEHOLDER.findall(text), known)

    @property
    def ready_rad(self) -> dict[str, list[float]]:
        return {arm: [*map(radians, pose)] for arm, pose in self.ready_deg.items()}

    def wordings(self, language: Language) -> tuple[str, ...]:
        given = self.instruction[language]
        return (given,) if isinstance(given, str) else given

    def for_robot(self, robot: str) -> "Task":
        arms = find_robot(robot).arm_names
        return replace(
            self, robot=robot, ready_deg={arm: pose for arm, pose in self.ready_deg.items() if arm in arms}
        )

    def _check_components(self) -> None:
        earlier = [*find_room(self.scene).parts]
        for name, component in self.components.items():
            if name in earlier or name in self.roles:
                raise ConfigError(
                    f"components.{name}: a role or a part of the room has that name. Rename it."
                )
            if component.support and component.support not in earlier:
                raise ConfigError(
                    f"components.{name} would rest on {component.support!r}, which is not listed before it. "
                    f"Give z_m, or set `on` to one of: {', '.join(earlier)}."
                )
            earlier.append(name)
        shuffled = [name for names in self.shuffle for name in names]
        _check_names("shuffle", shuffled, self.components)
        supports = {component.on for component in self.components.values()}
        if unfit := [name for name in shuffled if name in supports or shuffled.count(name) > 1]:
            raise ConfigError(f"shuffle: {unfit[0]} is listed twice, or something rests on it. Take it out.")

    def _check_roles(self) -> None:
        for name, role in self.roles.items():
            if name in find_room(self.scene).parts:
                raise ConfigError(f"roles.{name}: a part of the room has that name. Rename it.")
            _check_names(
                f"roles.{name}",
                [*role.one_of, *role.then.values()],
                [*find_room(self.scene).parts, *self.components],
            )
            if role.by:
                _check_names(f"roles.{name}.by", [role.by], self.components)
                covered = {find_asset(asset).name for asset in role.then}
                if missing := [
                    each for each in self.components[role.by].assets if find_asset(each).name not in covered
                ]:
                    raise ConfigError(f"roles.{name}.then says nothing of {missing[0]}. Add it.")


def _check_names(field: str, used: Iterable[str], known: Collection[str]) -> None:
    for name in used:
        if name not in known:
            raise ConfigError(f"{field}: {unknown_name('component or role', name, known)}")
