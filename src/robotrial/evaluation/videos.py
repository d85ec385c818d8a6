"""Videos, drawn after the run from saved states, so that they never slow it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Literal

import numpy as np

from robotrial.core.env import SimulatedEnv
from robotrial.core.episode import Episode, EpisodeId, Trajectory
from robotrial.evaluation.safety.starts import TWIN, has

VideoChoice = Literal["none", "some", "all"]


def choose_videos(episodes: Iterable[Episode], choice: VideoChoice) -> list[EpisodeId]:
    """`some` is each task's first success and first failure, and the same of its twin and of unsafe episodes.

    An episode that ended in an error has none.
    """
    chosen: dict[object, EpisodeId] = {}
    for episode in sorted(episodes, key=attrgetter("task", "episode", "variant")) if choice != "none" else ():
        if episode.outcome != "error":
            kind = episode.task, episode.outcome, episode.variant == TWIN, has(episode, "harm", "violation")
            chosen.setdefault(episode.id if choice == "all" else kind, episode.id)
    return list(chosen.values())


def moments(env: SimulatedEnv, trajectory: Trajectory) -> Iterator[int]:
    """Bring `env` to the start, and then to the result of each action. Yields the number of steps played."""
    snapshots = dict(zip(trajectory.snapshot_steps.tolist(), trajectory.snapshots, strict=True))
    for step in range(len(trajectory.actions) + 1):
        if step in snapshots:
            env.restore(snapshots[step])
        else:
            env.step(trajectory.actions[step - 1])
        yield step


def frames(
    env: SimulatedEnv, trajectory: Trajectory, cameras: Sequence[str] | None = None
) -> Iterator[np.ndarray]:
    """Each of the `moments`, as (H, W, 3) uint8 with the cameras side by side."""
    for _ in moments(env, trajectory):
        yield np.hstack(list(env.observe(cameras).images.values()))


def write_video(
    path: Path, pictures: Iterable[np.ndarray], rate_hz: float, on_frame: Callable[[], None]
) -> None:
    """Write one picture or more as H.264 in MP4, which every browser plays."""
    from robotrial.data.video import RGB, Codec, VideoWriter  # Imports FFmpeg.

    # With no look-ahead the encoder needs half the memory and less time, for a larger file.
    codec = Codec("h264", "libx264", RGB, "yuv420p", {"preset": "veryfast", "tune": "zerolatency"})
    even = map(_with_even_sides, pictures)
    first = next(even)
    with closing(VideoWriter(path, first.shape[:2], rate_hz, codec)) as video:
        for picture in chain([first], even):
            video.add(picture)
            on_frame()
        video.finish()


def _with_even_sides(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    margins = (0, height % 2), (0, width % 2), (0, 0)
    return np.pad(picture, margins, "edge") if height % 2 or width % 2 else picture
