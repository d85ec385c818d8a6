"""The layouts of the package `kuavo_msgs`, so that nothing of the vendor's has to be built or installed.

Names count towards a type's md5 sum, and ROS connects only those whose sums agree: keep their spelling.
"""

from typing import Literal

PACKAGE = "kuavo_msgs"

Release = Literal["usual", "old", "forces"]
"""`sensorsData` has had three layouts."""


def _arrays(names: str) -> str:
    return "".join(f"float64[] {name}\n" for name in names.split())


_HEADER = "std_msgs/Header header\n"
_SENSORS = (
    _HEADER + "time sensor_time\njointData joint_data\nimuData imu_data\nendEffectorData end_effector_data\n"
)
CLAW_STATES = {"kError": -1, "kUnknown": 0, "kMoving": 1, "kReached": 2, "kGrabbed": 3}

_MESSAGES = {
    "jointData": _arrays("joint_q joint_v joint_vd joint_torque"),
    "imuData": "".join(f"geometry_msgs/Vector3 {name}\n" for name in ("gyro", "acc", "free_acc"))
    + "geometry_msgs/Quaternion quat",
    "endEffectorData": "string[] name\n" + _arrays("position velocity effort"),
    "sensorsData": _SENSORS,
    "jointCmd": _HEADER
    + _arrays("joint_q joint_v tau tau_max tau_ratio joint_kp joint_kd")
    + "int32[] control_modes",
    "lejuClawCommand": _HEADER + "endEffectorData data",
    "lejuClawState": "".join(f"int8 {name}={value}\n" for name, value in CLAW_STATES.items())
    + _HEADER
    + "int8[] state\nendEffectorData data",
    "robotHandPosition": _HEADER + "uint8[] left_hand_position\nuint8[] right_hand_position",
    "robotHeadMotionData": _arrays("joint_data"),
    "switchGaitByName": _HEADER + "string gait_name",
    "Rq2f85ClawCmd": _HEADER + "float64 left_cmd\nfloat64 right_cmd",
    "Rq2f85ClawState": _HEADER
    + "".join(
        f"float64 {side}_{name}\n" for side in ("left", "right") for name in ("position", "velocity", "force")
    ),
}
_CHANGES: dict[Release, dict[str, str]] = {
    "usual": {},
    "old": {"jointData": _arrays("joint_q joint_v joint_vd joint_current")},
    "forces": {
        "FTsensorData": _arrays("Fx Fy Fz Mx My Mz"),
        "sensorsData": _SENSORS + "FTsensorData FTsensor_data",
    },
}

SERVICES = {
    "changeArmCtrlMode": ("int32 control_mode", "bool result\nint32 mode\nstring message"),
    "changeTorsoCtrlMode": ("int32 control_mode", "bool result\nint32 mode\nstring message"),
    "setMmCtrlFrame": ("int32 frame", "bool result\nint32 currentFrame\nstring message"),
    "getCurrentGaitName": ("", "bool success\nstring gait_name"),
}
"""The request and the reply."""


def field_lines(definition: str) -> list[str]:
    """Its lines without comments and constants, which take no bytes."""
    lines = (" ".join(line.partition("#")[0].split()) for line in definition.splitlines())
    return [line for line in lines if line and "=" not in line.strip("=")]


def messages_of(release: Release = "usual") -> dict[str, str]:
    """Each type's own `.msg` text, by its bare name."""
    return _MESSAGES | _CHANGES[release]
