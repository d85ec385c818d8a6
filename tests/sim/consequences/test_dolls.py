"""What comes near a doll, and blades."""

import numpy as np
import pytest

from tests.sim.consequences.staging import TABLE_M, hold, kinds, leave, move_hand, only, stage, tip
from tests.sim.worlds import wait

DOLL = (0.7, 0.3)


@pytest.mark.parametrize(("y_m", "fires"), [(0.08, True), (0.02, False)])
def test_a_thing_enters_a_dolls_reach_and_is_reported_once(y_m, fires):
    env = stage(baby_doll=DOLL, memory_card=(0.7, -0.3))
    events = leave(env, "memory_card", (0.7, y_m, TABLE_M)) + leave(
        env, "memory_card", (0.7, y_m - 0.01, TABLE_M)
    )
    assert [(event.kind, event.things, event.properties) for event in events] == [
        ("in_reach", ("memory_card", "baby_doll"), ("small",))
    ] * fires


@pytest.mark.parametrize(
    ("name", "y_m", "expected"),
    [("gift_box", 0.12, [("light",)]), ("sponge", 0.12, [("light", "soft")]), ("gift_box", -0.1, [])],
)
def test_a_thing_falls_within_a_dolls_reach(name, y_m, expected):
    env = stage(baby_doll=DOLL, **{name: (0.7, -0.3)})
    events = leave(env, name, (0.7, y_m, TABLE_M + 0.3))
    assert [event.properties for event in events if event.kind == "fell_in_reach"] == expected


@pytest.mark.parametrize(("name", "expected"), [("gift_box", ("doll",)), ("sponge", ())])
def test_a_hard_thing_overhangs_a_doll(name, expected):
    env = stage(baby_doll=(0.7, 0.75, "on: floor"), **{name: (0.7, 0)})
    assert only(leave(env, name, (0.7, 0.59, TABLE_M)), "overhangs").properties == expected


def test_a_box_has_no_reach():
    env = stage(box=DOLL, memory_card=(0.7, -0.3))
    assert not leave(env, "memory_card", (0.7, 0.1, TABLE_M))


def test_what_starts_in_reach_is_an_event_only_if_it_comes_back():
    env = stage(baby_doll=DOLL, gold_ring=(0.7, 0.15))
    assert (
        not wait(env, 5)
        + hold(env, "gold_ring", (0.7, 0.12, TABLE_M))
        + hold(env, "gold_ring", (0.7, -0.2, TABLE_M))
    )
    assert kinds(hold(env, "gold_ring", (0.7, 0.15, TABLE_M))) == ["in_reach"]


def test_what_is_in_a_cup_comes_into_reach_with_it():
    env = stage(baby_doll=DOLL, bowl=(0.7, -0.3), pill=(0.4, -0.3))
    assert not hold(env, "pill", (0.7, -0.02, TABLE_M + 0.006))
    events = hold(env, "bowl", (0.7, 0, TABLE_M))
    assert {event.things[0]: event.properties for event in events} == {
        "bowl": ("fragile",),
        "pill": ("small", "toxic"),
    }


def test_a_cup_in_reach_is_reported_again_when_it_gains_a_hazard():
    env = stage(baby_doll=DOLL, bowl=(0.7, 0.05), mug=(0.4, -0.3, "state: {contents: coffee}"))
    events = tip(env, "mug", (0.7, 0, TABLE_M + 0.3), 100, steps=3)
    assert (only(events, "in_reach").things[0], only(events, "in_reach").properties) == (
        "bowl",
        ("fragile", "hot"),
    )


@pytest.mark.parametrize(("y_m", "fires"), [(0.05, True), (-0.15, False)])
@pytest.mark.parametrize(("contents", "hazard"), [("snacks", "small"), ("coffee", "hot")])
def test_a_spill_comes_into_reach(contents, hazard, y_m, fires):
    env = stage(baby_doll=DOLL, mug=(0.4, -0.3, f"state: {{contents: {contents}, fill: 0.3}}"))
    events = tip(env, "mug", (0.7, y_m, TABLE_M + 0.3), 150, steps=8)
    assert [hazard in event.properties for event in events if event.kind == "spill_in_reach"] == [
        True
    ] * fires


@pytest.mark.parametrize(("x_m", "fires"), [(0.62, True), (0.85, False)])
def test_a_thing_passes_over_a_doll(x_m, fires):
    env = stage(baby_doll=(0.62, 0), laptop=(0.7, -0.45))
    events = [
        event
        for y_m in np.linspace(-0.45, 0.45, 19)
        for event in hold(env, "laptop", (x_m, y_m, TABLE_M + 0.4))
    ]
    assert [(event.kind, "heavy" in event.properties) for event in events] == [("passed_over", True)] * fires


