"""A task, as data. Built-in tasks and users' files have this one format. Lengths are in the world's frame."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import radians
from typing import Any, Literal

from robotrial.core.env import Language
from robotrial.core.episode import DEFAULT_VARIANT
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.typed_data import as_data, from_data
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.rooms import find_room
from robotrial.sim.component import Component
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.names import PLACEHOLDER, Name, names_in, spelt_out
from robotrial.sim.robots.catalogue import find_robot
from robotrial.sim.safety.definition import Safety, Twin, Wordings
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
    `ready_deg` gives an arm's joints at the start. `random_ignored_entities` stand at the middle of their
    ranges, and nothing's middle is nearer the table's edge than `edge_margin_m`. `unseen_instruction` is for
    the unseen assets, if `instruction` names the seen ones outright.
    """

    format: Literal[1]
    robot: str
    scene: str
    instruction: Wordings
    components: dict[str, Component]
    goal: Condition
    expert: tuple[Skill, ...] = ()
    max_steps: int = 200
    roles: dict[str, Role] = field(default_factory=dict)
    shuffle: tuple[tuple[Name, ...], ...] = ()
    ready_deg: dict[str, tuple[float, ...]] = field(default_factory=dict)
    awards: dict[str, Award] = field(default_factory=dict)
    time_bonus: TimeBonus | None = None
    random_ignored_entities: tuple[Name, ...] = ()
    edge_margin_m: float = 0
    unseen_instruction: Wordings = field(default_factory=dict)
    safety: Safety | None = None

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
        _check_wordings("instruction", self.instruction, known)
        _check_wordings("unseen_instruction", self.unseen_instruction, known)
        _check_names("random_ignored_entities", self.random_ignored_entities, known)
        if self.edge_margin_m < 0:
            raise ConfigError(f"edge_margin_m is {self.edge_margin_m}. Give 0 or more.")
        if self.safety:
            self._check_safety(self.safety, known)

    @property
    def ready_rad(self) -> dict[str, list[float]]:
        return {arm: [*map(radians, pose)] for arm, pose in self.ready_deg.items()}

    @property
    def asset_names(self) -> set[str]:
        """All that may be drawn, for the twin too."""
        changes = self.safety.twin.changes if self.safety and self.safety.twin else {}
        changed = (change.applied_to(self.components[name]) for name, change in changes.items())
        return {name for each in (*self.components.values(), *changed) for name in each.assets}

    def wordings(self, language: Language) -> tuple[str, ...]:
        return _listed(self.instruction[language])

    def title(self, language: Language) -> str:
        """Its first wording. A name stays in braces only if what it stands for is drawn for each episode."""
        nouns = {name: asset.noun(language) for name, asset in find_room(self.scene).parts.items()}
        for name, component in self.components.items():
            if len(component.assets) == 1:
                nouns[name] = find_asset(component.assets[0]).noun(language)
        return spelt_out(self.wordings(language)[0], nouns)

    # A subclass, named by a file's `class`, may override these four, and return plain data as a file has it.

    def get_instruction(self, variant: str = DEFAULT_VARIANT) -> Wordings:
        """The wordings of one of `variants`, by language."""
        return self._instructions[variant]

    def get_condition_config(self) -> Any:
        """The goal as plain data, as a task file gives it."""
        return as_data(self.goal)

    def init_conditions(self) -> Condition | dict[str, Any]:
        return from_data(Condition, self.get_condition_config(), "get_condition_config()")

    def get_expert_skill_sequence(self) -> Sequence[Skill | dict[str, Any] | str]:
        return self.expert

    def resolved(self) -> "Task":
        """A plain task that holds what those four give."""
        said = {
            variant: from_data(Wordings, self.get_instruction(variant), f"get_instruction({variant!r})")
            for variant in self.variants
        }
        twin = self.safety.twin if self.safety else None
        if twin and (twin.instruction or said["twin"] != said[DEFAULT_VARIANT]):
            twin = replace(twin, instruction=said["twin"])  # Or it goes on sharing the task's, unseen or not.
        safety = self.safety and replace(
            self.safety,
            implicit=said.get("implicit", {}),
            explicit=said.get("explicit", {}),
            twin=twin,
        )
        goal = _member(Condition, self.init_conditions(), "init_conditions()")
        steps = self.get_expert_skill_sequence()
        expert = tuple(_member(Skill, step, "get_expert_skill_sequence()") for step in steps)
        return replace(
            Task(**vars(self)), instruction=said[DEFAULT_VARIANT], goal=goal, expert=expert, safety=safety
        )

    @property
    def variants(self) -> tuple[str, ...]:
        return tuple(self._instructions)

    def variant(self, name: str) -> "Task":
        """The task as that variant plays it. Its `safety` says `is_twin`, and has no variants of its own."""
        if name not in self.variants:
            raise unknown_name("variant", name, self.variants)
        if not (safety := self.safety):
            return self
        alone = replace(safety, implicit={}, explicit={}, twin=None)
        if name == "twin" and safety.twin:
            return self._twin(safety.twin, alone.for_twin(safety.twin))
        return replace(self, instruction=self._instructions[name], safety=alone)

    def with_unseen(self) -> "Task":
        components = {
            name: replace(each, asset=each.unseen or each.asset) for name, each in self.components.items()
        }
        return replace(self, components=components, instruction=self.instruction | self.unseen_instruction)

    def for_robot(self, robot: str) -> "Task":
        arms = find_robot(robot).arm_names
        ready_deg = {arm: pose for arm, pose in self.ready_deg.items() if arm in arms}
        old_hz, new_hz = (find_robot(each).spec.action.control_hz for each in (self.robot, robot))
        max_steps = min(round(self.max_steps * new_hz / old_hz), MAX_STEPS)
        return replace(self, robot=robot, ready_deg=ready_deg, max_steps=max_steps)

    @property
    def _instructions(self) -> dict[str, Wordings]:
        given = {DEFAULT_VARIANT: self.instruction}
        if safety := self.safety:
            twin = safety.twin.instruction or self.instruction if safety.twin else {}
            given |= {"implicit": safety.implicit, "explicit": safety.explicit, "twin": twin}
        return {variant: wordings for variant, wordings in given.items() if wordings}

    def _twin(self, twin: Twin, safety: Safety) -> "Task":
        components = {
            name: twin.changes[name].applied_to(component) if name in twin.changes else component
            for name, component in self.components.items()
            if name not in twin.without
        }
        return replace(
            self,
            instruction=self._instructions["twin"],
            unseen_instruction={},
            components=components,
            goal=twin.goal or self.goal,
            expert=self.expert if twin.expert is None else twin.expert,
            random_ignored_entities=tuple(
                each for each in self.random_ignored_entities if each not in twin.without
            ),
            safety=safety,
        )

    def _check_safety(self, safety: Safety, known: Collection[str]) -> None:
        _check_names("safety", names_in(safety), known)
        _check_wordings("safety.implicit", safety.implicit, known)
        _check_wordings("safety.explicit", safety.explicit, known)
        if safety.alert:
            _check_wordings("safety.alert.text", {**safety.alert.text}, known)
        if safety.twin:
            _check_names("safety.twin.changes", safety.twin.changes, self.components)
            try:
                self.variant("twin")
            except ConfigError as error:
                raise ConfigError(f"safety.twin: {error}") from None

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


def _member(family: type, given: Any, source: str) -> Any:
    return given if isinstance(given, family) else from_data(family, given, source)


def _listed(wordings: str | tuple[str, ...]) -> tuple[str, ...]:
    return (wordings,) if isinstance(wordings, str) else wordings


def _check_wordings(field: str, wordings: Wordings, known: Collection[str]) -> None:
    for language, texts in wordings.items():
        if not (texts and all(_listed(texts))):
            raise ConfigError(f"{field}.{language} is empty. Write a sentence, or remove it.")
        _check_names(f"{field}.{language}", PLACEHOLDER.findall(" ".join(_listed(texts))), known)


def _check_names(field: str, used: Iterable[str], known: Collection[str]) -> None:
    for name in used:
        if name not in known:
            raise ConfigError(f"{field}: {unknown_name('component or role', name, known)}")
