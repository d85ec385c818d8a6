"""Kuavo's `kuavo_env.yaml`, with its own defaults. A key that cannot be honoured is refused."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import gt
from typing import Any, Literal

from robotrial.core.spec import MAX_IMAGE_SIDE
from robotrial.data.names import KUAVO_CAMERAS
from robotrial.kuavo.layout import Layout, Platform, WhichArm
from robotrial.kuavo.messages import ARM_JOINTS
from robotrial.kuavo.topics import EefType

JOINTS_KEY = "joint_q"
DEPTH_KEYS = {camera: f"depth_{camera[-1]}" for camera in KUAVO_CAMERAS}
MAX_HEAD_DEG = (80, 25)
"""Yaw and pitch, either way."""

_MAX_SPEED_RAD_S = {"Kuavo-Sim": 3.0, "Kuavo-Real": 2.0}
_MAX_AGE_S = {"Kuavo-Sim": 1.0, "Kuavo-Real": 0.5}


@dataclass(frozen=True)
class Source:
    """An entry of `obs_key_map`. `size` is (W, H). Messages are read by their own type, whatever it says."""

    topic: str
    hz: float
    size: tuple[int, int] | None = None
    depth_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Range:
    min: tuple[float, ...]
    max: tuple[float, ...]


@dataclass(frozen=True)
class LimitsSection:
    """The last two are for control by the hand's pose, which Kuavo has not finished."""

    joint_q: Range = Range((-3.14,) * 2 * ARM_JOINTS, (3.14,) * 2 * ARM_JOINTS)
    gripper: Range = Range((0, 0), (1, 1))
    base: Range = Range((-2, -2, -3.14, 0), (2, 2, 3.14, 1))
    eef: Any = None
    eef_relative: Any = None


@dataclass(frozen=True)
class CommonKeys:
    """Those that the nested layout and the old flat one spell alike."""

    env_name: Literal["Kuavo-Sim", "Kuavo-Real"] = "Kuavo-Sim"
    real: bool = False
    eef_type: EefType = "rq2f85"
    which_arm: WhichArm = "both"
    only_arm: bool = True
    control_mode: str = "joint"
    head_init: tuple[float, float] | None = (0, 0)
    ros_rate: float = 10
    depth_range: tuple[float, float] = (0, 1500)
    frame_alignment: bool = True
    ratio: float = 0.5
    qiangnao_dof_needed: int = 1
    is_binary: bool = False
    platform_type: Platform = "4pro"
    arm_start_index: int | None = None
    direct_to_wbc: bool = False
    use_delta: bool = False  # No effect on joints, in Kuavo's code as here.
    # Our own.
    max_speed_rad_s: float | None = None
    ramp_speed_rad_s: float = 0.5
    max_age_s: float | None = None
    connect_timeout_s: float = 10
    restart_timeout_s: float = 120


