"""From a model's normalised values to the robot's units, by each peer's rule.

The rules agree inside [-1, 1] and differ outside it and on grippers, so a score is only reproduced by the
rule that produced it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from robotrial.core.errors import ConfigError

NormMode = Literal["min_max", "q99", "mean_std"]
MODE_FIELDS: dict[NormMode, tuple[str, str]] = {
    "min_max": ("min", "max"),
    "q99": ("q01", "q99"),
    "mean_std": ("mean", "std"),
}
_OPENPI_EPSILON = 1e-6
_STARVLA_STATE_LIMIT = 2.2


@dataclass(frozen=True)
class Statistics:
    """A dataset's statistics, one value a column. A false `mask` marks a column that was not normalised."""

    min: tuple[float, ...] | None = None
    max: tuple[float, ...] | None = None
    q01: tuple[float, ...] | None = None
    q99: tuple[float, ...] | None = None
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    mask: tuple[bool, ...] | None = None


@dataclass(frozen=True)
class Normalization:
    """How a model's values were normalised. `mode` is None where it differs from model to model.

    - `starvla_client` clips to [-1, 1], sets `binary_columns` to 0 or 1 (1 at `threshold`), and then scales
      the columns that the statistics' mask allows.
    - `starvla_server` does not clip and ignores the mask. `binary_columns` become 0 or 1 (0 at `threshold`),
      and neither they nor `raw_columns` are scaled.
    - `openpi` widens every range by 1e-6, and leaves columns past the end of its statistics as they are.
    """

    rule: Literal["starvla_client", "starvla_server", "openpi"] = "starvla_client"
    mode: NormMode | None = None
    binary_columns: tuple[int, ...] = ()
    raw_columns: tuple[int, ...] = ()
    threshold: float = 0.5


class Normalizer:
    """A `Normalization` bound to statistics that hold its mode's fields, for (..., D) values.

    With `as_float32`, actions are rounded as a server's are.
    """

    def __init__(
        self, normalization: Normalization, statistics: Statistics, width: int, as_float32: bool = False
    ) -> None:
        if normalization.mode is None:
            raise ConfigError(f"The normalisation has no mode. Choose from: {', '.join(MODE_FIELDS)}.")
        self.normalization, self.statistics = normalization, statistics
        self._as_float32 = as_float32
        self._ranged = normalization.mode != "mean_std"
        first, second = (
            np.array(getattr(statistics, name)[:width]) for name in MODE_FIELDS[normalization.mode]
        )
        if normalization.rule == "starvla_server":
            # As that server rounds: a last-place difference grows into another episode.
            first, second = first.astype(np.float32), second.astype(np.float32)
        spread = second - first if self._ranged else second
        if normalization.rule == "openpi":
            spread = spread + _OPENPI_EPSILON
        missing = (0, width - len(first))
        self._offset = np.pad(first, missing)
        self._scale = np.pad(spread / 2 if self._ranged else spread, missing)
        if normalization.rule == "openpi" and not self._ranged:
            self._scale[len(first) :] = 1 + _OPENPI_EPSILON

        self._binary = np.isin(np.arange(width), normalization.binary_columns)
        self._scaled = np.arange(width) < (len(first) if self._ranged else width)
        self._scaled[list(normalization.raw_columns)] = False
        if normalization.rule != "starvla_client":
            self._scaled &= ~self._binary
        elif statistics.mask is not None:
            self._scaled &= statistics.mask

    def unnormalize(self, values: np.ndarray) -> np.ndarray:
        """A new array in the robot's units. `starvla_server` keeps float32 values as float32."""
        threshold = self.normalization.threshold
        if self.normalization.rule == "starvla_client":
            # Standard scores have no range to be clipped to.
            inside = values.clip(-1, 1) if self._ranged else values
            values = np.where(self._binary, values >= threshold, inside)
        else:
            values = np.where(self._binary, values > threshold, values)
        scaled = (values + 1 if self._ranged else values) * self._scale + self._offset
        actions = np.where(self._scaled, scaled, values)
        return actions.astype(np.float32) if self._as_float32 else actions

    def normalize(self, values: np.ndarray) -> np.ndarray:
        """A new float64 array as the model saw it in training, for a state that no server normalises."""
        mode, constant = self.normalization.mode, self._scale == 0
        scaled = (values - self._offset) / np.where(constant, 1, self._scale) - self._ranged
        scaled = np.where(constant, 0 if mode == "min_max" else values, scaled)
        if mode == "q99" and self.normalization.rule != "openpi":
            scaled = scaled.clip(-_STARVLA_STATE_LIMIT, _STARVLA_STATE_LIMIT)
        unscaled = np.where(self._binary, values > self.normalization.threshold, values)
        return np.where(self._scaled, scaled, unscaled)
