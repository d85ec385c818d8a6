"""Both paths against LIBERO's own loop, written out as its users write it."""

from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from robotrial.benchmarks.libero import LiberoSuite
from robotrial.benchmarks.libero.conventions import IDLE_ACTION, SPEC
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import SimulationError
from tests.benchmarks.libero.test_env import STOVE, field, pictures, start

pytestmark = pytest.mark.libero

# Quick enough for a picture taken one physics step early or late to differ.
ACTIONS = np.array([[1, 1, -1, 0.5, 0, 1, 1], [1, 1, -1, 0, 0, 0, 1], [-1, 2, 1, 0, -1, 0, -1]], dtype=float)
EPISODE = 2


@pytest.fixture(scope="module")
def libero():
    """The state and upright pictures after settling and after each of ACTIONS."""
    from robotrial.benchmarks.libero.upstream import libero_envs

    envs, suite = libero_envs(), LiberoSuite(STOVE[0])
    from libero.libero import benchmark, get_libero_path
    from robosuite.utils.transform_utils import quat2axisangle

    theirs = benchmark.get_benchmark(suite.name)()
    task = theirs.get_task(STOVE[1])
    path = Path(get_libero_path("bddl_files"), task.problem_folder, task.bddl_file)
    env = envs.OffScreenRenderEnv(bddl_file_name=str(path), camera_heights=256, camera_widths=256)
    with closing(env), closing(suite.make_env(task.name)) as ours:
        env.reset()
        poses = ours.task.sample_furniture(EpisodeId(task.name, EPISODE).start_seed(suite.seed))
        env.sim.model.body_pos[ours.task.furniture_bodies] = poses[:, :3]
        env.sim.model.body_quat[ours.task.furniture_bodies] = poses[:, 3:]
        env.set_init_state(theirs.get_task_init_states(STOVE[1])[EPISODE])
        seen = [env.step(action)[0] for action in (*[IDLE_ACTION] * 10, *ACTIONS)][9:]
    return SimpleNamespace(
        states=[
            [*one["robot0_eef_pos"], *quat2axisangle(one["robot0_eef_quat"]), *one["robot0_gripper_qpos"]]
            for one in seen
        ],
        pictures=np.array([[one[f"{camera}_image"][::-1] for camera in SPEC.cameras] for one in seen]),
    )


def play(env):
    yield start(env, EPISODE)
    for action in ACTIONS:
        env.step(action)
        yield env


@pytest.mark.opengl
def test_stock_with_gl_is_libero_itself_even_after_a_restore(libero, make_env):
    env, snapshots = make_env(*STOVE, physics="stock", renderer="gl"), []
    other = start(make_env(*STOVE, renderer="gl"))
    for index, _ in enumerate(play(env)):
        np.testing.assert_array_equal(env.observe([]).state, libero.states[index])
        np.testing.assert_array_equal(pictures(env), libero.pictures[index])
        snapshots.append(env.snapshot())
        other.observe(["agentview"])  # Another OpenGL context becomes the current one.
    env.restore(snapshots[1])
    np.testing.assert_array_equal(pictures(env), libero.pictures[1])
    env.step(ACTIONS[1])
    np.testing.assert_array_equal(env.snapshot(), snapshots[2])
    np.testing.assert_array_equal(pictures(env), libero.pictures[2])


@pytest.mark.opengl
@pytest.mark.parametrize(("renderer", "min_psnr_db"), [("gl", 60), ("cpu", 36)])
def test_fast_physics_shows_the_moment_that_libero_shows(libero, make_env, renderer, min_psnr_db):
    for index, env in enumerate(play(make_env(*STOVE, renderer=renderer))):
        np.testing.assert_allclose(env.observe([]).state, libero.states[index], rtol=0, atol=1e-8)
        squared_errors = np.mean((pictures(env) - libero.pictures[index].astype(float)) ** 2, axis=(1, 2, 3))
        assert squared_errors.max() < 255**2 / 10 ** (min_psnr_db / 10)


def test_stock_physics_starts_restores_and_fails_as_fast_physics_does(make_env, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    np.random.seed(5)  # noqa: NPY002
    fast, stock = make_env(*STOVE), make_env(*STOVE, physics="stock")
    snapshots = []
    for _ in zip(play(fast), play(stock), strict=True):
        for name in ("qpos", "seen_qpos", "goal_rotation", "furniture", "site_alpha", "seen_site_alpha"):
            np.testing.assert_allclose(field(stock, name), field(fast, name), rtol=0, atol=1e-6)
        snapshots.append(stock.snapshot())
    assert np.random.random() == np.random.RandomState(5).random()  # noqa: NPY002
    last_pictures = pictures(stock)
    assert np.abs(last_pictures.astype(int) - pictures(fast)).mean() < 0.01

    broken = snapshots[0].copy()
    field(stock, "qvel", broken)[:7] = 1e12
    for _ in range(2):
        stock.restore(broken)
        with pytest.raises(SimulationError, match="unstable"):
            stock.step(ACTIONS[0])
    stock.restore(snapshots[0])
    for action, snapshot in zip(ACTIONS, snapshots[1:], strict=True):
        stock.step(action)
        np.testing.assert_array_equal(stock.snapshot(), snapshot)
    np.testing.assert_array_equal(pictures(stock), last_pictures)
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
