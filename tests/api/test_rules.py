"""An episode is scored by the rule that its run records, and runs with other rules are told apart."""

from dataclasses import dataclass

import pytest

from robotrial import compare, evaluate, load_suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import load_trajectory, read_run
from tests.reach import ReachSuite

QUICK = {"episodes": 1, "workers": 1, "videos": "none"}


@dataclass(frozen=True)
class Stricter(ReachSuite):
    rules = property(lambda self: {"success": "the ball is there at the end"})


@pytest.mark.exhaustive
def test_a_stack_counts_at_the_first_step_that_it_stands_whatever_comes_later(tmp_path):
    assert evaluate("stack_blocks", "expert", tmp_path, **QUICK).successes == 1
    run, episode = read_run(tmp_path), EpisodeId("stack_blocks", 0)
    assert "holds after any step, which ends the episode" in run.run.conventions["success"]
    env = load_suite("stack_blocks").make_env(episode.task)
    env.reset(episode)
    steps = [env.step(action) for action in load_trajectory(run.paths.trajectory(episode)).actions]
    assert [step.success for step in steps] == [False] * (len(steps) - 1) + [True]
    assert steps[-1].terminated


def test_another_success_rule_or_step_limit_is_flagged(tmp_path):
    evaluate(ReachSuite(), "idle", tmp_path / "first", max_steps=2, **QUICK)
    evaluate(Stricter(), "idle", tmp_path / "stricter", max_steps=2, **QUICK)
    evaluate(ReachSuite(), "idle", tmp_path / "longer", max_steps=3, **QUICK)
    assert "success rule" in str(compare(tmp_path / "first", tmp_path / "stricter"))
    with pytest.raises(ConfigError, match="step limit"):
        compare(tmp_path / "first", tmp_path / "longer")
