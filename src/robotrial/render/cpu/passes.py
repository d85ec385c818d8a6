"""One frame, pass by pass, with the same outcome as MuJoCo's `mjr_render`."""

from typing import NamedTuple

import mujoco
import numpy as np

from robotrial.render.cpu import fragments as compose
from robotrial.render.cpu.buffers import Buffers
from robotrial.render.cpu.cull import cull
from robotrial.render.cpu.draws import HAZE, LIT, SKY, Planner
from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.lighting import Lighting, light
from robotrial.render.cpu.mirror import open_mirror
from robotrial.render.cpu.posing import pose
from robotrial.render.cpu.raster import FIRST_SLOT, rasterise
from robotrial.render.cpu.scene import SceneReader
from robotrial.render.cpu.shading import NO_FOG, Fog, shade
from robotrial.render.cpu.shadows import cast_shadows, place_probes
from robotrial.render.cpu.stills import Layer, Stills
from robotrial.render.cpu.target import CENTRED, MULTISAMPLED, Target
from robotrial.render.cpu.view import View, camera_view, light_view, mirrored

_SHADOW, _REFLECTION, _ADDITIVE, _SKYBOX, _FOG, _HAZE, _CULL_FACE = (
    int(getattr(mujoco.mjtRndFlag, f"mjRND_{name}"))
    for name in ("SHADOW", "REFLECTION", "ADDITIVE", "SKYBOX", "FOG", "HAZE", "CULL_FACE")
)
_DECOR, _BOX = int(mujoco.mjtCatBit.mjCAT_DECOR), int(mujoco.mjtGeom.mjGEOM_BOX)
_AMBIENT_WITHOUT_LIGHTS = 0.3


class _Drawn(NamedTuple):
    """Draws after rasterising: their order, and where each one's slots end."""

    order: np.ndarray
    ends: np.ndarray
    view: View


