"""The run folder: settings, a durable line an episode, trajectories, and what resuming may change."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import BadZipFile

import msgspec
import numpy as np

from robotrial.core.episode import Episode, EpisodeId, Trajectory
from robotrial.core.errors import ConfigError
from robotrial.core.files import append_durably, locked_folder, saving, storage_errors
from robotrial.evaluation.comparing.comparison import Comparison
from robotrial.evaluation.log import line_of, parse_lines, read_lines
from robotrial.evaluation.plans import score_plans
from robotrial.evaluation.run import FORMAT, Run, note_on_versions
from robotrial.evaluation.safety.score import score_safety
from robotrial.evaluation.scores import Summary, summarize
from robotrial.evaluation.shown import save_shown
from robotrial.evaluation.timing import append_times

_OUR_NAMES = ("episodes.jsonl", "times.jsonl", "summary.json", "report.html", "trajectories", "videos")
# What `replacing` leaves when its process is killed.
_SCRATCH_FILES = ("trajectories/*/.[0-9]*.npz", "videos/*/.[0-9]*.mp4", "shown/*/.[0-9]*.json")


@dataclass(frozen=True)
class RunPaths:
    """Where an episode's own files lie."""

    root: Path

    def trajectory(self, episode: EpisodeId) -> Path:
        return self._of(episode, "trajectories", "npz")

    def video(self, episode: EpisodeId) -> Path:
        return self._of(episode, "videos", "mp4")

    def observations(self, episode: EpisodeId) -> Path:
        return self._of(episode, "observations", "npz")

    def shown(self, episode: EpisodeId) -> Path:
        return self._of(episode, "shown", "json")

    @property
    def times(self) -> Path:
        return self.root / "times.jsonl"

    @property
    def comparison(self) -> Path:
        return self.root / "comparison.json"

    def _of(self, episode: EpisodeId, folder: str, suffix: str) -> Path:
        name = f"{quote(episode.variant, safe='')}-{episode.number:03}.{suffix}"
        return self.root / folder / quote(episode.task, safe="") / name


class RunRecord:
    """A run as it stands. `episodes` holds the last record of each episode."""

    def __init__(self, root: Path, run: Run, episodes: Iterable[Episode]) -> None:
        self.root, self.run, self.paths = root, run, RunPaths(root)
        self.episodes = {episode.id: episode for episode in episodes}

    @property
    def is_whole(self) -> bool:
        return len(self.episodes) == self.run.trials

    def summary(self) -> Summary:
        episodes, planned = self.episodes.values(), {task.name: task.trials for task in self.run.tasks}
        summary = summarize(episodes, planned, score_safety(episodes, self.run))
        return replace(summary, plans=score_plans(episodes, self.run), comparison=self._comparison())

    def _comparison(self) -> Comparison | None:
        """It is kept here, since the baseline may move. Without it, `compare` still tells."""
        with suppress(OSError, ValueError, RecursionError):
            return msgspec.json.decode(self.paths.comparison.read_text("utf-8-sig"), type=Comparison)
        return None


