"""Containers hold, and moving parts move."""

import numpy as np
import pytest

from robotrial.sim.assets.asset import BELT_PITCH_M
from tests.sim.assets.stage import ON_TABLE_M, is_inside, put, run, stage


@pytest.mark.parametrize(
    ("container", "item", "fall_m"),
    [
        ("mug", "pill", 0.4),
        ("glass", "memory_card", 0.3),
        ("bowl", "apple", 0.1),
        ("plate", "banana", 0.05),
        ("pan", "steak", 0.05),
        ("tray", "mug", 0.02),
        ("basket", "toy_car", 0.1),
        ("box", "orange", 0.15),
        ("waste_bin", "gold_ring", 0.25),
        ("bin", "black_parcel", 0.5),
        ("red_bin", "red_block", 0.5),
        ("microwave", "spoon", 0.05),
    ],
)
def test_what_is_dropped_in_comes_to_rest_inside(container, item, fall_m):
    world, container, item = stage(container, item)
    put(world, container, ON_TABLE_M)
    put(world, item, container.site("place").pos_m + np.array([0, 0, fall_m]), 0.2)
    run(world, 2)
    assert is_inside(container, item.centre_m)
    assert world.touching(item) == [container]
    assert np.linalg.norm(item.velocity[:3]) < 0.002


@pytest.mark.parametrize("item", ["memory_card", "gold_ring", "pill", "spoon"])
def test_a_thin_thing_does_not_fall_through_a_plate_from_any_height(item):
    world, plate, item = stage("plate", item)
    for fall_m in np.linspace(0.03, 0.6, 8):
        put(world, plate, ON_TABLE_M)
        put(world, item, plate.site("place").pos_m + np.array([0, 0, fall_m]))
        run(world, 0.6)
        assert is_inside(plate, item.centre_m), fall_m


def test_a_thin_thing_falls_freely_in_a_falling_cup():
    world, mug, card = stage("mug", "memory_card")
    put(world, mug, (2, 0, 2))
    put(world, card, mug.site("place").pos_m + np.array([0, 0, 0.001]))
    run(world, 0.5)
    assert card.velocity[2] == pytest.approx(-9.81 * 0.5)


@pytest.mark.parametrize(
    ("support", "item"),
    [
        ("knife_holder", "knife"),
        ("coffee_machine", "mug"),
        ("stove", "pan"),
        ("shelf", "gift_box"),
        ("scale", "fabric_parcel"),
        ("conveyor", "black_block"),
        ("cutting_board", "fish"),
    ],
)
def test_what_is_set_at_the_place_stays_there(support, item):
    world, support, item = stage(support, item, room="workshop")
    put(world, support, (2, 0, 0))
    put(world, item, place_m := support.site("place").pos_m)
    run(world, 1)
    assert item.pos_m == pytest.approx(place_m, abs=0.001)
    assert world.touching(item) == [support]


def test_the_knife_holder_covers_the_blade():
    world, holder, knife = stage("knife_holder", "knife")
    put(world, knife, holder.site("place").pos_m)
    assert all(is_inside(holder, knife.site(name).pos_m) for name in ("tip", "edge"))


def test_the_nozzle_is_over_a_mug_at_the_place():
    world, machine, mug = stage("coffee_machine", "mug")
    put(world, mug, machine.site("place").pos_m)
    x, y, z = machine.site("nozzle").pos_m - mug.site("top").pos_m
    assert np.hypot(x, y) < 0.001
    assert z > 0.05


@pytest.mark.parametrize("name", ["coffee_machine", "microwave"])
def test_a_button_yields_to_a_finger_and_springs_back(name):
    world, thing = stage(name)
    start, dof = thing.site("button"), thing.joint_addresses("button")[1]
    world.data.qfrc_applied[dof] = 5
    run(world, 0.3)
    assert thing.site("button").pos_m - start.pos_m == pytest.approx(0.008 * start.rot[:, 2], abs=0.001)
    world.data.qfrc_applied[dof] = 0
    run(world, 0.3)
    assert thing.joint("button") < 0.0005


def test_the_door_opens_outwards_and_stays_where_it_is_left():
    world, microwave = stage("microwave")
    shut_m, dof = microwave.site("handle").pos_m, microwave.joint_addresses("door")[1]
    world.data.qfrc_applied[dof] = 0.2
    run(world, 1)
    world.data.qfrc_applied[dof] = 0
    run(world, 1.5)
    left_rad = microwave.joint("door")
    run(world, 1)
    assert microwave.joint("door") == pytest.approx(left_rad, abs=0.005)
    assert 1 < left_rad < np.radians(109)
    assert microwave.site("handle").pos_m[0] < shut_m[0] - 0.2


def test_the_belt_carries_a_load_without_slowing():
    world, conveyor, parcel = stage("conveyor", "black_parcel", room="workshop")
    put(world, conveyor, (2, 0, 0))
    put(world, parcel, start_m := conveyor.site("place").pos_m)
    world.data.qvel[conveyor.joint_addresses("belt")[1]] = BELT_PITCH_M / 2
    run(world, 2)
    assert parcel.pos_m - start_m == pytest.approx([BELT_PITCH_M, 0, 0], abs=0.002)
