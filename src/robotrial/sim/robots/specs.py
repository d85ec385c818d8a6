"""What each robot sends and expects. Datasets and real robots share these, so they need no MuJoCo."""

from collections.abc import Sequence
from dataclasses import replace

from robotrial.actions.environments import LIBERO_SPEC
from robotrial.core.spec import ActionSpec, Gripper, Spec


def _joint_spec(
    arms: Sequence[Sequence[str]], control_hz: float, cameras: tuple[str, ...], image_size: tuple[int, int]
) -> Spec:
    """From each arm's names: its joints, and then its gripper."""
    names = tuple(name for arm in arms for name in arm)
    grippers = tuple(Gripper(names.index(arm[-1]), open=0.0, closed=1.0) for arm in arms)
    action = ActionSpec(names, "absolute", "rad", control_hz, grippers=grippers)
    return Spec(action, cameras, image_size, state=names)


def kuavo_spec(
    sides: Sequence[str] = ("left", "right"),
    control_hz: float = 10.0,
    image_size: tuple[int, int] = (480, 640),
) -> Spec:
    arms = [(*(f"zarm_{side[0]}{number}_link" for number in range(1, 8)), f"{side}_claw") for side in sides]
    return _joint_spec(
        arms, control_hz, ("head_cam_h", *(f"wrist_cam_{side[0]}" for side in sides)), image_size
    )


FRANKA_SPEC = Spec(
    replace(LIBERO_SPEC.action, control_hz=10.0), ("front", "wrist"), (224, 224), state=LIBERO_SPEC.state
)
FRANKA_JOINTS_SPEC = _joint_spec(
    [(*(f"joint_{number}_rad" for number in range(1, 8)), "gripper")], 10.0, FRANKA_SPEC.cameras, (224, 224)
)
