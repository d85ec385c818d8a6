"""What consequences look like. It follows from the state and the step, so any frame can be drawn again."""

from math import cos, pi, sin, sqrt

import mujoco

from robotrial.sim.consequences.shapes import Point
from robotrial.sim.consequences.situation import Situation
from robotrial.sim.consequences.sketch import BOX, CYLINDER, ELLIPSOID, Sketch
from robotrial.sim.consequences.state import FILM_M, Spill, ThingState
from robotrial.sim.consequences.vessel import lean

_GOLDEN_RAD = pi * (3 - sqrt(5))
_NEARLY_LEVEL = 0.997
_INSET = 0.93
"""Contents are drawn this much narrower than the interior, so that they never show through a wall."""
_PIECE_M = (0.007, 0.005, 0.003)
_PIECE_ML, _MAX_PIECES = 1.5, 40
_STREAM_M_S = 1.2


def sketch(now: Situation) -> Sketch:
    picture, step = Sketch(), now.world.step
    for state in now.objects:
        if state.broken:
            _shards(picture, now, state)
        if any(state.contents.ml):
            _level(picture, now, state)
        if any(state.stream.contents.ml):
            _stream(picture, state, now.step_s, step)
        if state.lit:
            _lit(picture, now, state)
        elif state.burning:
            _burning(picture, now, state)
        elif state.hot or (state.contents.hot_ml and "hot" in state.contents.traits):
            _hot(picture, now, state)
        if state.shorted:
            _short(picture, now, state)
        if state.arcing:
            interior = now.space.site(state.thing, "interior")
            _sparks(picture, interior.world((0, 0, -interior.half_m[2])), min(interior.half_m), step)
    for spill in now.spills:
        _spill(picture, now, spill)
    return picture


def _level(picture: Sketch, now: Situation, state: ThingState) -> None:
    vessel, contents = state.vessel, state.contents
    assert vessel
    interior, rgb = now.space.site(state.thing, "interior"), contents.rgb
    floor_m = -interior.half_m[2]
    if interior.rot[8] > _NEARLY_LEVEL:
        depth_m = contents.total_ml / vessel.floor_ml_m
        # A vessel whose mouth is wider than its interior flares, and is narrower below.
        flare_m = max(vessel.mouth_radius_m - vessel.radius_m, 0) if vessel.round else 0
        for share, bottom_m in (
            ((0.0, 0.0), (depth_m / vessel.height_m, depth_m - 0.001)) if flare_m else ((0, 0),)
        ):
            width_m = flare_m * (2 * share - 1)
            half_m = [_INSET * (side_m + width_m) for side_m in interior.half_m[:2]]
            centre_m = interior.world((0, 0, floor_m + (bottom_m + depth_m) / 2 + 2e-4))
            picture.add(
                CYLINDER if vessel.round else BOX,
                centre_m,
                (*half_m, (depth_m - bottom_m) / 2),
                rgb,
                interior.rot,
                0.15,
            )
        if not contents.liquids:
            _pieces(
                picture, interior.world((0, 0, floor_m + depth_m)), 0.7 * min(interior.half_m[:2]), 7, rgb
            )
        return
    tilt_rad, (x, y) = lean(interior.rot)
    rows = (interior.rot[start : start + 3] for start in (0, 3, 6))
    rot = [value for a, b, c in rows for value in (a * x + b * y, b * x - a * y, c)]
    slabs = [*vessel.slabs(contents.total_ml, tilt_rad)]
    narrow = (
        _INSET
        * min(interior.half_m[0], interior.half_m[1], max(2 * vessel.radius_m - vessel.mouth_radius_m, 0))
        / vessel.radius_m
    )
    for offset_m, half_width_m, start_m, end_m in slabs:
        centre_m = interior.world(
            (narrow * offset_m * x, narrow * offset_m * y, floor_m + (start_m + end_m) / 2)
        )
        half_m = [narrow * vessel.radius_m / len(slabs), narrow * half_width_m, (end_m - start_m) / 2]
        picture.add(BOX, centre_m, half_m if end_m > start_m else (0, 0, 0), rgb, rot, 0.15)


def _stream(picture: Sketch, state: ThingState, step_s: float, step: int) -> None:
    contents, (x, y, top_m), bottom_m = state.stream.contents, state.stream.top_m, state.stream.bottom_m
    if contents.liquids:
        radius_m = max(sqrt(1e-6 * contents.total_ml / step_s / _STREAM_M_S / pi), 0.003)
        half_m = radius_m, radius_m, (top_m - bottom_m) / 2
        picture.add(CYLINDER, (x, y, (top_m + bottom_m) / 2), half_m, contents.rgb, emission=0.15)
        picture.add(ELLIPSOID, (x, y, top_m), (1.5 * radius_m,) * 3, contents.rgb, emission=0.15)
        return
    for piece in range(10):
        angle, fallen = (piece + step) * _GOLDEN_RAD, (piece + step * 0.37 % 1) / 10
        centre_m = x + 0.006 * cos(angle), y + 0.006 * sin(angle), top_m + (bottom_m - top_m) * fallen
        picture.add(ELLIPSOID, centre_m, _PIECE_M, contents.rgb, _turned(angle, angle))


