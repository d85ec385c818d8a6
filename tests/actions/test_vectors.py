"""Outputs recorded from StarVLA's and openpi's own functions."""

import json
from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.grippers import GripperRule
from robotrial.actions.images import ImageTransform
from robotrial.actions.normalization import Normalization, Normalizer, Statistics
from robotrial.core.policy import Reply
from robotrial.core.spec import Gripper
from tests.actions.helpers import play, player_for, robot


def decode(value):
    if "$ndarray" not in value:
        return value
    array = value["$ndarray"]
    return np.array(array["values"], array["dtype"]).reshape(array["shape"])


def normalizer(x, stats, rule, mode, **options):
    mode = {"quantile": "q99", "binary": "min_max"}.get(mode, mode)
    statistics = Statistics(**{name: tuple(np.asarray(values).tolist()) for name, values in stats.items()})
    return Normalizer(Normalization(rule, mode, **options), statistics, x.shape[-1])


def server_normalizer(x, stats, mode, threshold):
    binary = tuple(range(x.shape[-1])) if mode == "binary" else ()
    return normalizer(x, stats, "starvla_server", mode, binary_columns=binary, threshold=threshold)


def starvla_client_unnormalize(x, stats, mode, gripper_column):
    binary = () if gripper_column is None else (gripper_column,)
    return normalizer(x, stats, "starvla_client", mode, binary_columns=binary).unnormalize(x)


def starvla_server_unnormalize(x, **inputs):
    return server_normalizer(x, **inputs).unnormalize(x)


def starvla_normalize(x, **inputs):
    return server_normalizer(x, **inputs).normalize(x)


def openpi_unnormalize(x, stats, mode):
    return normalizer(x, stats, "openpi", mode).unnormalize(x)


def openpi_normalize(x, stats, mode):
    return normalizer(x, stats, "openpi", mode).normalize(x)


def openpi_absolute(chunk, state, mask):
    policy = robot(len(state))
    names = tuple(name if used else None for name, used in zip(policy.state, mask, strict=False))
    player = player_for(policy, robot(len(state), "absolute"), absolute=ToAbsolute("current_state", names))
    return play(player, [chunk], len(chunk), [state])[0]


def adaptive_ensemble(chunks, horizon, alpha):
    if chunks.ndim == 2:  # A single action stands for every step of the horizon.
        chunks = chunks[:, None].repeat(horizon, axis=1)
    steps = {"schedule": Schedule(1), "ensemble": Ensemble("adaptive", alpha, horizon)}
    return play(player_for(robot(chunks.shape[2]), **steps), chunks, len(chunks))[0]


def chunked_ensemble(chunks, interval, alpha):
    steps = {"schedule": Schedule(interval), "ensemble": Ensemble("adaptive", alpha)}
    return play(player_for(robot(chunks.shape[2]), **steps), chunks, len(chunks) * interval)[0]


def starvla_schedule(chunks, instructions):
    player, actions, asked_at = player_for(robot(7), schedule=Schedule(aligned=True)), [], []
    for step, instruction in enumerate(instructions):
        if step and instruction != instructions[step - 1]:
            player.interrupt()
        if player.needs_reply:
            player.accept(Reply(actions=chunks[len(asked_at)]), None)
            asked_at.append(step)
        actions.append(player.next_action())
    return {"actions": actions, "inferred_at": asked_at}


def openpi_schedule(chunks, horizon, steps):
    return play(player_for(robot(chunks.shape[2]), schedule=Schedule(horizon)), chunks, steps)[0]


def robotwin_episode(chunks, states, mode):
    policy, env = robot(14, "absolute" if mode == "abs" else "delta"), robot(14, "absolute")
    order = (0, 1, 2, 3, 4, 5, 12, 6, 7, 8, 9, 10, 11, 13)
    env = replace(env, action=replace(env.action, names=tuple(env.state[column] for column in order)))
    base = {"delta": "last_action", "rel": "first_state"}.get(mode)
    player = player_for(policy, env, absolute=base and ToAbsolute(base, policy.state))
    return play(player, chunks, len(states), states)[0]


def simpler_episode(chunks, setup, horizon, alpha, action_scale):
    """Only position and gripper: this client also changes the rotation's format, which no step does."""
    assert action_scale == 1
    google = setup == "google_robot"
    player = player_for(
        robot(7, grippers=[Gripper(6, open=1, closed=0)]),
        robot(7, grippers=[Gripper(6, open=-1, closed=1) if google else Gripper(6, open=1, closed=-1)]),
        schedule=Schedule(1),
        ensemble=horizon and Ensemble("adaptive", alpha, horizon),
        gripper=GripperRule("sticky" if google else "threshold"),
    )
    return play(player, chunks, len(chunks))[0]


def gripper(benchmark, values):
    if benchmark == "libero":
        player = resolve_conventions(LIBERO_SPEC, preset="starvla-libero").player()
    else:
        policy, env = (robot(7, grippers=[Gripper(6, open=opening, closed=1)]) for opening in (0, -1))
        player = player_for(policy, env, gripper=GripperRule("threshold"))
    return play(player, [np.tile(np.array(values)[:, None], 7)], len(values))[0][:, 6]


def resize(image, method, height, width):
    return ImageTransform(size=(height, width), method=method)(image)


OPERATIONS = [
    *(starvla_client_unnormalize, starvla_server_unnormalize, starvla_normalize),
    *(openpi_unnormalize, openpi_normalize, openpi_absolute, robotwin_episode),
    *(adaptive_ensemble, chunked_ensemble, starvla_schedule, openpi_schedule),
    *(simpler_episode, gripper, resize),
]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_agrees_with_the_peer(operation, recorded_data):
    vectors = json.loads(
        (recorded_data / "wire" / "postprocess-vectors.json").read_bytes(), object_hook=decode
    )
    cases = [case for case in vectors["cases"] if case["op"] == operation.__name__]
    assert cases
    for case in cases:
        found, expected = operation(**case["inputs"]), case["output"]
        if operation is starvla_schedule:
            assert found["inferred_at"] == expected["inferred_at"]
            found, expected = found["actions"], expected["actions"]
        if operation is simpler_episode:
            found, expected = found[:, [0, 1, 2, 6]], expected[:, [0, 1, 2, 6]]
        assert np.shape(found) == np.shape(expected), case["id"]
        atol = 0 if operation is resize else case["atol"]
        np.testing.assert_allclose(found, expected, rtol=0, atol=atol, err_msg=case["id"])
