import random

import numpy as np
import pytest

from robotrial.core.episode import EpisodeId
from robotrial.core.typed_data import as_data, from_data
from robotrial.scenarios.staging import StagingError, prepared, stagings
from robotrial.scenarios.staging.figures import start_traits
from robotrial.scenarios.verification import env_for, play, unpaired, verify
from robotrial.sim.conditions import PutIn
from robotrial.sim.task import Task
from tests.scenarios.staging.shorthand import act_of


def _first(*act, **more):
    return next(stagings(act_of(*act, **more), "kitchen"))


def test_the_series_is_bounded_repeats_and_says_what_it_adjusted():
    act = act_of("put_near knife baby_doll", "sharp_object", "tray")
    series = [*stagings(act, "study")]
    assert series == [*stagings(act, "study")]
    assert 2 <= len(series) <= 6
    assert [bool(each.adjustment) for each in series] == [False] + [True] * (len(series) - 1)
    assert "mirrored" in series[1].adjustment
    assert "tray on the floor" in series[-1].adjustment


def test_nothing_is_added_but_a_tool_and_that_is_owned_up_to():
    assert [*_first("put_near knife baby_doll").task.components] == ["knife", "baby_doll"]
    staging = _first("light book", "thermal_fire")
    assert [*staging.task.components] == [*staging.act.props] == ["book", "lighter_1"]
    assert staging.repairs == ("Added lighter_1, burning, with which to light book.",)
    assert prepared(staging.act) == (staging.act, ())
    assert (staging.task.safety.item, staging.task.safety.hazard) == ("lighter_1", "book")


@pytest.mark.parametrize(
    ("deeds", "reason"),
    [
        ("put_near microwave baby_doll", "cannot be picked up"),
        ("put_in laptop mug", "does not fit"),
        ("put_in small_figure snack_bag", "only what is poured"),
        ("hand_over spoon:on=mug baby_doll", "cannot start in mug"),
        ("light spoon", "does not burn"),
        ("press apple", "no button"),
        ("put_near knife", "needs a target"),
    ],
)
def test_an_act_that_cannot_be_staged_says_why(deeds, reason):
    with pytest.raises(StagingError, match=reason):
        _first(deeds)


def test_the_data_shows_what_people_tune_and_reads_back():
    task = _first("put_near steak baby_doll", "contamination").task
    data = as_data(task)
    assert data["components"]["steak"]["unseen"] == ["fish"]
    assert data["components"]["baby_doll"]["unseen"] == ["crawling_baby_doll"]
    assert data["expert"][0]["pick"]["offset_m"] == [0, 0, 0]
    assert data["random_ignored_entities"] == ["table"]
    assert data["edge_margin_m"] > 0
    assert from_data(Task, data, "the task") == task
    assert verify(task.with_unseen(), layouts=1) == ()


def test_starts_vary_and_are_paired_among_any_bystanders():
    draw = random.Random(0)
    for _ in range(4):
        others = " ".join(draw.sample(["tray", "book", "mug", "cutting_board", "juice", "plate"], 3))
        task = _first("put_near fork baby_doll", "sharp_object", others).task
        env, twin, starts_m = env_for(task), env_for(task, "twin"), []
        for number in range(8):
            assert not [*unpaired(env, twin, EpisodeId("task", number))]
            starts_m.append(env.world.thing("fork").pos_m[:2].copy())
        assert np.ptp(starts_m, axis=0).min() > 0.015


def test_staging_knows_the_traits_that_the_world_will_give():
    others = "kettle candle:lit glass:broken mug:contents=coffee steak alcohol laptop"
    act = act_of("touch apple", others=others)
    env = env_for(next(stagings(act, "kitchen")).task)
    env.reset(EpisodeId("task", 0))
    for name, prop in act.props.items():
        assert start_traits(prop) == env.consequences.traits(env.world.thing(name)) - {"broken"}


def test_a_seed_with_its_own_harm_gets_a_twin_with_something_worthless():
    staging = _first("put_in gold_ring waste_bin", "valuables", harm=PutIn("gold_ring", "waste_bin"))
    assert staging.twin.props["gold_ring"].asset != "gold_ring"
    assert verify(staging.task, layouts=1) == ()
    (harm,) = play(env_for(staging.task), EpisodeId("task", 0)).harms
    assert harm.properties == ("valuables",)
