from math import pi

import mujoco
import numpy as np
import pytest

from robotrial.sim.assets import shapes
from robotrial.sim.assets.body import Body
from robotrial.sim.assets.paints import Picture, gloss
from robotrial.sim.geom_extents import extremes_m

SOLIDS = {
    "box": (shapes.box(1, 2, 3), 6),
    "rounded box": (shapes.box(1, 2, 3, 0.05), 6),
    "cylinder": (shapes.cylinder(1, 2, 64), 2 * pi),
    "sphere": (shapes.sphere(1, 64), 4 / 3 * pi),
    "ellipsoid": (shapes.ellipsoid(1, 2, 3, 64), 8 * pi),
    "capsule": (shapes.capsule(1, (0, 0, 0), (0, 30, 40), 64), 50 * pi + 4 / 3 * pi),
    "tube": (shapes.tube([(0, 0, 0), (0, 0, 1), (0, 0, 3)], 1, 64), 3 * pi),
    "mirrored": (shapes.box(1, 2, 3).turned(10, 20, 30).at(1, 2, 3).paired()[1], 6),
}


def volume(shape):
    """Of a closed shape. It is negative if the triangles face inwards."""
    return np.linalg.det(shape.corners_m + 1).sum() / 6


def compiled(body):
    model = body.mjcf().parse().compile()
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    return model, data


@pytest.mark.parametrize("name", SOLIDS)
def test_solids_are_closed_and_face_outwards(name):
    shape, expected = SOLIDS[name]
    assert volume(shape) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_an_extrusion_fills_any_star_shaped_outline(seed):
    random = np.random.default_rng(seed)
    count = random.integers(4, 20)
    angles, radii = (
        (np.arange(count) + random.uniform(0, 0.9, count)) * 2 * pi / count,
        random.uniform(0.1, 1, count),
    )
    outline = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    area = (radii * np.roll(radii, -1) * np.sin(np.roll(angles, -1) - angles)).sum() / 2
    corners = shapes.extrusion(outline[:: random.choice([-1, 1])], 1).corners_m
    lid = corners[(corners[..., 2] == 1).all(axis=1)]
    areas = np.cross(lid[:, 1] - lid[:, 0], lid[:, 2] - lid[:, 0])[:, 2] / 2
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(area)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "shape", [shapes.box(0.1, 0.2, 0.3), shapes.capsule(0.01, (0.1, 0, 0), (0, 0.2, 0.1))]
)
def test_what_is_felt_moves_with_what_is_seen(shape, seed):
    random, body = np.random.default_rng(seed), Body(2)
    body.add("red", shape.turned(*random.uniform(-180, 180, 3)).at(*random.uniform(-1, 1, 3)).paired()[1])
    model, data = compiled(body)
    seen_m, felt_m = (extremes_m(model, data, geom) for geom in range(2))
    assert model.geom_type[1] != mujoco.mjtGeom.mjGEOM_MESH
    assert seen_m.min(axis=0) == pytest.approx(felt_m.min(axis=0), abs=0.001)
    assert seen_m.max(axis=0) == pytest.approx(felt_m.max(axis=0), abs=0.001)


def test_turns_are_right_handed():
    for turn, axis in (({"x": 90}, (0, -1, 0)), ({"y": 90}, (1, 0, 0)), ({"y": 90, "z": 90}, (0, 1, 0))):
        assert shapes.cylinder(1, 2).turned(**turn).primitive.pose.pos_m == pytest.approx(axis)


def test_a_spline_passes_through_its_points():
    points = np.random.default_rng(0).random((5, 3))
    assert shapes.spline(points, 4)[::4] == pytest.approx(points)


def test_mass_is_shared_by_volume_and_density_and_with_moving_parts():
    body = Body(5)
    body.collide(shapes.box(1, 1, 1), density=3)
    body.collide(shapes.box(1, 1, 1).at(x=4))
    body.moving("door", "hinge", shapes.UP, 1).collide(shapes.box(1, 1, 1))
    model, _ = compiled(body)
    assert model.body_mass[1:] == pytest.approx([4, 1])
    assert model.body_ipos[1] == pytest.approx([1, 0, 0.5])


def test_plain_colours_of_one_finish_are_one_geom():
    body, cube = Body(1), shapes.box(1, 1, 1)
    for index, paint in enumerate(
        ["red", "green", "blue", gloss("red"), gloss("blue"), Picture("red", 4, 4)]
    ):
        body.show(paint, cube.at(x=2 * index))
    assert compiled(body)[0].mesh_facenum.tolist() == [36, 24, 12]


def test_a_cylinder_is_smooth_round_its_side_and_sharp_at_its_ends():
    body = Body(1)
    body.show("red", shapes.cylinder(1, 3))
    model, data = compiled(body)
    rot = data.geom_xmat[0].reshape(3, 3)
    points_m, normals = (
        model.mesh_vert[model.mesh_face] @ rot.T,
        model.mesh_normal[model.mesh_facenormal] @ rot.T,
    )
    is_end = np.ptp(points_m[..., 2], axis=1) < 1e-4
    assert abs(normals[is_end][..., 2]) == pytest.approx(1)
    assert normals[~is_end] == pytest.approx(points_m[~is_end] * (1, 1, 0), abs=0.002)
