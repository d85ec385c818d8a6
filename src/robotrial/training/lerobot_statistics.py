"""The statistics by which a LeRobot policy's processors normalise."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from robotrial.data.names import ACTION, STATE
from robotrial.data.samples import Samples
from robotrial.training.statistics import column_statistics

_PICTURE_STATISTICS = {
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),  # ImageNet's, as in LeRobot's trainer.
    **dict.fromkeys(("min", "q01", "q10"), (0, 0, 0)),
    **dict.fromkeys(("max", "q99", "q90"), (1, 1, 1)),
}
_MAX_CHUNKS_FOR_STATISTICS = 20_000


def statistics_of(frames: Samples, config: Any, pictures: Iterable[str]) -> dict[str, dict[str, Any]]:
    values = {key: frames.values[key] for key in (STATE, ACTION) if key in frames.values}
    if getattr(config, "use_relative_actions", False):
        values[ACTION] = _relative_actions(frames, config)
    statistics = {key: column_statistics(columns) for key, columns in values.items()}
    picture = {name: np.array(each, np.float32)[:, None, None] for name, each in _PICTURE_STATISTICS.items()}
    statistics |= dict.fromkeys(pictures, picture)
    return {
        key: {name: torch.tensor(each) for name, each in found.items()} for key, found in statistics.items()
    }


def _relative_actions(frames: Samples, config: Any) -> np.ndarray:
    """The rows of chunks, as LeRobot's processor turns them into offsets from each chunk's state."""
    from lerobot.processor import RelativeActionsProcessorStep, TransitionKey

    starts = np.arange(len(frames))[:: 1 + len(frames) // _MAX_CHUNKS_FOR_STATISTICS, None]
    offsets = np.array(config.action_delta_indices or (0,))
    is_real = offsets <= frames.remaining[starts]
    step = RelativeActionsProcessorStep(True, config.relative_exclude_joints, config.action_feature_names)
    transition = {
        TransitionKey.OBSERVATION: {STATE: torch.from_numpy(frames.values[STATE][starts[:, 0]])},
        TransitionKey.ACTION: torch.from_numpy(frames.values[ACTION][starts + offsets * is_real]),
    }
    return step(transition)[TransitionKey.ACTION].numpy()[is_real]
