from itertools import islice

import numpy as np
import pytest

from bench.physics import rummaging_actions
from robotrial.benchmarks.libero.conventions import IDLE_ACTION
from robotrial.benchmarks.libero.env import _axis_angle, snapshot_dtype
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, PolicyError, SimulationError

pytestmark = pytest.mark.libero

BOWL_ON_PLATE, STOVE = ("libero_goal", 8), ("libero_goal", 7)
IDLE = np.array(IDLE_ACTION)


def start(env, number=0):
    env.reset(EpisodeId(env.task.info.name, number))
    return env


def field(env, name, snapshot=None):
    return (env.snapshot() if snapshot is None else snapshot).view(snapshot_dtype(env.task))[name][0]


def with_joint(env, joint, qpos):
    """A snapshot of `env`, with everything awake and one joint moved."""
    snapshot = env.snapshot()
    address = env.task.model.joint(joint).qposadr[0]
    field(env, "qpos", snapshot)[address : address + len(qpos)] = qpos
    field(env, "asleep", snapshot)[:] = 0
    return snapshot


def pictures(env):
    return np.stack(list(env.observe().images.values()))


def test_an_episode_is_the_same_alone_and_among_others(make_env):
    alone = start(make_env(*BOWL_ON_PLATE), 7)
    played = [
        (action, alone.step(action), alone.snapshot(), step % 30 == 0 and pictures(alone))
        for step, action in enumerate(rummaging_actions(alone, 70, seed=0))
    ]
    assert len({tuple(field(alone, "asleep", row[2])) for row in played}) > 1
    alone.close()

    other, again = make_env(*BOWL_ON_PLATE), make_env(*BOWL_ON_PLATE)
    for action in rummaging_actions(start(again, 3), 50, seed=1):
        again.step(action)
    start(again, 7)
    for (action, step, snapshot, seen), noise in zip(
        played, rummaging_actions(start(other), 70, 2), strict=True
    ):
        other.step(noise)
        assert again.step(action) == step
        np.testing.assert_array_equal(again.snapshot(), snapshot)
        if seen is not False:
            other.observe()
            np.testing.assert_array_equal(pictures(again), seen)


def test_a_restored_episode_goes_on_bit_for_bit(make_env):
    env, copy = start(make_env(*BOWL_ON_PLATE), 1), make_env(*BOWL_ON_PLATE)
    for index, action in enumerate(rummaging_actions(env, 100, seed=0)):
        if index % 20 == 0:
            copy.restore(env.snapshot())
            np.testing.assert_array_equal(pictures(copy), pictures(env))
            np.testing.assert_array_equal(copy.observe([]).state, env.observe([]).state)
        assert copy.step(action) == env.step(action)
        np.testing.assert_array_equal(copy.snapshot(), env.snapshot())


def test_furniture_follows_the_seed_and_episode_and_spares_the_global_generator(make_env):
    np.random.seed(5)  # noqa: NPY002
    first = field(env := start(make_env(*STOVE)), "furniture")
    assert np.random.random() == np.random.RandomState(5).random()  # noqa: NPY002
    assert len(first) == 3
    np.testing.assert_array_equal(env.sim.data.xpos[env.task.furniture_bodies], first[:, :3])
    np.testing.assert_array_equal(field(start(env), "furniture"), first)
    for other in (start(env, 1), start(make_env(*STOVE, seed=8))):
        assert 0 < np.abs(field(other, "furniture") - first).max() < 0.03


def test_the_flame_shows_a_step_after_the_stove_is_on_and_only_in_its_episode(make_env):
    env, other = start(make_env(*STOVE)), start(make_env(*STOVE))
    unlit = pictures(other)
    env.restore(with_joint(env, "flat_stove_1_button", [1.0]))
    assert env.step(IDLE).success
    before = pictures(env)[0].astype(int)
    env.step(IDLE)
    assert (np.abs(pictures(env)[0] - before).max(axis=-1) > 30).sum() > 50
    np.testing.assert_array_equal(pictures(other), unlit)
    assert not other.step(IDLE).success
    np.testing.assert_array_equal(pictures(start(env)), unlit)


