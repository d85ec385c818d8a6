"""What the guard allows: the config's limits, wherever they are narrower than the robot's own.

Only the 4 Pro's own are known here. For any other real robot the config has to give them.
"""

import math

import numpy as np

from robotrial.actions.guard import Limits
from robotrial.core.errors import ConfigError
from robotrial.kuavo.deploy.config import EnvSection
from robotrial.kuavo.layout import ARM_START
from robotrial.kuavo.messages import ARM_JOINTS, SIDES
from robotrial.sim.robots.kuavo import LEFT, RIGHT

USUAL_ERROR_RAD, _USUAL_LAG_S = 0.3, 0.2
"""How far a sound joint may be from its command at rest, and how far behind it in motion."""
_WHOLE_TURN_RAD = 6.28
"""As in Kuavo's own configs, whose limits hold nothing back."""


def limits_of(config: EnvSection) -> Limits:
    """For an action."""
    given, layout, ranges_rad = config.limits, config.layout, _joint_ranges_rad(config)
    columns = []
    for row in map(SIDES.index, layout.sides):
        columns += [(low, high, config.speed_limit_rad_s) for low, high in ranges_rad[row]]
        columns.append((max(given.gripper.min[row], 0), min(given.gripper.max[row], 1), math.inf))
    if not config.only_arm:  # The robot plans its own walk.
        columns += [(low, high, math.inf) for low, high in zip(given.base.min, given.base.max, strict=True)]
    names = layout.spec(config.ros_rate, config.image_size, depth=False).action.names
    lowest, highest, speeds = np.array(columns).T
    if (is_empty := lowest > highest).any():
        raise ConfigError(
            f"limits leave nothing of the range of {names[is_empty.argmax()]}. Check them, and their units."
        )
    is_free = np.isfinite(speeds) & (highest - lowest >= _WHOLE_TURN_RAD)
    if config.is_real and is_free.any():
        raise ConfigError(
            f"limits let {names[is_free.argmax()]} make a whole turn, and this robot is no 4 Pro, so its own "
            "ranges are not known. Copy them from its URDF into limits.joint_q.min and .max, in radians (in "
            "a flat file arm_min and arm_max, in degrees)."
        )
    return Limits(names, lowest, highest, speeds, max_lead=USUAL_ERROR_RAD + _USUAL_LAG_S * speeds)


def guard_in_words(config: EnvSection) -> str:
    return (
        f"the {'4 Pro' if _is_4_pro(config) else 'config'}'s joint ranges, {config.speed_limit_rad_s:g} "
        f"rad/s at most, a distant first target neared at {config.ramp_speed_rad_s:g} rad/s, and no input "
        f"older than {config.age_limit_s:g} s"
    )


def _is_4_pro(config: EnvSection) -> bool:
    return config.platform_type == "4pro" and config.layout.arm_start == ARM_START["4pro"]


def _joint_ranges_rad(config: EnvSection) -> np.ndarray:
    """(2, 7, 2): each side's joints' lowest and highest."""
    low, high = np.array([config.limits.joint_q.min, config.limits.joint_q.max], float)
    if _is_4_pro(config):
        own = np.array([link.range_rad for arm in (LEFT, RIGHT) for link in arm.links])
        low, high = np.maximum(low, own[:, 0]), np.minimum(high, own[:, 1])
    return np.column_stack([low, high]).reshape(len(SIDES), ARM_JOINTS, 2)
