"""What the simulator says, as ROS 1 puts it on the wire. The same bytes go to subscribers and into bags.

They are packed here because bags are written with no ROS, and because there are 1,500 messages a second.
"""

import struct
import zlib
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from robotrial.data.names import KUAVO_CAMERAS
from robotrial.kuavo import topics
from robotrial.kuavo.messages import ARM_NAMES
from robotrial.kuavo.pictures import PNG_SIGNATURE, SIMULATOR_EXTENT_M

GRIPPER = topics.END_EFFECTORS["rq2f85"]
JOINT_COMMAND = "/joint_cmd"
SYNCED_ARMS, SYNCED_BASE = topics.ARM_COMMANDS[0], topics.BASE_COMMANDS[0]
COLOUR = {topics.colour_topics(camera)[0]: camera for camera in KUAVO_CAMERAS}
DEPTH = {topics.depth_topics(camera)[0]: camera for camera in KUAVO_CAMERAS}
"""Each topic's camera."""

PUBLISHED = {
    **dict.fromkeys(COLOUR | DEPTH, "sensor_msgs/CompressedImage"),
    topics.JOINTS: "kuavo_msgs/sensorsData",
    JOINT_COMMAND: "kuavo_msgs/jointCmd",
    GRIPPER.state.name: "sensor_msgs/JointState",
    SYNCED_ARMS: "sensor_msgs/JointState",
    SYNCED_BASE: "geometry_msgs/TwistStamped",
    topics.SUCCESS: "std_msgs/Bool",
}
COMMANDS = dict.fromkeys([topics.ARM_COMMAND, GRIPPER.command.name], "sensor_msgs/JointState")

_JPEG_QUALITY = 90
_NEAR, _FAR = 0.02, 50.0
_POSITION_CONTROL = 2
_UP_FILTER = 2


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def _array(values: np.ndarray, kind: str = "<f8") -> bytes:
    return len(values).to_bytes(4, "little") + values.astype(kind, copy=False).tobytes()


def _strings(texts: Sequence[str]) -> bytes:
    return len(texts).to_bytes(4, "little") + b"".join(_sized(text.encode()) for text in texts)


_EMPTY = bytes(4)
NO_FORCES = 6 * _EMPTY
"""How `sensorsData` ends in the release that has force sensors."""
_ARM_NAMES = _strings(ARM_NAMES)
_GRIPPER_NAMES = _strings([name for (name,) in GRIPPER.motors.values()])
# Its gyroscope, its accelerometer with gravity and without, and its quaternion, xyzw.
_UPRIGHT_IMU = struct.pack("<13d", 0, 0, 0, 0, 0, 9.81, 0, 0, 0, 0, 0, 0, 1)


def _time(stamp_ns: int) -> bytes:
    return struct.pack("<II", *divmod(stamp_ns, 10**9))


def _header(stamp_ns: int) -> bytes:
    """With no sequence number and no frame."""
    return _EMPTY + _time(stamp_ns) + _EMPTY


def sensors(stamp_ns: int, joints: np.ndarray) -> bytes:
    """`joints` is (4, J): positions, speeds, accelerations and torques."""
    return b"".join([_header(stamp_ns), _time(stamp_ns), *map(_array, joints), _UPRIGHT_IMU, 4 * _EMPTY])


def joint_command(stamp_ns: int, targets_rad: np.ndarray, torques_nm: np.ndarray) -> bytes:
    zeros = _array(np.zeros_like(targets_rad))
    modes = _array(np.full(len(targets_rad), _POSITION_CONTROL), "<i4")
    return b"".join([_header(stamp_ns), _array(targets_rad), zeros, _array(torques_nm), 4 * zeros, modes])


def arm_command(stamp_ns: int, arms_rad: np.ndarray) -> bytes:
    return _header(stamp_ns) + _ARM_NAMES + _array(np.degrees(arms_rad.ravel(), dtype=float)) + 2 * _EMPTY


def gripper(stamp_ns: int, grips: np.ndarray, topic: topics.GripperTopic) -> bytes:
    """A state or a command, from (2,) grips between 0 and 1."""
    return _header(stamp_ns) + _GRIPPER_NAMES + _array(grips.astype(float) * topic.closed) + 2 * _EMPTY


def base_command(stamp_ns: int, target: np.ndarray) -> bytes:
    x_m, y_m, yaw_rad = target
    return _header(stamp_ns) + struct.pack("<6d", x_m, y_m, 0, 0, 0, yaw_rad)


def picture(stamp_ns: int, body: bytes) -> bytes:
    return _header(stamp_ns) + body


def colour_body(pixels: np.ndarray) -> bytes:
    Image.fromarray(pixels).save(jpeg := BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return _sized(b"rgb8; jpg compressed") + _sized(jpeg.getvalue())


def depth_body(depth_m: np.ndarray) -> bytes:
    """As in the vendor's simulator: a bare PNG whose counts run from the near plane to the far one."""
    counts = (depth_m - SIMULATOR_EXTENT_M * _NEAR) * (65535 / SIMULATOR_EXTENT_M / (_FAR - _NEAR))
    label = f"16UC1; png compressed; znear={_NEAR:f}; zfar={_FAR:f}"
    return _sized(label.encode()) + _sized(_png(np.rint(counts).clip(0, 65535)))


def _png(counts: np.ndarray) -> bytes:
    """Pillow tries every filter on every row, which takes three times as long as using this one."""
    height, width = counts.shape
    rows = counts.astype(">u2", order="C").view(np.uint8)
    filtered = np.full((height, 1 + 2 * width), _UP_FILTER, np.uint8)
    filtered[:, 1:] = rows
    filtered[1:, 1:] -= rows[:-1]
    head = b"IHDR" + struct.pack(">IIB4x", width, height, 16)
    return PNG_SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (head, b"IDAT" + zlib.compress(filtered.data, 1), b"IEND")
    )
