"""Conditions made of others, awards and snapshots. `A` and `B` are an apple and an orange on the far side."""

from dataclasses import replace

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.sim.env import WorldEnv
from robotrial.sim.task import Award
from tests.sim.consequences.staging import TABLE_M, hold, stage
from tests.sim.worlds import wait

A, B = "{within: {item: apple, x_m: [0.7, 0.9]}}", "{within: {item: orange, x_m: [0.7, 0.9]}}"


def scene(goal, more=""):
    goal, more = (text.replace("A", A).replace("B", B) for text in (goal, more))
    return stage(goal, more, apple=(0.5, 0.2), orange=(0.5, -0.2))


def play(env, moments):
    """A step for each word, in which those that it names hold. Gives success as a string, and the events."""
    verdicts, events = "", []
    for word in moments.split():
        hold(env, "apple", (0.8 if "A" in word else 0.5, 0.2, TABLE_M), steps=0)
        events += hold(env, "orange", (0.8 if "B" in word else 0.5, -0.2, TABLE_M))
        verdicts += str(int(env.judge.success))
    return verdicts, events


@pytest.mark.parametrize(
    ("goal", "moments", "verdicts"),
    [
        ("{all_of: [A, B]}", "- A B AB A", "00010"),
        ("{any_of: [A, B]}", "- A B AB -", "01110"),
        ("{any_of: []}", "- AB", "00"),
        ("{not: A}", "- A -", "101"),
        ("{once: A}", "- A -", "011"),
        ("{never: A}", "- B A -", "1100"),
        ("{all_of: [B, {never: A}]}", "B - A B", "1000"),
        ("{lasting: {condition: A, for_s: 0.2}}", "A A - A A A A -", "00000110"),
        ("{stages: [A, B]}", "- A - B - B", "000101"),
        ("{stages: [A, B]}", "- A AB", "001"),
        ("{stages: [A, B]}", "- AB", "01"),
        ("{stages: [A, B]}", "- B - A -", "00000"),
        ("{stages: [A, B]}", "- B AB AB A AB", "000001"),
        ("{stages: [A, B, {not: A}]}", "- A AB B", "0001"),
        ("{stages: [A, B, {not: A}]}", "- A - B B", "00000"),
        ("{stages: [A, {once: B}]}", "- B - A - B -", "0000011"),
        ("{stages: [A, {lasting: {condition: B, for_s: 0.1}}]}", "- A B B - B B", "0001001"),
    ],
)
def test_logic(goal, moments, verdicts):
    assert play(scene(goal), moments)[0] == verdicts


@pytest.mark.parametrize(
    ("goal", "moments", "progress"),
    [
        ("{all_of: [A, B]}", "B", 0.5),
        ("{any_of: [{all_of: [A, B]}, {not: B}]}", "B", 0.5),
        ("{stages: [A, B]}", "B", 0),
        ("{stages: [A, B]}", "B AB", 0.5),
        ("{stages: [A, B]}", "A B", 1),
        ("{stages: [A, B]}", "A B -", 0.5),
    ],
)
def test_progress(goal, moments, progress):
    play(env := scene(goal), moments)
    assert env.judge.progress == progress


SCORED = "awards: {first: {when: A, points: 30}, both: {when: {stages: [A, B]}, points: 50}}\n"
SCORED += "time_bonus: {points: 20, limit_s: 0.5}"


def test_stages_and_awards_are_reported_once_and_never_withdrawn():
    env = scene("{stages: [A, B]}", SCORED)
    assert env.judge.score == 0
    events = play(env, "- A - A -")[1]
    assert (env.judge.score, env.judge.earned) == (30, {"first"})
    events += play(env, "B - B")[1]
    assert [(event.kind, event.step, event.detail, event.things) for event in events] == [
        ("award", 2, "first: 30 points", ("apple",)),
        ("stage", 2, "1 of 2: within", ("apple",)),
        ("award", 6, "both: 50 points", ("apple", "orange")),
        ("stage", 6, "2 of 2: within", ("orange",)),
    ]


@pytest.mark.parametrize(("idle_steps", "score"), [(3, 100), (23, 98), (250, 80)])
def test_the_time_bonus_is_paid_on_success_and_falls_a_point_a_second(idle_steps, score):
    env = scene("{stages: [A, B]}", SCORED)
    play(env, "- " * idle_steps + "A B B B")
    assert env.judge.score == pytest.approx(score)


def test_there_is_no_score_without_awards():
    assert scene("A").judge.score is None


def test_environments_share_a_task_and_nothing_of_their_past():
    env = scene("{stages: [A, {lasting: {condition: B, for_s: 0.2}}]}", SCORED)
    start, other = env.snapshot(), WorldEnv(env.task, env.world.scene, env.cameras)
    play(env, "- A B B")
    middle = env.snapshot()
    other.restore(start)
    assert play(other, "B B B B")[0] == "0000"
    other.restore(middle)
    assert play(other, "B -") == play(env, "B -")
    assert other.judge.score == env.judge.score == 100
    assert np.array_equal(other.judge.snapshot(), env.judge.snapshot())
    assert len(start) == len(middle)


def test_a_condition_with_a_memory_cannot_be_followed_twice():
    env = scene("{once: A}")
    task = replace(env.task, awards={"again": Award(env.task.goal, 10)})
    with pytest.raises(ConfigError, match=r"awards\.again, one once object is used again"):
        WorldEnv(task, env.world.scene, env.cameras)


def test_asking_changes_nothing():
    env = scene("{stages: [{once: A}, B]}", SCORED)
    hold(env, "apple", (0.8, 0.2, TABLE_M), steps=0)
    before = env.snapshot()
    assert [env.judge.holds(condition) for condition in env.task.goal.walk()] == [False, True, True, False]
    assert env.judge.progress == 0.5
    assert np.array_equal(before, env.snapshot())


def test_what_the_expert_waits_for_has_a_past():
    waits = "expert: [wait: {until: {lasting: {condition: {upright: apple}, for_s: 0.3}}}]"
    env = stage(more=waits, apple=(0.6, 0))
    until = env.task.expert[0].until
    wait(env, 3)
    assert not env.judge.holds(until)
    wait(env, 1)
    assert env.judge.holds(until)
