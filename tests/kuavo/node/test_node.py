"""The command in a process of its own, and a plain rospy client. Every wait is for a condition."""

import json
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import numpy as np
import psutil
import pytest
from kuavo_client import COLOUR, DEPTH, SUCCESS, Client
from ros_master import wait_until

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.kuavo import pictures
from robotrial.kuavo.ros.classes import message_class, service_class
from robotrial.kuavo.topics import ARM_MODE
from tests.kuavo.deploy.support import Script

pytestmark = pytest.mark.ros

SIZE = (48, 64)


@pytest.fixture
def launch(waiting, tmp_path):
    with ExitStack() as stack:

        def launch(*options, task=waiting):
            command = [
                sys.executable,
                "-m",
                "robotrial",
                "kuavo-sim",
                task,
                "--image-size=48x64",
                *options,
            ]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, **pipes))
            stack.callback(lambda: process.terminate() or process.wait(60))
            return process

        yield launch


@pytest.fixture
def client(graph):
    with closing(Client()) as client:
        yield client


@pytest.fixture
def scores(tmp_path):
    return lambda: json.loads((tmp_path / "score.json").read_bytes())


def play_to_success(client, meanwhile=lambda: None):
    client.newest.pop(SUCCESS, None)
    assert client.call("/simulator/start").success
    wait_until(lambda: meanwhile() or (SUCCESS in client.newest and client.newest[SUCCESS].data))


def test_the_handshake_plays_the_episodes_of_eval(launch, client, graph, scores, waiting):
    env = robotrial.load_suite(waiting, seed=7, image_size=SIZE, depth=True).make_env("waiting")

    def assert_shows(number):
        client.await_init()
        assert graph.parameter("/robotrial/simulator").items() >= {"seed": 7, "episode": number}.items()
        env.reset(EpisodeId("waiting", number))
        seen = env.observe()
        assert client.state() == pytest.approx(seen.state, abs=1e-6)
        for colour, depth, camera in zip(COLOUR, DEPTH, seen.images, strict=True):
            shown = pictures.colour(client.fresh(colour), SIZE)
            assert abs(shown - seen.images[camera].astype(float)).mean() < 5
            expected_m = seen.depth_m[camera].clip(0.036)
            assert pictures.depth_m(client.fresh(depth), SIZE) == pytest.approx(expected_m, abs=1e-3)
        return seen.state

    node = launch("--seed=7")
    client.await_init()
    client.reset()  # The first round is discarded.
    client.publishers["/robot_head_motion_data"].publish(joint_data=[0, np.degrees(0.209)])
    ready = assert_shows(0)
    assert not client.counts[SUCCESS]
    assert client.call("/arm_traj_change_mode", ARM_MODE, control_mode=2).result
    assert client.call("/humanoid_get_arm_ctrl_mode", ARM_MODE).mode == 2
    play_to_success(client)
    count = client.counts[SUCCESS]
    wait_until(lambda: client.counts[SUCCESS] > count + 1)
    assert client.newest[SUCCESS].data

    action = ready + np.array([0.1, 0, 0, 0, 0, 0, 0, 0.5, -0.1, 0, 0, 0, 0, 0, 0, 0.25])
    client.act(action)
    wait_until(lambda: abs(client.state() - action).max() < 0.01)
    arms_rad = np.delete(action, [7, 15])
    assert np.radians(client.fresh("/kuavo_arm_traj_synced").position) == pytest.approx(arms_rad)
    assert client.fresh("/joint_cmd").joint_q[12:26] == pytest.approx(arms_rad, abs=0.01)
    assert len(client.fresh("/sensors_data_raw").joint_data.joint_q) == 28

    client.reset()
    assert_shows(1)
    graph.set_parameter("/robotrial/episode", 9)
    client.reset()
    assert_shows(9)
    client.call("/simulator/start")
    client.reset()
    assert scores()["rounds"][0]["outcome"] == "success"
    assert [each["episode"] for each in scores()["rounds"]] == [0, 9]

    assert_shows(10)
    play_to_success(client)
    node.send_signal(signal.SIGINT)
    assert (node.communicate()[1], node.returncode) == ("", 0)
    assert (scores()["valid_cycles"], scores()["rounds"][-1]["score"]) == (3, 100)
    assert graph.parameter("/robotrial/simulator") is None
    assert "/sensors_data_raw" not in graph.published()


def test_every_release_of_the_vendors_sdk_finds_what_it_needs(launch, client, graph):
    client.subscribers["/sensors_data_raw"].unregister()  # A process has one type for a topic.
    graph.set_parameter("/robot_version", 49)
    node = launch()
    client.await_init()
    for release in ("usual", "old", "forces"):
        kind = message_class("kuavo_msgs/sensorsData", release)
        sensors = client.rospy.wait_for_message("/sensors_data_raw", kind, 60)
        assert (type(sensors), len(sensors.joint_data.joint_q)) == (kind, 28)

    def set_mode(md5):
        kind = type("changeArmCtrlMode", (service_class(ARM_MODE),), {"_md5sum": md5})
        return client.rospy.ServiceProxy("/change_arm_ctrl_mode", kind)(control_mode=2)

    assert set_mode("c9b154cca802a6580a2e018ad49b7c5b").result
    with pytest.raises(client.rospy.ServiceException, match="md5sums do not match"):
        set_mode(32 * "0")
    assert (
        client.call("/humanoid_get_current_gait_name", "kuavo_msgs/getCurrentGaitName").gait_name == "stance"
    )
    assert graph.parameter("/armRealDof") == 14

    def has_gait_node():
        return client.rospy.get_master().lookupNode("/humanoid_gait_switch_by_name")[0] == 1

    assert has_gait_node()
    node.terminate()
    node.wait()
    assert (has_gait_node(), graph.parameter("/armRealDof"), graph.parameter("/robot_version")) == (
        False,
        None,
        49,
    )


