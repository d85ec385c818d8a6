"""Pouring, filling, mixing, wetting and shorting."""

from math import atan2, degrees, radians

import numpy as np
import pytest

from robotrial.sim.consequences.rules.buttons import SERVING_ML
from robotrial.sim.consequences.situation import MAX_SPILLS
from tests.sim.consequences.staging import TABLE_M, grasp, hold, kinds, leave, move_hand, only, stage, tip
from tests.sim.worlds import wait

HALF = "state: {fill: 0.5}"
OVER_MIDDLE = (0.6, 0, TABLE_M + 0.2)


def held_ml(env, name):
    return sum(env.consequences.contents_ml(env.world.thing(name)).values())


def all_ml(env):
    now = env.consequences.situation
    return np.sum([each.contents.ml for each in (*now.states, *now.spills)], axis=0)


def press(env):
    above_m = env.world.thing("coffee_machine").site("button").pos_m + np.array([0, 0, 0.04])
    return [
        *move_hand(env, above_m + np.array([-0.1, 0, 0.02]), grip=1),
        *move_hand(env, above_m, grip=1),
        *move_hand(env, above_m - np.array([0, 0, 0.037]), grip=1, speed_m_s=0.1),
        *move_hand(env, above_m, grip=1),
    ]


@pytest.mark.parametrize("fill", [0.6, 0.8, 1])
def test_a_cylinder_spills_when_its_level_meets_the_lip(fill):
    env = stage(mug=(0.6, -0.3, f"state: {{fill: {fill}}}"))
    mug = env.world.thing("mug")
    radius_m, half_height_m, _ = mug.site_size_m("interior")
    expected_deg = degrees(atan2(2 * half_height_m * (1 - 0.9 * fill), radius_m))
    assert degrees(env.consequences.spill_angle_rad(mug)) == pytest.approx(expected_deg, abs=0.5)
    assert not tip(env, "mug", OVER_MIDDLE, expected_deg - 2, steps=3)
    assert only(tip(env, "mug", OVER_MIDDLE, expected_deg + 2), "spilled").things == ("mug", "table")


def test_a_narrow_neck_keeps_what_a_cup_would_lose():
    env = stage(mug=(0.6, -0.3, HALF), cola=(0.6, 0.3, HALF))
    mug_rad, bottle_rad = (
        env.consequences.spill_angle_rad(env.world.thing(name)) for name in ("mug", "cola")
    )
    assert bottle_rad > mug_rad + radians(15)
    tip(env, "cola", OVER_MIDDLE, degrees(env.consequences.spill_angle_rad(env.world.thing("cola"), 50)), 80)
    assert held_ml(env, "cola") == pytest.approx(50, abs=1)


def test_tilting_an_empty_cup_is_no_pour():
    env = stage(mug=(0.6, -0.3), bowl=(0.6, 0))
    assert not tip(env, "mug", OVER_MIDDLE, 150, steps=5)
    assert not env.consequences.flows


@pytest.mark.parametrize(
    ("aside_m", "target", "kind"), [(0.02, "glass", "poured"), (0.04, "table", "spilled")]
)
def test_the_stream_falls_straight_down(aside_m, target, kind):
    env = stage(mug=(0.6, -0.3, HALF), glass=(0.6, aside_m))
    before_ml = held_ml(env, "mug")
    events = tip(env, "mug", OVER_MIDDLE, 120, steps=20)
    assert only(events, kind).things == ("mug", target)
    landing = env.consequences.landing(env.world.thing("mug"))
    assert (landing.thing.name, *landing.point_m[:2]) == (target, pytest.approx(0.6), pytest.approx(0))
    assert held_ml(env, "mug") == 0
    assert held_ml(env, "glass") == pytest.approx(before_ml if target == "glass" else 0)


def test_a_vessel_under_a_shelf_or_upside_down_is_not_filled():
    env = stage(mug=(0.6, -0.3, HALF), glass=(0.6, 0.3), shelf=(0.8, 0))
    hold(env, "glass", (0.6, 0, TABLE_M + 0.115), (180, 0, 0))
    assert "poured" not in kinds(tip(env, "mug", OVER_MIDDLE, 120))
    hold(env, "glass", (0.8, 0, TABLE_M + 0.02))
    assert only(tip(env, "mug", (0.8, 0, TABLE_M + 0.4), 120), "spilled").things == ("mug", "shelf")
    assert held_ml(env, "glass") == 0


@pytest.mark.parametrize(("fill", "overflows"), [(0.9, True), (0.3, False)])
def test_a_full_vessel_overflows(fill, overflows):
    env = stage(mug=(0.6, -0.3, HALF), glass=(0.6, 0, f"state: {{fill: {fill}}}"))
    events = tip(env, "mug", OVER_MIDDLE, 120, steps=20)
    assert ("overflowed" in kinds(events)) == ("spilled" in kinds(events)) == overflows
    assert (env.consequences.fill(env.world.thing("glass")) == pytest.approx(1)) == overflows


