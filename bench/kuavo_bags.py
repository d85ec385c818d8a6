"""Made-up recordings of a Kuavo, written as real bags by `rosbags`, for the tests and the benchmark.

Every value is a known function of the time of capture, so a frame shows which messages it was made from.
"""

import heapq
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from robotrial.kuavo.definitions import CLAW_STATES, messages_of

START_NS = 1_750_000_000 * 10**9
HEAD, LEFT, RIGHT = (f"/cam_{name}/color/image_raw/compressed" for name in "hlr")
DEPTHS = (
    "/cam_h/depth/image_raw/compressedDepth",
    *(f"/cam_{n}/depth/image_rect_raw/compressedDepth" for n in "lr"),
)
JOINTS, ARMS = "/sensors_data_raw", "/kuavo_arm_traj"
FINGERS = [
    f"{side}_{name}" for side in "lr" for name in ("thumb", "thumb_aux", "index", "middle", "ring", "pinky")
]


@cache
def typestore(release: str = "usual"):
    store = get_typestore(Stores.ROS1_NOETIC)
    types = {}
    for name, text in messages_of(release).items():
        # The parser refuses constants that are not in capitals.
        fields = "\n".join(line for line in text.splitlines() if "=" not in line)
        types |= get_types_from_msg(fields, f"kuavo_msgs/msg/{name}")
    types["kuavo_msgs/msg/lejuClawState"][0].extend((name, "int8", n) for name, n in CLAW_STATES.items())
    store.register(types)
    return store


def message(store, kind: str, fields: dict):
    """A message from nested dicts. What they leave out is zero or empty."""
    values = {}
    for name, (_, detail) in store.fielddefs[kind][1]:
        given = fields.get(name)
        if isinstance(detail, str):
            values[name] = message(store, detail, given or {})
        elif isinstance(detail[0], str):
            values[name] = given or ("" if detail[0] == "string" else 0)
        elif (item := detail[0][1][0]) == "string":
            values[name] = given or []
        else:
            given = [] if given is None else given
            values[name] = np.frombuffer(given, item) if isinstance(given, bytes) else np.array(given, item)
    return store.types[kind](**values)


@dataclass
class Stream:
    """`fields` are those at a time of capture. Stamps are `clock_s` ahead of it, or unset with None."""

    type: str
    fields: Callable[[float], dict]
    hz: float
    delay_s: float = 0
    clock_s: float | None = 0
    silences_s: Sequence[tuple[float, float]] = ()

    def times_s(self, duration_s: float) -> Iterator[float]:
        for number in range(round(duration_s * self.hz) + 1):
            if not any(start < number / self.hz < end for start, end in self.silences_s):
                yield number / self.hz


