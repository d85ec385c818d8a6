"""The specs of benchmarks that presets are written for, stated once for the benchmark and its presets."""

from robotrial.core.spec import ActionSpec, Gripper, Spec

LIBERO_SPEC = Spec(
    action=ActionSpec(
        names=("dx", "dy", "dz", "drx", "dry", "drz", "gripper"),
        mode="delta",
        units="fraction of 0.05 m and 0.5 rad",
        control_hz=20.0,
        rotation="axis_angle",
        grippers=(Gripper(6, open=-1.0, closed=1.0),),
    ),
    cameras=("agentview", "robot0_eye_in_hand"),
    image_size=(256, 256),
    image_orientation="upright",
    state=(
        *("eef_x_m", "eef_y_m", "eef_z_m"),
        *("eef_rx_rad", "eef_ry_rad", "eef_rz_rad"),
        *("finger_left_m", "finger_right_m"),
    ),
)
