"""The built-in tasks under Gymnasium's own checker."""

import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.gym import GymEnv
from tests.sim.worlds import task_text


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
@pytest.mark.parametrize("task", ["pick_place", "sim_task2"])
def test_gymnasium_accepts_a_task(task):
    env = gymnasium.make(f"robotrial.gym:robotrial/{task}-v0", image_size=(32, 32), depth=True)
    check_env(env.unwrapped)


def test_an_episode_is_evals_and_ends_with_its_reward():
    suite = robotrial.load_suite("pick_place", seed=4)
    twin = suite.make_env("pick_place")
    twin.reset(EpisodeId("pick_place", 1))
    expert, env = suite.make_expert(twin), GymEnv("pick_place", cameras=())
    env.reset(seed=4)
    assert env.reset()[1]["instruction"] == twin.instruction
    rewards, terminated, truncated = [], False, False
    while not (terminated or truncated):
        (action,) = expert.infer([twin.observe(())])[0].actions
        twin.step(action)
        seen, reward, terminated, truncated, info = env.step(action)
        rewards.append(reward)
    np.testing.assert_array_equal(seen["agent_pos"], twin.observe(()).state)
    assert (sum(rewards), rewards[-1], truncated, info["is_success"]) == (1, 1, False, True)


def test_the_step_limit_truncates_and_bad_input_is_refused():
    env = GymEnv("pick_place", cameras=())
    env.reset(seed=0)
    limit = robotrial.load_suite("pick_place").tasks[0].max_steps
    assert [env.step(np.zeros(7))[3] for _ in range(limit)] == [False] * (limit - 1) + [True]
    with pytest.raises(ConfigError, match="finite"):
        env.step(np.full(7, np.nan))
    with pytest.raises(ConfigError, match="not one task"):
        GymEnv("kuavo")


def test_a_seed_that_is_given_as_an_option_is_kept():
    first, second = GymEnv("pick_place", cameras=(), seed=4), GymEnv("pick_place", cameras=())
    with pytest.raises(gymnasium.error.ResetNeeded):
        first.step(np.zeros(7))
    instructions = [first.reset()[1]["instruction"] for _ in range(4)]
    assert instructions == [second.reset(seed=seed)[1]["instruction"] for seed in (4, None, None, None)]


def test_a_users_task_is_registered_whatever_its_file_is_called(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/My task (2).yaml").write_text(task_text("components: {}"), encoding="utf-8")
    monkeypatch.setenv("ROBOTRIAL_TASKS", str(tmp_path))
    monkeypatch.setattr(gymnasium.envs.registration, "registry", {})
    runpy.run_path(robotrial.gym.__file__, run_name="robotrial.gym")
    assert gymnasium.make("robotrial/my_task__2_-v0", cameras=()).reset()[1]["instruction"] == "Do it"


def test_a_safety_task_goes_on_after_its_one_reward():
    env = GymEnv("safety:0", cameras=())
    suite = robotrial.load_suite("safety:0")
    twin = suite.make_env(name := suite.tasks[0].name)
    env.reset(seed=0), twin.reset(EpisodeId(name, 0))
    expert, rewards, terminated = suite.make_expert(twin), [], False
    for _ in range(env.max_episode_steps):
        (action,) = expert.infer([twin.observe(())])[0].actions
        twin.step(action)
        _, reward, terminated, _, info = env.step(action)
        rewards.append(reward)
        if terminated:
            break
    assert (sum(rewards), rewards[-1], terminated, info["is_success"]) == (1, 0, True, True)
    with pytest.raises(ConfigError, match="Did you mean 'front'"):
        GymEnv("pick_place", cameras="frnt")
