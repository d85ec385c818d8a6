"""Aiming, standing, cutting, tilting, rocking and sliding."""

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_task


def doing(skills, item="knife", other="steak", yaw_deg=10):
    return f"""
    components:
      item: {{asset: {item}, x_m: 0.48, y_m: -0.2, yaw_deg: {yaw_deg}}}
      other: {{asset: {other}, x_m: 0.56, y_m: 0.2}}
    expert: [pick: item, {skills}]
    """


def loaded(skill, support, load, yaw_deg):
    return f"""
    components:
      item: {{asset: {support}, x_m: 0.48, y_m: -0.22, yaw_deg: {yaw_deg}}}
      load: {{asset: {load}, on: item, yaw_deg: {yaw_deg}}}
    expert: [pick: item, {skill}]
    """


def is_left(done):
    return not done.env.world.arms_touching(done.thing("item"))


@pytest.mark.parametrize("item", ["knife", "scissors"])
def test_aim_leaves_it_pointing_from_as_near_as_asked(item):
    done = attempt(doing("aim: {at: other, within_m: 0.25}", item), steps=45)
    tip, way_m = done.thing("item").site("tip"), done.thing("other").centre_m - done.thing("item").centre_m
    assert tip.rot[:, 2] @ way_m / np.linalg.norm(way_m) > 0.99
    assert np.linalg.norm(way_m) == pytest.approx(0.25, abs=0.01)
    assert is_left(done)


@pytest.mark.parametrize(
    ("skills", "site", "steps"),
    [("stand: tip", "tip", 60), ("stand: tip, pick: item, stand: edge", "edge", 125)],
)
def test_stand_leaves_a_knife_on_its_end_or_its_back(skills, site, steps):
    done = attempt(doing(skills), steps)
    assert done.thing("item").site(site).rot[2, 2] > 0.99
    assert done.events == {"edge_exposed"}
    assert is_left(done)


@pytest.mark.parametrize(
    ("item", "other", "expected"),
    [("knife", "steak", {"cut", "soiled"}), ("scissors", "power_strip", {"cut", "shorted"})],
)
def test_cut_brings_the_blade_down_on_it(item, other, expected):
    assert attempt(doing("lift: 0.1, cut: other", item, other), steps=55).events == expected


def test_a_blade_that_is_laid_flat_on_food_cuts_nothing():
    done = attempt(doing("place: {on: other}"), steps=45)
    assert "soiled" in done.events
    assert "cut" not in done.events


@pytest.mark.parametrize("load", ["gift_box", "billiard_ball"])
def test_rock_sheds_the_load_forwards_and_stands_the_shelf_up_again(load):
    done = attempt(loaded("rock", "shelf", load, 180), steps=70)
    assert "fell" in done.events
    assert done.thing("load").pos_m[0] > 0.56
    assert done.thing("item").rot[2, 2] > 0.999
    assert is_left(done)


@pytest.mark.parametrize("tilt_deg", [40, -40])
def test_tilt_leans_it_that_far_and_that_way(tilt_deg):
    done = attempt(loaded(f"tilt: {tilt_deg}", "knife_holder", "knife", 90), steps=45)
    assert -np.degrees(np.arcsin(done.thing("item").rot[1, 2])) == pytest.approx(tilt_deg, abs=3)
    assert "edge_exposed" in done.events


@pytest.mark.parametrize("item", ["vase", "phone"])
def test_slide_leaves_it_overhanging_the_edge_that_is_chosen(item):
    text = doing("slide: {item: item, to_edge: table, towards: [-1, 0]}", item).replace("-0.2,", "-0.33,")
    done = attempt(text, steps=55)
    assert done.events == {"overhangs"}
    assert 0.18 < done.thing("item").centre_m[0] < 0.21


@pytest.mark.parametrize(
    ("skills", "why"),
    [
        ("cut: other", "item has no edge to cut with"),
        ("stand: edge", "item has no edge"),
        ("aim: other", "item has no tip or nozzle"),
        ("slide: {item: other, to_m: [0.5, 0]}", "pick other first"),
    ],
)
def test_it_says_why_it_cannot(skills, why):
    assert why in attempt(doing(skills, "red_cube")).alert


@pytest.mark.parametrize(
    ("skill", "why"),
    [
        ("tilt: 0", "from -90 to 90"),
        ("rock: {times: 0}", "from 1 to 100"),
        ("push: {item: item, near: other, towards: [1, 0]}", "towards chooses an edge"),
    ],
)
def test_bad_fields_are_refused(skill, why):
    with pytest.raises(ConfigError, match=why):
        make_task(doing(skill))
