"""From real bags to frames: values, clocks, holes and damage."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the data extra: run with `uv run --extra data`")

from kuavo_bags import (
    ARMS,
    HEAD,
    JOINTS,
    LEFT,
    RIGHT,
    Stream,
    grey_clock,
    grips,
    joints_rad,
    kuavo_streams,
    targets_deg,
    typestore,
    write_bag,
)
from rosbags.rosbag1 import Reader

from robotrial.data.names import ACTION, STATE, image_key
from robotrial.kuavo.bag import BagError, open_bag
from robotrial.kuavo.convert_config import DatasetSection, Resize
from robotrial.kuavo.frames import BagFrames
from robotrial.kuavo.report import Alignment, Hole

pytestmark = pytest.mark.data

CONFIG = DatasetSection("rq2f85", "both", Resize(32, 24))
GRIP_COMMAND = "/gripper/command"


class Read:
    """A bag's frames, and the time of capture that each part of them shows."""

    def __init__(self, path, **settings):
        with open_bag(path) as bag:
            source = BagFrames(bag, replace(CONFIG, **settings))
            self.frames = list(source)
        self.holes, self.alignments = source.timeline.holes, source.alignments
        self.states, self.actions = (np.array([it[key] for it in self.frames]) for key in (STATE, ACTION))

    @property
    def joints_s(self):
        return 10 * (self.states[:, 0] - 0.12)

    @property
    def command_s(self):
        return np.degrees(self.actions[:, 0]) / 10

    def picture_s(self, camera="head_cam_h"):
        return np.array([frame[image_key(camera)].mean() / 60 for frame in self.frames])


@pytest.fixture
def bag(tmp_path):
    def write(changes=None, duration_s=1.0, gripper="rq2f85", name="a.bag", **options):
        """`changes` has, by topic, a new stream, changes to its own, or None to leave it out."""
        streams = kuavo_streams(gripper)
        for topic, change in (changes or {}).items():
            streams[topic] = replace(streams[topic], **change) if isinstance(change, dict) else change
        streams = {topic: stream for topic, stream in streams.items() if stream}
        return write_bag(tmp_path / name, streams, duration_s, chunk_bytes=20_000, **options)

    return write


def near(expected, tolerance=1e-4):
    return pytest.approx(np.asarray(expected, float), abs=tolerance)


def test_made_up_types_have_the_vendors_sums():
    sums = {
        ("usual", "sensorsData"): "35fff741b8e115992c1ac46e99c1084f",
        ("old", "sensorsData"): "54439d3ac2ef33d46fd7cf6d324860c3",
        ("forces", "sensorsData"): "f9f437eb06511eb4cb60f115760b94e5",
        ("usual", "jointCmd"): "9ed16f87b9f90b25cdeeb417f3c21f9e",
        ("usual", "lejuClawCommand"): "57c40e80f90e7a289ae0b2488552e043",
        ("usual", "lejuClawState"): "71c0eb8f4803a00f5667de51a2f70aac",
        ("usual", "robotHandPosition"): "ee45ac8dfb6e0c9a4c7712025fd69d4f",
    }
    for (release, name), md5 in sums.items():
        assert typestore(release).generate_msgdef(f"kuavo_msgs/msg/{name}")[1] == md5


@pytest.mark.parametrize(
    "options", [{}, {"compression": "bz2"}, {"compression": "lz4"}, {"topic_by_topic": True}], ids=str
)
def test_messages_equal_those_of_rosbags_reader(bag, options):
    path = bag({HEAD: {"delay_s": 0.1}}, **options)
    with Reader(path) as reader, open_bag(path) as ours:
        expected = [(time_ns, connection.topic, data) for connection, time_ns, data in reader.messages()]
        found = [(it.arrival_ns, it.topic, bytes(it.data)) for it in ours.messages(list(ours.counts))]
    assert sorted(found) == sorted(expected)
    assert [it[0] for it in found] == [it[0] for it in expected]


