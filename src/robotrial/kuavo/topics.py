"""Kuavo's topics, and its grippers' scales. Of several topics for one thing, the first is the best."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from robotrial.data.names import KUAVO_CAMERAS
from robotrial.kuavo.messages import SIDES, Side

EefType = Literal["rq2f85", "leju_claw", "qiangnao"]

HEAD_CAMERA = KUAVO_CAMERAS[0]

JOINTS = "/sensors_data_raw"
ARM_COMMAND = "/kuavo_arm_traj"
ARM_COMMANDS = ("/kuavo_arm_traj_synced", ARM_COMMAND)
BASE_COMMAND = "/cmd_pose_world"
BASE_COMMANDS = ("/cmd_pose_world_synced", BASE_COMMAND)
BASE_SPEED_COMMAND, GAIT_COMMAND = "/cmd_vel", "/humanoid_switch_gait_by_name"
HEAD_COMMAND = "/robot_head_motion_data"
SUCCESS = "/simulator/success"
PAUSE, STOP = "/kuavo/pause_state", "/kuavo/stop_state"

INIT_SERVICE, START_SERVICE, RESET_SERVICE = "/simulator/init", "/simulator/start", "/simulator/reset"
SET_ARM_MODE_SERVICE, GET_ARM_MODE_SERVICE = "/arm_traj_change_mode", "/humanoid_get_arm_ctrl_mode"
NEWER_ARM_MODE_SERVICE = "/change_arm_ctrl_mode"
DIRECT_CONTROL_SERVICE = "/enable_wbc_arm_trajectory_control"
EXTERNAL_ARM_MODE = 2
TRIGGER, ARM_MODE = "std_srvs/Trigger", "kuavo_msgs/changeArmCtrlMode"
"""Those services' types."""

SIMULATOR_PARAMETER = "/robotrial/simulator"
"""Set by our own simulator while it runs: a mapping with `task`, `seed` and whatever else decides results."""
EPISODE_PARAMETER = "/robotrial/episode"
"""Set by our client before it calls reset: the number of the episode that our simulator is to build."""


def colour_topics(camera: str) -> tuple[str, ...]:
    raw = f"/cam_{camera[-1]}/color/image_raw"
    return f"{raw}/compressed", raw


def depth_topics(camera: str) -> tuple[str, ...]:
    raw = f"/cam_{camera[-1]}/depth/{'image_raw' if camera == HEAD_CAMERA else 'image_rect_raw'}"
    return f"{raw}/compressedDepth", raw


@dataclass(frozen=True)
class GripperTopic:
    """Positions run from 0, open, to `closed`. Made binary, one above `binary_above` is closed."""

    name: str
    closed: float
    binary_above: float


@dataclass(frozen=True)
class EndEffector:
    state: GripperTopic
    command: GripperTopic
    motors: Mapping[Side, tuple[str, ...]]


_FINGERS = ("thumb", "thumb_aux", "index", "middle", "ring", "pinky")

END_EFFECTORS: dict[EefType, EndEffector] = {
    "rq2f85": EndEffector(
        GripperTopic("/gripper/state", 0.8, 0.4),
        GripperTopic("/gripper/command", 255, 70),
        {side: (f"{side}_gripper_joint",) for side in SIDES},
    ),
    "leju_claw": EndEffector(
        GripperTopic("/leju_claw_state", 100, 50),
        GripperTopic("/leju_claw_command", 100, 50),
        {side: (f"{side}_claw",) for side in SIDES},
    ),
    "qiangnao": EndEffector(
        GripperTopic("/dexhand/state", 100, 50),
        GripperTopic("/control_robot_hand_position", 100, 50),
        {side: tuple(f"{side[0]}_{finger}" for finger in _FINGERS) for side in SIDES},
    ),
}
