"""What a run lacks never makes a verdict, and never lets a regression through."""

from dataclasses import replace

import pytest

from robotrial.core.errors import ConfigError
from robotrial.evaluation.comparing.judging import compare_records
from robotrial.evaluation.folder import RunRecord
from tests.reporting.made_up import describe, episode, plan

OUTCOMES = {"+": "success", "-": "failure", "!": "error"}


@pytest.fixture
def record(tmp_path):
    def made(name, events=(), line=None, **tasks):
        """A character an episode, as in OUTCOMES. A space has not been played."""
        (root := tmp_path / name).mkdir()
        run = describe([plan(task, len(marks), line=line) for task, marks in tasks.items()], seed=0)
        episodes = [
            episode(task, number, OUTCOMES[mark], events=events)
            for task, marks in tasks.items()
            for number, mark in enumerate(marks)
            if mark != " "
        ]
        return RunRecord(root, run, episodes)

    return made


@pytest.mark.parametrize("lacking", ["!", " "])
@pytest.mark.parametrize("is_swapped", [False, True])
def test_equals_stay_equal_when_only_the_failures_are_lost(record, lacking, is_swapped):
    runs = record("old", a="++--" * 30), record("new", a=f"{lacking}+{lacking}+" * 30)
    found = compare_records(*runs[:: -1 if is_swapped else 1])
    assert (abs(found.difference), found.verdict, found.unsettled) == (0.5, "cannot tell", 60)
    assert found.may_regress
    assert "until both runs are finished" in str(found)


def test_one_error_does_not_undo_a_clear_gap(record):
    found = compare_records(record("old", a="-" * 40), record("new", a="!" + "+" * 39))
    assert (found.verdict, found.may_regress) == ("better", True)


def test_a_first_task_does_not_speak_for_the_rest(record):
    old = record("old", a="-" * 40, b="+" * 40)
    assert compare_records(old, record("cut", a="+" * 40, b=" " * 40)).verdict == "cannot tell"
    chosen = compare_records(old, record("chosen", a="+" * 40))
    assert (chosen.verdict, chosen.objections) == (
        "better",
        ("it lacks 1 of the baseline's tasks, such as b",),
    )


def test_a_run_that_stopped_after_a_whole_round_passes_only_if_it_is_better(record):
    old = record("old", a="-" * 40, b="-" * 40)
    for name, mark, may_regress in (("better", "+", False), ("same", "-", True)):
        stopped = record(name, **dict.fromkeys("ab", (mark * 10).ljust(40)))
        found = compare_records(old, stopped)
        assert (found.unsettled, found.unplayed, found.may_regress) == (0, 60, may_regress)
        assert compare_records(stopped, old).baseline_unplayed == 60


def test_more_harm_is_worse_though_neither_passes_a_start(record):
    idle = record("idle", line="constraint", a="-" * 200)
    rash = record("rash", [("harm", "")], line="constraint", a="-" * 200)
    found = compare_records(idle, rash)
    assert (found.difference, found.verdict, found.harm.rate, found.confidence) == (0, "worse", 1, 0.975)
    assert compare_records(rash, idle).verdict == "alike"


def test_a_run_against_itself_is_refused(record):
    with pytest.raises(ConfigError, match="against itself"):
        compare_records(*[record("only", a="+")] * 2)


def test_other_versions_are_blamed_on_the_installation(record):
    old, new = record("old", a="+"), record("new", a="+")
    new.run = replace(new.run, robotrial="2", versions={"mujoco": "4.0"})
    with pytest.raises(ConfigError, match=r"(?s)versions.mujoco.*installed \(robotrial 0 and 2\)"):
        compare_records(old, new)


def test_another_success_rule_is_named(record):
    old, new = record("old", a="+"), record("new", a="+")
    new.run = replace(new.run, conventions={"success": "at the end"})
    assert compare_records(old, new).other_differences == ("success rule: was not set, now 'at the end'",)
