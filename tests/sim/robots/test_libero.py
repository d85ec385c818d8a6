import json

import numpy as np
import pytest

import robotrial
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.core.episode import EpisodeId
from robotrial.scenarios.verification import play


def started(suite, **options):
    suite = robotrial.load_suite(suite, **options)
    env = suite.make_env(suite.tasks[0].name)
    env.reset(EpisodeId(suite.tasks[0].name, 0))
    return env


def changes(env, action, steps=10):
    """Of the state, over the last step."""
    for _ in range(steps):
        before = env.observe(()).state
        env.step(np.array(action, float))
    return env.observe(()).state - before


def test_the_expert_works_in_liberos_conventions():
    suite = robotrial.load_suite("pick_place", robot="franka_libero")
    assert suite.spec == LIBERO_SPEC
    assert suite.tasks[0].max_steps == 2 * robotrial.load_suite("pick_place").tasks[0].max_steps
    assert play(suite.make_env("pick_place"), EpisodeId("pick_place", 0)).success


def test_the_gripper_heeds_only_the_sign():
    env = started("pick_place", robot="franka_libero")
    for grip, finger_m in ((0, 0.04), (0.1, 0), (0, 0), (-0.1, 0.04)):
        changes(env, [0] * 6 + [grip], steps=14)
        assert env.observe(()).state[6] == pytest.approx(finger_m, abs=0.001)


class Still:
    def predict_action(self, examples, **options):
        assert [np.shape(image) for image in examples[0]["image"]] == [(224, 224, 3)] * 2
        return {"actions": np.zeros((len(examples), 8, 7))}


@pytest.mark.parametrize("preset", ["starvla-libero", "openpi-libero"])
def test_a_libero_preset_needs_no_further_option(tmp_path, preset):
    options = {"episodes": 1, "max_steps": 2, "workers": 1, "videos": "none", "preset": preset}
    summary = robotrial.evaluate("pick_place", Still(), tmp_path, **options)
    assert (summary.episodes, summary.errors) == (1, 0)
    assert json.loads((tmp_path / "run.json").read_bytes())["env_spec"]["action"]["control_hz"] == 20


@pytest.mark.libero
def test_it_moves_and_sees_as_liberos_own_franka():
    ours, theirs = started("pick_place", robot="franka_libero"), started("libero_spatial:0")
    assert ours.observe(()).state == pytest.approx(theirs.observe(()).state, abs=0.1)
    for action in ([0, 0, -1, 0, 0, 0, -1], [0, 0.5, 0, 0, 0, 0, -1], [0, 0, 0, 0.2, 0, 0, -1]):
        assert changes(ours, action, 6) == pytest.approx(changes(theirs, action, 6), abs=0.004)
    assert changes(ours, [0] * 6 + [1], 6)[6] == pytest.approx(
        changes(theirs, [0] * 6 + [1], 6)[6], abs=0.001
    )
