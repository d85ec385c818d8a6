"""Outputs recorded from StarVLA's, openpi's and vla-eval's own functions."""

import json
from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.absolute import ToAbsolute
from robotrial.actions.chunks import Ensemble, Schedule
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.images import ImageTransform
from robotrial.actions.normalization import Normalization, Normalizer, Statistics
from robotrial.actions.presets import get_preset
from robotrial.core.policy import Observation, Reply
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


def vla_eval_queue(strategy, ema_alpha, events):
    alpha = {"average": 0.5, "ema": ema_alpha}.get(strategy)
    player, popped = player_for(robot(3), ensemble=alpha and Ensemble("ema", alpha)), []
    for event in events:
        if "push" in event:
            player.accept(Reply(event["push"]), None)
        popped += [None if player.needs_reply else player.next_action() for _ in range(event.get("pop", 0))]
    return popped


def robotwin_episode(chunks, states, mode):
    preset = get_preset("starvla-robotwin")
    if mode != "abs":
        # This client's own bases, and its state, which it adds in the simulator's order to the model's.
        base = {"delta": "last_action", "rel": "first_state"}[mode]
        preset = replace(
            get_preset(f"starvla-robotwin-{mode}"), absolute=ToAbsolute(base, preset.environment.state)
        )
    return play(resolve_conventions(None, preset=preset).player(), chunks, len(states), states)[0]


def simpler_episode(chunks, setup, horizon, alpha, action_scale):
    preset = get_preset(
        {"widowx_bridge": "starvla-simpler-widowx", "google_robot": "starvla-simpler-google"}[setup]
    )
    assert preset.action_scale == action_scale
    if horizon is None:
        preset = replace(preset, ensemble=None)
    else:
        assert preset.ensemble == Ensemble("adaptive", alpha, horizon)
    return play(resolve_conventions(None, preset=preset).player(), chunks, len(chunks))[0]


def gripper(benchmark, values):
    player = resolve_conventions(None, preset=f"starvla-{benchmark}").player()
    return play(player, [np.tile(np.array(values)[:, None], 7)], len(values))[0][:, 6]


def state_sent(preset, state):
    blind = replace(preset, spec=replace(preset.spec, cameras=()))
    return resolve_conventions(None, preset=blind).prepare(Observation({}, "", state)).state


def quat_to_axis_angle(quaternions):
    states = np.pad(quaternions, [(0, 0), (3, 2)])
    return [state_sent(get_preset("openpi-libero"), state)[3:6] for state in states]


def robocasa_state(benchmark, parts):
    preset = get_preset({"tabletop": "starvla-robocasa-tabletop", "365": "starvla-robocasa365"}[benchmark])
    if benchmark == "365":  # This client's layout is not that of training, which the preset follows.
        layout = [f"{wave}({name})" for wave in ("sin", "cos") for name in preset.environment.state]
        preset = replace(preset, spec=replace(preset.spec, state=layout))
    return [state_sent(preset, np.hstack(parts)[0])]


def resize(image, method, height, width):
    return ImageTransform(size=(height, width), method=method)(image)


OPERATIONS = {
    operation.__name__: operation
    for operation in (
        *(starvla_client_unnormalize, starvla_server_unnormalize, starvla_normalize),
        *(openpi_unnormalize, openpi_normalize, openpi_absolute, robotwin_episode),
        *(adaptive_ensemble, chunked_ensemble, starvla_schedule, openpi_schedule, vla_eval_queue),
        *(simpler_episode, gripper, resize, quat_to_axis_angle, robocasa_state),
    )
}


@pytest.fixture(scope="module")
def cases(recorded_data):
    text = (recorded_data / "wire" / "postprocess-vectors.json").read_bytes()
    return json.loads(text, object_hook=decode)["cases"]


def assert_same(found, expected, atol, name):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), name
        found, expected = [found[key] for key in expected], list(expected.values())
    if isinstance(expected, list):
        for ours, theirs in zip(found, expected, strict=True):
            assert_same(ours, theirs, atol, name)
    elif expected is None:
        assert found is None, name
    else:
        assert np.shape(found) == np.shape(expected), name
        np.testing.assert_allclose(found, expected, rtol=0, atol=atol, err_msg=name)


def test_every_operation_is_covered(cases):
    assert {case["op"] for case in cases} == set(OPERATIONS)


@pytest.mark.parametrize("name", OPERATIONS)
def test_agrees_with_the_peer(name, cases):
    for case in (case for case in cases if case["op"] == name):
        atol = 0 if name == "resize" else case["atol"]
        assert_same(OPERATIONS[name](**case["inputs"]), case["output"], atol, case["id"])
