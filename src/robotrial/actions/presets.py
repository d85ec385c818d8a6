"""Named sets of conventions, each following one project's own evaluation client. Presets are plain data."""

from dataclasses import dataclass, field, replace
from typing import Literal

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.grippers import GripperRule
from robotrial.actions.images import ResizeMethod
from robotrial.actions.normalization import Normalization
from robotrial.core.errors import unknown_name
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
