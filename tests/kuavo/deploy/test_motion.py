"""What a robot is sent, when the policy or its inputs go wrong."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from ros_master import wait_until

from robotrial import DeployListener, deploy
from robotrial.core.errors import ConfigError, RobotError, RobotrialError
from robotrial.kuavo import topics
from tests.kuavo.deploy.mock_robot import START_RAD
from tests.kuavo.deploy.support import MAX_STEP_RAD, Creeper, Script, creeping

pytestmark = pytest.mark.ros
HEAD = topics.colour_topics("head_cam_h")[0]
ENDLESS = "max_episode_steps=2000"


def run(config, policy, *overrides, task="run", **options):
    return deploy(task, config, overrides, policy=policy, out="out", videos="none", **options)


def episode():
    return json.loads(Path("out/episodes.jsonl").read_text("utf-8").splitlines()[-1])


def steps_rad(robot):
    return abs(np.diff([START_RAD, *robot.commands_rad], axis=0)).max(axis=1)


def test_a_distant_first_target_is_neared_slowly_and_later_ones_are_limited(config, mock):
    def act(step, start):
        start[0] += 0.5 if step < 2 else 9
        return start

    robot = mock()
    summary = run(config, Script(act), "max_episode_steps=14")
    wait_until(lambda: robot.arms_rad[0] == pytest.approx(np.pi / 2))
    ramp = robot.commands_rad[:, 0] <= 0.8001
    assert steps_rad(robot)[ramp].max() == pytest.approx(0.5 / 20, rel=0.06)
    assert steps_rad(robot).max() == pytest.approx(MAX_STEP_RAD)
    assert robot.commands_rad[:, 0].max() == pytest.approx(np.pi / 2)
    events = [f"{each['kind']}: {each['detail']}" for each in episode()["events"]]
    assert events[0].startswith("ramp")
    assert any(each.startswith("clipped: zarm_l1_link for its range: 12x") for each in events)
    assert episode()["measures"]["clipped_steps"] == 12
    assert (summary.unjudged, summary.scored, summary.errors) == (1, 0, 0)


def test_a_blocked_arm_is_not_pushed_ever_harder(config, mock):
    robot = mock()
    robot.follows = False
    run(config, Script(lambda step, start: start - 0.1 * step * (np.arange(16) == 0)), "max_episode_steps=12")
    wait_until(lambda: len(robot.commands_rad) > 12)
    assert START_RAD[0] - robot.commands_rad[:, 0].min() == pytest.approx(0.9)
    assert any("zarm_l1_link for not following" in each["detail"] for each in episode()["events"])


def test_nan_never_reaches_the_robot_which_keeps_its_pose_and_grip(config, mock):
    robot = mock()
    policy = Script(lambda step, start: creeping(step, start) * (np.nan if step == 3 else 1))
    with pytest.raises(RobotError, match="NaN"):
        run(config, policy, "eval_episodes=2")
    wait_until(lambda: len(robot.grip_commands) > 3 and len(robot.commands_rad) > 4)
    assert np.isfinite(robot.commands_rad).all()
    assert robot.commands_rad[-1, 0] == pytest.approx(0.27)
    assert {each.position for each in robot.grip_commands} == {(255, 255)}  # Not what was measured.
    assert (episode()["episode"], episode()["outcome"], episode()["steps"]) == (0, "error", 3)


@pytest.mark.parametrize(
    ("fault", "topic", "words"),
    [
        (lambda robot: robot.silent.add(HEAD), HEAD, "silent"),
        (lambda robot: robot.frozen.add(HEAD), HEAD, "frozen"),
        (lambda robot: robot.behind.update({HEAD: 30}), HEAD, "behind"),
        (lambda robot: robot.silent.add(topics.JOINTS), topics.JOINTS, "silent"),
        (lambda robot: robot.payloads.update({HEAD: ("jpeg", b"noise")}), HEAD, "damaged"),
    ],
)
def test_actions_cease_when_an_input_goes_bad(config, mock, fault, topic, words):
    def act(step, start):
        if step == 0:
            fault(robot)
        return [creeping(0, start)] * (1 if words == "damaged" else 1000)  # Even within one chunk.

    robot = mock()
    with pytest.raises(RobotError, match=f"{topic}.*{words}"):
        run(config, Script(act), ENDLESS, "max_age_s=2.5", task="auto_test")
    assert episode()["outcome"] == "error"
    assert episode()["steps"] <= 2 * 2.5 * 20
    assert robot.calls[-1] == topics.START_SERVICE  # The round is left as it is.
    summary = json.loads(Path("out/summary.json").read_text("utf-8"))
    assert (summary["errors"], summary["success_rate"]) == (1, None)


def test_a_real_camera_that_gives_one_picture_new_stamps_is_frozen(config, mock):
    robot = mock()
    robot.stuck.add(HEAD)
    with pytest.raises(RobotError, match=r"^head_cam_h [^;]*exactly the same"):
        run(config, Script(), ENDLESS, "env_name=Kuavo-Real", "max_age_s=1.5", yes=True)


def test_chunks_join_smoothly_however_late_they_come(config, mock):
    def act(step, start):
        time.sleep({0: 0.2, 4: 0, 8: 0.03, 12: 0.3}[step])
        return [creeping(step + row, start.copy()) for row in range(4)]

    robot = mock()
    run(config, Script(act), "max_episode_steps=16")
    wait_until(lambda: robot.arms_rad[0] == pytest.approx(0.14))
    assert steps_rad(robot).max() == pytest.approx(0.01, abs=1e-6)
    assert episode()["measures"]["missed_ticks"] >= 8


def test_the_controller_is_given_small_steps_when_it_is_driven_directly(config, mock):
    def jump(step, start):
        if robot.arms_rad[0] > 0.68:
            os.kill(os.getpid(), signal.SIGUSR2)
        return start + 0.4 * (step > 0) * (np.arange(16) == 0)

    robot = mock()
    with pytest.raises(RobotError, match="operator stopped"):
        run(config, Script(jump), "direct_to_wbc=true", ENDLESS)
    assert (topics.DIRECT_CONTROL_SERVICE, 1) in robot.calls
    assert steps_rad(robot).max() <= 3 / 100 + 1e-9
    first_joint_rad = robot.commands_rad[:, 0]
    assert first_joint_rad.max() <= 0.7
    assert ((first_joint_rad > 0.301) & (first_joint_rad < 0.6)).sum() < 50  # Half a second's.


@pytest.mark.parametrize("by_signal", [True, False])
def test_a_pause_holds_and_drops_the_stale_plan_and_a_stop_ends_the_run(config, mock, graph, by_signal):
    pause, stop = (
        graph.publisher(topic, "std_msgs/Bool", latch=True) for topic in (topics.PAUSE, topics.STOP)
    )
    robot, held = mock(), []

    def set_pause(value):
        os.kill(os.getpid(), signal.SIGUSR1) if by_signal else pause.publish(value)

    def act(step, start):
        if len(policy.seen) == 1:
            set_pause(True)
        else:
            os.kill(os.getpid(), signal.SIGUSR2) if by_signal else stop.publish(True)
        return [creeping(0.1 * (step + row), start.copy()) for row in range(2000)]

    class Resumer(DeployListener):
        def notice(self, text):
            if text.startswith("Paused"):
                # Holding repeats the last command.
                wait_until(lambda: len(steps := steps_rad(robot)) > 1 and not steps[-1])
                held.append(len(robot.commands_rad))
                time.sleep(0.3)
                held.append(len(robot.commands_rad))
                set_pause(False)

    policy = Script(act)
    with pytest.raises(RobotError, match="operator stopped"):
        run(config, policy, ENDLESS, listener=Resumer())
    assert held[0] == held[1]
    assert len(policy.seen) == 2
    assert episode()["outcome"] == "error"


def test_a_real_robot_is_sent_nothing_until_that_is_confirmed(config, mock):
    class Asked(DeployListener):
        answer = False

        def confirm(self, question):
            assert not any(robot.heard.values())
            assert not robot.calls
            return self.answer

    robot, real = mock("leju_claw"), ("env_name=Kuavo-Real", "eef_type=leju_claw")
    with pytest.raises(RobotrialError, match="not confirmed"):
        run(config, Creeper, *real, listener=Asked())
    Asked.answer = True
    run(config, Creeper, *real, listener=Asked())
    wait_until(lambda: len(robot.grip_commands) > 6)
    grips = [each.data.position for each in robot.grip_commands]
    assert (grips[0], grips[-1]) == ((0, 0), (100, 100))


def test_a_real_robot_is_not_moved_as_if_it_were_a_simulator(config, mock):
    robot = mock("leju_claw", absent=[topics.RESET_SERVICE])
    with pytest.raises(ConfigError, match="give env_name=Kuavo-Real"):
        run(config, Creeper, "eef_type=leju_claw")
    assert not any(robot.heard.values())
    assert not robot.calls


def test_an_arm_that_starts_outside_the_limits_is_brought_in_slowly(config, mock):
    robot = mock()
    run(config, Script(), f"limits.joint_q.min={[-3] * 14}", f"limits.joint_q.max={[0] + [3] * 13}")
    wait_until(lambda: robot.arms_rad[0] == pytest.approx(0))
    assert steps_rad(robot).max() == pytest.approx(0.5 / 20, rel=0.1)


def test_limits_can_forbid_walking(config, mock):
    robot, policy = mock(), Script(lambda step, start: [*start, 1, 0, 0, 1], only_arm=False)
    run(config, policy, "only_arm=false", "limits.base.min=[-2,-2,-3,0]", "limits.base.max=[2,2,3,0]")
    wait_until(lambda: robot.grip_commands)
    assert not robot.heard[topics.BASE_COMMAND]
    assert any("ctrl_change_cmd for its range" in each["detail"] for each in episode()["events"])


def test_a_run_is_not_silently_skipped_for_an_earlier_one(config, mock):
    mock()
    run(config, Creeper)
    with pytest.raises(ConfigError, match="holds a run already"):
        run(config, Creeper)
