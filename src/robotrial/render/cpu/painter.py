"""Running the kernels for one list of draws at a time."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from robotrial.render.cpu import fragments as compose
from robotrial.render.cpu.buffers import Buffers
from robotrial.render.cpu.cull import cull
from robotrial.render.cpu.draws import Planner
from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.lighting import Lighting, light
from robotrial.render.cpu.mirror import open_mirror
from robotrial.render.cpu.raster import FIRST_SLOT, rasterise
from robotrial.render.cpu.shading import NO_FOG, Fog, shade
from robotrial.render.cpu.shadows import cast_shadows, place_probes
from robotrial.render.cpu.target import Fragments, Target
from robotrial.render.cpu.view import View


class Drawn(NamedTuple):
    """Draws after rasterising. Valid until the next are rasterised."""

    order: np.ndarray
    ends: np.ndarray  # Of each one's slots.
    view: View
    target: Target


class Shadow(NamedTuple):
    light: np.ndarray  # (1,) LIGHT.
    casters: np.ndarray
    size: int  # Of the map, in texels.
    whole_map: View
    inside_border: View


class Painter:
    """An `order` is an array of indices into `draws`."""

    def __init__(self, draws: np.ndarray, planner: Planner, buffers: Buffers, fog: Fog) -> None:
        self._draws, self._buffers, self._fog = draws, buffers, fog
        self._packed, self._addresses = planner.shapes.packed, planner.textures.addresses
        # Enough for every draw twice, as blending needs, and for each one's spare slots.
        buffers.reserve_packets(2 * (int(draws["packets"].sum()) + len(draws)))

    def cover(self, order: np.ndarray, view: View, target: Target) -> Drawn:
        """Find the nearest opaque triangle at each sample."""
        target.opened[:], target.horizons[:] = False, target.backdrop.horizons
        return Drawn(order, self._rasterise(order, view, target, None), view, target)

    def mirror_window(self, drawn: Drawn, mirror: int) -> tuple[int, int, int, int] | None:
        """Before painting, prepare the target behind the mirror. None if the mirror does not show."""
        position, buffers = drawn.order.tolist().index(mirror), self._buffers
        slots = int(drawn.ends[position - 1]) if position else FIRST_SLOT, int(drawn.ends[position])
        if slots[0] == slots[1]:
            return None
        window = open_mirror(
            drawn.target, slots, buffers.listed, self._packed.normals, buffers.behind_mirror.ceiling
        )
        return window if window[0] < window[2] else None

    def paint(self, drawn: Drawn, lighting: Lighting, shadows: tuple[Shadow, ...] = ()) -> None:
        """Give the covered samples their colours."""
        fragments = self._buffers.fragments
        compose.list_fragments(drawn.target, fragments)
        self._shade(drawn, fragments, lighting, self._fog, needs_alpha=False)
        for shadow in shadows:
            self._add_shadowed_light(drawn, shadow)
        compose.paint(drawn.target, fragments)

    def blend(
        self,
        order: np.ndarray,
        view: View,
        target: Target,
        lighting: Lighting,
        additive: bool,
        and_back: bool = False,
    ) -> None:
        """Lay transparent draws over painted samples, in order, and with `and_back` then in reverse."""
        if not len(order):
            return
        fragments = self._buffers.fragments
        fragments.total[0] = 0
        ends = self._rasterise(order, view, target, fragments)
        total = int(fragments.total[0])
        if total > len(fragments.slots) - LANES:
            # Too many layers at once. One geom alone may still need more room.
            if len(order) == 1:
                self._buffers.reserve_fragments(total)
            for half in np.array_split(np.concatenate([order, order[::-1]]) if and_back else order, 2):
                self.blend(half, view, target, lighting, additive)
        elif total:
            compose.pad(fragments)
            self._shade(Drawn(order, ends, view, target), fragments, lighting, self._fog, needs_alpha=True)
            spans = list(pairwise([0, *fragments.slots[:total].searchsorted(ends.astype(np.int32)).tolist()]))
            compose.blend(target, fragments, np.array(spans + spans[::-1] if and_back else spans), additive)

    def _cull(
        self, order: np.ndarray, view: View, window_px: tuple[int, int, int, int], both_sides: bool
    ) -> np.ndarray:
        ends = np.empty(len(order), np.int64)
        cull(self._draws, order, self._packed.bounds, view, window_px, both_sides, self._buffers.kept, ends)
        return ends

    def _rasterise(
        self, order: np.ndarray, view: View, target: Target, blended: Fragments | None
    ) -> np.ndarray:
        buffers, (left, bottom, right, top) = self._buffers, target.window
        ends = self._cull(order, view, (2 * left, 2 * bottom, 2 * right, 2 * top), both_sides=False)
        geometry = self._draws, order, self._packed.packets, buffers.kept, ends
        buffers.reserve_slots(rasterise(*geometry, view, target, blended, buffers.scratch, buffers.listed))
        return ends

    def _shade(
        self, drawn: Drawn, fragments: Fragments, lighting: Lighting, fog: Fog, needs_alpha: bool
    ) -> None:
        buffers, all_details = self._buffers, needs_alpha or fog.end_m < np.inf
        triangles = self._draws, drawn.order, drawn.ends, buffers.listed, self._packed
        textures = self._addresses, buffers.batch.reads
        light(*triangles, drawn.view, buffers.size_px, lighting, *textures, buffers.planes, all_details)
        shade(fragments, buffers.planes, self._addresses, fog, needs_alpha, buffers.batch)

    def _add_shadowed_light(self, drawn: Drawn, shadow: Shadow) -> None:
        buffers, view, inner = self._buffers, drawn.view, shadow.size - 2
        probes = buffers.probes()
        share, black_fog = (
            buffers.fragments._replace(colours=probes.share),
            self._fog._replace(rgb=NO_FOG.rgb),
        )
        self._shade(drawn, share, Lighting(shadow.light, 0.0, 1.0, True), black_fog, needs_alpha=True)
        to_world = np.linalg.inv(np.vstack([view.to_clip[:2], view.depth, (0, 0, 0, 1)]))
        place_probes(share, buffers.planes, shadow.whole_map.to_clip @ to_world, shadow.size, probes)
        ends = self._cull(shadow.casters, shadow.inside_border, (0, 0, inner, inner), both_sides=True)
        geometry = self._draws, shadow.casters, self._packed.packets, buffers.kept, ends
        cast_shadows(*geometry, shadow.inside_border, inner, probes, share)
        compose.add_light(buffers.fragments, probes.share)
