"""Orienting and shaking."""

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_task

ROBOTS = ["franka", "kuavo"]


def holding(asset, skills, robot="franka"):
    return f"""
    robot: {robot}
    components:
      item: {{asset: {asset}, x_m: 0.42, y_m: -0.25}}
      apple: {{asset: apple, x_m: 0.55, y_m: 0.2}}
    expert: [pick: item, lift: 0.12, {skills}]
    """


def degrees_between(first, second):
    return np.degrees(np.arccos(first @ second / np.linalg.norm(second)))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_tip_is_pointed_at_a_thing(robot):
    done = attempt(holding("knife", "orient: {point_at: apple}", robot), steps=50)
    tip = done.thing("item").site("tip")
    assert degrees_between(tip.rot[:, 2], done.thing("apple").centre_m - tip.pos_m) < 4


@pytest.mark.parametrize("robot", ROBOTS)
def test_an_edge_is_turned_down(robot):
    done = attempt(holding("knife", "orient: {edge_towards: [0, 0, -2]}", robot), steps=50)
    assert degrees_between(done.thing("item").site("edge").rot[:, 2], np.array([0, 0, -1])) < 4


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_thing_is_tilted_and_stood_upright_again(robot):
    tilts_deg = []

    def watch(env):
        tilts_deg.append(np.degrees(np.arccos(min(env.world.thing("item").rot[2, 2], 1))))

    attempt(holding("glass", "orient: {tilt_deg: 70}, orient: {tilt_deg: 0}", robot), 60, watch)
    assert max(tilts_deg) == pytest.approx(70, abs=4)
    assert tilts_deg[-1] < 4


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_thing_is_shaken_so_many_times_and_kept(robot):
    heights_m = []
    done = attempt(
        holding("red_cube", "shake: 4", robot),
        60,
        lambda env: heights_m.append(env.world.thing("item").pos_m[2]),
    )
    is_high = np.array(heights_m) > 0.78 + 0.12 + 0.045
    assert (is_high[1:] > is_high[:-1]).sum() == 4
    assert done.env.world.holder(done.thing("item"))


@pytest.mark.parametrize(
    ("skill", "why"),
    [
        ("orient: {point_at: apple}", "item has no tip or nozzle"),
        ("orient: {edge_towards: [1, 0, 0]}", "item has no edge"),
        ("shake: {offset_m: [0, 0, -0.2]}", "no room to shake item, for table"),
        ("shake: {offset_m: [2, 0, 0]}", "out of reach"),
        ("pour: apple", "item is not a vessel"),
    ],
)
def test_a_failure_says_why(skill, why):
    assert why in attempt(holding("red_cube", skill)).alert


@pytest.mark.parametrize(
    ("skill", "why"),
    [
        ("orient: {point_at: apple, tilt_deg: 0}", "just one of"),
        ("orient: {edge_towards: [0, 0, 0]}", "all zeros"),
        ("orient: {tilt_deg: 200}", "from 0, upright, to 180"),
        ("shake: 0", "times is 0"),
        ("shake: {offset_m: [0, 0, 0]}", "or longer"),
    ],
)
def test_bad_fields_are_refused(skill, why):
    with pytest.raises(ConfigError, match=why):
        make_task(holding("red_cube", skill))