class Frame:
    """The scene as it stands, ready to be drawn in one way or another."""

    def __init__(
        self,
        model: mujoco.MjModel,
        scene: mujoco.MjvScene,
        reader: SceneReader,
        planner: Planner,
        buffers: Buffers,
    ) -> None:
        self._model, self._reader, self._buffers = model, reader, buffers
        self._flags = scene.flags.tolist()
        self.camera = mujoco.mjv_averageCamera(*scene.camera)
        self._view = camera_view(self.camera, *buffers.size_px)
        self._geoms = reader.geoms()
        self._draws = draws = planner.plan(self._geoms)
        self._packed, self._textures = planner.shapes.packed, planner.textures.addresses
        far_m, culls = self.camera.frustum_far, bool(self._flags[_CULL_FACE])
        self._mirror = pose(draws, self._geoms, self._view.eye_m, far_m, model.vis.rgba.haze, culls)
        # Opaque draws go nearest first too, so that fewer hidden triangles are lit.
        self._order = draws["distance_m"].argsort(kind="stable")
        self._roles = draws["role"][self._order]
        self._fog = NO_FOG
        if self._flags[_FOG]:
            limits, extent_m = model.vis.map, model.stat.extent
            rgb = tuple(model.vis.rgba.fog[:3].clip(0, 1).tolist())
            self._fog = Fog(limits.fogstart * extent_m, limits.fogend * extent_m, rgb)

    def surfaces(self) -> tuple[np.ndarray, np.ndarray]:
        """(H, W) nearness and segment at each pixel's centre. Here transparent geoms count as opaque."""
        order = self._order[self._roles == LIT]
        segments = self._geoms["segid"][self._draws["geom"][order]]
        target = self._buffers.main._replace(pattern=CENTRED)
        compose.clear(target, target, False)
        drawn = self._rasterise(order[segments >= 0], self._view, target, blended=False)
        by_slot = np.repeat([-1, *segments[segments >= 0]], np.diff([0, FIRST_SLOT, *drawn.ends]))
        return self._buffers.upright(target.nearness), by_slot[self._buffers.upright(target.samples)]

    def colour(self, stills: Stills) -> np.ndarray:
        buffers, flags, view = self._buffers, self._flags, self._view
        target = buffers.main._replace(
            pattern=MULTISAMPLED if self._model.vis.quality.offsamples else CENTRED
        )
        lights = self._reader.lights()
        lighting = Lighting(lights, 0.0 if len(lights) else _AMBIENT_WITHOUT_LIGHTS, 1.0, False)
        casts = lights["castshadow"] * bool(flags[_SHADOW] and self._model.vis.quality.shadowsize) != 0

        order, roles = self._order, self._roles
        transparent = self._draws["transparent"][order]
        tinted = transparent & (self._draws["rgba"][:, 3][order] > 0)
        layers = order[tinted & (roles == LIT)]

        opaque = order[~transparent & (roles <= (SKY if flags[_SKYBOX] else LIT))]
        if np.count_nonzero(casts):  # Shadows tie every geom's colour to the others' places.
            drawn = self._paint(opaque, view, target, lighting._replace(lights=lights[~casts]))
            for number in casts.nonzero()[0]:
                self._add_shadowed_light(drawn, target, lights[number : number + 1])
        else:
            drawn = self._paint_with_stills(opaque, target, lighting, stills)
        if self._mirror >= 0 and flags[_REFLECTION]:
            self._add_reflection(drawn, opaque, layers, target, lighting)
        if flags[_SKYBOX] and flags[_HAZE]:
            self._blend(order[tinted & (roles == HAZE)], view, target, lighting, compose.BLEND)
        self._blend_geoms(layers, view, target, lighting)
        return buffers.picture(target)

    def _cull(
        self, order: np.ndarray, view: View, window_px: tuple[int, int, int, int], both_sides: bool = False
    ) -> np.ndarray:
        ends, buffers = np.empty(len(order), np.int64), self._buffers
        buffers.reserve_packets(int(self._draws["packets"][order].sum()) + len(order))
        cull(self._draws, order, self._packed.bounds, view, window_px, both_sides, buffers.kept, ends)
        return ends

    def _rasterise(self, order: np.ndarray, view: View, target: Target, blended: bool) -> _Drawn:
        buffers = self._buffers
        left, bottom, right, top = target.window
        ends = self._cull(order, view, (2 * left, 2 * bottom, 2 * right, 2 * top))
        fragments = buffers.fragments if blended else None
        slots = rasterise(
            self._draws,
            order,
            self._packed.packets,
            buffers.kept,
            ends,
            view,
            target,
            fragments,
            buffers.scratch,
            buffers.listed,
        )
        buffers.reserve_slots(slots)
        return _Drawn(order, ends, view)

    def _shade(self, drawn: _Drawn, lighting: Lighting, fog: Fog, needs_alpha: bool) -> None:
        buffers = self._buffers
        light(
            self._draws,
            drawn.order,
            drawn.ends,
            buffers.listed,
            self._packed,
            drawn.view,
            buffers.size_px,
            lighting,
            buffers.planes,
            needs_alpha or fog.end_m < np.inf,
        )
        shade(buffers.fragments, buffers.planes, self._textures, fog, needs_alpha, buffers.batch)

    def _paint(self, order: np.ndarray, view: View, target: Target, lighting: Lighting) -> _Drawn:
        compose.clear(target, target, False)
        drawn = self._rasterise(order, view, target, blended=False)
        compose.list_fragments(target, self._buffers.fragments)
        self._shade(drawn, lighting, self._fog, needs_alpha=False)
        compose.paint(target, self._buffers.fragments, target, False)
        return drawn

    def _paint_over(
        self, layer: Layer | None, order: np.ndarray, held: np.ndarray, target: Target, lighting: Lighting
    ) -> _Drawn:
        """As `_paint`, sparing the draws that a layer holds."""
        if layer:
            compose.clear(target, layer.target, True)
            drawn = self._rasterise(order[~held], self._view, target, blended=False)
            if not compose.has_ties(target, layer.target):
                compose.list_fragments(target, self._buffers.fragments)
                self._shade(drawn, lighting, self._fog, needs_alpha=False)
                compose.paint(target, self._buffers.fragments, layer.target, True)
                return drawn
        return self._paint(order, self._view, target, lighting)

    def _paint_with_stills(
        self, order: np.ndarray, target: Target, lighting: Lighting, stills: Stills
    ) -> _Drawn:
        view, draws = self._view, self._draws
        setting = b"".join(
            [part.tobytes() for part in (view.to_clip, view.eye_m, lighting.lights, target.pattern)]
        )
        setting += repr(self._fog).encode()
        may_stay = order != self._mirror  # The reflection needs the mirror's own fragments.
        held, still = np.zeros((2, len(order)), bool)
        layer, held[may_stay], still[may_stay] = stills.match(setting, draws, order[may_stay])
        if np.count_nonzero(still):
            kept = self._buffers.new_target()._replace(pattern=target.pattern)
            self._paint_over(layer, order[still], held[still], kept, lighting)
            layer, held = stills.add(setting, draws, order[still], kept), still
        return self._paint_over(layer, order, held, target, lighting)

    def _add_shadowed_light(self, drawn: _Drawn, target: Target, source: np.ndarray) -> None:
        buffers, view, size = self._buffers, drawn.view, self._model.vis.quality.shadowsize
        self._shade(
            drawn, Lighting(source, 0.0, 1.0, True), self._fog._replace(rgb=NO_FOG.rgb), needs_alpha=True
        )
        read, inner = (light_view(source[0], self._model, self.camera, side) for side in (size, size - 2))
        to_world = np.linalg.inv(np.vstack([view.to_clip[:2], view.depth, (0, 0, 0, 1)]))
        probes = buffers.probes()
        place_probes(buffers.fragments, buffers.planes, read.to_clip @ to_world, size, probes)
        order = self._order[self._roles == LIT]
        geoms = self._geoms[["category", "castshadow"]][self._draws["geom"][order]]
        order = order[(geoms["category"] != _DECOR) & (geoms["castshadow"] != 0)]
        ends = self._cull(order, inner, (0, 0, size - 2, size - 2), both_sides=True)
        cast_shadows(
            self._draws,
            order,
            self._packed.packets,
            buffers.kept,
            ends,
            inner,
            size - 2,
            probes,
            buffers.fragments,
        )
        compose.blend(target, buffers.fragments, compose.ADD)

    def _add_reflection(
        self, drawn: _Drawn, opaque: np.ndarray, layers: np.ndarray, target: Target, lighting: Lighting
    ) -> None:
        buffers = self._buffers
        position = int((drawn.order == self._mirror).argmax())
        slots = int(drawn.ends[position - 1]) if position else FIRST_SLOT, int(drawn.ends[position])
        geom = self._geoms[self._draws["geom"][self._mirror]]
        normal = geom["mat"][:, 2].astype(float)
        point_m = geom["pos"] + normal * (geom["size"][2] if geom["type"] == _BOX else 0)
        if slots[0] == slots[1] or normal @ (drawn.view.eye_m - point_m) < 0:
            return
        behind = buffers.behind_mirror
        window = open_mirror(
            target, buffers.fragments, slots, buffers.listed, self._packed.normals, behind.ceiling
        )
        if window[0] >= window[2]:
            return
        behind = behind._replace(pattern=target.pattern, window=window)
        view, lighting = (
            mirrored(drawn.view, point_m, normal),
            lighting._replace(tint=float(geom["reflectance"])),
        )
        order = opaque[(opaque != self._mirror) & (self._draws["role"][opaque] == LIT)]
        self._paint(order, view, behind, lighting)
        self._blend_geoms(layers, view, behind, lighting)
        compose.add_samples(target, behind)

    def _blend_geoms(self, order: np.ndarray, view: View, target: Target, lighting: Lighting) -> None:
        """MuJoCo blends transparent geoms twice, front to back and back to front, unless it adds them."""
        if self._flags[_ADDITIVE]:
            self._blend(order, view, target, lighting, compose.BLEND_ADDITIVE)
        else:
            self._blend(np.concatenate([order, order[::-1]]), view, target, lighting, compose.BLEND)

    def _blend(self, order: np.ndarray, view: View, target: Target, lighting: Lighting, mode: int) -> None:
        if not len(order):
            return
        fragments = self._buffers.fragments
        fragments.total[0] = 0
        drawn = self._rasterise(order, view, target, blended=True)
        if fragments.total[0] > len(fragments.slots) - LANES:
            # Too many layers at once. One geom alone may still need more room.
            if len(order) == 1:
                self._buffers.reserve_fragments(int(fragments.total[0]))
            for half in np.array_split(order, 2):
                self._blend(half, view, target, lighting, mode)
        elif fragments.total[0]:
            compose.pad(fragments)
            self._shade(drawn, lighting, self._fog, needs_alpha=True)
            compose.blend(target, fragments, mode)
