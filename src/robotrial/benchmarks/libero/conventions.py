"""What LIBERO's published evaluations agree on: the observations, the actions and the episode's length."""

from robotrial.core.spec import ActionSpec, Gripper, Spec

MUJOCO_VERSION = "3.3.2"
IMAGE_SIZE = (256, 256)
OPEN, CLOSED = -1.0, 1.0
IDLE_ACTION = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, OPEN)
FULL_STEP_M, FULL_STEP_RAD = 0.05, 0.5
SETTLING_STEPS = 10
DEFAULT_EPISODES = 50
MAX_STEPS = {
    "libero_spatial": 220,
    "libero_object": 280,
    "libero_goal": 300,
    "libero_10": 520,
    "libero_90": 400,
}

SPEC = Spec(
    action=ActionSpec(
        names=("dx", "dy", "dz", "drx", "dry", "drz", "gripper"),
        mode="delta",
        units=f"fraction of {FULL_STEP_M} m and {FULL_STEP_RAD} rad",
        control_hz=20,
        rotation="axis_angle",
        grippers=(Gripper(6, open=OPEN, closed=CLOSED),),
    ),
    cameras=("agentview", "robot0_eye_in_hand"),
    image_size=IMAGE_SIZE,
    image_orientation="upright",
    state=(
        *("eef_x_m", "eef_y_m", "eef_z_m"),
        *("eef_rx_rad", "eef_ry_rad", "eef_rz_rad"),
        *("finger_left_m", "finger_right_m"),
    ),
)
