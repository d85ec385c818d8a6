import json
from math import inf

import numpy as np
import pytest

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.kuavo.node.motion import Tracer
from robotrial.kuavo.node.rounds import Round
from robotrial.kuavo.node.scores import KuavoRound, KuavoScores

EPISODE = EpisodeId("waiting", 3)


@pytest.fixture(scope="module")
def envs(waiting):
    suite = robotrial.load_suite(waiting, seed=5)
    return suite.make_env("waiting"), suite.make_env("waiting")


class Play:
    """A round on a made-up clock, beside the same episode in process."""

    def __init__(self, envs):
        self.env, self.reference = envs
        self.tracer, self.now_s, self.steps_s = Tracer(self.env), 0.0, []
        self.round = Round(self.tracer, EPISODE, -1)
        self.reference.reset(EPISODE)
        self.ready = self.reference.observe(()).state

    def until(self, time_s):
        while self.round.next_step_s <= time_s:
            self.now_s = max(self.now_s, self.round.next_step_s)
            self.round.step(self.now_s)
            self.steps_s.append(self.now_s)
        self.now_s = time_s

    def act(self, time_s, action, grips_later_s=0.0):
        self.until(time_s)
        self.round.order_arms(action.reshape(2, 8)[:, :7], time_s)
        self.until(time_s := time_s + grips_later_s)
        self.round.order_grips(action.reshape(2, 8)[:, 7], time_s)
        self.until(time_s)


@pytest.fixture
def play(envs):
    return Play(envs)


def test_a_jittery_client_at_10_hz_gets_the_episode_of_eval_bit_for_bit_and_no_delay(play):
    random = np.random.default_rng(0)
    play.round.order_head(np.array([0, 0.209]), 0)
    play.act(1, play.ready)
    play.until(60)
    play.round.start(60)
    times_s = 60 + np.arange(20) / 10 + random.uniform(0, 0.09, 20)
    for time_s in times_s:
        action = (play.ready + random.uniform(0, 0.3, 16)).astype(np.float32)
        play.act(time_s, action, grips_later_s=0.005)
        play.reference.step(action)
        assert np.array_equal(play.env.snapshot(), play.reference.snapshot())
        assert np.array_equal(play.tracer.motion.qpos[-1], play.reference.world.data.qpos)
    assert play.steps_s == pytest.approx(times_s + 0.005)


@pytest.mark.parametrize("client_hz", [0, 3, 9, 100])
def test_the_world_keeps_the_wall_clock_at_any_rate_of_commands(play, client_hz):
    play.round.start(0)
    for number in range(3 * client_hz):
        play.act(number / client_hz, play.ready)
    play.until(3)
    assert 29 <= play.env.world.step <= 32
    result = play.round.judged()
    assert (result.idle_steps == 0) == (client_hz > 3)


def test_arms_do_not_wait_long_for_a_gripper_that_says_nothing(play):
    play.round.start(0)
    play.round.order_arms(play.ready.reshape(2, 8)[:, :7], 0.01)
    assert play.round.next_step_s == pytest.approx(0.03)


def test_a_late_command_of_the_last_round_does_not_spoil_the_start(play):
    play.act(-0.9, play.ready + 0.2)
    play.until(1)
    assert np.array_equal(play.env.snapshot(), play.reference.snapshot())


def test_joints_move_smoothly_between_steps(play):
    play.round.start(0)
    play.act(0, play.ready + 0.2)
    motion = play.tracer.motion
    assert [motion.moment(time_s) for time_s in (-1, 0.05, 1)] == pytest.approx([0, 10, 20])
    assert (np.diff(motion.joints[1:, 0, 12]) > 0).all()
    assert motion.joints[0, 0, 12:19] == pytest.approx(play.ready[:7])
    assert motion.joints[-1, 4, 19:23] == pytest.approx(play.ready[8:12] + 0.2, abs=0.02)


def test_before_the_start_only_the_robot_moves(play):
    world = play.env.world
    before_m = world.thing("first").pose.pos_m.copy()
    play.act(0, np.where(np.arange(16) == 0, 0.1, 0) + play.ready)
    play.round.order_head(np.radians([20, 80]), 0)
    play.until(2)
    assert play.tracer.motion.joints[-1, 0, [12, 26, 27]] == pytest.approx(
        [play.ready[0] + 0.1, np.radians(20), np.radians(30)], abs=0.01
    )
    assert (world.step, play.round.result) == (0, None)
    assert world.thing("first").pose.pos_m == pytest.approx(before_m, abs=1e-3)
    play.round.start(2)
    play.until(4)
    assert world.thing("first").pose.pos_m[1] - before_m[1] == pytest.approx(0.04, abs=0.005)
    assert play.round.result.components == {"there": 80, "time_bonus": 20}
    assert play.round.judged().steps < world.step


def test_unstable_physics_is_an_error_and_stops_the_round(play, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo leaves a log.
    play.round.start(0)
    play.env.world.data.qvel[:] = 1e12
    play.until(1)
    assert (play.round.judged().outcome, play.round.next_step_s) == ("error", inf)


def test_averages_leave_out_errors(tmp_path):
    rounds = [
        KuavoRound(0, "success", 90, {"weighed": 40, "time_bonus": 18}),
        KuavoRound(1, "error", 3, error="Unstable."),
        KuavoRound(2, "failure", 200, {"weighed": 0, "time_bonus": 0}),
    ]
    KuavoScores(tmp_path / "score.json", "sim_task2", 0, rounds).write()
    assert [*json.loads((tmp_path / "score.json").read_bytes()).items()][:4] == [
        ("task_id", 2),
        ("valid_cycles", 2),
        ("avg_total_score", 29),
        ("components_avg", {"weighed": 20, "time_bonus": 9}),
    ]


def test_an_earlier_launchs_scores_are_kept(tmp_path):
    file = tmp_path / "score.json"
    KuavoScores(file, "sim_task2", 0, [KuavoRound(0, "success", 90, {"weighed": 40})]).write()
    earlier = file.read_bytes()
    for _ in range(2):  # A launch that played nothing leaves nothing.
        KuavoScores(file, "sim_task2", 0).begin()
    assert [each.read_bytes() for each in tmp_path.glob("score_*.json")] == [earlier]
    assert json.loads(file.read_bytes())["rounds"] == []
