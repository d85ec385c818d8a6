import json
import subprocess
import sys
import threading
from pathlib import Path

import av
import numpy as np
import pytest
from ros_master import wait_until

from robotrial import deploy
from robotrial.evaluation.folder import load_trajectory
from robotrial.kuavo import topics
from robotrial.kuavo.deploy import simulator
from tests.kuavo.deploy.mock_robot import CLOCK_HZ, CLOCK_TICK_RAD, COLOURS, GRIPS, START_RAD
from tests.kuavo.deploy.support import RESULTS, Creeper, Script, creeping

pytestmark = pytest.mark.ros
START, RESET, MODE = topics.START_SERVICE, topics.RESET_SERVICE, (topics.SET_ARM_MODE_SERVICE, 2)


def test_rounds_are_played_kept_and_resumed(config, mock, monkeypatch):
    def act(step, start):
        if step == 3 and robot.calls.count(START) == 2:
            wait_until(lambda: robot.has_told_success)
        return creeping(step, start)

    robot = mock(succeeds=lambda number, commands: number == 1 and commands > 2)
    policy, out = Script(act, depth=("head_cam_h",)), Path(RESULTS)
    steps = "max_episode_steps=25"
    deploy("auto_test", config, [steps], policy=policy, save_observations=True)
    monkeypatch.setattr(simulator, "FIRST_INIT_S", 0.5)  # Its one call may have gone to the first client.
    summary = deploy("auto_test", config, [steps, "eval_episodes=2"], policy=policy, timeout_s=60)

    assert (summary.successes, summary.scored, summary.errors) == (1, 2, 0)
    assert robot.calls == [RESET, MODE, START, RESET] * 2
    assert robot.heard[topics.HEAD_COMMAND][0].joint_data == pytest.approx([0, 11.975], abs=1e-3)
    log = (out / "evaluation_autotest.log").read_text("utf-8").splitlines()
    assert log[-1] == "Success Count: 1 / Already eval episodes: 2"
    settings = json.loads((out / "run.json").read_text("utf-8"))["settings"]
    assert (settings["simulator"], settings["seed"]) == ("vendor", None)

    first = policy.seen[0]
    assert first.state == pytest.approx([*START_RAD[:7], GRIPS[0], *START_RAD[7:], GRIPS[1]])
    for camera, colour in COLOURS.items():
        assert first.images[camera][0, 0].tolist() == pytest.approx(colour, abs=3)
    assert first.depth_m["head_cam_h"] == pytest.approx(np.full((48, 64), 0.7))
    with np.load(out / "observations/sorting/default-000.npz") as saved:
        assert np.array_equal(saved["000000/images/wrist_cam_l"], first.images["wrist_cam_l"])
    trajectory = load_trajectory(out / "trajectories/sorting/default-000.npz")
    assert trajectory.commands[:, 0] == pytest.approx(0.3 - 0.01 * np.arange(1, 26), abs=1e-6)
    with av.open(out / "videos/sorting/default-000.mp4") as video:
        assert [(frame.width, frame.height) for frame in video.decode(video=0)] == [(3 * 64, 48)] * 25


def test_a_simulator_may_restart_between_rounds(config, ros_master):
    outcomes, processes = ["discarded", "success", "failure"], []

    def launch():
        for outcome in outcomes:
            processes.append(
                subprocess.Popen([sys.executable, "-m", "tests.kuavo.deploy.mock_robot", outcome])
            )
            processes[-1].wait()

    launcher = threading.Thread(target=launch)
    launcher.start()
    try:
        summary = deploy("auto_test", config, ["eval_episodes=2", "max_episode_steps=80"], policy=Creeper)
    finally:
        outcomes.clear()
        processes[-1].kill()
        launcher.join()
    assert (summary.successes, summary.scored, len(processes)) == (1, 2, 3)


def _claws(message):
    return dict(zip(message.data.name, message.data.position, strict=True))


@pytest.mark.parametrize(
    ("eef", "release", "read", "expected"),
    [
        ("rq2f85", "old", lambda message: list(message.position), [0.25 * 255, 255]),
        ("rq2f85_2025", "usual", lambda message: [message.left_cmd, message.right_cmd], [0.25 * 255, 255]),
        ("leju_claw", "forces", _claws, {"left_claw": 25, "right_claw": 100}),
        (
            "qiangnao",
            "usual",
            lambda message: [*message.left_hand_position, *message.right_hand_position],
            [25] * 6 + [100] * 6,
        ),
    ],
)
def test_one_arm_moves_with_any_gripper_and_the_other_is_held(config, mock, eef, release, read, expected):
    robot = mock(eef, release, absent=[topics.colour_topics("wrist_cam_l")[0]])
    eef_type = eef.removesuffix("_2025")
    policy = Script(creeping, eef_type=eef_type, which_arm="right")
    deploy("run", config, [f"eef_type={eef_type}", "which_arm=right"], policy=policy, videos="none")
    assert policy.seen[0].state == pytest.approx([*START_RAD[7:], GRIPS[1]])
    wait_until(lambda: robot.arms_rad[7] == pytest.approx(START_RAD[7] - 0.06, abs=1e-6))
    assert np.allclose(robot.commands_rad[:, :7], START_RAD[:7])
    assert read(wait_until(lambda: robot.grip_commands)[-1]) == pytest.approx(expected)


def test_the_base_and_the_arms_take_turns(config, mock):
    def act(step, start):
        return [*creeping(step, start), 5, 0.5, 1, step in (1, 2, 5)]

    robot = mock()
    deploy("run", config, ["only_arm=false"], policy=Script(act, only_arm=False), videos="none")
    wait_until(lambda: len(robot.heard[topics.GAIT_COMMAND]) == 2)  # It also stands at the end.
    wait_until(lambda: len(robot.heard[topics.BASE_COMMAND]) >= 3 and robot.arms_rad[0] < 0.255)
    walks = [(each.linear.x, each.linear.y, each.angular.z) for each in robot.heard[topics.BASE_COMMAND]]
    assert walks == [(2, 0.5, 1)] * 3
    assert set(robot.commands_rad[:, 0].round(4)) == {0.3, 0.29, 0.26, 0.25}


@pytest.mark.parametrize("is_aligned", [True, False])
def test_alignment_gives_the_joints_of_the_pictures_time(config, mock, is_aligned):
    robot = mock()
    robot.behind[topics.colour_topics("head_cam_h")[0]] = 0.6
    robot.shows_time = True
    policy, changes = Script(), [f"frame_alignment={is_aligned}", "max_episode_steps=20"]
    deploy("run", config, changes, policy=policy, videos="none")
    ticks = [each.state[4] / CLOCK_TICK_RAD - each.images["head_cam_h"].item(0) for each in policy.seen[12:]]
    joints_ahead_s = np.median((np.array(ticks) + 128) % 256 - 128) / CLOCK_HZ
    assert joints_ahead_s == pytest.approx(0 if is_aligned else 0.6, abs=0.2)
