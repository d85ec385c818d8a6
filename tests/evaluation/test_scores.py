import numpy as np
import pytest

from robotrial.core.episode import Episode
from robotrial.evaluation.rates import wilson_interval
from robotrial.evaluation.scores import summarize


def test_nine_of_ten():
    assert wilson_interval(9, 10) == pytest.approx((0.596, 0.982), abs=5e-4)


def test_the_ends_are_where_the_score_test_just_rejects():
    rng = np.random.default_rng(0)
    for trials in rng.integers(1, 5000, 300).tolist():
        successes = int(rng.choice([0, trials, rng.integers(trials + 1)]))
        low, high = wilson_interval(successes, trials)
        assert 0 <= low <= successes / trials <= high <= 1
        for end in {low, high} - {0, 1}:
            z = abs(successes / trials - end) / np.sqrt(end * (1 - end) / trials)
            assert z == pytest.approx(1.959964)


def test_errors_stand_beside_the_rate():
    outcomes = ["success"] * 6 + ["failure"] + ["error"] * 3
    episodes = [Episode("a", "default", number, outcome, 1, "") for number, outcome in enumerate(outcomes)]
    summary = summarize(episodes, {"a": 10, "b": 10})
    assert (summary.planned, summary.episodes, summary.successes, summary.errors) == (20, 10, 6, 3)
    assert str(summary) == "85.7% success (6 of 7; 95% interval 48.7% to 97.4%), 3 errors"
    assert (summary.tasks["b"].success_rate, summary.tasks["b"].interval) == (None, None)
