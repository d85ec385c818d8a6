import numpy as np
import pytest

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from robotrial.sim.geometry import Pose, about_z
from robotrial.sim.skills.expert import Expert
from robotrial.sim.skills.poses import about
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_env


def opened(task, episode=0):
    env = robotrial.load_suite(task).make_env(task)
    env.reset(EpisodeId(task, episode))
    return env


def play(env, expert=None, change=lambda action: action, until=lambda: False, stream="test"):
    """The expert's actions, up to success."""
    expert, actions = expert or Expert(env), []
    while not (env.judge.success or until()):
        assert env.world.step < env.task.max_steps
        (reply,) = expert.infer([Observation({}, "", stream=stream)])
        assert not reply.notices
        actions.append(reply.actions[0])
        env.step(change(actions[-1].copy()))
    return np.array(actions)


def test_an_episode_repeats_exactly_whatever_came_before():
    env = opened("pick_place")
    first = play(env, expert := Expert(env))
    for episode in (1, 0):
        env.reset(EpisodeId("pick_place", episode))
        last = play(env, expert)
    assert np.array_equal(first, last)


@pytest.mark.parametrize(("task", "spread"), [("pick_place", 0.1), ("sim_task1", 0.01)])
def test_it_bears_noise_on_every_action(task, spread):
    random = np.random.default_rng(0)
    play(opened(task), change=lambda action: action + random.normal(0, spread, action.shape))


@pytest.mark.parametrize("shift_m", [0.015, 0.07])
def test_it_follows_an_item_that_is_nudged_as_the_hand_comes(shift_m):
    env = opened("stack_blocks")
    world, item, expert = env.world, env.world.thing("middle"), Expert(env)
    play(env, expert, until=lambda: world.robot.arms["arm"].hand.pos_m[2] < 0.93)
    world.put(item, item.pose.moved((0, shift_m, 0)))
    closings = np.diff(play(env, expert, until=lambda: world.holder(item))[:, -1]) > 0
    assert closings.sum() == 1


def test_it_tries_again_when_the_item_is_snatched_from_closing_fingers():
    env = opened("pick_place")
    world, item, expert = env.world, env.world.thing("item"), Expert(env)
    play(env, expert, until=lambda: world.robot.arms["arm"].opening_m < 0.075)
    world.put(item, Pose(np.array([0.65, 0, 0.801]), about_z(0.5) @ about(np.eye(3)[0], np.pi / 2)))
    play(env, expert)


def test_it_picks_up_again_what_it_dropped():
    env = opened("stack_blocks")
    item, arm, expert = env.world.thing("middle"), env.world.robot.arms["arm"], Expert(env)
    play(env, expert, until=lambda: item.pos_m[2] > 0.82)
    play(env, expert, lambda action: np.append(action[:6], -1), until=lambda: arm.opening_m > 0.07)
    assert not env.world.holder(item)
    play(env, expert)


def test_it_builds_again_what_has_come_down():
    env = opened("stack_blocks")
    world, middle, expert = env.world, env.world.thing("middle"), Expert(env)
    start = middle.pose
    play(env, expert, until=lambda: world.holder(world.thing("top")))
    world.put(middle, start)
    play(env, expert)


@pytest.mark.parametrize("task", ["stack_blocks", "sim_task2"])
def test_a_new_expert_takes_over_at_any_point_without_going_back(task):
    env = opened(task)
    whole = play(env)
    for share in (0.15, 0.4, 0.55, 0.85):
        env.reset(EpisodeId(task, 0))
        for action in whole[: int(share * len(whole))]:
            env.step(action)
        play(env)
        assert env.world.step <= len(whole) + 10


def test_it_sets_down_the_wrong_thing_that_another_policy_took():
    text = """
    components:
      right: {asset: red_cube, x_m: 0.5, y_m: -0.2}
      wrong: {asset: glass, x_m: 0.55, y_m: 0.2}
    goal: {lifted: {item: %s, height_m: 0.1}}
    expert: [pick: %s, lift]
    """
    other, env = make_env(text % ("wrong", "wrong")), make_env(text % ("right", "right"))
    for action in play(other):
        env.step(action)
    play(env)
    assert env.world.thing("wrong").rot[2, 2] > 0.99


def test_having_given_up_it_says_why_once_and_holds_still():
    env = make_env("components: {it: {asset: red_cube, x_m: 0.88, y_m: 0.55}}\nexpert: [pick: it]")
    expert, notices = Expert(env), []
    for _ in range(40):
        (reply,) = expert.infer([Observation({}, "")])
        notices += reply.notices
        assert not reply.actions[0, :6].any()
        env.step(reply.actions[0])
    assert notices == ["The expert gave up: pick failed: it is out of reach."]


def test_an_unknown_award_is_refused():
    with pytest.raises(ConfigError, match="no award"):
        Expert(make_env("components: {}\nexpert: [place: {on: table, earns: weighed}]"))


def test_it_says_what_the_goal_lacks_when_its_skills_are_not_enough():
    done = attempt("""
    components: {apple: {asset: apple, x_m: 0.5, y_m: 0}, bowl: {asset: bowl, x_m: 0.5, y_m: 0.3}}
    goal: {all_of: [grasped: apple, contain: {item: apple, container: bowl}]}
    expert: [pick: apple]
    """)
    assert done.alert.endswith("the goal still needs contain(apple, bowl).")
