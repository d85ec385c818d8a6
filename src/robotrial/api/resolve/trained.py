"""Loading a trained policy's folder, in the conventions that it records or that can be told of it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from robotrial.actions.presets import PresetSource, get_preset
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.data.names import ACTION, KUAVO_CAMERAS, STATE
from robotrial.models.checkpoints import Record, find_checkpoint, read_record
from robotrial.models.compact.policy import CompactCheckpoint
from robotrial.models.inputs import Inputs
from robotrial.models.lerobot.checkpoint import LeRobotCheckpoint
from robotrial.models.loading import checkpoint_in
from robotrial.training.settings import COMPACT

logger = logging.getLogger(__name__)


class TrainedPolicy(Policy, Protocol):
    name: str


def trained_in(source: object) -> Path | None:
    """The folder of weights that `source` stands for, if it is a checkpoint of ours or of LeRobot's."""
    path = checkpoint_in(source)
    return path and find_checkpoint(path)


def load_trained(
    folder: Path,
    env: Spec | None = None,
    preset: PresetSource | None = None,
    device: str | None = None,
    overrides: Sequence[str] = (),
    check: Callable[[Inputs, Record | None], None] | None = None,
    **statistics_options: object,
) -> TrainedPolicy:
    """`env` is the robot that it is to drive, if that is known. A mismatch does not wait for the weights."""
    if given := [f"--{name.replace('_', '-')}" for name, value in statistics_options.items() if value]:
        raise ConfigError(f"{folder} has its own statistics. Leave out {' and '.join(given)}.")
    checkpoint: CompactCheckpoint | LeRobotCheckpoint
    if (record := read_record(folder)) and record.policy == COMPACT:
        checkpoint = CompactCheckpoint(folder, record, overrides)
    else:
        checkpoint = LeRobotCheckpoint(folder, device, overrides)
    if check:
        check(checkpoint.inputs, checkpoint.record)
    named = None if preset is None else get_preset(preset).spec
    return checkpoint.load(*settle(folder, checkpoint.inputs, checkpoint.record, named, env))


def settle(
    folder: Path, inputs: Inputs, record: Record | None, named: Spec | None, env: Spec | None
) -> tuple[Inputs, Spec | None]:
    """The conventions that are recorded; or else the preset's, the environment's or Kuavo's, if they fit."""
    if record and record.spec:
        return inputs, record.spec
    if named:
        renamed = inputs.with_cameras(named.cameras)
        _check_fit(folder, renamed, record, named, "the preset", "Choose a preset for its robot.")
        for old, new in zip(inputs.pictures, renamed.pictures, strict=True):
            if old.camera != new.camera:
                logger.warning(
                    "%s is shown the preset's camera %s, going by their order.", old.key, new.camera
                )
        return renamed, replace(named, depth_cameras=renamed.depth_cameras)
    if env:
        remedy = "If it is for this robot, pass --preset with its conventions, and its cameras in its order."
        _check_fit(folder, inputs, record, env, "the environment", remedy)
    elif (env := _kuavo_spec(inputs, record)) is None:
        return inputs, None
    logger.warning(
        "%s does not record its conventions. Its features fit, so it is taken to give %s actions in %s at "
        "%g Hz, for %s. --preset names others.",
        folder,
        env.action.mode,
        env.action.units,
        env.action.control_hz,
        ", ".join(env.action.names),
    )
    sizes = [picture.size for picture in inputs.pictures if picture.size]
    return inputs, replace(
        env,
        cameras=inputs.cameras,
        depth_cameras=inputs.depth_cameras,
        image_size=sizes[0] if sizes else env.image_size,
        state=env.state if inputs.state_width else (),
    )


def _differences(inputs: Inputs, record: Record | None, spec: Spec) -> list[str]:
    found = inputs.differences(spec)
    if record is None:
        return found
    if record.fps != spec.action.control_hz:
        found.append(f"fps: the checkpoint has {record.fps:g}, not {spec.action.control_hz:g}")
    for key, ours, theirs in (
        (STATE, record.state_names, spec.state),
        (ACTION, record.action_names, spec.action.names),
    ):
        if ours and ours != theirs and set(ours) == set(theirs):
            found.append(f"{key}: the checkpoint has the order {', '.join(ours)}")
    return found


def _check_fit(
    folder: Path, inputs: Inputs, record: Record | None, spec: Spec, owner: str, remedy: str
) -> None:
    if found := _differences(inputs, record, spec):
        lines = [f"The features of {folder} do not fit {owner}:", *(f"  {line}" for line in found), remedy]
        raise ConfigError("\n".join(lines))


def _kuavo_spec(inputs: Inputs, record: Record | None) -> Spec | None:
    """That of the one Kuavo, with both arms or either, that has its cameras and widths."""
    if not inputs.cameras or not set(inputs.cameras) <= set(KUAVO_CAMERAS):
        return None
    from robotrial.sim.robots.catalogue import find_robot, robot_names

    specs = [find_robot(name).spec for name in robot_names()]
    fitting = [spec for spec in specs if not _differences(inputs, record, spec)]
    return fitting[0] if len(fitting) == 1 else None
