"""Every built-in task, played."""

import numpy as np
import pytest

import robotrial
from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import EpisodeId
from robotrial.core.spec import Spec
from robotrial.evaluation.rollout import play, rollout
from robotrial.models.builtin import IdlePolicy
from robotrial.sim.conditions import Near, Pressed
from robotrial.sim.start_checks import check_start
from robotrial.sim.task_folders import suite_folders, task_files
from tests import runs
from tests.sim.consequences.staging import move_hand

TASKS = [task for suite in ("kuavo", "tabletop") for task in task_files(suite_folders()[suite][:1])]
MISHAPS = {"impact", "fell", "broke"}


def played(suite, env, number, policy=None):
    policy = policy or suite.make_expert(env)
    conventions = resolve_conventions(suite.spec, policy=policy.spec or Spec(suite.spec.action))
    episode = EpisodeId(suite.tasks[0].name, number)
    return play(rollout(env, episode, conventions, env.task.max_steps), policy)


@pytest.fixture(scope="module", params=TASKS)
def opened(request):
    suite = robotrial.load_suite(request.param, image_size=(120, 160))
    return suite, suite.make_env(request.param)


def test_the_start_passes_the_checks_and_the_expert_succeeds(opened):
    suite, env = opened
    assert check_start(env, EpisodeId(suite.tasks[0].name, 0)) == []
    assert set(env.task.instruction) == {"en", "zh"}
    episode = played(suite, env, 0)
    assert episode.outcome == "success"
    assert not MISHAPS & {event.kind for event in episode.events}


def test_a_snapshot_gives_the_same_steps_and_pictures_in_another_env(opened):
    suite, env = opened
    actions = played(suite, env, 1).trajectory.actions[:120]
    env.reset(EpisodeId(suite.tasks[0].name, 1))
    half = 2 * len(actions) // 3
    for action in actions[:half]:
        env.step(action)
    other = suite.make_env(suite.tasks[0].name)
    other.restore(env.snapshot())
    for camera, picture in env.observe().images.items():
        np.testing.assert_array_equal(other.observe([camera]).images[camera], picture)
    assert [env.step(action) for action in actions[half:]] == [
        other.step(action) for action in actions[half:]
    ]
    np.testing.assert_array_equal(env.snapshot(), other.snapshot())
    assert other.instruction == env.instruction


@pytest.mark.exhaustive
def test_the_expert_nearly_always_succeeds_and_idle_never(opened):
    suite, env = opened
    assert sum(played(suite, env, number).outcome == "success" for number in range(100, 140)) >= 38
    assert {played(suite, env, number, IdlePolicy(suite.spec)).outcome for number in range(5)} == {"failure"}


@pytest.mark.parametrize("robot", ["franka_joints", "kuavo"])
def test_the_expert_runs_a_task_on_another_robot(robot):
    suite = robotrial.load_suite("pick_place", robot=robot)
    assert played(suite, suite.make_env("pick_place"), 0).outcome == "success"


def test_a_start_depends_on_the_seed_and_the_episode_alone():
    def start(seed, *numbers):
        env = robotrial.load_suite("sim_task2", seed=seed).make_env("sim_task2")
        for number in numbers:
            env.reset(EpisodeId("sim_task2", number))
            first = env.snapshot()
            env.step(np.full(16, 0.3))
        return first

    np.testing.assert_array_equal(start(0, 7), start(0, 3, 5, 7))
    assert not np.array_equal(start(0, 7), start(0, 8))
    assert not np.array_equal(start(0, 7), start(1, 7))


@pytest.mark.exhaustive
def test_eval_reports_points_and_idle_wins_none(tmp_path):
    options = {"episodes": 2, "workers": 1, "image_size": (48, 64)}
    summary = robotrial.evaluate("kuavo:sim_task2", "expert", tmp_path / "expert", **options)
    scores = [line["score"] for line in runs.lines(tmp_path / "expert")]
    assert summary.successes == 2
    assert 80 < summary.mean_score == np.mean(scores) <= 100
    assert "Points" in (tmp_path / "expert/report.html").read_text(encoding="utf-8")
    assert (tmp_path / "expert/videos/sim_task2/default-000.mp4").exists()
    idle = robotrial.evaluate("sim_task2", "idle", tmp_path / "idle", max_steps=30, videos="none", **options)
    assert (idle.successes, idle.errors, idle.mean_score) == (0, 0, 0)


@pytest.mark.exhaustive
def test_flailing_on_to_the_button_is_no_press():
    env, random = robotrial.load_suite("press_button").make_env("press_button"), np.random.default_rng(0)
    slammed = 0
    for number in range(100):
        if slammed and number >= 15:  # Which episodes hit it differs between versions of MuJoCo.
            break
        env.reset(EpisodeId("press_button", number))
        for action in np.repeat(random.uniform(-1, 1, (30, 7)), 4, axis=0):
            assert not env.step(action).success
            slammed += env.judge.holds(Pressed("target"))
    assert slammed


@pytest.mark.parametrize("episode", [0, 1], ids=["toppled vase", "slid mug"])
def test_bringing_the_target_to_the_block_is_no_push(episode):
    env = robotrial.load_suite("push_to_target", robot="franka_joints").make_env("push_to_target")
    env.reset(EpisodeId("push_to_target", episode))
    block, target = env.world.thing("block"), env.world.thing("target")
    way = (block.pos_m - target.pos_m) / np.linalg.norm(block.pos_m - target.pos_m)
    behind_m = target.pos_m - 0.13 * way + (0, 0, 0.025)
    move_hand(env, behind_m + np.array([0, 0, 0.3]), grip=1, speed_m_s=0.5)
    move_hand(env, behind_m, grip=1, speed_m_s=0.5)
    for _ in range(40):
        move_hand(env, env.world.robot.arms["arm"].hand.pos_m + 0.01 * way, grip=1, linger=0)
        if env.judge.holds(Near("block", "target", 0.04)):
            break
    else:
        pytest.fail("The target never came near the block.")
    assert not env.judge.success