def test_things_that_sleep_on_each_other_still_touch_and_wake_together(make_env):
    env = start(make_env(*BOWL_ON_PLATE))
    plate_m = env.sim.data.get_joint_qpos("plate_1_joint0")[:3]
    env.restore(with_joint(env, "akita_black_bowl_1_joint0", plate_m + np.array([0, 0, 0.03])))
    assert not env.step(IDLE).success
    for _ in range(200):
        step = env.step(IDLE)
    assert field(env, "asleep")
    assert step.success

    copy = make_env(*BOWL_ON_PLATE)
    copy.restore(env.snapshot())
    assert copy.step(IDLE).success
    for action in islice(rummaging_actions(env, 70, seed=0), 60):
        env.step(action)
        if not field(env, "asleep"):
            break
    assert not field(env, "asleep")


def test_closing_narrows_the_fingers_and_moves_follow_the_world_axes(make_env):
    env = start(make_env("libero_object", 0))
    before = env.observe([]).state
    for _ in range(10):
        env.step(np.array([0.5, -0.5, 0.5, 0, 0, 0, 1]))
    after = env.observe([]).state
    assert after.dtype == np.float64
    assert ((after - before)[:3] * [1, -1, 1] > 0.03).all()
    assert after[6] - after[7] < 0.01 < 0.07 < before[6] - before[7]


def test_rotations_keep_robosuites_sign_rule(make_env):
    make_env(*STOVE)
    from robosuite.utils.transform_utils import quat2axisangle

    quats = np.random.default_rng(0).normal(size=(200, 4))
    for quat in (*quats / np.linalg.norm(quats, axis=1, keepdims=True), *np.eye(4), *-np.eye(4)):
        np.testing.assert_allclose(_axis_angle(quat), quat2axisangle(np.roll(quat, -1)), atol=1e-14)


@pytest.mark.parametrize("speed", [np.nan, 1e9, 1e12])
def test_unstable_physics_is_an_error_every_time_and_leaves_no_log(
    make_env, speed, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    env = start(make_env(*STOVE))
    sound, broken = env.snapshot(), env.snapshot()
    field(env, "qvel", broken)[:7] = speed
    for _ in range(2):
        env.restore(broken)
        with pytest.raises(SimulationError, match="unstable"):
            env.step(IDLE)
    np.testing.assert_array_equal(start(env).snapshot(), sound)
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


def test_bad_requests_are_refused(make_env):
    env = start(make_env(*STOVE))
    for number in (-1, 50):
        with pytest.raises(ConfigError, match="from 0 to 49"):
            start(env, number)
    for action in (np.zeros(6), np.zeros((1, 7)), np.full(7, np.nan)):
        with pytest.raises(PolicyError, match="7 finite numbers"):
            env.step(action)
    with pytest.raises(ConfigError, match="agentview, robot0_eye_in_hand"):
        env.observe(["top"])
    with pytest.raises(ConfigError, match="shape"):
        env.restore(np.zeros(3))


def test_the_fast_path_is_silent_and_loads_no_opengl(run_python, tmp_path):
    done = run_python(
        """
import os, psutil
from robotrial.benchmarks.libero import LiberoSuite
from robotrial.core.episode import EpisodeId
env = LiberoSuite("libero_goal").make_env("turn_on_the_stove")
env.reset(EpisodeId("turn_on_the_stove", 0))
print([image.shape for image in env.observe().images.values()], os.environ.get("MUJOCO_GL"))
libraries = {os.path.basename(mapped.path) for mapped in psutil.Process().memory_maps()}
print([name for name in libraries if name.startswith(("libGL", "libEGL", "libOSMesa"))])
"""
    )
    assert (done.stdout, done.stderr) == ("[(256, 256, 3), (256, 256, 3)] None\n[]\n", "")
    assert not list((tmp_path / "work").iterdir())