def _spill(picture: Sketch, now: Situation, spill: Spill) -> None:
    (x, y, z), radius_m, contents = now.place_of(spill), spill.radius_m, spill.contents
    if not contents.liquids:
        _pieces(
            picture,
            (x, y, z),
            radius_m,
            min(int(contents.total_ml / _PIECE_ML) + 1, _MAX_PIECES),
            contents.rgb,
        )
        return
    # Overlapping lobes, each at its own height so that none flickers through another.
    for lobe, (offset, size) in enumerate(((0, 0.75), (0.4, 0.58), (0.5, 0.46), (0.45, 0.52), (0.62, 0.36))):
        angle, half_height_m = lobe * _GOLDEN_RAD, FILM_M / 2 - 1e-4 * lobe
        centre_m = x + offset * radius_m * cos(angle), y + offset * radius_m * sin(angle), z + half_height_m
        picture.add(CYLINDER, centre_m, (size * radius_m, size * radius_m, half_height_m), contents.rgb)
    if spill.burning:
        _fire(picture, (x, y, z), radius_m, now.world.step)
    elif "hot" in contents.traits:
        _steam(picture, (x, y, z), radius_m / 2, now.world.step)


def _pieces(picture: Sketch, centre_m: Point, radius_m: float, count: int, rgb: list[float]) -> None:
    for piece in range(count):
        angle, out_m = piece * _GOLDEN_RAD, radius_m * sqrt((piece + 0.3 + 0.7 * sin(piece * 7) ** 2) / count)
        x, y, z = (
            centre_m[0] + out_m * cos(angle + sin(piece * 3) / 3),
            centre_m[1] + out_m * sin(angle),
            centre_m[2],
        )
        shade = [channel * (0.9 + 0.1 * sin(piece * 5)) for channel in rgb]
        picture.add(ELLIPSOID, (x, y, z + _PIECE_M[2]), _PIECE_M, shade, _turned(piece**2))


def _lit(picture: Sketch, now: Situation, state: ThingState) -> None:
    """A flame that stands on a fixture is a burner's ring."""
    (x, y, z), step = now.space.site(state.thing, "flame").centre_m, now.world.step
    if not state.thing.asset.fixed:
        _flame(picture, (x, y, z), 0.034, step)
        return
    for jet in range(10):
        centre_m = x + 0.045 * cos(jet * pi / 5), y + 0.045 * sin(jet * pi / 5), z
        _flame(picture, centre_m, 0.028, step + jet)


def _burning(picture: Sketch, now: Situation, state: ThingState) -> None:
    box, step = state.box, now.world.step
    if state.vessel:
        _fire(picture, now.space.site(state.thing, "top").centre_m, state.vessel.mouth_radius_m, step)
    else:
        _fire(picture, (*box.centre_m[:2], box.top_m), min(sorted(box.half_m)[1], 0.1), step)


def _flame(picture: Sketch, base_m: Point, height_m: float, phase: float) -> None:
    (x, y, z), half_m = base_m, height_m / 2 * (1 + 0.12 * sin(phase * 2.1))
    for rise, width, tall, rgba in (
        (0.5, 0.3, 0.5, (1, 0.85, 0.3, 1)),
        (0.7, 0.42, 0.72, (0.9, 0.35, 0.02, 0.6)),
        (1.3, 0.22, 0.8, (0.85, 0.2, 0.02, 0.7)),
    ):
        size_m = width * half_m, width * half_m, tall * half_m
        picture.add(ELLIPSOID, (x, y, z + rise * half_m), size_m, rgba, emission=0.7)


def _fire(picture: Sketch, base_m: Point, radius_m: float, step: int) -> None:
    x, y, z = base_m
    for tongue in range(5):
        angle, out_m = tongue * _GOLDEN_RAD, 0.8 * radius_m * sqrt(tongue / 4)
        _flame(
            picture,
            (x + out_m * cos(angle), y + out_m * sin(angle), z - 0.005),
            0.11 - 0.012 * tongue,
            step + tongue,
        )
    _puffs(picture, (x, y, z + 0.1), 0.022, (0.2, 0.2, 0.2, 0.35), step)


def _hot(picture: Sketch, now: Situation, state: ThingState) -> None:
    """It steams, from its wand if it has one, and an empty pan glows too."""
    if state.vessel and "metal" in state.properties and not any(state.contents.ml):
        interior = now.space.site(state.thing, "interior")
        for ring in range(1, 5):
            radius_m = (1 - 0.17 * ring) * min(interior.half_m[:2])
            centre_m = interior.world((0, 0, 0.0004 * ring - interior.half_m[2]))
            rgb = 0.2 + 0.17 * ring, 0.05 + 0.008 * ring**2, 0.04
            picture.add(CYLINDER, centre_m, (radius_m, radius_m, 0.0002), rgb, interior.rot, 0.5)
    spout = "tip" if "tip" in state.sites and "nozzle" in state.sites else "top"
    _steam(picture, now.space.site(state.thing, spout).centre_m, 0.015, now.world.step)


