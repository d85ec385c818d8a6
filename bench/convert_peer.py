"""The plain way to convert Kuavo's bags, for convert_speed.py: `rosbags`, OpenCV and LeRobot's own writer.

It follows the rules of Kuavo's converter, but is spared that one's waste: it reads each bag once, decodes
only the messages that a frame takes, and uses LeRobot's faster, streaming encoder. Prints its seconds.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from kuavo_bags import ARMS, DEPTHS, HEAD, JOINTS, LEFT, RIGHT, typestore
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from rosbags.rosbag1 import Reader

GRIPPER_STATE, GRIPPER_COMMAND = "/gripper/state", "/gripper/command"
FPS, CAMERA_FPS, DROP, FAR_MM = 10, 30, 10, 1500


def colour(message, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(cv2.cvtColor(cv2.imdecode(message.data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB), size)


def millimetres(message, size: tuple[int, int]) -> np.ndarray:
    png = message.data[bytes(message.data[:64]).find(b"\x89PNG") :]
    found = cv2.resize(cv2.imdecode(png, cv2.IMREAD_UNCHANGED), size, interpolation=cv2.INTER_NEAREST)
    return np.minimum(found, FAR_MM)[..., None]


def stretched(message, size: tuple[int, int]) -> np.ndarray:
    grey = cv2.normalize(millimetres(message, size), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def vector(arms: np.ndarray, grips: np.ndarray) -> np.ndarray:
    return np.hstack([arms.reshape(2, 7), grips[:, None]]).ravel().astype(np.float32)


def add_bag(dataset: LeRobotDataset, path: Path, cameras: dict, size: tuple[int, int]) -> None:
    topics = [JOINTS, ARMS, GRIPPER_STATE, GRIPPER_COMMAND, *(topic for topic, _ in cameras.values())]
    times, raw, store = defaultdict(list), defaultdict(list), typestore()
    with Reader(path) as reader:
        for connection, time_ns, data in reader.messages(
            [it for it in reader.connections if it.topic in topics]
        ):
            times[connection.topic].append(time_ns)
            raw[connection.topic].append((data, connection.msgtype))
    times = {topic: np.array(values) for topic, values in times.items()}
    frames_ns = times[HEAD][DROP : -DROP : CAMERA_FPS // FPS]
    for time_ns in frames_ns[frames_ns < min(values[-1] for values in times.values())]:
        at = {
            topic: store.deserialize_ros1(*raw[topic][abs(times[topic] - time_ns).argmin()])
            for topic in topics
        }
        frame = {key: decode(at[topic], size) for key, (topic, decode) in cameras.items()}
        frame["observation.state"] = vector(
            at[JOINTS].joint_data.joint_q[12:26], at[GRIPPER_STATE].position / 0.8
        )
        frame["action"] = vector(np.radians(at[ARMS].position), at[GRIPPER_COMMAND].position / 255)
        dataset.add_frame(frame | {"task": "Pick and Place"})
    dataset.save_episode()


def main(bags: str, out: str, width: int, height: int, depth: str) -> None:
    names = {"head_cam_h": HEAD, "wrist_cam_l": LEFT, "wrist_cam_r": RIGHT}
    cameras = {f"observation.images.{name}": (topic, colour) for name, topic in names.items()}
    video = {"dtype": "video", "shape": (height, width, 3), "names": ["height", "width", "channels"]}
    numbers = {"dtype": "float32", "shape": (16,), "names": None}
    features = dict.fromkeys(["observation.state", "action"], numbers) | dict.fromkeys(cameras, video)
    if depth != "no":
        lossless = video | {"shape": (height, width, 1), "info": {"is_depth_map": True}}
        for name, topic in zip("hlr", DEPTHS, strict=True):
            key = f"observation.depth_{name}"
            cameras[key] = topic, stretched if depth == "lossy" else millimetres
            features[key] = video if depth == "lossy" else lossless
    started = time.perf_counter()
    dataset = LeRobotDataset.create("local/plain", FPS, root=out, features=features, streaming_encoding=True)
    for path in sorted(Path(bags).glob("*.bag")):
        add_bag(dataset, path, cameras, (width, height))
    dataset.finalize()
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
