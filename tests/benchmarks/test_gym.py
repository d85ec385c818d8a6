import shutil
from pathlib import Path

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, MultiDiscrete, flatten

from robotrial import compare, evaluate, load_suite, replay
from robotrial.api.resolve.suites import find_tasks
from robotrial.benchmarks.gym_actions import action_in, idle_action
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import load_trajectory, read_run
from robotrial.evaluation.videos import frames
from tests.benchmarks import gym_envs
from tests.commands import run

MODULE = gym_envs.__name__


@pytest.mark.parametrize(
    ("name", "cameras", "size", "control_hz"),
    [
        ("Slider", (), None, 10),
        ("Seeing", ("top",), (16, 16), 10),
        ("Drawing", ("render",), (16, 32), 25),
        ("Wrapped", ("top",), (16, 16), 10),
        ("Physical", ("eye",), (224, 224), 10),
    ],
)
def test_the_spec_comes_from_the_environment(name, cameras, size, control_hz):
    suite = load_suite(f"{MODULE}:{name}")
    spec, env = suite.spec, suite.make_env(name)
    assert (spec.cameras, spec.image_size, spec.action.control_hz) == (cameras, size, control_hz)
    env.reset(EpisodeId(name, 0))
    seen = env.observe()
    assert (seen.instruction, seen.state.shape) == ("go to the middle", (1,))
    assert all(image.shape == (*size, 3) and image.any() for image in seen.images.values())


def test_a_file_is_scored_from_the_command_line(tmp_path):
    file = gym_envs.__file__
    done = run("eval", f"{file}:Slider", "--policy", f"{file}:Steering", "--episodes", 3, "--out", tmp_path)
    assert "100.0% success (3 of 3" in done.stdout, done


def test_a_long_episode_is_drawn_again_from_its_start(tmp_path):
    evaluate(f"{MODULE}:Seeing", "random", tmp_path, episodes=1, workers=1)
    (episode,) = (record := read_run(tmp_path)).episodes.values()
    trajectory = load_trajectory(record.paths.trajectory(episode.id), "")
    env = load_suite(f"{MODULE}:Seeing").make_env("Seeing")
    env.reset(episode.id)
    last_x = env.observe().state + trajectory.actions.sum()
    assert len([*frames(env, trajectory)]) == 31
    assert np.allclose(env.observe().state, last_x, atol=1e-5)
    assert record.paths.video(episode.id).exists()


@pytest.mark.parametrize(("name", "successes", "steps"), [("Late", 3, {8}), ("Wrapped", 0, {2})])
def test_an_episode_that_is_cut_off_ends_as_the_environment_says(tmp_path, name, successes, steps):
    summary = evaluate(f"{MODULE}:{name}", gym_envs.Steering, tmp_path, episodes=3, workers=1, videos="none")
    assert (summary.successes, summary.errors) == (successes, 0)
    assert {episode.steps for episode in read_run(tmp_path).episodes.values()} == steps


def test_an_exception_ends_its_episode_alone(tmp_path):
    summary = evaluate(f"{MODULE}:Fragile", gym_envs.Steering, tmp_path, episodes=12, workers=1)
    assert 0 < summary.errors == 12 - summary.successes < 12
    assert any("too far out" in (each.error or "") for each in read_run(tmp_path).episodes.values())


def test_a_model_that_each_reset_builds_is_the_one_drawn():
    env, pictures = load_suite(f"{MODULE}:Rebuilt").make_env("Rebuilt"), set()
    for seed in range(3):
        env.restore(np.array([seed]))
        pictures.add(env.observe().images["eye"].tobytes())
    assert len(pictures) == 3


def test_a_file_may_move_but_its_environment_may_not_change(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        Path(name).mkdir()
        file = Path(shutil.copy(gym_envs.__file__, name))
        if name == "c":
            file.write_text(
                file.read_text(encoding="utf-8").replace("40 * abs", "20 * abs"), encoding="utf-8"
            )
        evaluate(f"{file}:Seeing", "idle", f"{name}/run", episodes=1, workers=1, videos="none")
    assert compare("a/run", "b/run")[0].episodes == 1
    with pytest.raises(ConfigError, match="definition"):
        compare("a/run", "c/run")
    assert replay("a/run", 0, 0, image_size=(32, 32)).stat().st_size


def test_our_own_registered_task_keeps_its_conventions():
    ours, through = load_suite("pick_place"), load_suite("robotrial.gym:robotrial/pick_place-v0")
    assert (through.spec, through.tasks[0].max_steps) == (ours.spec, ours.tasks[0].max_steps)


def test_a_reward_threshold_judges_what_reports_no_success(tmp_path):
    class Swinging:
        def predict_action(self, examples, **options):
            return {"actions": np.array([[np.where(each["state"][0, 1:] < 0, -1, 1)] for each in examples])}

    for policy, successes in ((Swinging(), 1), ("idle", 0)):
        out = tmp_path / str(successes)
        summary = evaluate(f"{MODULE}:Car-v0", policy, out, episodes=1, workers=1)
        assert (summary.successes, summary.mean_score > 80) == (successes, successes)


def test_a_choice_is_played_as_its_highest_column():
    suite = load_suite(f"{MODULE}:Choosing")
    (env := suite.make_env("Choosing")).reset(EpisodeId("Choosing", 0))
    before = env.observe().state
    env.step(np.array([0.4, -0.7, 0.3]))
    assert len(suite.spec.action.names) == 3
    assert env.observe().state == before - 1


@pytest.mark.parametrize(
    "space",
    [
        Discrete(4, start=2),
        MultiDiscrete([[2, 3], [4, 2]], start=[[0, -1], [5, 0]]),
        Box(1, 2, (2, 3)),
        Box(-9, 9, (3,), np.int64),
    ],
    ids=repr,
)
def test_a_row_that_gymnasium_flattened_gives_its_action_back(space):
    space.seed(0)
    assert space.contains(idle_action(space))
    for action in (space.sample() for _ in range(20)):
        played = action_in(space, flatten(space, action) - 1e-9)
        assert space.contains(played)
        assert np.allclose(played, action)


def test_a_folder_of_tasks_wins_over_a_module_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("code").mkdir()
    shutil.copy(find_tasks("pick_place")["pick_place"], "code")
    assert load_suite("code:pick_place").name == "code"


def test_an_entry_point_gives_a_name(tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine")
    (info / "entry_points.txt").write_text(f"[robotrial.suites]\nslider = {MODULE}:Slider")
    monkeypatch.syspath_prepend(tmp_path)
    assert load_suite("slider").tasks[0].name == "Slider"


def test_a_suite_class_is_built_from_the_seed():
    assert load_suite("tests.reach:ReachSuite", seed=3).seed == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Silent", "Give `is_success`"),
        ("Speaking", "Give it a Box"),
        ("Steering", "Name a gymnasium.Env"),
        ("Unseeded", "starts differently"),
        ("Misdeclared", "no camera .* 'wrist'"),
        ("Nil", "Slider"),
    ],
)
def test_what_cannot_be_scored_says_why(tmp_path, name, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(f"{MODULE}:{name}", "idle", tmp_path, episodes=1, workers=1)
