"""The run folder: settings, a durable line an episode, trajectories, and what resuming may change."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import BadZipFile

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from robotrial.core.episode import Episode, EpisodeId, Trajectory
from robotrial.core.errors import ConfigError
from robotrial.core.files import append_durably, replacing, storage_errors
from robotrial.evaluation.comparing.comparison import Comparison
from robotrial.evaluation.plans import score_plans
from robotrial.evaluation.run import FORMAT, Run
from robotrial.evaluation.safety.score import score_safety
from robotrial.evaluation.scores import Summary, summarize
from robotrial.evaluation.shown import save_shown
from robotrial.evaluation.timing import append_times

_OUR_NAMES = ("episodes.jsonl", "times.jsonl", "summary.json", "report.html", "trajectories", "videos")
_OPTIONAL = ("measures", "stage")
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
        return len(self.episodes) == sum(task.trials for task in self.run.tasks)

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
        """Planned episodes that have no record, or ended in an error."""
        done = {id_ for id_, episode in self.episodes.items() if episode.outcome != "error"}
        return [episode for episode in self.run.episode_ids() if episode not in done]

    def add(self, episode: Episode) -> None:
        """Keep an episode for good. Its line is written last, so a line always has its trajectory."""
        with storage_errors(self.root):  # What an earlier try left would pass for this one's.
            self.paths.video(episode.id).unlink(missing_ok=True)
            self.paths.trajectory(episode.id).unlink(missing_ok=True)
        if episode.trajectory is not None:
            with saving(self.paths.trajectory(episode.id)) as scratch:
                arrays = vars(episode.trajectory).items()
                np.savez(scratch, **{name: array for name, array in arrays if array is not None})
        with storage_errors(self.root):
            if episode.shown and episode.episode == self._first_episodes[episode.task]:
                save_shown(self.paths.shown(episode.id), episode.shown)
            if episode.time_s:
                append_times(self.paths.times, episode)
        episode = replace(episode, trajectory=None, shown=None)
        fields = asdict(episode)
        for name in ("trajectory", "shown", "time_s", *(name for name in _OPTIONAL if not fields[name])):
            del fields[name]
        with storage_errors(self._log):
            append_durably(self._log, msgspec.json.encode(fields) + b"\n")
        self.episodes[episode.id] = episode

    def keep_comparison(self, comparison: Comparison) -> None:
        self.write(self.paths.comparison.name, _as_json({"format": FORMAT, **asdict(comparison)}))

    def write_summary(self) -> Summary:
        summary = self.summary()
        self.write("summary.json", _as_json({"format": FORMAT, **asdict(summary)}))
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
                + "Use the same settings to resume it, or choose another --out."
            )

    def _mended_log(self) -> list[Episode]:
        """The episodes so far. The file is left ready for the next line."""
        lines = _lines(self._log)
        episodes, is_torn = _parse_log(self._log, lines, self.run)
        if lines[-1]:
            self.write(self._log.name, "\n".join([*(lines[:-1] if is_torn else lines), ""]))
        return episodes


def read_run(root: str | PathLike[str]) -> RunRecord:
    """The run in `root`, which may be going on: nothing is locked or written. A torn last line is skipped."""
    root = Path(root).expanduser().absolute()
    log, settings = root / "episodes.jsonl", root / "run.json"
    try:
        if not settings.is_file():
            raise ConfigError(f"There is no run.json in {root}. Give the folder that was a run's --out.")
        lines = _lines(log)  # First, since a run that is resumed plans more episodes before it plays them.
        run = _parse_run(settings, "Restore it.")
    except OSError as error:
        raise ConfigError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from None
    return RunRecord(root, run, _parse_log(log, lines, run)[0])


def _parse_run(path: Path, remedy: str) -> Run:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Run)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not a run of format {FORMAT}: {error}. {remedy}") from None


def _lines(log: Path) -> list[str]:
    # A crash may have cut the last line inside a character.
    return log.read_text(encoding="utf-8-sig", errors="replace").split("\n") if log.exists() else [""]


def _parse_log(log: Path, lines: list[str], run: Run) -> tuple[list[Episode], bool]:
    """The episodes, and whether the last line was torn."""
    planned = set(run.episode_ids())
    episodes: list[Episode] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            episode = msgspec.json.decode(line, type=Episode)
            if episode.id not in planned:
                raise ValueError(f"{episode.id} is no episode of this run")
        except (ValueError, RecursionError) as error:
            if line.startswith("\ufffd\ufffd") and number == 1:  # UTF-16's byte order mark.
                raise ConfigError(f"{log} is in another encoding. Save it as UTF-8.") from None
            if number == len(lines):
                return episodes, True
            raise ConfigError(
                f"{log}, line {number}: {error}. Delete that line; any episode without one is played again."
            ) from None
        episodes.append(episode)
    return episodes, False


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


@contextmanager
def locked_folder(root: Path) -> Iterator[None]:
    """Make the folder `--out`, and keep other processes from using it meanwhile."""
    try:
        root.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise ConfigError(
            f"--out {root} is a file or a broken link, or lies under one. Name a folder."
        ) from None
    except OSError as error:
        raise ConfigError(f"Cannot make --out {root}: {error.strerror}. Choose another.") from None
    lock = FileLock(root / ".lock", timeout=0)
    with storage_errors(root):
        try:
            lock.acquire()
        except Timeout:
            raise ConfigError(f"Another run is using {root}. Wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def load_trajectory(path: Path, remedy: str = "Restore it, or use --videos none") -> Trajectory:
    try:
        with np.load(path) as arrays:
            return Trajectory(**arrays)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise ConfigError(f"Cannot read {path}: {error}. {remedy}.") from None


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    """`replacing`, with any failure as a StorageError."""
    with storage_errors(path), replacing(path) as scratch:
        yield scratch


def _as_json(value: Run | Mapping[str, Any]) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False) + "\n"
