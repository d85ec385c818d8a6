"""Named sets of conventions. A preset is a YAML file, and the built-in ones are read as a user's is."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from yaml import MappingNode, Node

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.controller import Controller
from robotrial.actions.grippers import GripperRule
from robotrial.actions.images import ResizeMethod
from robotrial.actions.normalization import Normalization
from robotrial.actions.relative import ToRelative
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.spec import ActionSpec, Gripper, Spec
from robotrial.core.typed_yaml import YamlReader, choose, field_names, is_null

FORMAT = 1
SUFFIXES = (".yaml", ".yml")
_BUILT_IN = Path(__file__).with_name("builtin")
_RANGE = re.compile(r"(.*?)(\d{1,3})\.\.(\d{1,3})(\D*)")


@dataclass(frozen=True)
class Preset:
    """A policy's `spec`, and the steps between it and an environment, in the order in which they apply.

    Flips, the choice and order of cameras, state and action columns, rotation formats and gripper signs are
    not steps: they follow from comparing `spec` with the environment's. `environment` is that side for a
    user's own loop; a benchmark brings its own. `family` is the kind of server that the preset is for.
    `resize_by_dialect` replaces `resize` for the server generations whose clients differ. With `overrule` the
    preset is followed even where the policy or its checkpoint says otherwise.
    """

    name: str
    spec: Spec
    description: str = ""
    environment: Spec | None = None
    family: Literal["starvla", "openpi", "vla-eval"] | None = None
    overrule: bool = False
    camera_order: tuple[str, ...] = ()
    color_order: Literal["rgb", "bgr"] = "rgb"
    redraw: bool = False
    crop: float = 1.0
    resize: ResizeMethod = "pil_bilinear"
    resize_by_dialect: dict[str, ResizeMethod] = field(default_factory=dict)
    normalize_state: bool = False
    request_keys: dict[str, str] = field(default_factory=dict)
    unnorm_key: str | None = None
    normalization: Normalization = field(default_factory=Normalization)
    absolute: ToAbsolute | None = None
    schedule: Schedule = field(default_factory=Schedule)
    ensemble: Ensemble | None = None
    action_scale: float = 1.0
    gripper: GripperRule = field(default_factory=GripperRule)
    relative: ToRelative | None = None
    controller: Controller | None = None
    clip: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        action = self.spec.action
        columns = {
            "normalization.binary_columns": self.normalization.binary_columns,
            "normalization.raw_columns": self.normalization.raw_columns,
            "absolute.state": range(len(self.absolute.state) if self.absolute else 0),
        }
        for name, used in columns.items():
            if not set(used) <= set(range(len(action.names))):
                raise ConfigError(
                    f"{name} is for columns {list(used)}, but the policy's action has only "
                    f"{len(action.names)}. Check that the checkpoint and the preset are this robot's."
                )
        if self.absolute and action.mode != "delta":
            raise ConfigError(
                "The preset makes actions absolute, but its spec says they are. Remove `absolute`."
            )
        if self.relative and self.controller and self.controller.takes:
            raise ConfigError("Both `relative` and controller.takes would convert the actions. Remove one.")
        if self.camera_order and sorted(self.camera_order) != sorted(self.spec.cameras):
            raise ConfigError(
                f"camera_order is {list(self.camera_order)}. Give the policy's cameras, "
                f"{', '.join(self.spec.cameras)}, once each and in any order."
            )
        if not 0 < self.crop <= 1:
            raise ConfigError(
                f"crop is {self.crop}. Give the share of each side to keep, above 0 and up to 1."
            )
        if not self.action_scale > 0:
            raise ConfigError(f"action_scale is {self.action_scale}. Give a number above 0.")
        if self.clip and not self.clip[0] < self.clip[1]:
            raise ConfigError(f"clip is {list(self.clip)}. Give the lowest value and then the highest.")
        sent = (*self.spec.cameras, "state", "instruction")
        if unknown := [name for name in self.request_keys if name not in sent]:
            raise unknown_name("input for request_keys", unknown[0], sent)

    @property
    def acts_on_state(self) -> bool:
        """Whether its actions cannot be played without the environment's state."""
        return bool(self.absolute or self.relative or self.controller)

    def steered(self, env: Spec) -> ActionSpec:
        """The conventions into which the policy's actions are converted."""
        if self.relative:
            return self.relative.targets(env.action, self.spec.action.units)
        return (self.controller and self.controller.takes) or env.action


PresetSource = str | PathLike[str] | Preset


@cache
def preset_names() -> tuple[str, ...]:
    """The built-in presets. Files that start with an underscore only hold what several of them share."""
    return tuple(sorted(file.stem for file in _BUILT_IN.glob("[!_]*.yaml")))


