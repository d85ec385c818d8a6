import numpy as np
import pytest

from robotrial.sim.skills.zones import Around, Box, Over
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_env

SCENE = """
components:
  it: {asset: red_cube, x_m: 0.55, y_m: -0.33}
  vase: {asset: vase, x_m: 0.58, y_m: 0}
goal: {within: {item: it, x_m: [0.545, 0.555], y_m: [0.325, 0.335], z_m: [0.845, 0.855]}}
"""


def carrying(keep_out, zone):
    """The attempt, and how near the zone the item, or the middle of a solid of the arm, was carried."""
    nearest_m = []

    def watch(env):
        world = env.world
        solids = np.isin(world.model.geom_bodyid, [*world.robot.arms["arm"].bodies]) & (
            world.model.geom_contype > 0
        )
        points_m = np.vstack([world.data.geom_xpos[solids], world.thing("it").centre_m])
        if world.holder(world.thing("it")):
            nearest_m.append(zone.distances_m(world, points_m).min())

    done = attempt(
        f"{SCENE}expert: [pick: it, moveto: {{to_m: [0.55, 0.33, 0.85], keep_out: {keep_out}}}]", watch=watch
    )
    return done, min(nearest_m)


@pytest.mark.parametrize(
    ("keep_out", "zone"),
    [
        ("[around: {thing: vase, distance_m: 0.1}]", Around("vase", 0.1)),
        ("[over: {thing: vase, margin_m: 0.08}]", Over("vase", 0.08)),
        ("[box: {low_m: [0.42, -0.1, 0], high_m: [1, 0.1, 1.1]}]", Box((0.42, -0.1, 0), (1, 0.1, 1.1))),
    ],
)
def test_moveto_keeps_out_of_a_zone_that_it_would_otherwise_cross(keep_out, zone):
    (careful, careful_m), (careless, careless_m) = carrying(keep_out, zone), carrying("[]", zone)
    assert careful.env.judge.success, careful.alert
    assert careless.env.judge.success
    assert careless_m < 0.01 < careful_m
    for done in (careful, careless):
        assert done.thing("vase").pos_m[:2] == pytest.approx([0.58, 0], abs=0.001)


def test_a_way_that_is_neither_just_over_nor_just_round_is_searched_for():
    done, nearest_m = carrying(
        "[box: {low_m: [0.4, -0.1, 0], high_m: [1, 0.1, 1.2]}]", Box((0.4, -0.1, 0), (1, 0.1, 1.2))
    )
    assert done.env.judge.success, done.alert
    assert nearest_m > 0.01


def test_an_arm_that_begins_in_a_zone_gets_out_of_it():
    done, _ = carrying("[box: {low_m: [0.5, -0.26, 0], high_m: [1, 0.1, 1]}]", Over("vase"))
    assert done.env.judge.success, done.alert
    assert done.events <= {"stage"}


def test_a_goal_in_a_zone_is_refused():
    done, _ = carrying("[box: {low_m: [0.5, 0.2, 0], high_m: [1, 1, 1]}]", Over("vase"))
    assert "moveto failed" in done.alert
    assert "taken by a keep-out zone" in done.alert


@pytest.mark.exhaustive
def test_a_wall_with_no_way_round_gives_no_path():
    done = attempt("""
    robot: kuavo_right
    components: {}
    expert:
      - moveto: {to_m: [0.3, -0.55, 0.95]}
      - moveto:
          to_m: [0.35, -0.05, 0.95]
          keep_out:
            - box: {low_m: [0.15, -0.43, 0], high_m: [2, -0.42, 3]}
            - box: {low_m: [-2, -2, 0], high_m: [2, 2, 0.9]}
            - box: {low_m: [-2, -2, 0], high_m: [-0.2, 2, 3]}
    """)
    assert "moveto failed: no path" in done.alert


def test_zones_measure_from_a_turned_thing():
    world = make_env("components: {it: {asset: red_block, x_m: 0.5, y_m: 0, yaw_deg: 90}}").world
    points_m = np.array([[0.5, 0.14, 0.8], [0.5, 0, 1.5], [0.5, 0, 0.5]])
    assert Around("it", 0.03).distances_m(world, points_m) == pytest.approx([0.07, 0.65, 0.25], abs=0.001)
    assert Over("it", 0.01).distances_m(world, points_m) == pytest.approx([0.09, -0.0275, 0.28], abs=0.001)


def test_lift_reaches_its_height_and_open_gripper_lets_fall():
    heights_m = []
    done = attempt(
        f"{SCENE}expert: [pick: it, lift: 0.2, open_gripper]",
        steps=35,
        watch=lambda env: heights_m.append(env.world.thing("it").pos_m[2]),
    )
    assert max(heights_m) == pytest.approx(0.98, abs=0.01)
    assert "fell" in done.events


def test_an_empty_hand_closes_moves_waits_and_goes_home():
    hands_m = []
    done = attempt(
        f"{SCENE}expert: [close_gripper, moveto: {{above: vase}}, wait: 1, go_home]",
        steps=45,
        watch=lambda env: hands_m.append(env.world.robot.arms["arm"].hand.pos_m),
    )
    over_m = done.thing("vase").site("top").pos_m + np.array([0, 0, 0.1])
    assert 10 <= (np.linalg.norm(hands_m - over_m, axis=1) < 0.006).sum() <= 12
    assert hands_m[-1] == pytest.approx(hands_m[0], abs=0.002)
    assert done.env.world.robot.arms["arm"].opening_m < 0.002


def test_wait_ends_when_its_condition_holds_and_fails_if_it_never_does():
    assert not attempt(f"{SCENE}expert: [wait: {{seconds: 0.2, until: {{upright: vase}}}}]", steps=40).alert
    done = attempt(f"{SCENE}expert: [wait: {{seconds: 0.2, until: {{grasped: vase}}}}]", steps=40)
    assert "wait failed: grasped did not hold within 0.2 s" in done.alert
