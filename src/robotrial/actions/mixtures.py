"""What StarVLA's `data_mix` names imply. Its checkpoints record the name, and only its source the rest."""

from dataclasses import dataclass

from robotrial.actions.checkpoint import Training
from robotrial.actions.normalization import Normalization


@dataclass(frozen=True)
class Mixture:
    """The data's origin in words, how StarVLA's server un-normalises it, and the preset for it, if any."""

    origin: str
    normalization: Normalization
    preset: str | None = None


_FRANKA = Normalization("starvla_server", "min_max", raw_columns=(6,))
_ALL_MIN_MAX = Normalization("starvla_server", "min_max")
_LIBERO_MIXES = ("libero_all", "libero_spatial", "libero_object", "libero_goal", "libero_10", "libero_90")

_MIXTURES = {
    name: mixture
    for names, mixture in {
        (*_LIBERO_MIXES, "multi_robot"): Mixture("LIBERO", _FRANKA, "starvla-libero"),
        ("openpi_libero_all",): Mixture(
            "LIBERO, prepared as openpi does", Normalization("starvla_server", "q99"), "starvla-pi05-libero"
        ),
        # These share LIBERO's robot and normalisation, but not its gripper sign.
        ("calvin_task_D_D_v3.0",): Mixture("CALVIN", _FRANKA),
        ("vla_arena_L0_S", "vla_arena_L0_M", "vla_arena_L0_L"): Mixture("VLA-Arena", _FRANKA),
        ("bridge", "bridge_rt_1"): Mixture("Open X-Embodiment", Normalization("starvla_server", "q99", (6,))),
        ("robotwin", "robotwin_all", "robotwin_task1", "robotwin_task2", "arx_x5"): Mixture(
            "a two-armed robot", Normalization("starvla_server", "min_max", (12, 13))
        ),
        ("robotwin_all_50",): Mixture(
            "a two-armed robot", Normalization("starvla_server", "min_max", (12, 13), threshold=0.49)
        ),
        ("fourier_gr1_unified_1000",): Mixture("RoboCasa", _ALL_MIN_MAX),
        ("metaworld_mt50",): Mixture("Meta-World", _ALL_MIN_MAX),
    }.items()
    for name in names
}
# StarVLA's pi0 client takes standard scores and adds the state, although this mix trains on quantiles.
_PI0 = Mixture("LIBERO, for StarVLA's PI0", Normalization("openpi"))


def find_mixture(training: Training) -> Mixture | None:
    """None for a mix that is not StarVLA's own."""
    if (training.data_mix, training.framework) == ("openpi_libero_all", "PI0"):
        return _PI0
    return _MIXTURES.get(training.data_mix or "")
