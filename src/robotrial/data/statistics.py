"""Statistics in LeRobot's names and shapes: a feature's own shape, or (channels, 1, 1) for a picture."""

from collections.abc import Sequence

import numpy as np

from robotrial.data.depth import TOP_CODE

Stats = dict[str, np.ndarray]

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
NAMES = ("min", "max", "mean", "std", "count", *QUANTILES)
_PIXELS_A_SIDE = 48


def of_values(values: np.ndarray) -> Stats:
    """Exact, over the first axis."""
    values = values.astype(np.float64).reshape(len(values), *(values.shape[1:] or (1,)))
    stats = {"min": values.min(0), "max": values.max(0), "mean": values.mean(0), "std": values.std(0)}
    quantiles = zip(QUANTILES, np.quantile(values, list(QUANTILES.values()), axis=0), strict=True)
    return stats | {"count": np.array([len(values)])} | dict(quantiles)


def merged(parts: Sequence[Stats]) -> Stats:
    """Exact but for the quantiles. As in LeRobot, those are the outermost of any part's."""
    stacked = {
        name: np.array([part[name] for part in parts]) for name in NAMES if all(name in it for it in parts)
    }
    weights = stacked["count"].ravel()
    mean = np.average(stacked["mean"], axis=0, weights=weights)
    variance = np.average(stacked["std"] ** 2 + (stacked["mean"] - mean) ** 2, axis=0, weights=weights)
    stats = {
        "min": stacked["min"].min(0),
        "max": stacked["max"].max(0),
        "mean": mean,
        "std": np.sqrt(variance),
    }
    stats["count"] = stacked["count"].sum(0)
    for name, level in QUANTILES.items():
        if name in stacked:
            middle = np.average(stacked[name], axis=0, weights=weights)
            stats[name] = (
                stacked[name].min(0) if level < 0.5 else stacked[name].max(0) if level > 0.5 else middle
            )
    return stats


class Histogram:
    """Counts a grid of pixels from each frame: (H, W, 3) uint8 colours, or (H, W) depth codes."""

    def __init__(self, is_depth: bool) -> None:
        self._counts = np.zeros((1, TOP_CODE + 1) if is_depth else (3, 256), np.int64)
        self._frames = 0

    def add(self, frame: np.ndarray) -> None:
        stride = max(1, min(frame.shape[:2]) // _PIXELS_A_SIDE)
        pixels = np.atleast_3d(frame)[stride // 2 :: stride, stride // 2 :: stride]
        for channel, counts in enumerate(self._counts):
            counts += np.bincount(pixels[..., channel].ravel(), minlength=len(counts))  # noqa: PLW2901
        self._frames += 1

    def stats(self, lowest: float = 0, highest: float = 1) -> Stats:
        """With the darkest or nearest level as `lowest`, and the brightest or farthest as `highest`."""
        levels = np.linspace(lowest, highest, self._counts.shape[1])
        shares = self._counts / self._counts.sum(1, keepdims=True)
        mean = shares @ levels
        stats = {
            "min": np.where(shares > 0, levels, highest).min(1),
            "max": np.where(shares > 0, levels, lowest).max(1),
            "mean": mean,
            "std": np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(1)),
        }
        stats |= {name: levels[(shares.cumsum(1) >= level).argmax(1)] for name, level in QUANTILES.items()}
        return {name: value.reshape(-1, 1, 1) for name, value in stats.items()} | {
            "count": np.array([self._frames])
        }
