"""Splicing, on a clock of steps: no threads and no waiting."""

from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.grippers import GripperRule
from robotrial.actions.presets import Preset, get_preset, preset_names
from robotrial.actions.realtime import delay_steps
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Reply
from robotrial.core.spec import ActionSpec, Gripper, Spec
from tests.actions.helpers import robot

TARGET = robot(1, "absolute")


def realtime(policy, env=None, **steps):
    return resolve_conventions(env or policy, preset=Preset("test", policy, **steps)).realtime_player()


def drive(player, policy, delays, steps=60, state=(100.0,), integrate=False):
    """Commands to a robot that follows them exactly. `policy(state, number)` is late by each of `delays`."""
    state, commands, pending, asked = np.array(state), [], None, 0
    for step in range(steps):
        if pending and pending[0] == step:
            player.accept(*pending[1:])
        if player.needs_reply:
            player.ask()
            reply = Reply(np.array(policy(state, asked), float))
            pending = (step + delays[asked % len(delays)], reply, state) if step else None
            asked += 1
            if not step:
                player.accept(reply, state)
        commands.append(player.next_action())
        state = state + commands[-1] if integrate else commands[-1]
    return np.array(commands)


def ramp(rows):
    return lambda state, _: state + np.arange(1, rows + 1)[:, None]


@pytest.mark.parametrize("rows", [1, 2, 3, 8, 16])
@pytest.mark.parametrize(
    "ensemble", [None, Ensemble("adaptive"), Ensemble("age", 0.3, 2), Ensemble("ema", 0.3)]
)
def test_a_ramp_stays_continuous_under_varying_delay(rows, ensemble):
    for seed in range(8):
        player = realtime(TARGET, ensemble=ensemble, schedule=Schedule(1 if seed % 2 else None))
        delays = [1, 20, *np.random.default_rng(seed).integers(1, 12, 30)]
        rises = np.diff(drive(player, ramp(rows), delays, 100)[:, 0], prepend=100).round(9)
        assert rises[0] == 1
        assert set(rises) == {0, 1}
        assert (rises == 0).sum() == player.held_steps


@pytest.mark.parametrize(("delay", "holds"), [(1, False), (4, False), (5, True)])
def test_half_a_chunk_of_delay_is_hidden(delay, holds):
    player = realtime(TARGET)
    drive(player, ramp(8), [delay])
    assert bool(player.held_steps) == holds


@pytest.mark.parametrize("base", ["last_action", "current_state", "current_state_summed"])
def test_changes_are_added_to_the_base_of_when_they_were_asked_for(base):
    player = realtime(robot(1), TARGET, absolute=ToAbsolute(base, ("joint0",)))
    chunk = np.arange(1, 9)[:, None] if base == "current_state" else np.ones((8, 1))
    assert set(np.diff(drive(player, lambda *_: chunk, [3, 9, 1])[:, 0], prepend=100)) == {0, 1}


def test_deltas_arrive_without_overshoot_however_late():
    def to_goal(state, _):
        return np.diff(np.minimum(state + np.arange(9), 120))[:, None]

    for delays in ([1], [3, 12, 2], [30]):
        commands = drive(realtime(robot(1)), to_goal, delays, 200, integrate=True)
        assert set(commands[:, 0]) == {0, 1}
        assert commands.sum() == 20


def test_a_chunk_that_is_all_in_the_past_is_dropped():
    def policy(state, number):
        return ramp(8)(state, number) if number != 1 else [[-5], [-5]]

    assert set(np.diff(drive(realtime(TARGET), policy, [3])[:, 0])) <= {0, 1}


@pytest.mark.parametrize("delay", [1, 4, 30])
def test_a_change_of_mind_is_spread_over_the_join_and_never_overshoots(delay):
    commands = drive(realtime(TARGET), lambda _, number: np.full((12, 1), 10 * (number > 0)), [delay])[:, 0]
    np.testing.assert_allclose(np.unique(commands.round(9)), [0, 2, 4, 6, 8, 10])
    assert (np.diff(commands) >= -1e-9).all()


def test_a_join_stays_within_the_two_chunks():
    chunks = [np.full((8, 1), 5), [[0]] * 6 + [[5]] * 2]
    commands = drive(realtime(TARGET), lambda _, number: chunks[min(number, 1)], [4])
    assert commands.min() >= 0
    assert commands.max() == 5


@pytest.mark.parametrize("mode", ["delta", "absolute"])
@pytest.mark.parametrize("kind", ["linear", "threshold"])
@pytest.mark.parametrize("ensemble", [None, Ensemble("age"), Ensemble("ema", 0.4)])
def test_a_gripper_is_only_ever_open_or_closed(mode, kind, ensemble):
    policy, env = (robot(2, mode, [Gripper(1, opening, 1)]) for opening in (0, -1))
    player = realtime(policy, env, ensemble=ensemble, gripper=GripperRule(kind))
    commands = drive(player, lambda _, number: [[number, number % 2]] * 8, [1, 2, 15], state=(0, 0))
    assert set(commands[:, 1]) == {-1, 1}


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_holds_still_with_its_grippers_kept(name):
    preset = replace(get_preset(name), normalize_state=False)
    conventions = resolve_conventions(None, preset=preset)
    player, env = conventions.realtime_player(), conventions.env
    player.ask()
    player.accept(Reply(np.full((12, len(env.action.names)), 0.9)), np.ones(len(env.state)))
    player.ask()
    *_, last, held = (player.next_action() for _ in range(13))
    grippers = {env.action.names[gripper.column] for gripper in env.action.grippers}
    moves = [each.startswith(("d", "base_")) and each not in grippers for each in env.action.names]
    assert last[moves].all()
    np.testing.assert_allclose(held, np.where(moves, 0, last), atol=1e-12)


def turning(mode, names=("qx", "qy", "qz", "qw")):
    return Spec(ActionSpec(names, mode, "", 10, "quat_xyzw"))


def test_no_turn_is_the_identity_and_not_zeros():
    commands = drive(realtime(turning("delta")), lambda *_: [[0.6, 0, 0, 0.8]], [5], 3)
    assert commands[-1].tolist() == [0, 0, 0, 1]


def test_a_quaternion_that_changes_sign_does_not_turn_the_hand():
    def policy(_, number):
        return [np.array([0.6, 0, 0, 0.8]) * (-1) ** number] * 8

    commands = drive(realtime(turning("absolute")), policy, [2, 9])
    np.testing.assert_allclose(np.abs(commands @ [0.6, 0, 0, 0.8]), 1)


def test_rotations_in_unknown_columns_are_refused():
    with pytest.raises(ConfigError, match="columns must be known"):
        realtime(turning("absolute", tuple("abcd")))


@pytest.mark.parametrize(
    ("latency_ms", "hz", "steps"), [(0, 20, 0), (1, 20, 1), (50, 20, 1), (51, 20, 2), (100 / 3, 30, 1)]
)
def test_a_delay_is_rounded_up_to_whole_steps(latency_ms, hz, steps):
    assert delay_steps(latency_ms, hz) == steps