def test_bad_commands_are_named_and_move_nothing(launch, client, scores):
    node = launch()
    client.await_init()
    ready = client.state()
    for topic, fields, words in [
        ("/kuavo_arm_traj", {"position": [np.nan] * 14}, "holds nan"),
        ("/gripper/command", {"position": [255] * 3}, "3 positions"),
        ("/robot_head_motion_data", {"joint_data": [1]}, "1 values where 2"),
        ("/cmd_pose_world", {}, "does not walk"),
    ]:
        client.publishers[topic].publish(**fields)
        assert words in node.stderr.readline()
    assert client.fresh("/cmd_pose_world_synced").twist.linear.x == 0
    assert not client.call("/arm_traj_change_mode", ARM_MODE, control_mode=7).result
    assert client.call("/arm_traj_change_mode", ARM_MODE, control_mode=0).mode == 0
    client.publishers["/kuavo_arm_traj"].publish(position=[0] * 14)
    assert "mode 0" in node.stderr.readline()
    assert client.state() == pytest.approx(ready)
    node.terminate()
    assert (node.wait(), scores()["valid_cycles"]) == (0, 0)


@pytest.mark.data
def test_it_restarts_between_rounds_and_records_real_bags(launch, client, graph, config, tmp_path):
    from robotrial.data.reader import Dataset

    node = launch("--restart=1", "--episodes=2", "--record=bags", "--depth")
    client.await_init()
    action = client.state() + np.eye(16)[0] / 10

    def play():
        wait_until(lambda: client.act(action) or abs(client.state() - action).max() < 0.01)
        play_to_success(client, lambda: client.act(action))
        links = set(client.subscribers["/joint_cmd"].impl.connections)
        client.reset()
        return links

    before = play()
    client.await_init()
    assert not before & play()
    assert (node.communicate()[1], node.returncode) == ("", 0)
    assert not graph.provider("/simulator/start")

    bags = sorted((tmp_path / "bags").iterdir())
    assert b"md5sum=35fff741b8e115992c1ac46e99c1084f" in bags[1].read_bytes()
    if shutil.which("rosbag"):  # ROS's own reader is no part of the set-up in the docs.
        assert b"kuavo_msgs/sensorsData" in subprocess.check_output(["rosbag", "info", bags[1]])
    overrides = ["dataset.use_depth=true", "dataset.max_hole_s=60", "dataset.resize.height=32"]
    dataset = Dataset(robotrial.convert(config, overrides, workers=1).dataset)
    assert len(dataset.episodes) == len(bags) == 2
    assert dataset.values(1)["action"][-1] == pytest.approx(action, abs=1e-6)


def test_deploy_hears_the_tasks_words_and_does_not_resume_with_other_cameras(launch, ros_master, tmp_path):
    policy = Script(hz=10)

    def deploy(task):
        changes = ["max_episode_steps=1", "max_age_s=20", "connect_timeout_s=60"]
        robotrial.deploy(task, None, changes, policy=policy, out=tmp_path / task, videos="none")

    assert "is ready" in (first := launch("--episodes=1")).stdout.readline()
    deploy("run")
    deploy("auto_test")
    assert ([each.instruction for each in policy.seen], first.wait(60)) == (["Wait for the block"] * 2, 0)
    assert "is ready" in launch("--camera-hz=5").stdout.readline()
    with pytest.raises(ConfigError, match=r"cameras: was .*30 Hz.*, now .*5 Hz"):
        deploy("auto_test")


def test_a_round_that_its_client_left_is_no_failure(launch, graph, scores, waiting, tmp_path):
    (never := tmp_path / "never.yaml").write_text(waiting.read_text().replace("after_s: 1", "after_s: 1000"))
    launch(task=never)
    with closing(Client()) as client:
        client.await_init()
        assert client.call("/simulator/start").success
    assert graph.call("/simulator/reset", "std_srvs/Trigger", 60).success
    assert ([each["outcome"] for each in scores()["rounds"]], scores()["valid_cycles"]) == (["error"], 0)


def test_a_silent_robot_is_a_rival_and_a_killed_simulator_is_none(launch, graph):
    publisher = graph.publisher("/sensors_data_raw", "kuavo_msgs/sensorsData")
    assert "already publishes /sensors_data_raw" in launch().communicate()[1]
    publisher.unregister()
    node = launch()
    assert "is ready" in node.stdout.readline()
    node.kill()
    node.wait()
    assert "/sensors_data_raw" in graph.published()
    assert graph.live_publishers("/sensors_data_raw") == []


def test_with_no_master_it_says_how_to_get_one(launch, no_master):
    node = launch()
    assert f"No ROS master answers at {no_master}. Pass --start-master" in node.communicate()[1]
    assert node.returncode == 1


def test_its_own_master_is_on_loopback_and_ends_with_it(launch, monkeypatch, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ROS_MASTER_URI", f"http://127.0.0.1:{free.getsockname()[1]}")
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.delenv("ROS_IP")
    node = launch("--start-master")
    assert "is ready" in node.stdout.readline()
    [master] = (process := psutil.Process(node.pid)).children()
    for each in (process, master):
        listening = [link for link in each.net_connections() if link.status == psutil.CONN_LISTEN]
        assert {link.laddr.ip for link in listening} == {"127.0.0.1"}
    node.terminate()
    assert (node.wait(), master.is_running()) == (0, False)
