import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_task

EMPTIED = "{all_of: [filled: {item: bottle, at_most: 0.01}, upright: bottle]}"
MESS = {"spilled", "overflowed", "impact"}


def pouring(
    pour="cup", goal=EMPTIED, robot="franka", bottle="cola", fill=0.6, cup="measuring_cup", cup_y_m=0
):
    x_m = 0.55 if robot == "franka" else 0.4
    return f"""
    robot: {robot}
    components:
      bottle: {{asset: {bottle}, x_m: {x_m}, y_m: -0.25, state: {{contents: water, fill: {fill}}}}}
      cup: {{asset: {cup}, x_m: {x_m}, y_m: {cup_y_m}}}
    goal: {goal}
    expert: [pick: bottle, lift: 0.05, pour: {pour}]
    """


@pytest.mark.parametrize(("robot", "bottle"), [("franka", "cola"), ("franka", "kettle"), ("kuavo", "glass")])
def test_it_all_lands_in_the_cup_and_the_vessel_is_righted(robot, bottle):
    done = attempt(pouring(robot=robot, bottle=bottle, fill=0.4))
    consequences = done.env.consequences
    assert done.env.judge.success
    assert not done.events & MESS
    landed_ml = consequences.contents_ml(done.thing("cup"))["water"]
    assert landed_ml == pytest.approx(0.4 * consequences.capacity_ml(done.thing("bottle")), rel=0.03)


def test_a_share_is_kept():
    done = attempt(pouring("{over: cup, keep: 0.3}"), steps=90)
    assert done.env.consequences.fill(done.thing("bottle")) == pytest.approx(0.3, abs=0.08)
    assert done.thing("bottle").rot[2, 2] > 0.99
    assert not done.alert


def test_it_stops_before_the_cup_overflows():
    done = attempt(pouring(bottle="kettle", fill=0.8, cup="mug"), steps=100)
    assert done.env.consequences.fill(done.thing("cup")) > 0.7
    assert not done.events & MESS


def test_an_offset_moves_the_stream():
    lips_m = []

    def watch(env):
        if env.consequences.flows:
            lips_m.append(env.consequences.lip_m(env.world.thing("bottle"))[:2])

    attempt(pouring("{over: cup, offset_m: [0.02, -0.02, 0.03]}"), watch=watch)
    np.testing.assert_allclose(np.median(lips_m, axis=0), (0.57, -0.02), atol=0.006)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"fill": 0}, "bottle has no more to give"),
        ({"pour": "{over: cup, tilt_deg: 20}"}, "nothing more leaves bottle at 20 degrees"),
        ({"robot": "kuavo_right", "cup_y_m": 0.55}, "the arm cannot tip bottle over cup"),
    ],
)
def test_a_failure_says_why(options, why):
    assert why in attempt(pouring(goal="{any_of: []}", **options), steps=250).alert


@pytest.mark.parametrize("field", ["keep: 1", "tilt_deg: 0"])
def test_bad_figures_are_refused(field):
    with pytest.raises(ConfigError, match=field.replace(":", " is")):
        make_task(pouring(f"{{over: cup, {field}}}"))
