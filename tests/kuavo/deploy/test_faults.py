"""Each fault is named, in a stated time, and the command fails."""

import json
import math
import subprocess
import threading
from pathlib import Path

import pytest
from ros_master import wait_until

from robotrial import deploy
from robotrial.core.errors import RobotError, ServerLostError
from robotrial.kuavo import topics
from tests.commands import ROBOTRIAL, run, served
from tests.kuavo.deploy.mock_robot import START_RAD
from tests.kuavo.deploy.support import RESULTS, Creeper, Script, creeping

pytestmark = pytest.mark.ros
CREEPER = "tests.kuavo.deploy.support:Creeper"
WRIST = topics.colour_topics("wrist_cam_r")[0]


def test_no_master(config, no_master):
    result = run("deploy", "--task", "auto_test", "--config", config, "--policy", "idle")
    assert result.returncode == 1
    assert f"No ROS master answers at {no_master}" in result.stderr


def assert_times_out(config, words, policy=Creeper):
    """With `words`, in which {} is the limit.

    One limit serves every wait. So where a busy machine lets a sound one run out first, it is raised.
    """
    for limit_s in (0.5, 2, 8, 30):
        limits = [f"connect_timeout_s={limit_s}", f"restart_timeout_s={limit_s}", "max_episode_steps=2000"]
        with pytest.raises(RobotError, match=f" {limit_s} s") as fault:
            deploy("auto_test", config, limits, policy=policy, videos="none")
        if words.format(limit_s) in str(fault.value):
            return
    pytest.fail(str(fault.value))


@pytest.mark.parametrize(
    ("absent", "words"),
    [
        (WRIST, f"in {{}} s on: \n  wrist_cam_r ({WRIST}), which no node publishes"),
        (topics.ARM_COMMAND, f"Nothing subscribed in {{}} s to {topics.ARM_COMMAND}"),
        (topics.SUCCESS, f"No node published {topics.SUCCESS} in {{}} s"),
        (topics.INIT_SERVICE, f"did not call {topics.INIT_SERVICE} within {{}} s"),
        *(
            (service, f"No node offered the service {service} in {{}} s")
            for service in (topics.RESET_SERVICE, topics.START_SERVICE, topics.SET_ARM_MODE_SERVICE)
        ),
    ],
)
def test_something_is_missing(config, mock, absent, words):
    robot = mock(absent=[absent])
    assert_times_out(config, words)
    assert not robot.grip_commands


def test_arms_that_never_take_the_mode_are_sent_only_their_own_pose(config, mock):
    robot = mock()
    robot.mode_lag = math.inf
    assert_times_out(config, f"{topics.GET_ARM_MODE_SERVICE} did not report mode 2 in {{}} s")
    wait_until(lambda: len(robot.commands_rad))
    assert abs(robot.commands_rad - START_RAD).max() < 1e-9
    assert not robot.grip_commands


def test_a_judge_that_falls_silent_is_no_failure(config, mock):
    robot = mock()
    policy = Script(lambda step, start: robot.silent.add(topics.SUCCESS) or start)
    assert_times_out(config, f"{topics.SUCCESS} has been silent for {{}} s", policy)
    lines = Path(RESULTS, "episodes.jsonl").read_text("utf-8").splitlines()
    assert {json.loads(line)["outcome"] for line in lines} == {"error"}


def test_a_policy_that_never_answers(config, mock):
    mock()
    released = threading.Event()
    policy = Script(lambda step, start: start if step < 2 else released.wait())
    with pytest.raises(ServerLostError, match=r"has not answered in 0\.3 s"):
        deploy("auto_test", config, policy=policy, timeout_s=0.3)
    released.set()


def test_a_policys_error_is_no_failure_and_the_next_round_is_played(config, mock):
    def act(step, start):
        if len(policy.seen) == 2:
            raise ZeroDivisionError
        return creeping(step, start)

    mock()
    policy = Script(act)
    summary = deploy("auto_test", config, ["eval_episodes=2"], policy=policy, videos="none")
    assert (summary.errors, summary.scored) == (1, 1)
    *_, error, count = Path(RESULTS, "evaluation_autotest.log").read_text("utf-8").splitlines()
    assert "ZeroDivisionError" in error
    assert count == "Success Count: 0 / Already eval episodes: 1"


def test_a_lost_server(config, mock):
    robot = mock()
    with served(CREEPER) as (server, address):
        changes = ["policy_type=client", f"server={address}", "max_episode_steps=2000"]
        command = [*ROBOTRIAL, "deploy", "--task=auto_test", f"--config={config}", *changes]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
            try:
                wait_until(lambda: len(robot.grip_commands) > 3)
                server.kill()
                output, errors = client.communicate(timeout=60)
            finally:
                client.kill()
    assert client.returncode == 1
    assert address.removeprefix("ws://") in errors
    assert "the guard clipped 0" in output
    assert robot.grip_commands[-1].position == (255, 255)
    assert json.loads(Path(RESULTS, "episodes.jsonl").read_text("utf-8"))["outcome"] == "error"


@pytest.mark.parametrize(("answer", "status"), [("", 2), ("y\n", 0)])
def test_the_command_asks_before_a_real_robot_moves(config, mock, answer, status):
    robot = mock()
    options = f"--config={config}", f"--policy={CREEPER}", "--verbose", "env.env_name=Kuavo-Real"
    result = run("deploy", "--task=run", *options, input=answer)
    assert (result.returncode, bool(robot.calls)) == (status, bool(answer)), result.stderr
    assert "1 played with no judge" in result.stdout if answer else "--yes" in result.stderr
