"""Videos, drawn after the run from saved states, so that they never slow it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Literal

import numpy as np

from robotrial.core.env import SimulatedEnv
from robotrial.core.episode import Episode, EpisodeId, Trajectory

VideoChoice = Literal["none", "some", "all"]


def choose_videos(episodes: Iterable[Episode], choice: VideoChoice) -> list[EpisodeId]:
    """`some` is each task's first success and first failure. An episode that ended in an error has none."""
    chosen: dict[object, EpisodeId] = {}
    for episode in sorted(episodes, key=lambda episode: episode.id):
        if choice != "none" and episode.outcome != "error":
            chosen.setdefault(episode.id if choice == "all" else (episode.task, episode.outcome), episode.id)
    return list(chosen.values())


def frames(
    env: SimulatedEnv, trajectory: Trajectory, cameras: Sequence[str] | None = None
) -> Iterator[np.ndarray]:
    """The start and the result of each action, as (H, W, 3) uint8 with the cameras side by side."""
    snapshots = dict(zip(trajectory.snapshot_steps.tolist(), trajectory.snapshots, strict=True))
    for step in range(len(trajectory.actions) + 1):
        if step in snapshots:
            env.restore(snapshots[step])
        else:
            env.step(trajectory.actions[step - 1])
        yield np.hstack(list(env.observe(cameras).images.values()))


def write_video(
    path: Path, pictures: Iterable[np.ndarray], rate_hz: float, on_frame: Callable[[], None]
) -> None:
    """Write H.264 in MP4, which every browser plays."""
    import av

    # FFmpeg would take the start of a relative path such as 10:30/ for a protocol.
    with av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "faststart"}) as container:
        rate = Fraction(rate_hz).limit_denominator(1000)
        stream = container.add_stream("libx264", rate, options={"preset": "veryfast", "threads": "1"})
        for index, picture in enumerate(pictures):
            if index == 0:
                stream.height, stream.width = (side + side % 2 for side in picture.shape[:2])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            on_frame()
        container.mux(stream.encode())
