"""How much a vessel keeps when it leans, and where its contents lie.

The interior is cut into slabs that run along its axis, side by side in the direction of the lean. Each is
full up to one level plane. Pouring and drawing both read this, so the picture shows what is about to spill.
"""

from collections.abc import Callable, Iterator, Sequence
from math import atan2, cos, hypot, pi, sin, sqrt

import mujoco

from robotrial.sim.things import Part

FULL = 0.9
"""The share of its interior that a full vessel uses."""
_SLABS = 12
_BISECTIONS = 14
_OFFSETS = [(2 * slab + 1) / _SLABS - 1 for slab in range(_SLABS)]


def is_vessel(part: Part) -> bool:
    return part.asset.holds_anything and "interior" in part.sites and "nozzle" not in part.sites


class Vessel:
    """Heights are from the interior's floor. A box is taken for a square one of the same floor area."""

    def __init__(self, part: Part, model: mujoco.MjModel) -> None:
        interior, top = model.site(part.sites["interior"]), model.site(part.sites["top"])
        self.round = interior.type[0] != mujoco.mjtGeom.mjGEOM_BOX
        first_m, second_m, third_m = interior.size.tolist()
        self.radius_m = first_m if self.round else sqrt(first_m * second_m)
        half_height_m = second_m if self.round else third_m
        self.mouth_radius_m: float = top.size.item(0)
        self.mouth_height_m: float = top.pos.item(2) - interior.pos.item(2) + half_height_m
        self._spout_m = (top.pos - interior.pos)[:2].tolist()
        self.height_m = min(2 * half_height_m, self.mouth_height_m)
        self.floor_ml_m = 1e6 * self.radius_m**2 * (pi if self.round else 4)
        self.capacity_ml = FULL * self.floor_ml_m * self.height_m
        chords = [sqrt(1 - offset**2) if self.round else 1 for offset in _OFFSETS]
        self._slabs = [
            (offset * self.radius_m, chord) for offset, chord in zip(_OFFSETS, chords, strict=True)
        ]
        self._ml_m = self.floor_ml_m / sum(chords)

    def kept_ml(self, tilt_rad: float, downhill: Sequence[float] | None = None) -> float:
        """What stays below the lip, leaning towards a unit (x, y) of its own frame, or else its spout."""
        x_m, y_m = self._spout_m
        out_m = self.mouth_radius_m + (x_m * downhill[0] + y_m * downhill[1] if downhill else hypot(x_m, y_m))
        return self._below_ml(self.mouth_height_m * cos(tilt_rad) - out_m * sin(tilt_rad), tilt_rad)

    def spill_angle_rad(self, ml: float) -> float:
        return _bisect(lambda tilt_rad: self.kept_ml(tilt_rad) < ml, 0, pi)

    def slabs(self, ml: float, tilt_rad: float) -> Iterator[tuple[float, float, float, float]]:
        """For each: how far downhill it is, its half width, and where it is full from and to."""
        span_m = self.height_m + self.radius_m
        level_m = _bisect(lambda level_m: self._below_ml(level_m, tilt_rad) >= ml, -span_m, span_m)
        for (offset_m, chord), length_m in zip(self._slabs, self._lengths_m(level_m, tilt_rad), strict=True):
            start_m = 0 if cos(tilt_rad) > 0 else self.height_m - length_m
            yield offset_m, chord * self.radius_m, start_m, start_m + length_m

    def _below_ml(self, level_m: float, tilt_rad: float) -> float:
        lengths_m = self._lengths_m(level_m, tilt_rad)
        return self._ml_m * sum(
            [slab[1] * length for slab, length in zip(self._slabs, lengths_m, strict=True)]
        )

    def _lengths_m(self, level_m: float, tilt_rad: float) -> list[float]:
        """How much of each slab lies under a level plane, which is given above the middle of the floor."""
        up, down, height_m = cos(tilt_rad), sin(tilt_rad), self.height_m
        cuts_m = [(level_m + offset_m * down) / up for offset_m, _ in self._slabs]
        cuts_m = [0 if cut_m < 0 else height_m if cut_m > height_m else cut_m for cut_m in cuts_m]
        return cuts_m if up > 0 else [height_m - cut_m for cut_m in cuts_m]


def _bisect(is_past: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return high


def lean(rot: Sequence[float]) -> tuple[float, tuple[float, float]]:
    """How far a frame's z is from the vertical, and the unit (x, y) of the frame that points downhill."""
    x, y, upward = rot[6:]
    length = hypot(x, y)
    return atan2(length, upward), (-x / length, -y / length) if length > 1e-9 else (1, 0)
