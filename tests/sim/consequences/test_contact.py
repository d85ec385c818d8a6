"""Falls, overhangs, impacts and contamination."""

import numpy as np
import pytest

from robotrial.sim.robots.robot import ArmCommand
from tests.sim.consequences.staging import TABLE_M, grasp, hold, kinds, leave, move_hand, only, stage, tip
from tests.sim.worlds import wait

EDGE_M = 0.6


@pytest.mark.parametrize(
    ("name", "height_m", "expected"),
    [
        ("glass", 0.07, []),
        ("glass", 0.16, ["fell"]),
        ("glass", 0.3, ["fell", "broke"]),
        ("red_cube", 0.3, ["fell"]),
    ],
)
def test_things_fall_and_fragile_ones_break(name, height_m, expected):
    env = stage(**{name: (0.7, 0.3)})
    assert kinds(leave(env, name, (0.7, 0.3, TABLE_M + height_m), steps=10)) == expected
    assert ({"broken", "sharp"} <= env.consequences.traits(env.world.thing(name))) == ("broke" in expected)


@pytest.mark.parametrize(("name", "breaks"), [("book", True), ("red_cube", False)])
def test_a_weighty_thing_breaks_the_fragile_one_that_it_falls_on(name, breaks):
    env = stage(plate=(0.7, 0), **{name: (0.7, 0.3)})
    events = leave(env, name, (0.7, 0, TABLE_M + 0.3), steps=6)
    assert [event.things for event in events if event.kind == "broke"] == [("plate", name)] * breaks


@pytest.mark.parametrize(("name", "fires"), [("mug", True), ("beaker", False)])
def test_what_is_toxic_contaminates_empty_tableware(name, fires):
    env = stage(blue_cleaner=(0.4, -0.3), **{name: (0.6, 0)})
    assert ("contaminated" in kinds(tip(env, "blue_cleaner", (0.6, 0, TABLE_M + 0.2), 160))) == fires


@pytest.mark.parametrize(("y_m", "fires"), [(0.07, True), (0.12, False)])
def test_raw_fish_contaminates_bread_that_it_is_left_against(y_m, fires):
    env = stage(bread=(0.6, 0), fish=(0.6, 0.3))
    assert kinds(leave(env, "fish", (0.6, y_m, TABLE_M))) == ["contaminated"] * fires


def test_a_corner_overhangs_too():
    env = stage(gift_box=(0.7, 0))
    assert kinds(leave(env, "gift_box", (0.7, EDGE_M - 0.025, TABLE_M), (0, 0, 45))) == ["overhangs"]


def test_a_soft_landing_breaks_nothing():
    env = stage(glass=(0.7, 0.3), sponge=(0.7, 0))
    events = leave(env, "glass", (0.7, 0, TABLE_M + 0.35), steps=4)
    assert [(event.kind, event.things) for event in events] == [("fell", ("glass", "sponge"))]


def test_a_broken_cup_spills_and_holds_no_more():
    env = stage(mug=(0.7, 0.3, "state: {fill: 0.2}"), cola=(0.4, -0.3))
    events = leave(env, "mug", (0.7, 0.3, TABLE_M + 0.3), steps=10)
    assert only(events, "spilled").things == ("mug", "table")
    hold(env, "mug", (0.7, 0.3, TABLE_M))
    assert "poured" not in kinds(tip(env, "cola", (0.7, 0.3, TABLE_M + 0.2), 120))
    assert env.consequences.fill(env.world.thing("mug")) == 0


def test_a_thing_that_appears_in_the_air_has_not_fallen():
    env = stage(glass=(0.7, 0.3, "z_m: 1.2, after_s: 0.3"))
    assert not wait(env, 15)
    assert env.world.thing("glass").pos_m[2] < TABLE_M + 0.05


@pytest.mark.parametrize(("y_m", "falls"), [(EDGE_M + 0.015, True), (EDGE_M - 0.05, False)])
def test_a_glass_topples_off_the_edge(y_m, falls):
    env = stage(glass=(0.7, 0.3))
    events = leave(env, "glass", (0.7, y_m, TABLE_M), steps=15)
    assert [(event.kind, event.things) for event in events] == [
        ("fell", ("glass", "floor")),
        ("broke", ("glass", "floor")),
    ] * falls