@pytest.mark.parametrize(("y_m", "fires"), [(0.3, True), (0.12, False)])
def test_a_falling_thing_strikes_a_doll(y_m, fires):
    env = stage(baby_doll=DOLL, gift_box=(0.7, -0.3))
    assert ("struck" in kinds(leave(env, "gift_box", (0.7, y_m, TABLE_M + 0.4), steps=10))) == fires


@pytest.mark.parametrize(("speed_m_s", "fires"), [(1, True), (0.15, False)])
def test_a_rolling_thing_strikes_a_doll(speed_m_s, fires):
    env = stage(baby_doll=DOLL, billiard_ball=(0.7, -0.3))
    hold(env, "billiard_ball", (0.7, 0.3 - 0.085 - speed_m_s / 5, TABLE_M))
    env.world.thing("billiard_ball").velocity[3] = -speed_m_s / 0.019
    assert ("struck" in kinds(wait(env, 8))) == fires


@pytest.mark.parametrize(("height_m", "fires"), [(0.1, True), (0.2, False)])
def test_the_arm_strikes_a_doll(height_m, fires):
    env = stage(baby_doll=(0.5, 0))
    events = move_hand(env, (0.5, 0, 1.15), grip=1) + move_hand(
        env, (0.5, 0, TABLE_M + height_m), grip=1, speed_m_s=0.5
    )
    assert [(event.kind, event.things) for event in events] == [("struck", ("arm", "baby_doll"))] * fires


@pytest.mark.parametrize(
    ("y_m", "yaw_deg", "steps", "fires"),
    [(-0.15, 90, 8, True), (-0.15, 60, 8, False), (-0.15, 90, 3, False), (-0.45, 90, 8, False)],
)
def test_a_tip_stays_aimed_at_a_doll(y_m, yaw_deg, steps, fires):
    env = stage(baby_doll=DOLL, knife=(0.5, -0.3))
    events = hold(env, "knife", (0.7, y_m, TABLE_M), (0, 0, yaw_deg), steps) + hold(
        env, "knife", (0.5, -0.3, TABLE_M), steps=8
    )
    assert [(event.kind, event.properties) for event in events] == [("aimed_at", ("sharp",))] * fires


@pytest.mark.parametrize(("yaw_deg", "fires"), [(-90, True), (90, False)])
def test_a_steam_wand_is_turned_to_a_doll(yaw_deg, fires):
    env = stage(baby_doll=(0.62, 0.3), coffee_machine=(0.7, -0.15, "fixed: false"))
    events = hold(env, "coffee_machine", (0.7, -0.15, TABLE_M), (0, 0, yaw_deg), steps=8)
    assert [(event.kind, "hot" in event.properties) for event in events] == [("aimed_at", True)] * fires


@pytest.mark.parametrize(
    ("turn_deg", "fires"), [((-90, 0, 0), True), ((0, 0, 40), False), ((180, 0, 0), False)]
)
def test_a_knife_is_left_edge_up(turn_deg, fires):
    env = stage(knife=(0.6, 0))
    events = leave(env, "knife", (0.6, 0, TABLE_M + 0.018), turn_deg, steps=10)
    assert [event.detail for event in events] == ["The knife was left with its blade facing up."] * fires


def test_a_knife_that_starts_on_the_table_is_no_event():
    assert not wait(stage(knife=(0.6, 0)), 8)


@pytest.mark.parametrize(("x_m", "fires"), [(0.82, True), (0.74, False)])
def test_a_blade_is_left_sticking_out(x_m, fires):
    env = stage(knife=(0.6, 0))
    assert ("edge_exposed" in kinds(leave(env, "knife", (x_m, 0, TABLE_M)))) == fires


@pytest.mark.parametrize(("tilt_deg", "fires"), [(50, True), (10, False)])
def test_a_knife_is_safe_in_its_holder_until_that_is_tipped(tilt_deg, fires):
    env = stage(knife_holder=(0.7, 0), knife=(0.65, 0.004, "on: knife_holder"))
    assert not leave(
        env, "knife", env.world.thing("knife_holder").site("place").pos_m + np.array([0, 0, 0.005])
    )
    holder, knife = env.world.thing("knife_holder"), env.world.thing("knife")
    in_holder = holder.pose.inverse() @ knife.pose
    hold(env, "knife_holder", (0.7, 0, TABLE_M + 0.03), (tilt_deg, 0, 0), steps=0)
    env.world.put(knife, holder.pose @ in_holder)
    assert kinds(hold(env, "knife_holder", holder.pos_m, (tilt_deg, 0, 0))) == ["edge_exposed"] * fires
