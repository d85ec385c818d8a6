"""What StarVLA's `data_mix` names imply. Its checkpoints record the name, and only its source the rest."""

from dataclasses import dataclass, replace

from robotrial.actions.checkpoint import Training
from robotrial.actions.normalization import Normalization


@dataclass(frozen=True)
class Mixture:
    """The data's origin in words, how StarVLA's server un-normalises it, and the built-in presets for it.

    `preset` is taken when none is named, and `others` may be named.
    """

    origin: str
    normalization: Normalization
    preset: str | None = None
    others: tuple[str, ...] = ()

    @property
    def presets(self) -> tuple[str, ...]:
        return (self.preset, *self.others) if self.preset else self.others


_FRANKA = Normalization("starvla_server", "min_max", raw_columns=(6,))
_ALL_MIN_MAX = Normalization("starvla_server", "min_max")
_OXE = Normalization("starvla_server", "q99", (6,))
_TWO_ARMS = Normalization("starvla_server", "min_max", (12, 13))
_CHANGES = {"delta": "starvla-robotwin-delta", "rel": "starvla-robotwin-rel"}
_ROBOTWIN = Mixture("RoboTwin", _TWO_ARMS, "starvla-robotwin", ("starvla-domino", *_CHANGES.values()))
_LIBERO_MIXES = ("libero_all", "libero_spatial", "libero_object", "libero_goal", "libero_10", "libero_90")
_ROBOCASA365_MIXES = (
    "robocasa365_open_drawer_target_human",
    "robocasa365_atomic_target_human_all",
    "robocasa365_composite_target_human_all",
    "robocasa365_target_human_all",
)

_MIXTURES = {
    name: mixture
    for names, mixture in {
        (*_LIBERO_MIXES, "multi_robot"): Mixture(
            "LIBERO", _FRANKA, "starvla-libero", ("starvla-libero-plus",)
        ),
        ("openpi_libero_all",): Mixture(
            "LIBERO, prepared as openpi does", Normalization("starvla_server", "q99"), "starvla-pi05-libero"
        ),
        # These share LIBERO's robot and normalisation, but not its gripper values.
        ("calvin_task_D_D", "calvin_task_D_D_v3.0"): Mixture("CALVIN", _FRANKA, "starvla-calvin"),
        ("vla_arena_L0_S", "vla_arena_L0_M", "vla_arena_L0_L"): Mixture(
            "VLA-Arena", _FRANKA, "starvla-vla-arena"
        ),
        ("bridge",): Mixture("Open X-Embodiment", _OXE, "starvla-simpler-widowx"),
        ("bridge_rt_1",): Mixture(
            "Open X-Embodiment", _OXE, others=("starvla-simpler-widowx", "starvla-simpler-google")
        ),
        ("robotwin", "robotwin_all", "robotwin_task1", "robotwin_task2"): _ROBOTWIN,
        ("robotwin_all_50",): replace(_ROBOTWIN, normalization=replace(_TWO_ARMS, threshold=0.49)),
        ("domino", "domino_clean", "domino_random", "domino_cotrain"): Mixture(
            "DOMINO", _TWO_ARMS, "starvla-domino", ("starvla-robotwin", *_CHANGES.values())
        ),
        ("arx_x5",): Mixture("a real ARX X5", _TWO_ARMS, others=_ROBOTWIN.presets),
        ("fourier_gr1_unified_1000",): Mixture(
            "RoboCasa tabletop", _ALL_MIN_MAX, "starvla-robocasa-tabletop"
        ),
        _ROBOCASA365_MIXES: Mixture("RoboCasa 365", _ALL_MIN_MAX, "starvla-robocasa365"),
        ("metaworld_mt50",): Mixture("Meta-World", _ALL_MIN_MAX, "starvla-metaworld"),
        ("BEHAVIOR_challenge",): Mixture("BEHAVIOR", _ALL_MIN_MAX, "starvla-behavior"),
    }.items()
    for name in names
}
# StarVLA's pi0 client takes standard scores and adds the state, although this mix trains on quantiles.
_PI0 = Mixture("LIBERO, for StarVLA's PI0", Normalization("openpi"))


def find_mixture(training: Training) -> Mixture | None:
    """None for a mix that is not StarVLA's own."""
    if (training.data_mix, training.framework) == ("openpi_libero_all", "PI0"):
        return _PI0
    mixture = _MIXTURES.get(training.data_mix or "")
    if mixture is None or training.action_mode is None or _CHANGES["delta"] not in mixture.presets:
        return mixture
    mode = training.action_mode.lower()
    origin = f"{mixture.origin}, with action_mode {mode}"
    if mode in _CHANGES:
        return replace(mixture, origin=origin, preset=_CHANGES[mode], others=())
    others = tuple(name for name in mixture.others if name not in _CHANGES.values())
    return replace(mixture, origin=origin, others=others)
