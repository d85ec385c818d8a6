"""Working memory for one picture size. It grows as scenes need, and holds nothing from frame to frame."""

import numpy as np

from robotrial.render.cpu.fragments import open_all, resolve
from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.lighting import Planes
from robotrial.render.cpu.maths import aligned_empty
from robotrial.render.cpu.raster import make_scratch
from robotrial.render.cpu.shading import make_batch
from robotrial.render.cpu.shadows import Probes, make_probes
from robotrial.render.cpu.target import MULTISAMPLED, NO_BACKDROP, Backdrop, Fragments, Target

_BACKDROP_BLOCK_BYTES = 2 * 4 * LANES + 4 + 4 * 3  # Nearness and colours, a horizon, and four pixels.


class Buffers:
    def __init__(self, height: int, width: int) -> None:
        self.size_px = width, height
        self._rows, self._columns = (height + 1) // 2, (width + 1) // 2
        self._samples = self._rows * self._columns * LANES
        self.main, self.behind_mirror = self.new_target(), self.new_target(self._samples)
        self.backdrop_bytes = self._rows * self._columns * _BACKDROP_BLOCK_BYTES
        self.scratch, self.batch = make_scratch(), make_batch()
        self.kept = self.listed = np.zeros(0, np.int32)
        self.planes = Planes(*aligned_empty((2, 0, LANES), np.float32))
        self._probes: Probes | None = None
        self.reserve_fragments(self._samples)

    def new_target(self, ceiling: int = 0) -> Target:
        nearness, samples = (aligned_empty((self._samples,), kind) for kind in (np.float32, np.int32))
        opened, limits = np.zeros(self._samples // LANES, bool), aligned_empty((ceiling,), np.float32)
        horizons = np.zeros(len(opened) + LANES, np.float32)
        window = 0, 0, self._columns, self._rows
        return Target(
            nearness, samples, opened, horizons, NO_BACKDROP, limits, MULTISAMPLED, self._columns, window
        )

    def reserve_packets(self, count: int) -> None:
        count += 4  # Kernels look ahead, to prefetch.
        if count > len(self.kept):
            self.kept, self.listed = np.zeros(count, np.int32), np.zeros(count * LANES, np.int32)

    def reserve_slots(self, count: int) -> None:
        if count > len(self.planes.colour):
            self.planes = Planes(*aligned_empty((2, 2 * count, LANES), np.float32))

    def reserve_fragments(self, count: int) -> None:
        slots, places, colours = (aligned_empty((count + LANES,), np.int32) for _ in range(3))
        self.fragments = Fragments(slots, places, colours, np.zeros(1, np.int64))

    def probes(self) -> Probes:
        self._probes = self._probes or make_probes(self._samples + LANES)
        return self._probes

    def picture(self, target: Target) -> np.ndarray:
        """A new upright (H, W, 3) uint8 array."""
        width, height = self.size_px
        return np.ascontiguousarray(self._resolved(target)[height % 2 :, :width])

    def backdrop(self, target: Target) -> Backdrop:
        """It takes over the painted target's arrays."""
        picture = self._resolved(target)
        open_all(target)
        return Backdrop(target.nearness, target.samples, target.horizons, picture)

    def _resolved(self, target: Target) -> np.ndarray:
        behind = target.backdrop.picture
        padded = behind.copy() if len(behind) else np.zeros((2 * self._rows, 2 * self._columns, 3), np.uint8)
        resolve(target, padded)
        return padded

    def upright(self, samples: np.ndarray) -> np.ndarray:
        """(H, W) of each pixel's first sample."""
        width, height = self.size_px
        pixels = samples.reshape(self._rows, self._columns, 2, 2, 4)[..., 0].swapaxes(1, 2)
        return pixels.reshape(2 * self._rows, -1)[height - 1 :: -1, :width]