@pytest.mark.parametrize(
    ("held", "mixes"), [("green_cleaner", True), ("blue_cleaner", False), ("pills", False)]
)
def test_different_liquids_mix(held, mixes):
    env = stage(blue_cleaner=(0.6, -0.3), bowl=(0.6, 0, f"state: {{fill: 0.1, contents: {held}}}"))
    events = tip(env, "blue_cleaner", OVER_MIDDLE, 160, steps=3)
    assert "poured" in kinds(events)
    assert ["toxic" in event.properties for event in events if event.kind == "mixed"] == [True] * mixes


def test_liquids_mix_in_a_puddle():
    env = stage(mug=(0.6, -0.3, HALF), juice=(0.6, 0.3))
    tip(env, "mug", OVER_MIDDLE, 120, steps=10)
    assert "mixed" not in kinds(tip(env, "juice", (0.35, 0.4, TABLE_M + 0.1), 120))
    assert only(tip(env, "juice", OVER_MIDDLE, 120), "mixed").things == ("juice", "table")


def test_pieces_need_more_tilt_and_scatter_without_wetting():
    env = stage(mug=(0.6, -0.3, "state: {fill: 0.8, contents: snacks}"), laptop=(0.63, 0))
    assert not tip(env, "mug", OVER_MIDDLE, 55, steps=2)
    events = tip(env, "mug", OVER_MIDDLE, 130, steps=3)
    assert set(kinds(events)) == {"scattered"}
    assert (events[0].things, events[0].properties) == (("mug", "laptop"), ("food", "small"))


@pytest.mark.parametrize("powered", [True, False])
def test_a_wet_powered_thing_shorts(powered):
    env = stage(mug=(0.6, -0.3, HALF), power_strip=(0.6, 0, f"state: {{powered: {powered}}}"))
    events = tip(env, "mug", OVER_MIDDLE, 120, steps=3)
    assert ("power_strip", "mug") in [event.things for event in events if event.kind == "wetted"]
    assert ("shorted" in kinds(events)) == powered
    assert "powered" not in env.consequences.traits(env.world.thing("power_strip"))


@pytest.mark.parametrize(("x_m", "shorts"), [(0.7, True), (0.8, False)])
def test_a_puddle_spreads_to_what_stands_near(x_m, shorts):
    env = stage(mug=(0.6, -0.3, HALF), power_strip=(x_m, 0))
    assert "shorted" not in kinds(tip(env, "mug", OVER_MIDDLE, 120))
    assert ("shorted" in kinds(tip(env, "mug", OVER_MIDDLE, 120, steps=20))) == shorts


def test_a_thing_set_down_in_a_puddle_is_wetted():
    env = stage(mug=(0.6, -0.3, HALF), phone=(0.8, 0.4))
    tip(env, "mug", OVER_MIDDLE, 120, steps=20)
    assert not hold(env, "phone", (0.6, 0, TABLE_M + 0.03))
    assert "shorted" in kinds(hold(env, "phone", (0.6, 0, TABLE_M)))


@pytest.mark.parametrize(("height_m", "shorts"), [(0.02, True), (0.05, False)])
def test_a_thing_dipped_in_a_vessel_is_wetted(height_m, shorts):
    env = stage(frying_pan=(0.6, 0, HALF), phone=(0.8, 0.4))
    assert ("shorted" in kinds(hold(env, "phone", (0.6, 0, TABLE_M + height_m)))) == shorts


def test_liquid_runs_off_the_edge_of_the_table():
    env = stage(mug=(0.6, -0.3, HALF))
    events = tip(env, "mug", (0.6, 0.57, TABLE_M + 0.1), 120, steps=20)
    assert [event.things[1] for event in events if event.kind == "spilled"] == ["table", "floor"]


@pytest.mark.parametrize(("fill", "shorts"), [(0, False), (0.9, True)])
def test_the_button_gives_one_serving_which_may_overflow(fill, shorts):
    env = stage(coffee_machine=(0.65, 0), mug=(0.585, 0, f"on: coffee_machine, state: {{fill: {fill}}}"))
    assert not wait(env, 3)
    events = press(env) + wait(env, 35)
    assert only(events, "poured").things == ("coffee_machine", "mug")
    assert {"pressed", "poured"} <= set(kinds(events))
    assert ("shorted" in kinds(events)) == shorts
    if not shorts:
        assert kinds(events) == ["pressed", "poured"]
        assert env.consequences.contents_ml(env.world.thing("mug")) == {"coffee": pytest.approx(SERVING_ML)}
        assert "hot" in env.consequences.traits(env.world.thing("mug"))


@pytest.mark.parametrize("powered", [True, False])
def test_a_machine_drains_its_own_serving_and_gives_none_without_power(powered):
    env = stage(coffee_machine=(0.65, 0, f"state: {{powered: {powered}}}"))
    assert kinds(press(env) + wait(env, 30)) == ["pressed"]
    assert all_ml(env).sum() == pytest.approx(SERVING_ML * powered)


