"""One frame, pass by pass, with the same outcome as MuJoCo's `mjr_render`."""

import mujoco
import numpy as np

from robotrial.render.cpu.buffers import Buffers
from robotrial.render.cpu.draws import HAZE, LIT, SKY, Planner
from robotrial.render.cpu.fragments import add_samples, has_ties, open_all
from robotrial.render.cpu.lighting import Lighting
from robotrial.render.cpu.painter import Drawn, Painter, Shadow
from robotrial.render.cpu.posing import pose
from robotrial.render.cpu.raster import FIRST_SLOT
from robotrial.render.cpu.scene import SceneReader
from robotrial.render.cpu.shading import NO_FOG, Fog
from robotrial.render.cpu.stills import Layer, Stills
from robotrial.render.cpu.target import CENTRED, MULTISAMPLED, Target
from robotrial.render.cpu.view import View, camera_view, light_view, mirrored

_SHADOW, _REFLECTION, _ADDITIVE, _SKYBOX, _FOG, _HAZE, _CULL_FACE = (
    int(getattr(mujoco.mjtRndFlag, f"mjRND_{name}"))
    for name in ("SHADOW", "REFLECTION", "ADDITIVE", "SKYBOX", "FOG", "HAZE", "CULL_FACE")
)
_DECOR, _BOX = int(mujoco.mjtCatBit.mjCAT_DECOR), int(mujoco.mjtGeom.mjGEOM_BOX)
_AMBIENT_WITHOUT_LIGHTS = 0.3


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
        self._camera = mujoco.mjv_averageCamera(*scene.camera)
        self._view = camera_view(self._camera, *buffers.size_px)
        self._geoms = reader.geoms()
        self._draws = draws = planner.plan(self._geoms)
        far_m, culls = self._camera.frustum_far, bool(self._flags[_CULL_FACE])
        self._mirror = pose(draws, self._geoms, self._view.eye_m, far_m, model.vis.rgba.haze, culls)
        # Opaque draws go nearest first too, so that fewer hidden triangles are lit.
        self._order = draws["distance_m"].argsort(kind="stable")
        self._roles = draws["role"][self._order]
        self._fog = _fog(model) if self._flags[_FOG] else NO_FOG
        self._painter = Painter(draws, planner, buffers, self._fog)

    def surfaces(self) -> tuple[np.ndarray, np.ndarray]:
        """(H, W) nearness and segment at each pixel's centre. Here transparent geoms count as opaque."""
        order = self._order[self._roles == LIT]
        segments = self._geoms["segid"][self._draws["geom"][order]]
        target = self._buffers.main._replace(pattern=CENTRED)
        drawn = self._painter.cover(order[segments >= 0], self._view, target)
        open_all(target)
        by_slot = np.repeat([-1, *segments[segments >= 0]], np.diff([0, FIRST_SLOT, *drawn.ends]))
        return self._buffers.upright(target.nearness), by_slot[self._buffers.upright(target.samples)]

    def colour(self, stills: Stills) -> np.ndarray:
        flags, view, painter, order, roles = self._flags, self._view, self._painter, self._order, self._roles
        target = self._buffers.main._replace(
            pattern=MULTISAMPLED if self._model.vis.quality.offsamples else CENTRED
        )
        lights = self._reader.lights()
        lighting = Lighting(lights, 0.0 if len(lights) else _AMBIENT_WITHOUT_LIGHTS, 1.0, False)
        transparent = self._draws["transparent"][order]
        opaque = order[~transparent & (roles <= (SKY if flags[_SKYBOX] else LIT))]
        tinted = transparent & (self._draws["rgba"][:, 3][order] > 0)
        glass = order[tinted & (roles == LIT)]

        # Shadows tie each geom's colour to the others' places, so that nothing can be remembered.
        shadows = self._shadows(lights)
        drawn = (
            painter.cover(opaque, view, target)
            if shadows
            else self._cover_moving(opaque, target, lighting, stills)
        )
        target = drawn.target
        window = (
            painter.mirror_window(drawn, self._mirror) if self._mirror >= 0 and flags[_REFLECTION] else None
        )
        painter.paint(
            drawn,
            lighting._replace(lights=lights[lights["castshadow"] == 0]) if shadows else lighting,
            shadows,
        )
        if window:
            self._reflect(opaque, glass, target, window, lighting)
        if flags[_SKYBOX] and flags[_HAZE]:
            painter.blend(order[tinted & (roles == HAZE)], view, target, lighting, additive=False)
        self._blend(glass, view, target, lighting)
        return self._buffers.picture(target)

    def _shadows(self, lights: np.ndarray) -> tuple[Shadow, ...]:
        casting = lights["castshadow"].nonzero()[0]
        if not (len(casting) and self._flags[_SHADOW] and (size := self._model.vis.quality.shadowsize)):
            return ()
        order = self._order[self._roles == LIT]
        geoms = self._geoms[self._draws["geom"][order]]
        casters = order[(geoms["category"] != _DECOR) & (geoms["castshadow"] != 0)]
        shadows = []
        for number in casting:
            views = (light_view(lights[number], self._model, self._camera, side) for side in (size, size - 2))
            shadows.append(Shadow(lights[number : number + 1], casters, size, *views))
        return tuple(shadows)

    def _cover_moving(self, order: np.ndarray, target: Target, lighting: Lighting, stills: Stills) -> Drawn:
        """Cover `target` with what moves, over a layer of what does not."""
        view, draws = self._view, self._draws
        parts = view.to_clip, view.eye_m, lighting.lights, target.pattern
        setting = b"".join([part.tobytes() for part in parts]) + repr(self._fog).encode()
        may_stay = order != self._mirror  # A reflection needs the mirror's own slots.
        held, still = np.zeros((2, len(order)), bool)
        layer, held[may_stay], still[may_stay] = stills.match(setting, draws, order[may_stay])
        if np.count_nonzero(still):
            kept = self._buffers.new_target()._replace(pattern=target.pattern)
            drawn = self._cover_over(layer, order[still], held[still], kept)
            self._painter.paint(drawn, lighting)
            layer, held = (
                stills.add(setting, draws, order[still], self._buffers.backdrop(drawn.target)),
                still,
            )
        return self._cover_over(layer, order, held, target)

    def _cover_over(self, layer: Layer | None, order: np.ndarray, held: np.ndarray, target: Target) -> Drawn:
        if layer:
            drawn = self._painter.cover(order[~held], self._view, target._replace(backdrop=layer.backdrop))
            if not has_ties(drawn.target):
                return drawn
        return self._painter.cover(order, self._view, target)

    def _reflect(
        self,
        opaque: np.ndarray,
        glass: np.ndarray,
        target: Target,
        window: tuple[int, int, int, int],
        lighting: Lighting,
    ) -> None:
        geom = self._geoms[self._draws["geom"][self._mirror]]
        normal = geom["mat"][:, 2].astype(float)
        point_m = geom["pos"] + normal * (geom["size"][2] if geom["type"] == _BOX else 0)
        if normal @ (self._view.eye_m - point_m) < 0:
            return
        view, lighting = (
            mirrored(self._view, point_m, normal),
            lighting._replace(tint=float(geom["reflectance"])),
        )
        behind = self._buffers.behind_mirror._replace(pattern=target.pattern, window=window)
        order = opaque[(opaque != self._mirror) & (self._draws["role"][opaque] == LIT)]
        self._painter.paint(self._painter.cover(order, view, behind), lighting)
        self._blend(glass, view, behind, lighting)
        add_samples(target, behind)

    def _blend(self, order: np.ndarray, view: View, target: Target, lighting: Lighting) -> None:
        """MuJoCo blends transparent geoms twice, front to back and back to front, unless it adds them."""
        additive = bool(self._flags[_ADDITIVE])
        self._painter.blend(order, view, target, lighting, additive, and_back=not additive)


def _fog(model: mujoco.MjModel) -> Fog:
    limits, extent_m = model.vis.map, model.stat.extent
    return Fog(
        limits.fogstart * extent_m,
        limits.fogend * extent_m,
        tuple(model.vis.rgba.fog[:3].clip(0, 1).tolist()),
    )
