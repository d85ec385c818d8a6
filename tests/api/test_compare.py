import json

import pytest

from robotrial import compare, evaluate, report
from robotrial.core.errors import ConfigError, PolicyError
from tests.commands import run
from tests.reach import Homing, ReachSuite

QUICK = {"workers": 1, "videos": "none", "max_steps": 50}


class Fails(Homing):
    def __init__(self, *episodes):
        super().__init__()
        self.episodes = episodes

    def chunk(self, example, metadata):
        return super().chunk(example, metadata) * (metadata["episode"] not in self.episodes)


class Breaks(Homing):
    def chunk(self, example, metadata):
        if metadata["episode"] == 2:
            raise PolicyError("broken")
        return super().chunk(example, metadata)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    policies = {"good": Homing(), "slips": Fails(3), "idle": "idle", "breaks": Breaks()}
    for name, policy in policies.items():
        evaluate(ReachSuite(), policy, root / name, episodes=30 if name == "good" else 10, **QUICK)
    return root


def test_a_small_difference_names_no_winner_but_lists_what_changed(runs):
    (found,) = compare(runs / "slips", runs / "good")
    assert (found.verdict, found.episodes, found.lost) == ("cannot tell", 20, ())
    assert found.gained == tuple(sorted((task.name, 3) for task in ReachSuite.tasks))
    assert f"Cannot tell; about {found.more_episodes} more episodes" in str(found)


def test_several_runs_share_the_chance_of_a_false_verdict(runs):
    (alone,) = compare(runs / "slips", runs / "idle")
    among, _ = compare(runs / "slips", runs / "idle", runs / "good")
    assert (alone.verdict, among.verdict, among.confidence) == ("worse", "worse", 0.975)
    assert among.interval[1] > alone.interval[1]


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [("good", 0, "Gained 2:"), ("idle", 1, "idle is worse than slips"), ("breaks", 1, "ended in an error")],
)
def test_a_regression_or_what_could_hide_one_fails_the_job(runs, name, status, words):
    done = run("compare", runs / "slips", runs / name, "--fail-on-regression")
    assert (done.returncode, words in done.stdout) == (status, True), done


def test_without_the_flag_a_worse_run_is_only_reported(runs):
    done = run("compare", runs / "slips", runs / "idle", "--json")
    assert (done.returncode, json.loads(done.stdout)[0]["verdict"]) == (0, "worse")


def test_against_stops_when_it_is_decided_and_stays_stopped(runs, tmp_path):
    for _ in range(2):
        summary = evaluate(ReachSuite(), "idle", tmp_path, against=runs / "good", **QUICK)
        assert [(score.episodes, score.planned) for score in summary.tasks.values()] == [(10, 30)] * 2
    (found,) = compare(runs / "good", tmp_path)
    assert (found.verdict, found.is_sequential, found.unplayed) == ("worse", True, 40)
    assert summary.comparison == found
    assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["comparison"]["verdict"] == "worse"
    page = report(tmp_path).read_text("utf-8")
    assert "decided after 20 of 60" in page
    assert "not complete" not in page
    assert evaluate(ReachSuite(), "idle", tmp_path, episodes=30, **QUICK).comparison is None


def test_a_stopped_run_plays_its_errors_again(runs, tmp_path):
    for errors, suite in ((2, ReachSuite(unstable=(3,))), (0, ReachSuite())):
        summary = evaluate(suite, "idle", tmp_path, against=runs / "good", **QUICK)
        assert (summary.errors, summary.comparison.verdict) == (errors, "worse")


def test_against_an_equal_plays_everything(runs, tmp_path):
    assert evaluate(ReachSuite(), Homing(), tmp_path, against=runs / "good", **QUICK).episodes == 60


@pytest.mark.parametrize(
    ("suite", "options", "message"),
    [
        (ReachSuite(seed=1), {}, "seed: was 0, now 1"),
        (ReachSuite(), {"max_steps": 30}, "step limit: was 50, now 30"),
        (ReachSuite(), {"first_episode": 10, "episodes": 2}, "none of this run's starts"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused_before_playing(runs, tmp_path, suite, options, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(suite, "idle", tmp_path / "new", against=runs / "idle", **QUICK | options)
    assert not (tmp_path / "new").exists()


def test_another_difference_is_named(runs, tmp_path):
    evaluate(ReachSuite(), "idle", tmp_path, episodes=1, latency_ms=100, **QUICK)
    assert "latency_ms: was 0" in compare(runs / "idle", tmp_path)[0].other_differences[0]
