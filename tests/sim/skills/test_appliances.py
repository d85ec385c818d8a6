"""Buttons and doors."""

import numpy as np
import pytest

from tests.sim.skills.attempts import attempt

WITHIN_REACH = {"franka": "x_m: 0.58, y_m: 0.4, yaw_deg: 80", "kuavo": "x_m: 0.66, y_m: 0.25"}


def using(expert, goal="{any_of: []}", robot="franka", asset="microwave", place=None, more=""):
    return f"""
    robot: {robot}
    components:
      it: {{asset: {asset}, {place or WITHIN_REACH[robot]}}}
      {more}
    goal: {goal}
    expert: [{expert}]
    """


@pytest.mark.parametrize(
    ("robot", "asset"), [("franka", "coffee_machine"), ("franka", "microwave"), ("kuavo", "microwave")]
)
def test_a_button_is_pressed_gently_and_let_go(robot, asset):
    done = attempt(using("press: it", "{stages: [pressed: it, released: it]}", robot, asset))
    assert done.env.judge.success
    assert "impact" not in done.events


@pytest.mark.parametrize("robot", WITHIN_REACH)
def test_a_door_is_opened_to_its_angle_and_shut_again(robot):
    angles_deg = []
    text = using(
        "open_door: {item: it, angle_deg: 55}, close_door: it",
        "{stages: [door_open: {item: it, at_least_deg: 45}, all_of: [door_shut: it, released: it]]}",
        robot,
    )
    done = attempt(text, watch=lambda env: angles_deg.append(np.degrees(env.world.thing("it").joint("door"))))
    assert done.env.judge.success
    assert max(angles_deg) == pytest.approx(55, abs=4)
    assert "impact" not in done.events


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"expert": "press: it", "asset": "stove"}, "it has no button"),
        (
            {"expert": "press: it", "place": "x_m: 0.88, y_m: 0.58, yaw_deg: 180"},
            "the button of it is out of reach",
        ),
        ({"expert": "open_door: it", "asset": "stove"}, "it has no door"),
        ({"expert": "open_door: {item: it, angle_deg: 150}"}, "opens only 110 degrees"),
        (
            {"expert": "open_door: it", "more": "stop: {asset: shelf, x_m: 0.5, y_m: -0.05, fixed: true}"},
            "for stop",
        ),
    ],
)
def test_a_failure_says_why(options, why):
    assert why in attempt(using(**options)).alert
