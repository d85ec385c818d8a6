"""Named sets of conventions, each following one project's own evaluation client. Presets are plain data."""

from dataclasses import dataclass, field, replace
from typing import Literal

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.grippers import GripperRule
from robotrial.actions.images import ResizeMethod
from robotrial.actions.normalization import Normalization
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.spec import Gripper, Spec


@dataclass(frozen=True)
class Preset:
    """A policy's `spec`, and the steps between it and an environment, in the order in which they apply.

    Flips, the choice and order of cameras, state and action columns, and gripper signs are not steps: they
    follow from comparing `spec` with the environment's. `family` is the kind of server that it is for.
    `resize_by_dialect` replaces `resize` for the server generations whose clients differ.
    """

    name: str
    spec: Spec
    family: Literal["starvla", "openpi"] | None = None
    resize: ResizeMethod = "pil_bilinear"
    resize_by_dialect: dict[str, ResizeMethod] = field(default_factory=dict)
    normalize_state: bool = False
    normalization: Normalization = field(default_factory=Normalization)
    absolute: ToAbsolute | None = None
    schedule: Schedule = field(default_factory=Schedule)
    ensemble: Ensemble | None = None
    gripper: GripperRule = field(default_factory=GripperRule)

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


# Both projects turn robosuite's raw frames, which are upside down, by 180 degrees. That leaves them mirrored.
_LIBERO_VIEW = replace(LIBERO_SPEC, image_size=(224, 224), image_orientation="mirrored")
_STARVLA_LIBERO_ACTION = replace(LIBERO_SPEC.action, grippers=(Gripper(6, open=1.0, closed=0.0),))

PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            name="starvla-libero",
            spec=replace(_LIBERO_VIEW, action=_STARVLA_LIBERO_ACTION, state=()),
            family="starvla",
            resize_by_dialect={"starvla-1": "area", "starvla-2": "area"},
            normalization=Normalization("starvla_client", "min_max", binary_columns=(6,)),
            schedule=Schedule(aligned=True),
            gripper=GripperRule("threshold"),
        ),
        Preset(
            name="starvla-pi05-libero",
            spec=replace(_LIBERO_VIEW, action=_STARVLA_LIBERO_ACTION),
            family="starvla",
            resize="pad",
            normalize_state=True,
            normalization=Normalization("openpi", "q99"),
            schedule=Schedule(rows=5),
            gripper=GripperRule("threshold"),
        ),
        Preset(
            name="openpi-libero",
            spec=_LIBERO_VIEW,
            family="openpi",
            resize="pad",
            normalization=Normalization("openpi"),
            schedule=Schedule(rows=5),
        ),
    )
}


def get_preset(name: str) -> Preset:
    """The preset of that name. Raises ConfigError, listing the choices, if there is none."""
    if name not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return PRESETS[name]
