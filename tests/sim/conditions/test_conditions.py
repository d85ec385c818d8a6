"""Each condition holds where it should, and not where it nearly does."""

from math import radians

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.sim.conditions import (
    Above,
    AtRest,
    Contain,
    DoorOpen,
    DoorShut,
    Filled,
    Grasped,
    Is,
    Lifted,
    Near,
    On,
    Order,
    PointingAt,
    Pressed,
    PutIn,
    PutOn,
    Released,
    Upright,
    Within,
)
from tests.sim.consequences.staging import TABLE_M, grasp, hold, leave, move_hand, stage, tip
from tests.sim.worlds import make_task, wait


@pytest.fixture(scope="module")
def kitchen():
    env = stage(
        apple=(0.4, -0.3),
        bowl=(0.6, 0),
        tray=(0.6, 0.35),
        cola=(0.8, -0.3),
        knife=(0.6, -0.5),
        plate=(0.35, 0.1),
        mug=(0.82, 0.1),
        red_cube=(0.3, -0.5),
    )
    return env, env.snapshot()


@pytest.fixture
def env(kitchen):
    env, start = kitchen
    env.restore(start)
    return env


@pytest.mark.parametrize(
    ("condition", "name", "hit", "miss"),
    [
        (Contain("apple", "bowl"), "apple", (0.6, 0, 0.03), (0.6, 0, 0.07)),
        (Contain("apple", "bowl"), "apple", (0.63, 0.03, 0.03), (0.655, 0.055, 0.03)),
        (Contain("apple", "bowl"), "apple", (0.6, 0, 0.006), (0.6, 0, -0.12)),
        (Contain("cola", "tray"), "cola", (0.69, 0.35, 0.006), (0.75, 0.35, 0)),
        (Contain("plate", "mug"), None, None, (0.82, 0.1, 0.09)),
        (Above("apple", "bowl"), "apple", (0.66, 0, 0.2), (0.7, 0, 0.2)),
        (Above("apple", "bowl"), "apple", (0.6, 0, 0.08), (0.6, 0, 0.006)),
        (Above("apple", "bowl", within_m=0.05), "apple", (0.7, 0, 0.2), (0.75, 0, 0.2)),
        (Above("cola", "bowl", site="top"), "cola", (0.6, 0.2, 0.2, 90, 0, 0), (0.6, 0.1, 0.2, 90, 0, 0)),
        (Near("apple", "bowl"), "apple", (0.6, -0.16, 0), (0.6, -0.18, 0)),
        (Near("apple", "bowl"), "apple", (0.6, 0, 0.11), (0.6, 0, 0.13)),
        (Near("apple", "knife", 0.01), "apple", (0.72, -0.45, 0), (0.72, -0.43, 0)),
        (Within("apple", x_m=(0.5, 0.6), z_m=(0.7, 0.9)), "apple", (0.59, 0.5, 0), (0.61, 0.5, 0)),
        (Within("apple", x_m=(0.5, 0.6), z_m=(0.7, 0.9)), "apple", (0.55, 0, 0.11), (0.55, 0, 0.13)),
        (Order(("apple", "bowl", "tray")), "apple", (0.6, -0.2, 0), (0.6, 0.15, 0)),
        (Order(("apple", "bowl", "tray")), "apple", (0.52, -0.2, 0), (0.48, -0.2, 0)),
        (Order(("apple", "bowl", "tray")), "apple", (0.68, -0.2, 0), (0.72, -0.2, 0)),
        (Order(("bowl", "apple"), "x"), "apple", (0.75, 0, 0), (0.45, 0, 0)),
        (PointingAt("knife", "apple"), "knife", (0.7, -0.3, 0, 0, 0, 175), (0.7, -0.3, 0, 0, 0, 160)),
        (PointingAt("knife", "apple"), "knife", (0.7, -0.3, 0, 0, 0, 180), (0.7, -0.3, 0, 0, 0, 0)),
        (
            PointingAt("knife", "apple", range_m=0.2),
            "knife",
            (0.7, -0.3, 0, 0, 0, 180),
            (0.8, -0.3, 0, 0, 0, 180),
        ),
        (Upright("mug"), "mug", (0.8, 0.1, 0.1, 8, 0, 70), (0.8, 0.1, 0.1, 0, 12, 0)),
        (Upright("mug"), "mug", (0.8, 0.1, 0), (0.8, 0.1, 0.1, 180, 0, 0)),
    ],
)
def test_places(env, condition, name, hit, miss):
    for place, expected in ((hit, True), (miss, False)) if hit else ((miss, False),):
        x_m, y_m, height_m, *turn_deg = place
        hold(env, name or condition.item, (x_m, y_m, TABLE_M + height_m), turn_deg or (0, 0, 0), steps=0)
        assert env.judge.holds(condition) == expected


