from dataclasses import replace

import msgspec
import numpy as np
import pytest

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.grippers import GripperRule
from robotrial.actions.normalization import Normalization, Normalizer, Statistics
from robotrial.actions.presets import Preset, get_preset, preset_names
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Reply
from robotrial.core.spec import Gripper
from tests.actions.helpers import play, player_for, robot


@pytest.mark.parametrize("rule", ["starvla_client", "starvla_server", "openpi"])
@pytest.mark.parametrize("mode", ["min_max", "q99", "mean_std"])
def test_normalising_undoes_unnormalising(rule, mode):
    rng = np.random.default_rng(0)
    low, spread = rng.normal(size=5), rng.uniform(0.1, 3, 5)
    statistics = Statistics(*map(tuple, (low, low + spread, low + spread / 4, low + spread / 2, low, spread)))
    normalizer, values = Normalizer(Normalization(rule, mode), statistics, 5), rng.uniform(-1, 1, (50, 5))
    assert not np.allclose(normalizer.unnormalize(values), values)
    np.testing.assert_allclose(normalizer.normalize(normalizer.unnormalize(values)), values, atol=1e-12)


@pytest.mark.parametrize(("rule", "expected"), [("starvla_client", [4, 1]), ("starvla_server", [6, 0])])
def test_starvlas_rules_differ_out_of_range_and_at_the_threshold(rule, expected):
    statistics = Statistics(min=(0, 0), max=(4, 1), mask=(True, False))
    normalizer = Normalizer(Normalization(rule, "min_max", binary_columns=(1,)), statistics, 2)
    assert normalizer.unnormalize(np.array([2, 0.5])).tolist() == expected


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("last_action", [11, 13, 16, 20]),
        ("first_state", [11, 12, 13, 14]),
        ("current_state", [11, 12, 33, 34]),
    ],
)
def test_changes_become_targets(base, expected):
    player = player_for(robot(2), robot(2, "absolute"), absolute=ToAbsolute(base, ("joint1",)))
    states = [[-1, 10], [-1, 20], [-1, 30], [-1, 40]]
    actions, _ = play(player, [[[1, 7], [2, 7]], [[3, 7], [4, 7]]], 4, states)
    assert actions.T.tolist() == [expected, [7] * 4]


@pytest.mark.parametrize(
    ("schedule", "expected", "asked_at"),
    [
        (Schedule(), [0, 1, 2, 3, 4], [0, 3]),
        (Schedule(2), [0, 1, 3, 4, 6], [0, 2, 4]),
        (Schedule(8, allow_shorter=True), [0, 1, 2, 3, 4], [0, 3]),
    ],
)
def test_schedules(schedule, expected, asked_at):
    actions, asked = play(player_for(robot(1), schedule=schedule), np.arange(9).reshape(3, 3, 1), 5)
    assert (actions.ravel().tolist(), asked) == (expected, asked_at)


def test_chunks_of_changing_length_are_each_played_whole():
    chunks = [[[0], [1], [2]], [[3], [4]], [[5], [6], [7], [8]]]
    actions, _ = play(player_for(robot(1), schedule=Schedule(aligned=True)), chunks, 9)
    assert actions.ravel().tolist() == list(range(9))


@pytest.mark.parametrize(("aligned", "expected"), [(False, [10, 11]), (True, [11, 12])])
def test_an_interruption_drops_what_is_left(aligned, expected):
    player = player_for(robot(1), schedule=Schedule(aligned=aligned))
    play(player, [[[0], [1], [2]]], 1)
    player.interrupt()
    assert play(player, [[[10], [11], [12]]], 2)[0].ravel().tolist() == expected


@pytest.mark.parametrize(
    ("alpha", "expected"), [(0, 3), (np.log(2), 4), (-np.log(2), 2), (1e4, 6), (-1e4, 0)]
)
def test_age_weights(alpha, expected):
    player = player_for(robot(1), schedule=Schedule(1), ensemble=Ensemble("age", alpha))
    actions, _ = play(player, [[[1], [0]], [[6], [5]], [[5], [9]]], 3)
    np.testing.assert_allclose(actions.ravel(), [1, expected, 5])


def test_adaptive_weights_favour_what_agrees_with_the_newest():
    player = player_for(
        robot(1), schedule=Schedule(1), ensemble=Ensemble("adaptive", np.log(3) / 2, horizon=2)
    )
    actions, _ = play(player, [[[1], [-1], [100]], [[1], [1], [1]], [[1], [1], [1]]], 3)
    np.testing.assert_allclose(actions.ravel(), [1, 0.5, 1], atol=1e-6)


