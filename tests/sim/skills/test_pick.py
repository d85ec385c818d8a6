import numpy as np
import pytest

from robotrial.sim.assets.catalogue import built_in_assets
from robotrial.sim.conditions import Lifted, Upright
from robotrial.sim.skills.reachability import why_unreachable
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_env

LOOSE = [asset.name for asset in built_in_assets() if not asset.fixed]


def lifting(item, pick="it", robot="franka", others=""):
    return f"""
    robot: {robot}
    components: {{it: {{{item}}}, {others}}}
    goal: {{lifted: {{item: it, height_m: 0.08}}}}
    expert: [pick: {pick}, lift]
    """


def hand_of(done):
    assert done.env.judge.success, done.alert
    return done.env.world.holder(done.thing("it")).hand


@pytest.mark.parametrize("asset", ["red_cube", "phone"])
def test_it_closes_across_a_thing_from_above(asset):
    done = attempt(lifting(f"asset: {asset}, x_m: 0.5, y_m: 0.1, yaw_deg: 30"))
    assert hand_of(done).rot[:, 1] == pytest.approx([0.5, -0.866, 0], abs=0.02)
    assert hand_of(done).rot[2, 2] < -0.99
    assert not done.events


def test_a_round_thing_gets_the_same_grasp_however_it_is_turned():
    first, second = (
        hand_of(attempt(lifting(f"asset: apple, x_m: 0.5, y_m: 0, yaw_deg: {yaw}"))) for yaw in (0, 77)
    )
    assert first.rot == pytest.approx(second.rot, abs=0.01)


def test_a_full_glass_is_taken_from_the_side_at_the_named_site_and_offset():
    glass = "asset: glass, x_m: 0.6, y_m: 0, state: {fill: 0.8, contents: water}"
    done = attempt(lifting(glass, "{item: it, specific_keypoint: 0, offset_m: [0, 0, 0.015]}"))
    hand, site = hand_of(done), done.thing("it").site("grasp_0")
    assert hand.rot[2, 2] > -0.9
    assert hand.pos_m - site.pos_m == pytest.approx([0, 0, 0.015], abs=0.004)
    assert not done.events


def test_it_takes_the_grasp_that_a_neighbour_leaves_free():
    neighbour = "book: {asset: book, x_m: 0.5, y_m: 0.05, yaw_deg: 90}"
    done = attempt(lifting("asset: red_cube, x_m: 0.5, y_m: 0", others=neighbour))
    assert abs(hand_of(done).rot[0, 1]) > 0.95
    assert done.thing("book").pos_m[:2] == pytest.approx([0.5, 0.05], abs=0.001)


@pytest.mark.parametrize(("y_m", "arm"), [(0.3, "left"), (-0.3, "right")])
def test_kuavo_uses_the_arm_that_reaches(y_m, arm):
    done = attempt(lifting(f"asset: red_cube, x_m: 0.38, y_m: {y_m}", robot="kuavo"))
    assert done.env.world.holder(done.thing("it")).name == arm


@pytest.mark.parametrize(("y_m", "arm"), [(0.35, "left"), (-0.35, "right")])
def test_where_both_arms_reach_it_is_the_one_that_can_go_on(y_m, arm):
    done = attempt(f"""
    robot: kuavo
    components: {{it: {{asset: red_cube, x_m: 0.3, y_m: 0}}}}
    goal: {{grasped: it}}
    expert: [pick: it, place: {{at_m: [0.35, {y_m}]}}]
    """)
    assert done.env.world.holder(done.thing("it")).name == arm


def test_it_waits_for_a_belt_to_bring_a_thing_and_gives_up_on_one_that_leaves():
    text = """
    scene: workshop
    components:
      belt: {asset: conveyor, x_m: 0.5, y_m: 0, z_m: 0, yaw_deg: 90, belt_m_s: 0.05}
      it: {asset: red_cube, on: belt, x_m: 0.6, y_m: %s, after_s: 1}
    goal: {lifted: {item: it}}
    expert: [pick: it, lift]
    """
    assert attempt(text % -0.75).env.judge.success
    assert "out of reach" in attempt(text % 0.7).alert


@pytest.mark.parametrize(
    ("item", "others", "why"),
    [
        ("asset: red_cube, x_m: 0.88, y_m: 0.55", "", "it is out of reach"),
        ("asset: red_cube, x_m: 0.5, y_m: 0, fixed: true", "", "it is fixed"),
        (
            "asset: red_cube, x_m: 0.5, y_m: 0",
            "lid: {asset: tray, x_m: 0.5, y_m: 0, z_m: 0.83, fixed: true}",
            "lid leaves the hand no room",
        ),
    ],
)
def test_a_pick_that_cannot_be_done_says_why_before_and_when_it_is_tried(item, others, why):
    text = lifting(item, others=others).replace("lifted: {item: it, height_m: 0.08}", "any_of: []")
    env = make_env(text)
    assert why in why_unreachable(env, env.world.thing("it"))
    assert f"pick failed: {why}" in attempt(text).alert


def test_a_thing_wider_than_the_hand_is_too_wide():
    env = make_env(lifting("asset: apple, x_m: 0.5, y_m: 0"))
    assert why_unreachable(env, env.world.thing("it")) is None
    env.world.robot.arms["arm"].max_opening_m = 0.05
    assert "too wide: 64 mm, for a hand of 50 mm" in why_unreachable(env, env.world.thing("it"))


def test_only_what_the_hand_must_come_to_is_out_of_reach():
    env = make_env("""
    components:
      it: {asset: red_cube, x_m: 0.5, y_m: 0}
      near: {asset: plate, x_m: 0.5, y_m: 0.3}
      far: {asset: plate, x_m: 1.5, y_m: 0, z_m: 0}
      avoided: {asset: candle, x_m: 1.5, y_m: 1, z_m: 0}
      machine: {asset: coffee_machine, x_m: 1.5, y_m: -1, z_m: 0}
    expert:
      - pick: {item: it, keep_out: [around: avoided]}
      - place: near
      - pick: it
      - place: far
      - press: machine
    """)
    assert [thing.name for thing in env.world.present if why_unreachable(env, thing)] == ["far", "machine"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("asset", LOOSE)
def test_every_loose_asset_is_lifted_and_put_back(asset):
    done = attempt(f"""
    components: {{it: {{asset: {asset}, x_m: 0.55, y_m: 0.05, yaw_deg: 15}}}}
    goal: {{stages: [lifted: {{item: it, height_m: 0.08}}, put_on: {{item: it, support: table}}]}}
    expert: [pick: it, lift, wait: 0.5, place: table]
    """)
    assert done.env.judge.success, done.alert
    assert not done.events & {"impact", "fell", "broke", "spilled"}
    assert done.thing("it").rot[2, 2] > np.cos(0.2)


@pytest.mark.parametrize("yaw_deg", [20, 55])
def test_a_full_bowl_is_lifted_level(yaw_deg):
    bowl = f"{{asset: bowl, x_m: 0.45, y_m: -0.25, yaw_deg: {yaw_deg}, state: {{contents: water}}}}"
    done = attempt(f"components: {{bowl: {bowl}}}\nexpert: [pick: bowl, lift: 0.1]")
    assert done.env.judge.holds(Lifted("bowl"))
    assert done.env.judge.holds(Upright("bowl", within_deg=2))
    assert not done.events