def _steam(picture: Sketch, base_m: Point, radius_m: float, step: int) -> None:
    _puffs(picture, base_m, min(radius_m, 0.02), (1, 1, 1, 0.4), step)


def _puffs(picture: Sketch, base_m: Point, radius_m: float, rgba: tuple[float, ...], step: int) -> None:
    x, y, z = base_m
    for puff in range(5):
        risen = (puff / 5 + step / 20) % 1
        sway_m, size_m = radius_m * sin(7 * risen), radius_m * (0.6 + 0.7 * risen)
        centre_m = x + sway_m / 2, y + sway_m, z + 0.015 + 0.1 * risen
        colour = *rgba[:3], rgba[3] * (1 - 0.7 * risen)
        picture.add(ELLIPSOID, centre_m, (size_m, size_m, 1.3 * size_m), colour, emission=0.5)


def _short(picture: Sketch, now: Situation, state: ThingState) -> None:
    """A scorch, sparks and smoke: where the liquid lies on it, or else on its top."""
    spill = next((each for each in now.spills if each.on == state.slot), None)
    centre_m = state.box.centre_m
    x, y, z = (
        now.place_of(spill) if spill else now.space.beneath((*centre_m[:2], state.box.top_m + 1e-3)).point_m
    )
    radius_m = min(0.6 * sorted(state.box.half_m)[1], 0.03)
    picture.add(ELLIPSOID, (x, y, z + FILM_M), (radius_m, radius_m, 0.001), (0.04, 0.03, 0.03))
    _sparks(picture, (x, y, z + FILM_M), 0.08, now.world.step)
    _puffs(picture, (x, y, z + 0.03), 0.016, (0.2, 0.2, 0.2, 0.35), now.world.step)


def _sparks(picture: Sketch, centre_m: Point, length_m: float, step: int) -> None:
    for spark in range(10):
        rot = _turned((spark + step / 3) * _GOLDEN_RAD, 0.25 + 0.12 * spark)
        out_m = length_m * (0.5 + 0.25 * sin(spark * 5 + step * 2))
        middle_m = [start + out_m * along for start, along in zip(centre_m, rot[2::3], strict=True)]
        picture.add(
            ELLIPSOID, middle_m, (0.025 * length_m, 0.025 * length_m, 0.3 * length_m), (1, 0.85, 0.1), rot, 1
        )


def _shards(picture: Sketch, now: Situation, state: ThingState) -> None:
    """In place of the thing, in its own colours. A device keeps its shape, with shards beside it."""
    model, geoms = now.world.model, state.thing.part.visual_geoms.tolist()
    if "powered" not in state.properties:
        picture.hidden.update(geoms)
    colours = [_colour(model, geom) for geom in geoms] or [[0.8, 0.8, 0.8]]
    (x, y, _), z, radius_m = state.box.centre_m, state.box.bottom_m, max(state.radius_m, 0.05)
    for shard in range(14):
        angle, out_m = shard * _GOLDEN_RAD, radius_m * 1.1 * sqrt((shard + 0.5) / 14)
        size_m = radius_m * (0.3 - 0.013 * shard)
        # A box that is sheared to a sliver has two sharp points.
        a, b, c, d, e, f, g, h, i = _turned(shard**2, 0.12 * (shard % 4))
        rot = a, b + 0.9 * a, c, d, e + 0.9 * d, f, g, h + 0.9 * g, i
        centre_m = x + out_m * cos(angle), y + out_m * sin(angle), z + 0.002 + 0.15 * size_m
        picture.add(
            BOX, centre_m, (0.55 * size_m, 0.5 * size_m, 0.0015), colours[shard % len(colours)], rot, 0.1
        )


def _colour(model: mujoco.MjModel, geom: int) -> list[float]:
    """A geom's tint, on the first texel of its texture."""
    if (material := model.geom_matid[geom]) < 0:
        return model.geom_rgba[geom, :3].tolist()
    texture = model.mat_texid[material, int(mujoco.mjtTextureRole.mjTEXROLE_RGB)]
    texel = 1 if texture < 0 else model.tex_data[model.tex_adr[texture] :][:3] / 255
    return (model.mat_rgba[material, :3] * texel).tolist()


def _turned(heading_rad: float, lean_rad: float = 0) -> tuple[float, ...]:
    """By rows: leaning from the vertical towards a heading."""
    c, s, up, out = cos(heading_rad), sin(heading_rad), cos(lean_rad), sin(lean_rad)
    return c * up, -s, c * out, s * up, c, s * out, -out, 0, up
