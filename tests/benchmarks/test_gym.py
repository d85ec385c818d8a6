import numpy as np
import pytest

from robotrial import evaluate, load_suite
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


def test_a_suite_class_is_built_from_the_seed():
    assert load_suite("tests.reach:ReachSuite", seed=3).seed == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Silent", "Give `is_success`"),
        ("Choosing", "Give it a Box"),
        ("Steering", "Name a gymnasium.Env"),
        ("Nil", "Slider"),
    ],
)
def test_what_cannot_be_scored_says_why(tmp_path, name, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(f"{MODULE}:{name}", "idle", tmp_path, episodes=1, workers=1)
