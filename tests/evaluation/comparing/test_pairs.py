"""The tests keep their promises, by simulation."""

from functools import cache
from math import comb

import numpy as np
import pytest

from robotrial.evaluation.comparing.pairs import Pairs
from robotrial.evaluation.comparing.rounds import round_ends

TASKS, EPISODES, TRIALS = 10, 50, 400
interval = cache(Pairs.interval)


def play(random, old_rates, new_rates, episodes=EPISODES):
    """(episodes, tasks) outcomes of two policies."""
    return (random.random((episodes, TASKS)) < rates for rates in (old_rates, new_rates))


def pairs(old, new):
    return Pairs(old.size, int((new > old).sum()), int((new < old).sum()))


def episodes_until_decided(old, new):
    ends = (end for end in round_ends(TASKS, len(old)) if not pairs(old[:end], new[:end]).is_plausible(0))
    return TASKS * next(ends, 0)


def test_nine_of_ten_against_eight_names_no_winner():
    low, high = Pairs.of([True] * 8 + [False] * 2, [True] * 9 + [False]).interval()
    assert low < 0 < 0.1 < high


@pytest.mark.parametrize("changed", [0, 1, 5, 6, 9, 17, 40])
def test_the_interval_leaves_out_zero_just_when_mcnemars_exact_test_rejects(changed):
    for gained in range(changed + 1):
        tail = sum(comb(changed, k) for k in range(min(gained, changed - gained) + 1)) / 2**changed
        low, high = Pairs(40, gained, changed - gained).interval()
        assert (low > 0 or high < 0) == (tail < 0.025)
        assert -1 <= low <= (2 * gained - changed) / 40 <= high <= 1


def test_with_no_change_the_bounds_are_clopper_and_pearsons():
    assert Pairs(100, 0, 0).interval() == pytest.approx((-0.0362, 0.0362), abs=5e-4)


@pytest.mark.parametrize(("old", "new", "episodes"), [(0.5, 0.5, 3), (0.9, 0.9, 10), (0.6, 0.9, 3)])
def test_the_fixed_interval_covers_the_truth(old, new, episodes):
    random = np.random.default_rng(0)
    bounds = [interval(pairs(*play(random, old, new, episodes))) for _ in range(TRIALS)]
    assert np.mean([low <= new - old <= high for low, high in bounds]) >= 0.95


@pytest.mark.parametrize(
    ("old", "new"), [(0.5, 0.5), (0.95, 0.95), (np.linspace(0.1, 0.9, TASKS), np.linspace(0.9, 0.1, TASKS))]
)
def test_repeated_looks_rarely_tell_equals_apart(old, new):
    random = np.random.default_rng(1)
    assert np.mean([episodes_until_decided(*play(random, old, new)) > 0 for _ in range(TRIALS)]) <= 0.05


@pytest.mark.parametrize("old", [0.4, 0.75])
def test_a_gap_of_twenty_points_needs_under_half_of_500(old):
    random = np.random.default_rng(2)
    used = [episodes_until_decided(*play(random, old, old + 0.2)) or 500 for _ in range(TRIALS)]
    assert np.mean(used) < 250
    assert np.quantile(used, 0.85) <= 250


def test_the_episodes_that_are_asked_for_allow_for_the_wider_interval():
    random = np.random.default_rng(4)
    episodes = Pairs(100, 35, 15).needed_for(0.2, is_sequential=True) // TASKS + 1
    found = [not pairs(*play(random, 0.5, 0.7, episodes)).is_plausible(0) for _ in range(TRIALS)]
    assert 0.7 < np.mean(found) < 0.9


def test_the_episodes_that_are_asked_for_mostly_suffice():
    random = np.random.default_rng(3)
    episodes = Pairs(100, 35, 15).needed_for(0.2) // TASKS + 1
    found = [interval(pairs(*play(random, 0.5, 0.7, episodes)))[0] > 0 for _ in range(TRIALS)]
    assert 0.7 < np.mean(found) < 0.9
