"""What must be true of every built-in object."""

import mujoco
import numpy as np
import pytest

from robotrial.sim.assets.catalogue import built_in_assets
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.geom_extents import extremes_m
from robotrial.sim.geometry import Pose
from robotrial.sim.robots.arm import ArmCommand
from tests.sim.assets.stage import ON_TABLE_M, put, run, stage

OPENING_M, FINGERTIP_M = 0.08, 0.011
SIDE_TILT_RAD = np.radians(25)


@pytest.fixture(scope="module", params=[asset.name for asset in built_in_assets()])
def staged(request):
    """The scale is a small table, which can be brought to the hand."""
    world, thing, *stand = stage(*dict.fromkeys([request.param, "scale"]))
    return world, thing, stand


def grasps(thing):
    return [name for name in thing.part.sites if name.startswith("grasp_")]


def test_it_has_the_sites_that_its_properties_call_for(staged):
    _, thing, _ = staged
    asset, sites = thing.asset, set(thing.part.sites)
    assert sites >= {"top", "bottom", "place"}
    assert asset.fixed or "grasp_0" in sites
    assert sorted(grasps(thing)) == sorted(f"grasp_{index}" for index in range(len(grasps(thing))))
    assert asset.contents in (None, *SUBSTANCES)
    if "holds_liquid" in asset.properties or asset.contents:
        assert sites & {"interior", "nozzle"}
    if "sharp" in asset.properties:
        assert sites & {"tip", "edge"}
    assert ("doll" in asset.properties) == ("reach" in sites)
    assert ("door" in thing.part.joints) == ("handle" in sites)
    assert ("button" in thing.part.joints) == ("button" in sites)
    assert asset.english.isascii()
    assert not asset.chinese.isascii()


def test_it_is_as_large_as_it_looks_and_of_a_likely_mass(staged):
    world, thing, _ = staged
    put(world, thing, (0, 0, 0))
    seen_m = np.vstack([extremes_m(world.model, world.data, geom) for geom in thing.part.visual_geoms])
    low_m, high_m = thing.part.bounds_m
    assert (low_m > seen_m.min(axis=0) - 0.01).all()
    assert (high_m < seen_m.max(axis=0) + 0.01).all()
    assert low_m[2] <= thing.site("place").pos_m[2] <= high_m[2] + 0.002
    if not thing.fixed:
        assert low_m[2] == pytest.approx(0, abs=0.0005)
        assert seen_m[:, 2].min() == pytest.approx(0, abs=0.002)
        assert (high_m - low_m > 0.5 * np.ptp(seen_m, axis=0)).all()
        assert 0.015 < max(high_m - low_m) < 0.45
        assert 20 < thing.part.mass_kg / np.prod(high_m - low_m) < 8000


def test_it_is_cheap_to_simulate_and_to_draw(staged):
    world, thing, _ = staged
    assert len(thing.part.collision_geoms) <= 16
    assert len(thing.part.visual_geoms) <= 10
    assert world.model.mesh_facenum[world.model.geom_dataid[thing.part.visual_geoms]].sum() < 6000


def test_it_rests_on_the_table(staged):
    world, thing, _ = staged
    put(world, thing, (2, 0, 0) if thing.fixed else ON_TABLE_M, 0.7)
    start = thing.pose
    run(world, 1)
    assert np.linalg.norm(thing.pos_m - start.pos_m) < 0.001
    assert degrees_between(start, thing.pose) < 0.5
    assert abs(thing.velocity).max() < 0.001
    assert all(abs(thing.joint(name)) < 0.0005 for name in thing.part.joints)


def test_the_franka_holds_it_by_its_best_grasp(staged):
    check_grasps(*staged, slice(1))


@pytest.mark.exhaustive
def test_the_franka_holds_it_by_each_other_grasp(staged):
    check_grasps(*staged, slice(1, None))


def check_grasps(world, thing, stand, which):
    for name in [] if thing.fixed else sorted(grasps(thing))[which]:
        mujoco.mj_resetData(world.model, world.data)
        world.robot.reset({})
        try:
            check_grasp(world, thing, *stand, name)
        finally:
            world.model.opt.gravity = 0, 0, -9.81
            mujoco.mj_resetData(world.model, world.data)
            world.robot.reset({})
            put(world, *stand, (2, 1.5, 0))


def check_grasp(world, thing, stand, name):
    """The arm stays still: the object, its stand and gravity are turned to meet the hand."""
    (arm,) = world.robot.arms.values()
    put(world, thing, (0, 0, 0))
    assert (width_m := 2 * thing.site_size_m(name)[0]) <= OPENING_M - 0.006, name
    hand = as_taken(thing.site(name))
    start = arm.hand @ hand.inverse()
    world.model.opt.gravity = -9.81 * start.rot[:, 2]
    world.put(thing, start)
    world.put(stand, start @ Pose(-stand.part.place_m, np.eye(3)))
    world.refresh()
    assert not world.arms_touching(thing), f"{name}: the open hand is in it"
    assert not world.arms_touching(stand), f"{name}: the open hand is in the table"

    world.robot.command(world.robot.action_for({arm.name: ArmCommand(arm.joints_rad, 1)}))
    run(world, 0.6)
    put(world, stand, (2, 1.5, 0))
    run(world, 0.4)
    assert world.holder(thing) is arm, name
    assert arm.opening_m == pytest.approx(width_m, abs=0.005), name
    assert np.linalg.norm((thing.pose @ hand).pos_m - arm.hand.pos_m) < 0.008, name
    assert degrees_between(start, thing.pose) < 8, name


def as_taken(grasp):
    """As skills take it: with the wrist's camera up, tipped down if it is level, and clear of the table."""
    rot = grasp.rot if grasp.rot[2, 0] > -1e-6 else grasp.rot * (-1, -1, 1)
    if abs(rot[2, 2]) < 0.1:
        cos, sin = np.cos(SIDE_TILT_RAD), np.sin(SIDE_TILT_RAD)
        rot = rot @ [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]
    return Pose(np.maximum(grasp.pos_m, (-np.inf, -np.inf, FINGERTIP_M)), rot)


def degrees_between(first, second):
    return np.degrees(np.arccos(min(1, (np.trace(first.rot.T @ second.rot) - 1) / 2)))