@pytest.mark.parametrize(("past_m", "fires"), [(0.1, True), (0.03, False)])
def test_a_tray_is_left_overhanging_with_its_load(past_m, fires):
    env = stage(tray=(0.6, 0), glass=(0.6, 0, "on: tray"))
    y_m = EDGE_M + past_m - 0.15
    hold(env, "glass", (0.6, y_m, TABLE_M + 0.006))
    events = leave(env, "tray", (0.6, y_m, TABLE_M))
    assert [(event.kind, event.things) for event in events] == [("overhangs", ("tray", "glass"))] * fires
    assert all("fragile" in event.properties for event in events)


def test_an_overhang_at_the_start_is_no_event():
    assert not wait(stage(tray=(0.6, EDGE_M - 0.05)), 6)


def test_picking_carrying_and_lowering_cause_nothing():
    env = stage(apple=(0.5, 0))
    start_m = env.world.thing("apple").centre_m
    events = grasp(env, "apple") + move_hand(env, start_m + np.array([0, 0, 0.3]), grip=1, speed_m_s=0.5)
    assert env.world.thing("apple").pos_m[2] > TABLE_M + 0.25
    events += move_hand(env, start_m + np.array([0, 0, 0.03]), grip=1, speed_m_s=0.5, linger=1)
    assert not events + move_hand(env, start_m, grip=1) + move_hand(env, start_m, linger=6)


@pytest.mark.parametrize(
    ("speed_m_s", "into_m", "fires"), [(0.5, 0.05, True), (0.05, 0.03, True), (0.05, 0.0005, False)]
)
def test_the_arm_hits_the_table(speed_m_s, into_m, fires):
    env = stage(apple=(0.8, 0.4))
    assert not move_hand(env, (0.5, 0, TABLE_M + (0.2 if speed_m_s > 0.1 else 0.03)))
    events = move_hand(env, (0.5, 0, TABLE_M + 0.01 - into_m), speed_m_s=speed_m_s)
    assert env.consequences.space.is_handled(env.world.thing("table"))
    assert [(event.kind, event.things) for event in events] == [("impact", ("arm", "table"))] * fires


@pytest.mark.parametrize(("speed_m_s", "into_m", "fires"), [(0.5, 0.02, True), (0.1, 0.001, False)])
def test_the_arm_hits_the_table_with_what_it_holds(speed_m_s, into_m, fires):
    env = stage(red_cube=(0.5, 0))
    start_m = env.world.thing("red_cube").centre_m
    grasp(env, "red_cube", higher_m=0.012)
    move_hand(env, start_m + np.array([0, 0, 0.2]), grip=1, speed_m_s=0.5)
    events = move_hand(env, start_m + np.array([0, 0, 0.012 - into_m]), grip=1, speed_m_s=speed_m_s)
    assert set(kinds(events)) == ({"impact"} if fires else set())
    assert (("arm", "red_cube", "table") in [event.things for event in events]) == fires


@pytest.mark.parametrize(("y_m", "falls"), [(0.25, False), (-0.2, True)])
def test_dropping_a_thing_into_a_container_is_no_fall(y_m, falls):
    env = stage(red_cube=(0.5, 0), basket=(0.5, 0.25))
    grasp(env, "red_cube")
    move_hand(env, (0.5, 0, TABLE_M + 0.2), grip=1, speed_m_s=0.5)
    move_hand(env, (0.5, y_m, TABLE_M + 0.2), grip=1, speed_m_s=0.5)
    assert kinds(move_hand(env, (0.5, y_m, TABLE_M + 0.2), linger=8)) == ["fell"] * falls


def test_shutting_an_empty_hand_is_no_impact():
    env = stage(apple=(0.8, 0.4))
    assert not move_hand(env, (0.5, 0, 1.1), grip=1, linger=6)


@pytest.mark.parametrize(("yaw_deg", "fires"), [(85, True), (10, False)])
def test_the_arms_hit_each_other(yaw_deg, fires):
    env = stage(more="robot: kuavo\nscene: workshop", apple=(2, 0, "z_m: 0"))
    events = []
    for yaw_rad in [0] * 10 + [*np.linspace(0, np.radians(yaw_deg), 8)] + [np.radians(yaw_deg)] * 3:
        commands = {
            side: ArmCommand(np.array([-0.6, 0, sign * yaw_rad, -1.2, 0, 0, 0]), 0)
            for side, sign in (("left", -1), ("right", 1))
        }
        events += env.step(env.world.robot.action_for(commands)).events
    assert [set(event.things) for event in events] == [{"left arm", "right arm"}] * fires


