"""Kuavo's `KuavoRosbag2Lerobot.yaml`, with its own defaults. A key that cannot be honoured is refused."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from robotrial.core.errors import ConfigError
from robotrial.core.hydra_yaml import HydraConfig
from robotrial.core.spec import MAX_IMAGE_SIDE
from robotrial.core.typed_yaml import choose
from robotrial.data.depth import DepthMapping
from robotrial.data.schema import Schema
from robotrial.kuavo.layout import ARM_START, Layout, Platform, WhichArm
from robotrial.kuavo.topics import END_EFFECTORS, HEAD_CAMERA, EefType

_NO_END_EFFECTOR_POSES = "Only joint positions can be converted, not end-effector poses."


@dataclass(frozen=True)
class RosbagSection:
    """`chunk_size` is the most frames to hold in memory. One is held, so any value is met."""

    rosbag_dir: str
    lerobot_dir: str
    num_used: int | None = None
    chunk_size: int = 100

    @property
    def bag_folder(self) -> Path:
        return Path(self.rosbag_dir).expanduser().resolve()

    @property
    def dataset_folder(self) -> Path:
        return self.bag_folder.parent / Path(self.lerobot_dir).expanduser() / "lerobot"


@dataclass(frozen=True)
class Resize:
    width: int
    height: int


@dataclass(frozen=True)
class DatasetSection:
    eef_type: EefType
    which_arm: WhichArm
    resize: Resize
    only_arm: bool = True
    is_binary: bool = False
    platform_type: Platform = "4pro"
    arm_start_index: int | None = None
    dex_dof_needed: int = 1
    use_depth: bool = False
    depth_range: tuple[float, float] = (0, 1000)
    task_description: str = "Pick and Place Task"
    train_hz: int = 10
    main_timeline: str = HEAD_CAMERA
    main_timeline_fps: float = 30
    sample_drop: int = 0
    # Our own.
    clock: Literal["capture", "arrival"] = "capture"
    max_hole_s: float = 3
    # Unfinished in Kuavo's converter. The last two only describe poses, which the others rule out.
    delta_action: bool = False
    relative_start: bool = False
    control_mode: str = "joint"
    state_type: str = "joint"
    use_eepose_6d: bool = False
    eefpose_type: str | None = None
    eepose_6d_dim: int | None = None

    @property
    def layout(self) -> Layout:
        return Layout(
            self.eef_type,
            self.which_arm,
            self.only_arm,
            self.is_binary,
            self.platform_type,
            self.arm_start_index,
            self.dex_dof_needed if self.eef_type == "qiangnao" else 1,
        )

    @property
    def main_camera(self) -> str:
        return choose("camera", self.main_timeline, self.layout.cameras)

    @property
    def image_size(self) -> tuple[int, int]:
        """(H, W)."""
        return self.resize.height, self.resize.width

    def schema(self) -> Schema:
        """Its settings are all that shapes the data, so that resuming with others is refused."""
        layout = self.layout
        settings = asdict(layout) | {
            "arm_start_index": layout.arm_start,
            "task_description": self.task_description,
            "main_timeline": self.main_camera,
            "sample_drop": self.sample_drop,
            "clock": self.clock,
        }
        spec = layout.spec(float(self.train_hz), self.image_size, self.use_depth)
        depth = DepthMapping.from_mm(self.depth_range) if self.use_depth else None
        return Schema.for_spec(spec, f"kuavo{self.platform_type}", depth, settings=settings)


@dataclass(frozen=True)
class ConvertConfig:
    rosbag: RosbagSection
    dataset: DatasetSection


def read_convert_config(file: Path | None, overrides: Sequence[str] = ()) -> ConvertConfig:
    source = HydraConfig(file, overrides)
    config = source.load(ConvertConfig)
    for field, problem in _problems(config.rosbag, config.dataset):
        with source.blame(field):
            raise ConfigError(problem)
    with source.blame("dataset.main_timeline"):
        choose("camera among the chosen arms'", config.dataset.main_timeline, config.dataset.layout.cameras)
    if config.dataset.use_depth:
        with source.blame("dataset.depth_range"):
            DepthMapping.from_mm(config.dataset.depth_range)
    return config


def _problems(rosbag: RosbagSection, dataset: DatasetSection) -> Iterator[tuple[str, str]]:
    ranges = {
        "rosbag.num_used": (rosbag.num_used, 1, None),
        "rosbag.chunk_size": (rosbag.chunk_size, 1, None),
        "dataset.resize.width": (dataset.resize.width, 1, MAX_IMAGE_SIDE),
        "dataset.resize.height": (dataset.resize.height, 1, MAX_IMAGE_SIDE),
        "dataset.arm_start_index": (dataset.arm_start_index, 0, None),
        "dataset.dex_dof_needed": (dataset.dex_dof_needed, 1, len(END_EFFECTORS["qiangnao"].motors["left"])),
        "dataset.main_timeline_fps": (dataset.main_timeline_fps, 1, 1000),
        "dataset.train_hz": (dataset.train_hz, 1, None),
        "dataset.sample_drop": (dataset.sample_drop, 0, None),
        "dataset.max_hole_s": (dataset.max_hole_s, 0, None),
    }
    for field, (value, least, most) in ranges.items():
        if value is not None and not least <= value <= (most or value):
            yield field, f"It is {value}. Give {least} {f'to {most}' if most else 'or more'}."
    if dataset.train_hz > round(dataset.main_timeline_fps):
        yield (
            "dataset.train_hz",
            f"Pictures would repeat. Give up to main_timeline_fps, {dataset.main_timeline_fps:g}.",
        )
    if not dataset.task_description.strip():
        yield "dataset.task_description", "It is empty. Say what the robot does."
    # Every shipped file says 4pro, so beside that an index is a correction.
    start = ARM_START[dataset.platform_type]
    if dataset.platform_type != "4pro" and dataset.arm_start_index not in (None, start):
        yield (
            "dataset.arm_start_index",
            f"The arms start at {start} on this platform_type. Remove one of them.",
        )
    for name in ("delta_action", "relative_start"):
        if getattr(dataset, name):
            yield f"dataset.{name}", "Actions are always absolute, as in Kuavo's own converter. Give false."
    for name in ("control_mode", "state_type"):
        if getattr(dataset, name).lower() != "joint":
            yield f"dataset.{name}", f"{_NO_END_EFFECTOR_POSES} Give joint."
    if dataset.use_eepose_6d:
        yield "dataset.use_eepose_6d", f"{_NO_END_EFFECTOR_POSES} Give false."
    if not rosbag.bag_folder.is_dir():
        yield (
            "rosbag.rosbag_dir",
            f"There is no folder {rosbag.bag_folder}. Give the one that holds the bags.",
        )