@dataclass(frozen=True)
class EnvSection(CommonKeys):
    """`image_size` is (W, H). Once read, `obs_key_map` holds a Source for each key."""

    image_size: tuple[int, int] = (640, 480)
    obs_key_map: dict[str, Any] = field(default_factory=dict)
    arm_state_keys: tuple[str, ...] = ()
    limits: LimitsSection = LimitsSection()
    # Only for control by the hand's pose.
    delta_type: Any = None
    fk_joint_angles_for_reset: Any = None
    rotation_threshold: Any = None

    @property
    def is_real(self) -> bool:
        return self.real or self.env_name == "Kuavo-Real"

    @property
    def name(self) -> str:
        return "Kuavo-Real" if self.is_real else "Kuavo-Sim"

    @property
    def speed_limit_rad_s(self) -> float:
        return self.max_speed_rad_s or _MAX_SPEED_RAD_S[self.name]

    @property
    def age_limit_s(self) -> float:
        return self.max_age_s or _MAX_AGE_S[self.name]

    @property
    def layout(self) -> Layout:
        shared = self.only_arm, self.is_binary, self.platform_type, self.arm_start_index
        return Layout(self.eef_type, self.which_arm, *shared)

    @property
    def cameras(self) -> tuple[str, ...]:
        """Those of the chosen arms that have a topic."""
        return tuple(camera for camera in self.layout.cameras if camera in self.obs_key_map)

    @property
    def depth_cameras(self) -> tuple[str, ...]:
        return tuple(camera for camera in self.cameras if DEPTH_KEYS[camera] in self.obs_key_map)

    def problems(self) -> Iterator[tuple[str, str]]:
        """Each bad key, with what is wrong."""
        yield from _out_of_range(
            self,
            ros_rate=(1, 500),
            ratio=(0.001, 1),
            arm_start_index=(0, 1000),
            max_speed_rad_s=(0.01, 10),
            ramp_speed_rad_s=(0.01, 10),
            max_age_s=(0.01, 60),
            connect_timeout_s=(0.1, 3600),
            restart_timeout_s=(0.1, 3600),
        )
        if self.control_mode.lower() != "joint":
            yield "control_mode", "Only joints can be controlled, as in Kuavo's own code. Give joint."
        if self.qiangnao_dof_needed != 1:
            yield "qiangnao_dof_needed", "A hand only opens and closes, as in Kuavo's own code. Give 1."
        if self.arm_state_keys not in ((), (JOINTS_KEY, "gripper")):
            yield (
                "arm_state_keys",
                "A dataset's state has each arm's joint_q and then its gripper. Give those.",
            )
        if not all(1 <= side <= MAX_IMAGE_SIDE for side in self.image_size):
            yield "image_size", f"Give sides of 1 to {MAX_IMAGE_SIDE} pixels."
        if not 0 <= self.depth_range[0] < self.depth_range[1]:
            yield "depth_range", "Give a near limit of 0 or more, then a farther one, in millimetres."
        turns = zip(self.head_init or (0, 0), MAX_HEAD_DEG, strict=True)
        if any(abs(math.degrees(angle_rad)) > most_deg for angle_rad, most_deg in turns):
            most = " and ".join(f"{math.radians(angle):.3f}" for angle in MAX_HEAD_DEG)
            yield (
                "head_init",
                f"The head cannot turn so far. Give a yaw and a pitch in radians, up to {most}.",
            )
        for name in (JOINTS_KEY, "gripper", "base"):
            given, count = getattr(self.limits, name), len(getattr(LimitsSection, name).min)
            if {len(given.min), len(given.max)} != {count} or any(map(gt, given.min, given.max)):
                yield f"limits.{name}", f"Give {count} lowest values, and {count} highest that are no lower."


@dataclass(frozen=True)
class InferenceKeys:
    """A checkpoint says what it is, so any `policy_type` but `client` loads it."""

    policy_type: str = "diffusion"
    task: str | None = None
    method: str | None = None
    timestamp: str | None = None
    epoch: str = "1"
    checkpoint_run_dir: str | None = None
    eval_episodes: int = 1
    max_episode_steps: int = 1000
    seed: int = 42
    start_seed: int = 42  # Reaches nothing, in Kuavo's code as here.
    device: str = "cuda"
    go_bag_path: str | None = None
    # Our own.
    server: str = "ws://127.0.0.1:10093"
    instruction: str | None = None
    sim_task: str | None = None


@dataclass(frozen=True)
class InferenceSection(InferenceKeys):
    env_name: str | None = None
    """Left over in some files. The other section's decides."""

    def problems(self) -> Iterator[tuple[str, str]]:
        yield from _out_of_range(
            self, eval_episodes=(1, 10**6), max_episode_steps=(1, 10**6), seed=(0, 2**64)
        )
        if not (self.epoch.isdecimal() or self.epoch.lower() == "best"):
            yield "epoch", f"It is {self.epoch!r:.40}. Give a whole number, or best."


@dataclass(frozen=True)
class DeployConfig:
    env: EnvSection = EnvSection()
    inference: InferenceSection = InferenceSection()


def _out_of_range(section: object, **ranges: tuple[float, float]) -> Iterator[tuple[str, str]]:
    for name, (least, most) in ranges.items():
        if (value := getattr(section, name)) is not None and not least <= value <= most:
            yield name, f"It is {value}. Give {least} to {most}."