@pytest.mark.parametrize("weights", ["adaptive", "age"])
def test_chunks_that_agree_are_played_unchanged(weights):
    rng = np.random.default_rng(1)
    for interval in range(1, 5):
        path = rng.normal(size=(40, 3))
        chunks = [path[start : start + rng.integers(interval, 9)] for start in range(0, 30, interval)]
        player = player_for(robot(3), schedule=Schedule(interval), ensemble=Ensemble(weights, 0.7))
        np.testing.assert_allclose(play(player, chunks, 30)[0], path[:30])


@pytest.mark.parametrize(
    ("rule", "values", "expected"),
    [
        (GripperRule("linear"), [1, 0.75, 0], [-1, -0.5, 1]),
        (GripperRule("threshold"), [1, 0.51, 0.5, 0], [-1, -1, 1, 1]),
        (GripperRule("threshold", 0.9), [1, 0.8], [-1, 1]),
        (GripperRule("sticky", hold_steps=2), [1, 0.75, 0, 1, 1, 0, 1], [0, 0.25, 1, 1, -1, -1, 0]),
    ],
)
def test_gripper_rules(rule, values, expected):
    policy, env = robot(1, grippers=[Gripper(0, 1, 0)]), robot(1, grippers=[Gripper(0, -1, 1)])
    actions, _ = play(player_for(policy, env, gripper=rule), [np.array(values)[:, None]], len(values))
    assert actions.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(), "neither"),
        (Reply(np.zeros(2)), r"shape \(2,\).*\(T, 2\)"),
        (Reply(np.zeros((1, 4, 2))), r"shape \(1, 4, 2\)"),
        (Reply(np.zeros((4, 3))), r"shape \(4, 3\)"),
        (Reply(np.zeros((0, 2))), r"shape \(0, 2\)"),
        (Reply(np.zeros((1, 2))), "chunk of 1 actions.*plays 2"),
        (Reply(np.array([[0, 0], [0, np.nan]])), "NaN in row 1, at joint1"),
        (Reply(np.array([[-np.inf, 0], [0, 0]])), "infinity in row 0, at joint0"),
        (Reply(np.array([["a", "b"]])), "numbers"),
    ],
)
def test_unusable_replies(reply, message):
    player = player_for(robot(2), schedule=Schedule(2))
    with pytest.raises(PolicyError, match=message):
        player.accept(reply, None)
    assert player.needs_reply
    with pytest.raises(RuntimeError, match="needs_reply"):
        player.next_action()


def test_a_policy_may_reuse_its_buffer():
    player, buffer = player_for(robot(1)), np.ones((2, 1))
    player.accept(Reply(buffer), None)
    buffer[:] = 5
    assert player.next_action().tolist() == [1]


@pytest.mark.parametrize(
    ("make", "field"),
    [
        (lambda: Schedule(0), "rows"),
        (lambda: Ensemble("age", horizon=0), "horizon"),
        (lambda: Ensemble("age", np.nan), "alpha"),
        (lambda: GripperRule(threshold=2), "threshold"),
        (lambda: GripperRule(hold_steps=0), "hold_steps"),
        (lambda: Preset("p", robot(2), normalization=Normalization(binary_columns=(2,))), "binary_columns"),
        (
            lambda: Preset("p", robot(1, "absolute"), absolute=ToAbsolute("first_state", ("joint0",))),
            "absolute",
        ),
    ],
)
def test_impossible_steps_are_refused(make, field):
    with pytest.raises(ConfigError, match=field):
        make()


def test_presets_are_plain_data():
    steps = {"absolute": ToAbsolute("last_action", ("eef_x_m", None)), "ensemble": Ensemble("age", 0.2, 3)}
    for preset in (*map(get_preset, preset_names()), replace(get_preset("openpi-libero"), **steps)):
        assert msgspec.convert(msgspec.json.decode(msgspec.json.encode(preset)), Preset) == preset


def test_an_unknown_preset_lists_the_choices():
    with pytest.raises(ConfigError, match=r"Did you mean 'starvla-libero'.*openpi-libero"):
        get_preset("starvla_libero")


def test_starvlas_server_rule_rounds_as_float32_does():
    low, high, values = np.float32(-0.3), np.float32(0.7), np.linspace(-1, 1, 99, dtype=np.float32)[:, None]
    normalizer = Normalizer(Normalization("starvla_server", "min_max"), Statistics((-0.3,), (0.7,)), 1)
    assert np.array_equal(normalizer.unnormalize(values), (values + 1) / 2 * (high - low) + low)
