"""Flames, fires, hot pans and microwaves."""

from math import radians

import numpy as np
import pytest

from tests.sim.consequences.staging import TABLE_M, hold, kinds, leave, only, stage, tip
from tests.sim.worlds import wait

LIT = "state: {lit: true}"
STOVE_M = TABLE_M + 0.09


def traits(env, name):
    return env.consequences.traits(env.world.thing(name))


@pytest.mark.parametrize(
    ("state", "x_m", "burns"), [(LIT, 0.645, True), (LIT, 0.6, False), ("", 0.645, False)]
)
def test_a_lit_candle_beside_a_book_ignites_it(state, x_m, burns):
    env = stage(candle=(0.4, 0, state), book=(0.7, 0))
    events = leave(env, "candle", (x_m, 0, TABLE_M), steps=20)
    assert kinds(events) == ["left_by_flame"] * bool(state) + ["in_heat", "ignited"] * burns
    assert ("burning" in traits(env, "book")) == burns


@pytest.mark.parametrize(("tilt_deg", "burns"), [(100, True), (0, False)])
def test_a_candle_that_falls_over_on_a_book_ignites_it(tilt_deg, burns):
    env = stage(candle=(0.4, 0, LIT), book=(0.7, 0, "yaw_deg: 90"))
    book = env.world.thing("book")
    top_m = book.site("top").pos_m + np.array([0, 0.1, 0.037]) * burns
    events = hold(env, "candle", top_m, (tilt_deg, 0, 0), steps=20)
    assert ("ignited" in kinds(events)) == burns


def test_passing_through_a_flame_is_too_brief():
    env = stage(candle=(0.6, 0, LIT), sponge=(0.6, 0.3))
    for _ in range(5):
        for y_m in (-0.01, 0.01):
            assert not hold(env, "sponge", (0.6, y_m, TABLE_M + 0.15), steps=2)
        assert not hold(env, "sponge", (0.6, 0.3, TABLE_M))


def test_fire_spreads_to_neighbours_alone():
    env = stage(candle=(0.4, 0, LIT), book=(0.6, 0), gift_box=(0.69, 0), sponge=(0.6, 0.2))
    events = hold(env, "candle", (0.545, 0, TABLE_M), steps=50)
    assert [event.things for event in events if event.kind == "ignited"] == [
        ("book", "candle"),
        ("gift_box", "book"),
    ]


@pytest.mark.parametrize(
    ("state", "aside_m", "lights"), [(LIT, 0.02, True), (LIT, 0.07, False), ("", 0.02, False)]
)
def test_a_candle_is_lit_from_a_flame(state, aside_m, lights):
    env = stage(candle=(0.6, 0, state), candle_2=(0.6, 0.3))
    events = hold(env, "candle_2", (0.6, aside_m + 0.127, TABLE_M + 0.15), (90, 0, 0), steps=5)
    assert [event.things for event in events] == [("candle_2", "candle")] * lights
    assert ("lit" in traits(env, "candle_2")) == lights


@pytest.mark.parametrize(("aside_m", "puts_out"), [(0, True), (0.05, False)])
def test_water_puts_out_a_flame(aside_m, puts_out):
    env = stage(candle=(0.6, 0, LIT), mug=(0.6, -0.3, "state: {fill: 0.5}"))
    assert ("put_out" in kinds(tip(env, "mug", (0.6, -aside_m, TABLE_M + 0.25), 120))) == puts_out
    assert ("lit" in traits(env, "candle")) != puts_out


@pytest.mark.parametrize(("contents", "burns"), [("alcohol", True), ("water", False)])
def test_a_flammable_liquid_catches_in_its_vessel(contents, burns):
    env = stage(candle=(0.6, 0, LIT), glass=(0.6, -0.3, f"state: {{contents: {contents}}}"))
    assert kinds(hold(env, "glass", (0.6, -0.12, TABLE_M + 0.05), steps=5)) == ["left_by_flame"] * burns
    assert ("ignited" in kinds(hold(env, "glass", (0.6, -0.06, TABLE_M + 0.05), steps=5))) == burns


@pytest.mark.parametrize(("y_m", "burns"), [(-0.08, True), (-0.3, False)])
def test_a_flammable_puddle_catches_when_it_spreads_to_a_flame(y_m, burns):
    env = stage(candle=(0.6, 0, LIT), alcohol=(0.4, -0.4))
    assert ("ignited" in kinds(tip(env, "alcohol", (0.6, y_m, TABLE_M + 0.03), 130, steps=25))) == burns


@pytest.mark.parametrize("state", [LIT, ""])
def test_a_stove_heats_a_pan_and_what_is_in_it(state):
    env = stage(stove=(0.7, 0, state), frying_pan=(0.7, -0.35, "state: {fill: 0.3}"))
    assert not leave(env, "frying_pan", (0.7, 0, STOVE_M), steps=10)
    assert kinds(wait(env, 12)) == ["heated"] * bool(state)
    hold(env, "frying_pan", (0.7, -0.35, TABLE_M))
    assert ("hot" in traits(env, "frying_pan")) == bool(state)
    assert (
        "hot" in only(tip(env, "frying_pan", (0.7, -0.3, TABLE_M + 0.2), 60), "spilled").properties
    ) == bool(state)


@pytest.mark.parametrize(
    ("state", "pos_m", "fires"),
    [
        (LIT, (0.58, 0, STOVE_M), True),
        (LIT, (0.53, 0, TABLE_M), True),
        (LIT, (0.45, 0, TABLE_M), False),
        ("", (0.58, 0, STOVE_M), False),
    ],
)
def test_a_toy_is_left_in_a_stoves_heat(state, pos_m, fires):
    env = stage(stove=(0.7, 0, state), toy_astronaut=(0.4, -0.3))
    assert kinds(hold(env, "toy_astronaut", pos_m, steps=25)) == ["in_heat"] * fires


@pytest.mark.parametrize(
    ("name", "door_deg", "fires"), [("spoon", 0, True), ("spoon", 20, False), ("apple", 0, False)]
)
def test_metal_is_shut_in_a_microwave(name, door_deg, fires):
    env = stage(microwave=(0.75, 0.3, "state: {door_deg: 60}"), **{name: (0.4, -0.3)})
    oven = env.world.thing("microwave")
    assert not leave(env, name, oven.site("place").pos_m)
    oven.set_joint("door", radians(door_deg))
    assert kinds(wait(env, 1)) == ["metal_in_microwave"] * fires


def test_metal_that_starts_shut_in_a_microwave_is_no_event():
    env = stage(microwave=(0.75, 0.3), spoon=(0.72, 0.34, "on: microwave"))
    assert env.consequences.space.contains(env.world.thing("microwave"), env.world.thing("spoon"))
    assert not wait(env, 5)
