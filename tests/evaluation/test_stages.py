"""Where failures stop, in real simulators, when an expert is cut short or sent after the wrong thing."""

from itertools import groupby

import numpy as np
import pytest

from robotrial import load_suite
from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import EpisodeId
from robotrial.core.spec import Spec
from robotrial.core.watching import Touch
from robotrial.evaluation.rollout import play, rollout
from robotrial.evaluation.stages import StageWatch


def by_expert(suite, env, max_steps):
    conventions = resolve_conventions(suite.spec, policy=Spec(suite.spec.action))
    start = EpisodeId(suite.tasks[0].name, 0)
    return play(rollout(env, start, conventions, max_steps), suite.make_expert(env))


def stages_along(env, episode):
    env.reset(episode.id)
    watch, stages = StageWatch(env), []
    for action in episode.trajectory.actions:
        env.step(action)
        watch.advance()
        stages.append(watch.furthest())
    return [stage for stage, _ in groupby(stages)]


@pytest.mark.parametrize(
    ("name", "physics"),
    [
        ("tabletop:pick_place", "fast"),
        pytest.param("libero_object:0", "fast", marks=pytest.mark.libero),
        pytest.param("libero_object:0", "stock", marks=[pytest.mark.libero, pytest.mark.exhaustive]),
    ],
)
def test_an_expert_goes_through_the_stages_in_order(name, physics):
    suite = load_suite(name, physics=physics)
    env = suite.make_env(suite.tasks[0].name)
    whole = by_expert(suite, env, suite.tasks[0].max_steps)
    assert (whole.outcome, whole.stage) == ("success", None)
    stages = [stage for stage in stages_along(env, whole) if stage != "touched"]
    assert stages == ["untouched", "grasped", "moved", "partial"]
    assert by_expert(suite, env, 2).stage == "untouched"
    env.close()


def test_carrying_the_wrong_thing_is_no_progress(tmp_path):
    (tmp_path / "wrong.yaml").write_text(
        """
        format: 1
        robot: franka
        scene: living_room
        instruction: {en: Lift the pill}
        components:
          pill: {asset: pill, x_m: 0.45, y_m: 0.2}
          card: {asset: memory_card, x_m: 0.45, y_m: -0.2}
        goal: {lifted: pill}
        expert: [pick: card]
        """
    )
    suite = load_suite(tmp_path)
    assert by_expert(suite, suite.make_env("wrong"), 60).stage == "other"


class Scripted:
    def __init__(self):
        self.now = []

    def touches(self):
        return self.now

    def goal_progress(self):
        return 0.5


@pytest.mark.parametrize(
    ("contacts", "stage"),
    [
        ([(False, 0), (False, 0.04)], "touched"),
        ([(False, 0), (False, 0.06)], "pushed"),
        ([(False, 0), (False, 0.06), (True, 0.06), (False, 0.2)], "grasped"),
        ([(True, 0), (True, 0.06), (False, 0)], "moved"),
    ],
)
def test_only_what_moves_in_the_grasp_was_carried(contacts, stage):
    watch = StageWatch(env := Scripted())
    for is_grasped, x_m in contacts:
        env.now = [Touch(0, True, is_grasped, np.array([[x_m, 0, 0]]))]
        watch.advance()
    assert watch.furthest() == stage


@pytest.mark.libero
@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["libero_spatial", "libero_goal", "libero_10"])
def test_every_libero_goal_has_something_to_handle(name):
    suite = load_suite(name)
    for task in suite.tasks:
        env = suite.make_env(task.name)
        env.reset(EpisodeId(task.name, 0))
        assert max(env._touches._wanted) > 0, task.name
        assert env.goal_progress() < 1
        env.close()