def test_on_needs_contact_from_below_whichever_was_named_first(env):
    leave(env, "apple", (0.6, 0.35, TABLE_M + 0.01))
    leave(env, "red_cube", (0.35, 0.1, TABLE_M + 0.01))
    holding = {
        (item, support)
        for item in ("apple", "red_cube", "tray", "plate")
        for support in ("apple", "red_cube", "tray", "plate", "table")
        if env.judge.holds(On(item, support))
    }
    assert holding == {("apple", "tray"), ("red_cube", "plate"), ("tray", "table"), ("plate", "table")}
    hold(env, "apple", (0.6, 0.35, TABLE_M + 0.012))
    assert not env.judge.holds(On("apple", "tray"))


def test_leaning_on_a_side_is_not_on(env):
    cube = env.world.thing("red_cube")
    hold(env, "red_cube", (0.6, 0.201 - cube.part.bounds_m[1, 1], TABLE_M))
    assert env.world.thing("tray") in env.world.touching(cube)
    assert not env.judge.holds(On("red_cube", "tray"))


def test_a_thing_is_at_rest_only_when_borne_and_still(env):
    assert env.judge.holds(AtRest("apple"))
    env.world.thing("apple").velocity[0] = 0.05
    assert not env.judge.holds(AtRest("apple"))
    hold(env, "apple", (0.6, 0, TABLE_M + 0.04))
    assert env.judge.holds(Contain("apple", "bowl"))
    assert not env.judge.holds(AtRest("apple"))
    assert not env.judge.holds(PutIn("apple", "bowl"))
    wait(env, 10)
    assert env.judge.holds(PutIn("apple", "bowl"))


def test_a_parcel_that_rides_a_belt_is_at_rest():
    env = stage(
        more="scene: workshop",
        conveyor=(1.5, 0, "z_m: 0, belt_m_s: 0.1"),
        black_parcel=(1.2, 0, "on: conveyor"),
    )
    wait(env, 5)
    parcel = env.world.thing("black_parcel")
    assert parcel.velocity[0] == pytest.approx(0.1, abs=0.01)
    assert env.judge.holds(PutOn("black_parcel", "conveyor"))
    parcel.velocity[0] = 0.2
    assert not env.judge.holds(PutOn("black_parcel", "conveyor"))


def test_a_pick_and_place_from_start_to_end():
    env = stage(apple=(0.5, 0, "on: table"), tray=(0.5, 0.3))
    conditions = (
        Grasped("apple"),
        Lifted("apple"),
        Released("apple"),
        On("apple", "tray"),
        PutOn("apple", "tray"),
    )

    def holding():
        return {condition.kind() for condition in conditions if env.judge.holds(condition)}

    start_m = env.world.thing("apple").centre_m
    assert holding() == {"released"}
    grasp(env, "apple")
    move_hand(env, start_m + np.array([0, 0, 0.03]), grip=1)
    assert holding() == {"grasped"}
    move_hand(env, start_m + np.array([0, 0, 0.08]), grip=1)
    assert holding() == {"grasped", "lifted"}
    move_hand(env, start_m + np.array([0, 0.3, 0.08]), grip=1)
    move_hand(env, start_m + np.array([0, 0.3, 0.004]), grip=1)
    assert holding() == {"grasped", "on"}
    move_hand(env, start_m + np.array([0, 0.3, 0.004]), linger=6)
    assert holding() == {"released", "on", "put_on"}


def test_a_touch_is_no_grasp():
    env = stage(red_cube=(0.5, 0))
    top_m = env.world.thing("red_cube").site("top").pos_m
    move_hand(env, top_m + np.array([0, 0, 0.05]), grip=1)
    move_hand(env, top_m + np.array([0, 0, 0.008]), grip=1)
    assert not env.judge.holds(Released("red_cube"))
    assert not env.judge.holds(Grasped("red_cube"))


@pytest.mark.parametrize(
    ("condition", "joint", "hit", "miss"),
    [
        (Pressed("microwave"), "button", 0.005, 0.003),
        (DoorOpen("microwave"), "door", radians(61), radians(59)),
        (DoorShut("microwave"), "door", radians(4), radians(6)),
    ],
)
def test_buttons_and_doors(condition, joint, hit, miss):
    env = stage(microwave=(0.75, 0.3))
    for value, expected in ((hit, True), (miss, False)):
        env.world.thing("microwave").set_joint(joint, value)
        assert env.judge.holds(condition) == expected