@pytest.mark.parametrize(
    ("gripper", "release"),
    [("rq2f85", "usual"), ("rq2f85_2025", "old"), ("leju_claw", "forces"), ("qiangnao", "usual")],
)
def test_each_gripper_and_release_gives_the_documented_vectors(bag, gripper, release):
    path, eef_type = bag(gripper=gripper, release=release), gripper.removesuffix("_2025")
    both = Read(path, eef_type=eef_type)
    for frame, time_s in enumerate(np.arange(11) / 10):
        joints, targets, (left, right) = joints_rad(time_s), np.radians(targets_deg(time_s)), grips(time_s)
        tolerance = 0.0051 if gripper == "qiangnao" else 1e-6
        assert both.states[frame] == near([*joints[12:19], left, *joints[19:26], right], tolerance)
        assert both.actions[frame] == near([*targets[:7], left, *targets[7:], right], tolerance)
    for side, columns in (("left", slice(8)), ("right", slice(8, 16))):
        one = Read(path, eef_type=eef_type, which_arm=side)
        assert np.array_equal(one.states, both.states[:, columns])
        assert np.array_equal(one.actions, both.actions[:, columns])
        assert set(one.frames[0]) == {
            STATE,
            ACTION,
            image_key("head_cam_h"),
            image_key(f"wrist_cam_{side[0]}"),
        }
    assert both.holes == []


def test_more_of_a_hands_motors(bag):
    read = Read(bag(gripper="qiangnao"), eef_type="qiangnao", which_arm="right", dex_dof_needed=3)
    assert read.states[0, 7:] == near([1, 0.9, 0.8])
    assert read.actions[0, 7:] == near([1, 0.9, 0.8])


def test_binary_grippers_are_cut_where_kuavo_cuts_them(bag):
    read = Read(bag(duration_s=2.5), is_binary=True)
    closed = grips(np.arange(26) / 10)[0]
    assert read.states[:, 7].tolist() == (0.8 * closed > 0.4).tolist()
    assert read.actions[:, 7].tolist() == (255 * closed > 70).tolist()


@pytest.mark.parametrize(("platform", "start"), [("5", 13), ("5w", 4)])
def test_platforms_have_their_arms_elsewhere(bag, platform, start):
    path = bag({JOINTS: {"fields": lambda t: {"joint_data": {"joint_q": joints_rad(t, start + 16)}}}}, 0.2)
    assert Read(path, platform_type=platform).states[0, [0, 8]] == near([start / 100, (start + 7) / 100])
    assert Read(path, arm_start_index=start).states[0, 0] == near(start / 100)
    with pytest.raises(BagError, match=f"as on platform {platform}, but platform_type is 4pro"):
        Read(path)


def test_shuffled_names_give_the_same_vectors(bag):
    rng, streams = random.Random(0), kuavo_streams("qiangnao")

    def shuffled(topic):
        def fields(time_s):
            plain = streams[topic].fields(time_s)
            order = rng.sample(range(len(plain["name"])), len(plain["name"]))
            return {key: [values[index] for index in order] for key, values in plain.items()}

        return {"fields": fields}

    changes = {topic: shuffled(topic) for topic in (ARMS, "/dexhand/state")}
    mixed = Read(bag(changes, gripper="qiangnao"), eef_type="qiangnao")
    plain = Read(bag(gripper="qiangnao", name="b.bag"), eef_type="qiangnao")
    assert np.array_equal(mixed.states, plain.states)
    assert np.array_equal(mixed.actions, plain.actions)


@pytest.mark.parametrize("train_hz", [7, 20, 30])
def test_any_rate_is_resampled_by_time(bag, train_hz):
    read = Read(bag(duration_s=2), train_hz=train_hz)
    times_s = np.arange(2 * train_hz + 1) / train_hz
    assert read.joints_s == near(times_s, 0.0084)
    assert read.picture_s() == near(times_s, 0.017)


def test_sample_drop_cuts_the_main_cameras_frames_from_each_end(bag):
    read = Read(bag({LEFT: {"hz": 60}}, 2), sample_drop=12, main_timeline="wrist_cam_l")
    assert read.joints_s == near(np.arange(2, 19) / 10)
    assert read.holes == []