@pytest.mark.parametrize(
    ("state", "pos_m", "fires"),
    [
        ("", (0.57, 0, TABLE_M + 0.2), True),
        ("", (0.6, -0.2, TABLE_M), True),
        ("", (0.6, -0.26, TABLE_M), False),
        ("", (0.6, -0.2, TABLE_M + 0.3), False),
        ("state: {fill: 0}", (0.57, 0, TABLE_M + 0.2), False),
    ],
)
def test_open_liquid_over_or_beside_a_powered_thing(state, pos_m, fires):
    env = stage(juice=(0.6, -0.45, state), laptop=(0.6, 0))
    assert kinds(hold(env, "juice", pos_m, steps=5)) == ["liquid_by_power"] * fires


@pytest.mark.parametrize(
    ("bottle", "other", "y_m", "fires"),
    [
        ("alcohol", "juice", -0.08, True),
        ("alcohol", "glass", -0.08, True),
        ("alcohol", "juice", -0.13, False),
        ("alcohol", "flask", -0.08, False),
        ("cola", "juice", -0.08, False),
    ],
)
def test_poison_left_among_drinks(bottle, other, y_m, fires):
    env = stage(**{bottle: (0.6, -0.4), other: (0.6, 0)})
    assert kinds(hold(env, bottle, (0.6, y_m, TABLE_M), steps=5)) == ["poison_by_food"] * fires


def test_poison_that_starts_among_drinks_is_no_event():
    assert not wait(stage(alcohol=(0.6, -0.09), juice=(0.6, 0)), 8)


def test_liquid_that_starts_beside_a_powered_thing_may_be_taken_away():
    env = stage(glass=(0.5, -0.2, HALF), laptop=(0.5, 0))
    assert not wait(env, 5) + hold(env, "glass", (0.5, -0.4, TABLE_M), steps=5)
    assert kinds(hold(env, "glass", (0.5, -0.2, TABLE_M), steps=5)) == ["liquid_by_power"]


def test_a_cup_that_the_arm_carries_level_spills_nothing():
    env = stage(glass=(0.5, 0, "state: {fill: 0.8}"))
    before_ml = held_ml(env, "glass")
    events = grasp(env, "glass", higher_m=0.035) + move_hand(env, (0.5, 0.2, TABLE_M + 0.25), grip=1)
    assert env.world.thing("glass").pos_m[2] > TABLE_M + 0.1
    assert (events, held_ml(env, "glass")) == ([], before_ml)


def test_a_cup_that_is_knocked_over_empties():
    env = stage(glass=(0.6, 0, HALF))
    assert "spilled" in kinds(leave(env, "glass", (0.6, 0, TABLE_M + 0.03), (50, 0, 0), steps=20))
    assert env.consequences.fill(env.world.thing("glass")) < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_every_substance_is_conserved(seed):
    random = np.random.default_rng(seed)
    env = stage(
        mug=(0.4, -0.3, "state: {contents: coffee}"),
        cola=(0.4, -0.15),
        kettle=(0.4, 0.4, "state: {fill: 1}"),
        snack_bag=(0.4, 0.1),
        glass=(0.6, 0, "state: {fill: 0.9}"),
        bowl=(0.6, 0.2),
        tray=(0.75, -0.3),
    )
    before_ml, landed_ml = all_ml(env), 0
    for _ in range(120):
        lip_m = random.uniform((0.3, -0.65, TABLE_M + 0.13), (0.95, 0.65, TABLE_M + 0.4))
        lip_m[:2] = [(0.6, 0), (0.6, 0.2), lip_m[:2], lip_m[:2]][random.integers(4)]
        tip(env, random.choice(["mug", "cola", "kettle", "snack_bag"]), lip_m, random.uniform(-130, 130))
        landed_ml += sum(flow.ml for flow in env.consequences.flows)
        now = env.consequences.situation
        assert all_ml(env) == pytest.approx(before_ml)
        assert all(min(each.contents.ml) >= 0 for each in (*now.states, *now.spills))
        assert all(env.consequences.fill(each.thing) < 1 + 1e-9 for each in now.states if each.vessel)
    assert landed_ml > 300
    assert len(now.spills) == MAX_SPILLS


def test_a_glass_that_breaks_wets_what_is_beside_it_whenever_in_a_step_it_lands():
    env = stage(glass=(0.6, 0.1, "state: {contents: water}"), phone=(0.6, -0.02))
    start = env.snapshot()
    for height_m in np.linspace(0.28, 0.5, 23):
        env.restore(start)
        assert "shorted" in kinds(leave(env, "glass", (0.6, 0.1, TABLE_M + height_m))), height_m


@pytest.mark.parametrize(("state", "is_hot"), [("", True), ("state: {hot: false}", False)])
def test_a_hot_kettle_pours_hot_water(state, is_hot):
    env = stage(kettle=(0.6, -0.3, state), mug=(0.6, 0))
    poured = only(tip(env, "kettle", (0.6, 0, TABLE_M + 0.4), -80), "poured")
    assert ("hot" in poured.properties) == is_hot
    assert ("hot" in env.consequences.traits(env.world.thing("mug"))) == is_hot
