"""Statistics to normalise by, under which a joint that hardly moves gives no huge values."""

import numpy as np

_STILL = 1e-3
"""A column is still if its range is under this share of the widest column's."""
_LEAST_SPREAD = 1e-2
_QUANTILES = (("q01", "q99"), ("q10", "q90"))


def still_columns(values: np.ndarray) -> np.ndarray:
    """(D,) bool, for (N, D) values."""
    ranges = np.ptp(values, axis=0)
    return ranges <= _STILL * ranges.max()


def column_statistics(values: np.ndarray) -> dict[str, np.ndarray]:
    """(D,) float32 arrays under LeRobot's names, for (N, D) values. No spread is zero, or next to it."""
    values = values.astype(np.float64)
    still, mean = still_columns(values), values.mean(axis=0)
    least = _LEAST_SPREAD * (np.ptp(values, axis=0).max() or 1.0)
    lowest = np.where(still, mean - least, values.min(axis=0))
    highest = np.where(still, mean + least, values.max(axis=0))
    found = {"mean": mean, "std": np.where(still, least, values.std(axis=0)), "min": lowest, "max": highest}
    for names in _QUANTILES:
        low, high = np.quantile(values, [int(name[1:]) / 100 for name in names], axis=0)
        # A gripper that is seldom closed has no range between its quantiles either.
        narrow = still | (high - low < _LEAST_SPREAD * (highest - lowest))
        found |= dict(zip(names, np.where(narrow, (lowest, highest), (low, high)), strict=True))
    return {name: value.astype(np.float32) for name, value in found.items()}