def write_bag(
    path: Path,
    streams: dict[str, Stream],
    duration_s: float,
    *,
    compression: str | None = None,
    release: str = "usual",
    chunk_bytes: int = 768 << 10,
    topic_by_topic: bool = False,
) -> Path:
    store, writer = typestore(release), Writer(path)
    writer.chunk_threshold = chunk_bytes
    if compression:
        writer.set_compression(Writer.CompressionFormat[compression.upper()])

    def records(topic: str, stream: Stream) -> Iterator[tuple]:
        kind = stream.type.replace("/", "/msg/")
        connection = writer.add_connection(topic, kind, typestore=store)
        for time_s in stream.times_s(duration_s):
            stamp_ns = 0 if stream.clock_s is None else START_NS + round((time_s + stream.clock_s) * 1e9)
            header = {"stamp": {"sec": stamp_ns // 10**9, "nanosec": stamp_ns % 10**9}}
            data = store.serialize_ros1(
                message(store, kind, {"header": header, **stream.fields(time_s)}), kind
            )
            yield connection, START_NS + round((time_s + stream.delay_s) * 1e9), data

    with writer:
        topics = (records(*item) for item in streams.items())
        for record in heapq.merge(*topics, key=lambda record: 0 if topic_by_topic else record[1]):
            writer.write(*record)
    return path


def joints_rad(time_s: float, count: int = 28) -> np.ndarray:
    return np.arange(count) / 100 + time_s / 10


def targets_deg(time_s: float) -> np.ndarray:
    return np.arange(14) + 10 * time_s


def grips(time_s: float) -> np.ndarray:
    """Left and right, from 0 to 1."""
    return np.array([time_s / 4 % 1, 1 - time_s / 4 % 1])


def encoded(pixels: np.ndarray, kind: str = "JPEG", **options) -> bytes:
    Image.fromarray(pixels).save(data := BytesIO(), kind, **options)
    return data.getvalue()


@cache
def _grey(level: int) -> bytes:
    return encoded(np.full((24, 32, 3), level, np.uint8))


def grey_clock(time_s: float) -> dict:
    """A picture that is 60 levels brighter each second."""
    return {"format": "rgb8; jpg compressed", "data": _grey(round(60 * time_s) % 256)}


def camera_depth(depth_mm: np.ndarray) -> dict:
    png = encoded(depth_mm.astype(np.uint16), "PNG", compress_level=1)
    return {"format": "16UC1; compressedDepth png", "data": struct.pack("<iff", 0, 0, 0) + png}


def gripper_streams(kind: str, hz: float) -> dict[str, Stream]:
    """`kind` is an `eef_type`, or `rq2f85_2025`."""
    state, sides = "sensor_msgs/JointState", ("left", "right")

    def joints(names: list[str], closed: float) -> Callable[[float], dict]:
        return lambda time_s: {"name": names, "position": closed * grips(time_s)}

    def each(field: str, values: Callable[[float], Sequence]) -> Callable[[float], dict]:
        return lambda time_s: {f"{side}_{field}": it for side, it in zip(sides, values(time_s), strict=True)}

    def hands(time_s: float) -> np.ndarray:
        return np.rint(np.outer(grips(time_s), [100, 90, 80, 70, 60, 50]))

    claws, fingers = joints(["left_claw", "right_claw"], 100), [f"{side}_gripper_joint" for side in sides]
    streams = {
        "rq2f85": {
            "/gripper/state": (state, joints(fingers, 0.8)),
            "/gripper/command": (state, joints(fingers, 255)),
        },
        "rq2f85_2025": {
            "/gripper/state": ("kuavo_msgs/Rq2f85ClawState", each("position", lambda t: 0.8 * grips(t))),
            "/gripper/command": ("kuavo_msgs/Rq2f85ClawCmd", each("cmd", lambda t: 255 * grips(t))),
        },
        "leju_claw": {
            "/leju_claw_state": ("kuavo_msgs/lejuClawState", lambda t: {"data": claws(t)}),
            "/leju_claw_command": ("kuavo_msgs/lejuClawCommand", lambda t: {"data": claws(t)}),
        },
        "qiangnao": {
            "/dexhand/state": (state, lambda t: {"name": FINGERS, "position": hands(t).ravel()}),
            "/control_robot_hand_position": ("kuavo_msgs/robotHandPosition", each("hand_position", hands)),
        },
    }
    return {topic: Stream(*stream, hz) for topic, stream in streams[kind].items()}


def kuavo_streams(gripper: str = "rq2f85", hz: float = 60) -> dict[str, Stream]:
    names = [f"arm_joint_{number}" for number in range(14)]
    return {
        **{topic: Stream("sensor_msgs/CompressedImage", grey_clock, 30) for topic in (HEAD, LEFT, RIGHT)},
        JOINTS: Stream("kuavo_msgs/sensorsData", lambda t: {"joint_data": {"joint_q": joints_rad(t)}}, hz),
        ARMS: Stream("sensor_msgs/JointState", lambda t: {"name": names, "position": targets_deg(t)}, hz),
        **gripper_streams(gripper, hz),
    }