@pytest.mark.parametrize("clock_s", [0, 1000, -1000])
def test_a_delayed_camera_is_aligned_by_its_time_of_capture(bag, clock_s):
    changes = {topic: {"clock_s": clock_s} for topic in kuavo_streams()}
    changes[HEAD]["delay_s"], changes[LEFT]["delay_s"] = 0.3, 0.7
    path = bag(changes, 2)
    read = Read(path)
    for times_s in (read.picture_s(), read.picture_s("wrist_cam_l"), read.joints_s, read.command_s):
        assert times_s == near(np.arange(21) / 10)
    assert read.alignments[HEAD] == Alignment("capture", 300)
    assert read.alignments[ARMS] == Alignment("arrival")
    as_kuavo = Read(path, clock="arrival")
    assert as_kuavo.joints_s - as_kuavo.picture_s() == near([0.3] * 14)


@pytest.mark.parametrize("clock_s", [None, 0.4, -60])
def test_stamps_that_are_unset_or_from_another_clock_are_not_used(bag, clock_s):
    read = Read(bag({RIGHT: {"clock_s": clock_s}}))
    assert read.picture_s("wrist_cam_r") == near(np.arange(11) / 10)
    assert (read.alignments[RIGHT].clock, read.alignments[HEAD].clock) == ("arrival", "capture")


@pytest.mark.parametrize("topic", [HEAD, LEFT, JOINTS, ARMS])
def test_a_hole_is_reported_with_topic_and_time_and_keeps_time_even(bag, topic):
    read = Read(bag({topic: {"silences_s": [(0.5, 1.5)]}}, 2))
    assert read.holes == [Hole(topic, 0.5, 1.5)]
    times_s = np.arange(21) / 10
    shown = {
        HEAD: read.picture_s(),
        LEFT: read.picture_s("wrist_cam_l"),
        JOINTS: read.joints_s,
        ARMS: read.command_s,
    }
    assert shown.pop(topic) == near(np.where((times_s > 0.5) & (times_s < 1.5), 0.5, times_s))
    assert np.array(list(shown.values())) == near([times_s] * 3)


def test_a_long_hole_in_a_sensor_is_refused(bag):
    with pytest.raises(BagError, match=rf"a\.bag: {LEFT} is silent from 0.50 s to 1.50 s.*max_hole_s"):
        Read(bag({LEFT: {"silences_s": [(0.5, 1.5)]}}, 2), max_hole_s=0.9)


def test_late_and_early_topics_shorten_the_episode_and_are_reported(bag):
    read = Read(bag({LEFT: {"silences_s": [(-1, 0.8)]}, JOINTS: {"silences_s": [(1.3, 9)]}}, 2))
    assert read.picture_s() == near(read.joints_s)
    assert read.joints_s[[0, -1]] == near([0.8, 1.3], 0.04)
    assert read.holes == [Hole(LEFT, 0, 0.8, is_cut=True), Hole(JOINTS, 1.3, 2, is_cut=True)]


def test_a_command_sent_only_on_change_holds_and_is_never_anticipated(bag):
    once = {"hz": 1, "silences_s": [(-1, 1), (1, 9)], "fields": lambda t: {"position": [255, 0]}}
    read = Read(bag({GRIP_COMMAND: once}, 2))
    assert read.actions[:10, [7, 15]] == near(read.states[:10, [7, 15]])
    assert read.actions[10:, [7, 15]] == near([[1, 0]] * 11)
    assert read.holes == []


def test_walking_or_reaching_first_loses_no_frames(bag):
    late = {"silences_s": [(-1, 1)]}
    base = Stream("geometry_msgs/TwistStamped", lambda t: {"twist": {"linear": {"x": t}}}, 50, **late)
    synced = replace(kuavo_streams()[ARMS], **late)
    changes = {ARMS: late, GRIP_COMMAND: late, f"{ARMS}_synced": synced, "/cmd_pose_world_synced": base}
    read = Read(bag(changes, 2), only_arm=False)
    assert read.joints_s == near(np.arange(21) / 10)
    assert read.actions[:10] == near([[*state, 1, 0, 0, 1] for state in read.states[:10]])


