"""The arguments that say how a policy is played, checked alike for every command that takes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from robotrial.actions.presets import PresetSource, get_preset
from robotrial.api.arguments import check_choice, read_count, read_latency, read_timeout
from robotrial.evaluation.folder import RunRecord
from robotrial.evaluation.videos import VideoChoice


@dataclass(frozen=True)
class Manner:
    """How a run is played. `settings` and `rules` are recorded beside the suite's own."""

    max_steps: int | None
    timeout_s: float
    videos: VideoChoice
    hints: Mapping[str, Any]
    workers: int | None = None
    max_batch: int | None = None
    latency_ms: float = 0
    save_observations: bool = False
    against: RunRecord | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    rules: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice("choice of videos", self.videos, VideoChoice)
        counts = {
            name: read_count(name, getattr(self, name)) for name in ("max_steps", "workers", "max_batch")
        }
        times = {"timeout_s": read_timeout(self.timeout_s), "latency_ms": read_latency(self.latency_ms)}
        vars(self).update(counts | times)


def read_hints(
    preset: PresetSource | None,
    checkpoint: str | PathLike[str] | None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
) -> dict[str, Any]:
    """What the user says of the policy's conventions. A bad preset should not wait for the model to load."""
    return {
        "preset": None if preset is None else get_preset(preset),
        "checkpoint": None if checkpoint is None else Path(checkpoint).expanduser(),
        "unnorm_key": unnorm_key,
        "norm_mode": norm_mode,
    }