class RunFolder(RunRecord):
    """A run that is open for writing."""

    def __init__(self, root: Path, run: Run) -> None:
        self.root, self.run, self._log = root, run, root / "episodes.jsonl"
        self._first_episodes = {task.name: task.first_episode for task in run.tasks}
        self._check_resumable()
        super().__init__(root, run, self._mended_log())
        self.paths.comparison.unlink(missing_ok=True)
        self.write("run.json", _as_json(run))

    def unfinished(self) -> list[EpisodeId]:
        return [*filter(self.is_due, self.run.episode_ids())]

    def is_due(self, episode: EpisodeId) -> bool:
        """Whether it has no record, or ended in an error."""
        return (kept := self.episodes.get(episode)) is None or kept.outcome == "error"

    def add(self, episode: Episode) -> None:
        """Keep an episode for good. Its line is written last, so a line always has its trajectory."""
        self.clear_files(episode.id)
        if episode.trajectory is not None:
            with saving(self.paths.trajectory(episode.id)) as scratch:
                arrays = vars(episode.trajectory).items()
                np.savez(scratch, **{name: array for name, array in arrays if array is not None})
        if episode.shown and episode.episode == self._first_episodes[episode.task]:
            with storage_errors(self.root):
                save_shown(self.paths.shown(episode.id), episode.shown)
        self.add_lines([replace(episode, trajectory=None, shown=None)])

    def clear_files(self, episode: EpisodeId) -> None:
        """What an earlier try left would pass for the next one's."""
        with storage_errors(self.root):
            self.paths.video(episode).unlink(missing_ok=True)
            self.paths.trajectory(episode).unlink(missing_ok=True)

    def add_lines(self, episodes: Sequence[Episode]) -> None:
        """Of episodes whose files are in place."""
        with storage_errors(self._log):
            append_times(self.paths.times, episodes)
            append_durably(self._log, b"".join(map(line_of, episodes)))
        self.episodes.update((episode.id, episode) for episode in episodes)

    def keep_comparison(self, comparison: Comparison) -> None:
        self.write(self.paths.comparison.name, _as_json({"format": FORMAT, **vars(comparison)}))

    def write_summary(self) -> Summary:
        summary = self.summary()
        self.write("summary.json", _as_json({"format": FORMAT, **vars(summary)}))
        return summary

    def write(self, name: str, text: str) -> None:
        with saving(self.root / name) as scratch:
            scratch.write_text(text, encoding="utf-8")

    def _check_resumable(self) -> None:
        path = self.root / "run.json"
        if not path.exists():
            if taken := [name for name in _OUR_NAMES if (self.root / name).exists()]:
                raise ConfigError(
                    f"{self.root} holds {taken[0]} but no run.json, so it is not a run that can be resumed. "
                    "Choose another --out."
                )
            return
        earlier = _parse_run(path, "Restore it, or choose another --out.")
        if differences := self.run.differences_from(earlier):
            raise ConfigError(
                f"{self.root} holds a run with other settings:\n"
                + "".join(f"  {difference}\n" for difference in differences)
                + note_on_versions(differences, earlier, self.run)
                + "Use the same settings to resume it, or choose another --out."
            )

    def _mended_log(self) -> list[Episode]:
        """The episodes so far. The file is left ready for the next line."""
        lines = read_lines(self._log)
        episodes, is_torn = parse_lines(self._log, lines, self.run)
        if lines[-1]:
            self.write(self._log.name, "\n".join([*(lines[:-1] if is_torn else lines), ""]))
        return episodes


def read_run(root: str | PathLike[str]) -> RunRecord:
    """The run in `root`, which may be going on: nothing is locked or written. A torn last line is skipped."""
    if not isinstance(root, str | PathLike):
        raise ConfigError(f"A run is {root!r:.60}, but must be a path: the folder that was its --out.")
    root = Path(root).expanduser().absolute()
    log, settings = root / "episodes.jsonl", root / "run.json"
    try:
        if not settings.is_file():
            raise ConfigError(f"There is no run.json in {root}. Give the folder that was a run's --out.")
        # The log first, since a run that is resumed plans more episodes before it plays them.
        lines = read_lines(log)
        run = _parse_run(settings, "Restore it.")
    except OSError as error:
        raise ConfigError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from None
    return RunRecord(root, run, parse_lines(log, lines, run)[0])


def _parse_run(path: Path, remedy: str) -> Run:
    try:
        stored = msgspec.json.decode(path.read_text(encoding="utf-8-sig"))
        found = stored.get("format") if isinstance(stored, dict) else None
        if not (isinstance(found, int) and found > FORMAT):
            return msgspec.convert(stored, Run)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not a run of format {FORMAT}: {error}. {remedy}") from None
    raise ConfigError(f"{path} has format {found}, and this robotrial reads up to {FORMAT}. Upgrade it.")


@contextmanager
def open_run(root: Path, run: Run) -> Iterator[RunFolder]:
    """Start `run` in `root`, or resume it there."""
    with locked_folder(root):
        with storage_errors(root):
            folder = RunFolder(root, run)
            for pattern in _SCRATCH_FILES:
                for file in root.glob(pattern):
                    file.unlink()
        yield folder


def load_trajectory(path: Path, remedy: str = "Restore it, or use --videos none") -> Trajectory:
    try:
        with np.load(path) as arrays:
            return Trajectory(**arrays)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise ConfigError(f"Cannot read {path}: {error}. {remedy}.") from None


def _as_json(value: Run | Mapping[str, Any]) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False) + "\n"
