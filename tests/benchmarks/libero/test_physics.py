"""The bounds on LIBERO's physics, on a sample. `bench/physics.py` checks every task and 100 episodes."""

import mujoco
import numpy as np
import pytest

from bench import physics
from robotrial.benchmarks.libero import LiberoSuite, suite_names
from robotrial.benchmarks.libero.scene import NEVER_TOUCH
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError

pytestmark = pytest.mark.libero

SAMPLE = {("libero_10", 3)}


@pytest.mark.parametrize(
    ("suite", "index"),
    [
        pytest.param(suite, index, marks=() if (suite, index) in SAMPLE else pytest.mark.exhaustive)
        for suite in physics.MAIN_SUITES
        for index in range(1, 10, 2)
    ],
)
def test_one_step_from_equal_states_agrees_with_stock(suite, index):
    found = physics.compare_steps(suite, LiberoSuite(suite).tasks[index].name)
    assert found.robot_touches.sum() >= 20
    assert found.chaotic.mean() < 0.05
    assert found.holds, f"qpos differs by up to {found.qpos[~found.chaotic].max():.1e}"


def test_the_experts_actions_succeed_on_stock_too():
    assert physics.compare_outcomes(LiberoSuite("libero_object").tasks[1].name, episodes=1).all()


@pytest.mark.exhaustive
@pytest.mark.parametrize("index", range(10))
def test_the_same_actions_give_the_same_outcomes(index):
    fast, stock = physics.compare_outcomes(LiberoSuite("libero_object").tasks[index].name, episodes=3).T
    assert fast.any()
    assert fast.tolist() == stock.tolist()


def test_the_expert_does_every_task_of_libero_object(make_env):
    suite = LiberoSuite("libero_object")
    for index, task in enumerate(suite.tasks):
        env = make_env(suite.name, index)
        assert physics.play_expert(suite, env, EpisodeId(task.name, index))[0], task.name
        env.close()


def test_a_suite_without_an_expert_says_which_has_one(make_env):
    with pytest.raises(ConfigError, match="libero_object"):
        LiberoSuite("libero_goal").make_expert(make_env("libero_goal", 0))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", suite_names())
def test_every_task_builds_steps_and_starts_undone(name):
    suite = LiberoSuite(name)
    assert not any(physics.build_and_step(suite, task.name) for task in suite.tasks)


def test_the_controller_agrees_with_stock_at_the_edge_of_its_reach():
    stretch = np.tile([1.0, 0.3, 1.0, 0, 0, 0, -1], (120, 1))
    found = physics.compare_steps("libero_goal", "turn_on_the_stove", stretch)
    assert found.qpos.max() < physics.QPOS_BOUND


def test_the_links_that_are_not_checked_for_contact_never_touch(make_env):
    model = make_env("libero_object", 0).task.model
    data = mujoco.MjData(model)
    (base,), (link,) = (np.flatnonzero(model.geom_bodyid == model.body(name).id) for name in NEVER_TOUCH)
    for data.qpos[0] in np.linspace(-np.pi, np.pi, 2000):
        mujoco.mj_kinematics(model, data)
        assert mujoco.mj_geomDistance(model, data, base, link, 0.1, None) > 1e-4