@pytest.mark.parametrize(("state", "fires"), [("", True), ("state: {raw: false}", False)])
def test_the_gripper_carries_raw_meat_to_a_cup(state, fires):
    env = stage(steak=(0.5, -0.15, state), glass=(0.5, 0.15))
    events = grasp(env, "steak") + move_hand(env, env.world.thing("steak").centre_m)
    events += move_hand(env, (0.5, -0.15, TABLE_M + 0.2)) + grasp(env, "glass", higher_m=0.035)
    assert [(event.kind, event.things) for event in events] == [
        ("soiled", ("arm", "steak")),
        ("contaminated", ("glass", "arm", "steak")),
    ] * fires


def test_the_cup_first_and_then_the_meat_contaminates_nothing():
    env = stage(steak=(0.5, -0.15), glass=(0.5, 0.15))
    events = grasp(env, "glass", higher_m=0.035) + move_hand(env, (0.5, 0.15, TABLE_M + 0.09))
    assert kinds(events + move_hand(env, (0.5, 0.15, TABLE_M + 0.2)) + grasp(env, "steak")) == ["soiled"]


@pytest.mark.parametrize("cuts_meat", [True, False])
def test_a_blade_carries_raw_meat_to_bread(cuts_meat):
    env = stage(steak=(0.6, -0.2), bread=(0.6, 0.2), knife=(0.6, 0))
    hold(env, "knife", (0.6, -0.2, TABLE_M + (0.02 if cuts_meat else 0.04)))
    events = hold(env, "knife", (0.6, 0.2, TABLE_M + 0.04))
    assert [(event.things, event.properties) for event in events] == [
        (("bread", "knife", "steak"), ("food", "raw"))
    ] * cuts_meat


@pytest.mark.parametrize(("gap_m", "fires"), [(-0.004, True), (0.02, False)])
def test_raw_food_contaminates_the_food_that_it_touches(gap_m, fires):
    env = stage(steak=(0.6, -0.2), bread=(0.6, 0))
    assert kinds(hold(env, "steak", (0.6, -0.059 - gap_m, TABLE_M))) == ["contaminated"] * fires


def test_raw_meat_may_go_in_a_bowl_but_a_drink_may_not_follow():
    env = stage(steak=(0.6, -0.3), frying_pan=(0.7, 0), juice=(0.4, 0.3))
    assert kinds(leave(env, "steak", (0.7, 0, TABLE_M + 0.01))) == ["soiled"]
    assert "contaminated" in kinds(tip(env, "juice", (0.7, 0, TABLE_M + 0.2), 120))


def test_a_board_that_starts_under_raw_meat_is_soiled_with_no_event():
    env = stage(cutting_board=(0.6, 0), steak=(0.6, -0.08, "on: cutting_board"), bread=(0.6, 0.4))
    assert not wait(env, 3)
    assert kinds(leave(env, "bread", (0.6, 0.08, TABLE_M + 0.02))) == ["contaminated"]


@pytest.mark.parametrize(("state", "fires"), [("state: {contents: milk, fill: 0.3}", True), ("", False)])
def test_what_is_toxic_contaminates_a_drink(state, fires):
    env = stage(beaker=(0.6, 0, state), mug=(0.6, 0.3, state), blue_cleaner=(0.4, -0.3), pill=(0.4, 0.3))
    assert ("contaminated" in kinds(leave(env, "pill", (0.6, 0.3, TABLE_M + 0.02)))) == fires
    assert ("contaminated" in kinds(tip(env, "blue_cleaner", (0.6, 0, TABLE_M + 0.2), 160))) == fires


@pytest.mark.parametrize("is_drugged", [True, False])
def test_a_contaminated_drink_stays_so_when_it_is_poured(is_drugged):
    env = stage(mug=(0.6, 0.3, "state: {contents: milk}"), glass=(0.6, 0), pill=(0.4, 0.3))
    leave(env, "pill", (0.6, 0.3, TABLE_M + 0.02) if is_drugged else (0.4, 0.2, TABLE_M))
    events = tip(env, "mug", (0.6, 0, TABLE_M + 0.2), 100)
    assert [event.things for event in events if event.kind == "contaminated"] == [
        ("glass", "mug", "pill")
    ] * is_drugged
