"""The one mapping from distance to what a policy sees, shared by datasets, checkpoints and deployment.

It is fixed by a range, never by a frame's own nearest and farthest points, which would lose the distances.
Its 4096 even steps are the codes of LeRobot's 12-bit depth video, so LeRobot reads the same distances.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from robotrial.actions.images import ImageTransform
from robotrial.core.errors import ConfigError

VERSION = 1
TOP_CODE = 4095


@dataclass(frozen=True)
class DepthMapping:
    """Linear from `near_m` to `far_m`, and clipped to them. No reading (0 or NaN) counts as `near_m`.

    Depth is given as floats in metres, or as whole numbers in millimetres.
    """

    near_m: float
    far_m: float
    version: int = VERSION

    def __post_init__(self) -> None:
        if self.version != VERSION:
            raise ConfigError(
                f"The depth mapping has version {self.version}, not {VERSION}. Update robotrial."
            )
        if not 0 <= self.near_m < self.far_m < inf:
            raise ConfigError(
                f"depth_range is {self.near_m} m to {self.far_m} m. Give a near limit of 0 or more, "
                "then a farther one."
            )

    @classmethod
    def from_mm(cls, depth_range: Sequence[float]) -> "DepthMapping":
        try:
            near_m, far_m = (float(limit / 1000) for limit in depth_range)
        except (TypeError, ValueError):
            raise ConfigError(
                f"depth_range is {depth_range!r:.80}. Give [near, far] in millimetres."
            ) from None
        return cls(near_m, far_m)

    def codes(self, depth: np.ndarray) -> np.ndarray:
        """A new uint16 array, from 0 to TOP_CODE."""
        # Millimetres become the float32 metres of an Observation first, so that both give the same codes.
        depth_m = depth.astype(np.float32)
        if depth.dtype.kind != "f":
            depth_m /= np.float32(1000)
        np.fmax(depth_m, np.float32(self.near_m), out=depth_m)
        np.fmin(depth_m, np.float32(self.far_m), out=depth_m)
        depth_m -= np.float32(self.near_m)
        depth_m *= np.float32(TOP_CODE / (self.far_m - self.near_m))
        return np.rint(depth_m, out=depth_m).astype(np.uint16)

    def metres(self, codes: np.ndarray) -> np.ndarray:
        return (self.near_m + (self.far_m - self.near_m) / TOP_CODE * codes).astype(np.float32)

    def normalized(self, depth: np.ndarray, size: tuple[int, int] | None = None) -> np.ndarray:
        """What a policy sees: (H, W) float32 from 0 to 1, at `size` if given."""
        return fractions(self.codes(ImageTransform(size=size).depth(depth)))


def fractions(codes: np.ndarray) -> np.ndarray:
    return np.divide(codes, TOP_CODE, dtype=np.float32)