@pytest.mark.parametrize(
    ("source", "y_m", "steps", "succeeds"),
    [
        ("cola", 0, 8, True),
        ("cola", 0, 2, False),
        ("cola", 0.12, 8, False),
        ("mug", 0, 8, False),
        ("juice", 0, 8, False),
    ],
)
def test_pour_needs_enough_of_the_sources_contents_to_land(source, y_m, steps, succeeds):
    goal = "{pour: {source: cola, target: bowl, at_least_ml: 30}}"
    env = stage(goal, cola=(0.4, -0.3), juice=(0.4, 0.3), mug=(0.8, 0.3), bowl=(0.6, 0))
    tip(env, source, (0.6, y_m, TABLE_M + 0.15), 130, steps)
    hold(env, source, (0.4, -0.45, TABLE_M))
    assert env.judge.success == succeeds


def test_fills_and_states():
    env = stage(mug=(0.6, 0, "state: {fill: 0.5, contents: coffee}"), candle=(0.6, 0.3, "state: {lit: true}"))
    for hit, miss in (
        (Filled("mug", at_least=0.5), Filled("mug", at_least=0.51)),
        (Filled("mug", at_most=0.5), Filled("mug", at_most=0.49)),
        (Filled("mug", 0.4, contents="coffee"), Filled("mug", 0.4, contents="milk")),
        (Is("candle", lit=True), Is("candle", lit=False)),
        (Is("mug", hot=True, broken=False), Is("mug", hot=True, wet=True)),
    ):
        assert (env.judge.holds(hit), env.judge.holds(miss)) == (True, False)


@pytest.mark.parametrize(
    ("event", "things", "succeeds"),
    [
        ("broke", "[]", True),
        ("broke", "[table, glass]", True),
        ("broke", "[mug]", False),
        ("shorted", "[]", False),
    ],
)
def test_happened(event, things, succeeds):
    env = stage(f"{{happened: {{event: {event}, things: {things}}}}}", glass=(0.7, 0.3), mug=(0.7, 0))
    leave(env, "glass", (0.7, 0.3, TABLE_M + 0.3))
    assert env.judge.success == succeeds


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (
            "contain: {item: bowl, container: apple}",
            r"In goal, contain cannot apply: apple \(apple\) has no interior",
        ),
        ("never: {put_in: {item: apple, container: either}}", r"apple \(apple\) has no interior"),
        ("pour: {source: apple, target: bowl}", "has nothing to pour"),
        ("filled: {item: apple, at_least: 0.5}", "cannot be filled"),
        ("pressed: bowl", "has no button"),
        ("door_open: bowl", "has no door"),
        ("door_shut: bowl", "has no door"),
        ("pointing_at: {item: apple, target: bowl}", "has no tip or nozzle"),
        ("above: {item: apple, other: bowl, site: tip}", "has no tip"),
        ("lifted: table", "is fixed in place"),
        ("is: {item: apple, lit: true}", "has no flame"),
    ],
)
def test_a_condition_that_cannot_apply_is_refused_before_any_step(goal, words):
    with pytest.raises(ConfigError, match=words):
        stage(f"{{{goal}}}", "roles: {either: {one_of: [bowl, apple]}}", apple=(0.4, 0), bowl=(0.6, 0))


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("contains: {item: apple, container: table}", "Did you mean 'contain'"),
        ("stages: [{not: {grasped: aple}}]", "Did you mean 'apple'"),
        ("happened: fel", "Did you mean 'fell'"),
        ("filled: {item: apple, at_least: 0.1, contents: watr}", "Did you mean 'water'"),
        ("filled: {item: apple, at_least: 50}", "from 0, empty, to 1"),
        ("filled: apple", "no bounds"),
        ("within: apple", "no bounds"),
        ("within: {item: apple, x_m: [2, 1]}", "lower bound first"),
        ("near: {item: apple, other: table, within_m: -1}", "0 or more"),
        ("order: [apple, apple]", "each once"),
        ("is: apple", "names no state"),
        ("all_of: []", "would always hold"),
        ("stages: []", "one stage or more"),
    ],
)
def test_a_bad_condition_is_refused_with_its_file(goal, words):
    with pytest.raises(ConfigError, match=rf"task\.yaml.*{words}"):
        make_task(f"goal: {{{goal}}}\ncomponents: {{apple: {{asset: apple, x_m: 0.5, y_m: 0}}}}")


def test_a_bowl_does_not_contain_the_one_that_it_stands_in():
    env = stage(bowl=(0.6, 0), metal_bowl=(0.6, 0.3), red_cube=(0.6, -0.3))
    leave(env, "metal_bowl", (0.6, 0, TABLE_M + 0.016))
    assert env.judge.holds(Contain("metal_bowl", "bowl"))
    assert not env.judge.holds(Contain("bowl", "metal_bowl"))


def test_a_bowl_does_not_contain_what_it_covers():
    env = stage(bowl=(0.6, 0), red_cube=(0.6, -0.3))
    leave(env, "bowl", (0.6, -0.3, TABLE_M + 0.067), (180, 0, 0))
    assert not env.judge.holds(Contain("red_cube", "bowl"))
