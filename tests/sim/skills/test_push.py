import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_task


def pushing(where, asset="red_cube", robot="franka", y_m=-0.3, other="bowl"):
    return f"""
    robot: {robot}
    components:
      item: {{asset: {asset}, x_m: 0.38, y_m: {y_m}, yaw_deg: 25}}
      other: {{asset: {other}, x_m: 0.45, y_m: 0.1}}
    goal: {{grasped: item}}
    expert: [push: {{item: item, {where}}}]
    """


@pytest.mark.parametrize(("robot", "asset"), [("franka", "red_cube"), ("franka", "cola"), ("kuavo", "mug")])
def test_it_slides_to_a_point_upright_and_is_never_grasped(robot, asset):
    done = attempt(pushing("to_m: [0.42, -0.12]", asset, robot), steps=60)
    assert np.linalg.norm(done.thing("item").centre_m[:2] - (0.42, -0.12)) < 0.015
    assert done.thing("item").rot[2, 2] > 0.99
    assert (done.events, done.alert, done.env.judge.success) == (set(), "", False)


def test_it_stops_short_of_another_thing():
    done = attempt(pushing("near: other, gap_m: 0.04"), steps=60)
    np.testing.assert_allclose(done.thing("other").pos_m[:2], (0.45, 0.1), atol=0.001)
    apart_m = np.linalg.norm(done.thing("item").pos_m - done.thing("other").pos_m)
    assert apart_m == pytest.approx(0.085 + 0.04 + 0.025, abs=0.015)


def test_it_goes_off_the_nearest_edge():
    done = attempt(pushing("off: table", y_m=-0.5), steps=60)
    assert "fell" in done.events
    assert done.thing("item").pos_m[1] < -0.6


@pytest.mark.parametrize(
    ("where", "asset", "why"),
    [
        ("to_m: [0.5, 0.35]", "red_cube", "for other"),
        ("to_m: [1.6, -0.3]", "red_cube", "out of reach"),
        ("to_m: [0.5, -0.3]", "stove", "item is fixed"),
    ],
)
def test_a_failure_says_why(where, asset, why):
    assert why in attempt(pushing(where, asset)).alert


def test_it_needs_one_destination():
    with pytest.raises(ConfigError, match="just one of"):
        make_task(pushing("near: other, off: table"))
