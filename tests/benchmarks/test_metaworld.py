"""Against stock Meta-World, built afresh for each episode."""

import numpy as np
import pytest

from robotrial import evaluate, load_suite, replay
from robotrial.benchmarks.metaworld import INSTRUCTIONS, MAX_STEPS, stock_env
from robotrial.core.episode import EpisodeId
from robotrial.evaluation.folder import load_trajectory, read_run

pytestmark = [pytest.mark.metaworld, pytest.mark.filterwarnings("ignore:Constant")]


def stock_start(episode, **options):
    env = stock_env(episode.task, **options)
    env.seed(episode.start_seed(0))
    return env, env.reset()[0]


@pytest.fixture(scope="module")
def expert_run(tmp_path_factory):
    evaluate(
        "metaworld", "expert", out := tmp_path_factory.mktemp("run"), episodes=2, videos="none", workers=1
    )
    return read_run(out)


def test_every_expert_acts_as_in_stock_to_the_last_bit(expert_run):
    from metaworld.env_dict import ALL_V3_ENVIRONMENTS
    from metaworld.policies import ENV_POLICY_MAP

    assert [*INSTRUCTIONS] == [*ALL_V3_ENVIRONMENTS]
    for episode in expert_run.episodes.values():
        env, sensed = stock_start(episode.id)
        actions, info = [], {"success": 0}
        while not info["success"] and len(actions) < MAX_STEPS:
            actions.append(ENV_POLICY_MAP[episode.task]().get_action(sensed))
            sensed, *_, info = env.step(actions[-1])
        assert (episode.outcome == "success") == bool(info["success"]), episode.id
        played = load_trajectory(expert_run.paths.trajectory(episode.id), "").actions
        assert np.array_equal(played, actions), episode.id
    assert expert_run.summary().success_rate > 0.9


@pytest.mark.opengl
@pytest.mark.parametrize("task", ["basketball-v3", "door-open-v3", "reach-v3"])
def test_pictures_are_stocks_turned_upright(task):
    episode = EpisodeId(task, 1)
    stock, _ = stock_start(episode, render_mode="rgb_array", camera_name="corner2")
    env = load_suite("metaworld").make_env(task)
    env.reset(episode)
    for action in np.tile(np.float32([0.5, 0.5, -0.2, 1]), (10, 1)):
        stock.step(action), env.step(action)
    error = stock.render()[::-1, ::-1].astype(float) - env.observe().images["corner2"]
    stock.close()
    assert 10 * np.log10(255**2 / np.mean(error**2)) > 35


def test_starvlas_preset_fits_and_an_episode_can_be_drawn_again(tmp_path):
    shapes = set()

    class Model:
        def predict_action(self, examples, **options):
            shapes.update(np.shape(example["image"]) for example in examples)
            return {"actions": np.zeros((len(examples), 8, 4))}

    summary = evaluate(
        "metaworld:reach-v3", Model(), tmp_path, preset="starvla-metaworld", episodes=1, max_steps=24
    )
    assert (summary.episodes, summary.errors, shapes) == (1, 0, {(1, 224, 224, 3)})
    assert replay(tmp_path, "reach-v3", 0, camera="topview", image_size=(64, 64)).stat().st_size


@pytest.mark.parametrize(
    ("task", "policy", "max_steps", "stage"),
    [
        ("pick-place-v3", "idle", 510, "untouched"),
        ("pick-place-v3", "expert", 44, "moved"),
        ("reach-v3", "idle", 5, None),
    ],
)
def test_a_failure_says_how_far_it_came(tmp_path, task, policy, max_steps, stage):
    evaluate(f"metaworld:{task}", policy, tmp_path, episodes=1, max_steps=max_steps, videos="none")
    (episode,) = read_run(tmp_path).episodes.values()
    assert (episode.outcome, episode.steps, episode.stage) == ("failure", max_steps, stage)


def test_a_start_depends_on_the_episode_and_not_on_what_came_before():
    suite = load_suite("metaworld")

    def start(env, number):
        env.reset(EpisodeId("pick-place-v3", number))
        return env.observe().images

    used = suite.make_env("pick-place-v3")
    other = start(used, 3)
    used.step(np.ones(4))
    np.random.random(5)  # noqa: NPY002
    np.testing.assert_equal(again := start(used, 7), start(suite.make_env("pick-place-v3"), 7))
    assert not np.array_equal([*again.values()], [*other.values()])