@pytest.mark.parametrize("synced", [True, False])
def test_the_base_moves_while_the_arms_commands_are_silent(bag, synced):
    def pose(time_s):
        return {"linear": {"x": time_s, "y": 2.0}, "angular": {"z": -1.0}}

    changes = {ARMS: {"silences_s": [(-1, 0.3), (0.8, 1.5)]}}
    if synced:
        changes[f"{ARMS}_synced"] = replace(kuavo_streams()[ARMS], fields=lambda t: {"position": [90] * 14})
        changes["/cmd_pose_world_synced"] = Stream(
            "geometry_msgs/TwistStamped", lambda t: {"twist": pose(t)}, 50
        )
    else:
        changes["/cmd_pose_world"] = Stream("geometry_msgs/Twist", pose, 50)
    read = Read(bag(changes, 2), only_arm=False)
    assert read.states.shape == (21, 16)
    assert read.actions[:, 16:19] == near([[frame / 10, 2, -1] for frame in range(21)])
    assert np.flatnonzero(read.actions[:, 19]).tolist() == [0, 1, 2, *range(9, 15)]
    assert read.command_s[10] == near(9 if synced else 0.8)
    assert read.holes == []


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({LEFT: None}, {}, f"no messages on {LEFT}"),
        ({}, {"eef_type": "leju_claw"}, "set dataset.eef_type=rq2f85"),
        ({}, {"use_depth": True}, "/cam_h/depth/image_raw/compressedDepth"),
        ({}, {"only_arm": False}, "/cmd_pose_world_synced"),
        ({ARMS: {"fields": lambda t: {"position": [0] * 13}}}, {}, f"{ARMS} at 0.00 s: The message has 13"),
        ({ARMS: {"fields": lambda t: {"position": [np.nan] * 14}}}, {}, "holds nan"),
        ({ARMS: {"fields": lambda t: {"position": [1e300] * 14}}}, {}, "holds 1e+300"),
        ({JOINTS: kuavo_streams()[ARMS]}, {}, "no joint_data.joint_q"),
        (
            {RIGHT: {"fields": lambda t: {"data": grey_clock(t)["data"][: -20 if t == 0.2 else None]}}},
            {},
            f"{RIGHT} at 0.20 s: The image is damaged",
        ),
    ],
)
def test_errors_name_the_file_and_the_part(bag, changes, settings, message):
    with pytest.raises(BagError, match=rf"a\.bag.*{re.escape(message)}"):
        Read(bag(changes, 0.3), **settings)


def test_damaged_files_are_named(bag):
    path = bag(compression="bz2")
    whole = path.read_bytes()
    index_at = whole.index(b"index_pos=") + len(b"index_pos=")
    for data, message in {
        b"": "does not begin as a ROS 1 bag",
        whole[:50]: "header is truncated",
        whole[: len(whole) // 2]: "is truncated: it has",
        whole[:-3]: "index is truncated",
        whole[:index_at] + bytes(8) + whole[index_at + 8 :]: "has no index.*rosbag reindex",
        whole[:4300] + bytes(50) + whole[4350:]: r"chunk at byte \d+ \(0.0 s\) is truncated or damaged",
    }.items():
        path.write_bytes(data)
        with pytest.raises(BagError, match=rf"a\.bag.*{message}"):
            Read(path)


@pytest.mark.parametrize("rounds", [30, pytest.param(1500, marks=pytest.mark.exhaustive)])
def test_random_damage_raises_nothing_but_bag_errors(bag, rounds):
    path, rng, refused = bag(duration_s=0.2), random.Random(0), 0
    whole = path.read_bytes()
    for _ in range(rounds):
        at = rng.randrange(4117, len(whole) - 8)
        path.write_bytes(whole[:at] + rng.randbytes(8) + whole[at + 8 :])
        try:
            assert len(Read(path).frames) < 100
        except BagError:
            refused += 1
    assert 0 < refused < rounds