def get_preset(name: PresetSource) -> Preset:
    """A built-in preset, or the one in a .yaml file. Reading a file imports any controller that it names."""
    if isinstance(name, Preset):
        return name
    path = Path(name)
    if path.suffix.lower() in SUFFIXES:
        return _PresetReader(path.expanduser()).preset(path.name)
    if str(name).lower() not in preset_names():
        raise unknown_name("preset", str(name), [*preset_names(), "FILE.yaml"])
    return _built_in(str(name).lower())


@cache
def _built_in(name: str) -> Preset:
    return _PresetReader(_BUILT_IN / f"{name}.yaml").preset(name)


class _PresetReader(YamlReader):
    """A file differs from the dataclasses only where that makes it shorter or safer to extend."""

    def preset(self, name: str) -> Preset:
        with self.at(self.root, ""):
            self._check_format()
            known = ["format", "extends", "policy", *field_names(Preset)[2:]]
            entries = self.entries(self.root, "", known)
            del entries["format"]
            base = self._base(entries.pop("extends")) if "extends" in entries else None
            environment = base.environment if base else None
            if "environment" in entries:
                environment = self.read(entries.pop("environment"), Spec | None, "environment", environment)
            # Extending starts from the base's policy, so that describing another robot never changes it.
            spec = base.spec if base else environment
            if "policy" in entries:
                spec = self.read(entries.pop("policy"), Spec, "policy", spec)
            if spec is None:
                raise ConfigError("It describes no robot. Add `extends`, `environment` or `policy`.")
            controller = (
                self._controller(entries.pop("controller"), spec) if "controller" in entries else None
            )
            given = {"name": name, "spec": spec, "environment": environment, "controller": controller}
            if base and "resize" in entries:  # The base's exceptions would quietly overrule it.
                base = replace(base, resize_by_dialect={})
            return self.build(Preset, entries, "", base, **given)

    def _check_format(self) -> None:
        node = {name.lower(): node for name, node in self.entries(self.root, "").items()}.get("format")
        if node is None:
            raise ConfigError(f"It has no `format`. Start it with the line `format: {FORMAT}`.")
        if (found := self.read(node, int, "format")) != FORMAT:
            raise ConfigError(
                f"Its format is {found}, but this robotrial reads {FORMAT}. Update robotrial, or the file."
            )

    def _base(self, node: Node) -> Preset:
        name = self.read(node, str, "extends")
        with self.at(node, "extends"):
            if self.file.parent != _BUILT_IN:
                name = choose("built-in preset", name, preset_names())
        return _built_in(name)

    def _controller(self, node: Node, policy: Spec) -> Controller | None:
        if is_null(node):
            return None
        is_short = not isinstance(node, MappingNode)
        entries = {"source": node} if is_short else self.entries(node, "controller", field_names(Controller))
        given = {}
        if "source" in entries:
            source = self.read(entries.pop("source"), str, "controller.source")
            location, _, name = source.rpartition(":")
            if location.lower().endswith(".py"):
                source = f"{self.file.absolute().parent / Path(location).expanduser()}:{name}"
            given["source"] = source
        if "takes" in entries:
            given["takes"] = self.read(entries.pop("takes"), ActionSpec, "controller.takes", policy.action)
        with self.at(node, "controller"):
            return self.build(Controller, entries, "controller", **given)

    def _convert(self, node: Node, kind: Any, field: str, base: Any) -> Any:
        if kind is ActionSpec:
            return self._action(node, field, base)
        value = super()._convert(node, kind, field, base)
        if type(value) is not tuple:
            return value
        items = []
        for names in map(_expanded, value):
            self._count(len(names) - 1, field)
            items += names
        return tuple(items)

    def _action(self, node: Node, field: str, base: ActionSpec | None) -> ActionSpec:
        """Grippers are given by their column's name, so that they follow it when columns are reordered."""
        entries = self.entries(node, field, field_names(ActionSpec))
        changes = entries.pop("grippers", None)
        action: ActionSpec = self.build(ActionSpec, entries, field, base, grippers=())
        grippers = {base.names[gripper.column]: gripper for gripper in base.grippers} if base else {}
        for name, ends in (
            self.entries(changes, f"{field}.grippers", action.names) if changes else {}
        ).items():
            place, earlier = f"{field}.grippers.{name}", grippers.pop(name, None)
            if not is_null(ends):
                with self.at(ends, place):
                    values = self.entries(ends, place, ("open", "closed"))
                    grippers[name] = self.build(Gripper, values, place, earlier, column=0)
        placed = [
            replace(grippers[name], column=at) for at, name in enumerate(action.names) if name in grippers
        ]
        return replace(action, grippers=tuple(placed))


def _expanded(item: Any) -> list[Any]:
    """`joint_0..2` stands for joint_0, joint_1 and joint_2."""
    if not (found := isinstance(item, str) and len(item) < 200 and _RANGE.fullmatch(item)):
        return [item]
    start, first, last, end = found.groups()
    if int(first) > int(last):
        raise ConfigError(f"{item} counts down. Put the lower number first, or list each name.")
    return [f"{start}{number}{end}" for number in range(int(first), int(last) + 1)]
