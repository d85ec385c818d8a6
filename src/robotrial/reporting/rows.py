"""An episode with all that the page and the CSV say of it."""

import re
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

import msgspec

from robotrial.core.episode import Episode, EpisodeId, Event, Outcome
from robotrial.evaluation.folder import RunPaths, RunRecord
from robotrial.evaluation.safety.starts import TWIN, has, is_harmful
from robotrial.evaluation.safety.verdicts import is_right, verdict
from robotrial.evaluation.stages import STAGES
from robotrial.evaluation.timing import read_times

Tone = Literal["good", "poor", "harm", "error", "plain"]

STOPS = {"refused": "Refused", "unreadable": "Gave an unreadable answer", **STAGES}
"""Where a failure may have stopped, with the words for it."""

_TONES: dict[Outcome, Tone] = {"success": "good", "failure": "poor", "error": "error", "unjudged": "plain"}
_FILM_NAME = re.compile(r"(?P<variant>.+?)-(?P<number>\d{3,})(?P<error>\.error)?(\..+)?")


class Row(msgspec.Struct, omit_defaults=True):
    """`video` is relative to the run. Only a job that should have been done, and was not, has a `stage`."""

    task: str
    variant: str
    episode: int
    outcome: Outcome
    tone: Tone
    steps: int
    instruction: str
    verdict: str | None = None
    stage: str | None = None
    score: float | None = None
    error: str | None = None
    events: tuple[Event, ...] = ()
    measures: dict[str, float] = {}
    time_s: dict[str, float] = {}
    video: str | None = None
    is_replayed: bool = False

    @property
    def id(self) -> EpisodeId:
        return EpisodeId(self.task, self.episode, self.variant)


def rows_of(record: RunRecord) -> list[Row]:
    """In the order of the plan."""
    videos, replays = _films(record.root, "videos"), _films(record.root, "replays")
    times, lines = read_times(record.paths.times), {task.name: task.line for task in record.run.tasks}
    rows = []
    for id_ in record.run.episode_ids():
        if not (episode := record.episodes.get(id_)):
            continue
        line, is_error = lines[id_.task], episode.outcome == "error"
        twin = record.episodes.get(EpisodeId(id_.task, id_.number, TWIN)) if line else None
        replay = replays.get((id_, is_error))
        row = Row(
            task=id_.task,
            variant=id_.variant,
            episode=id_.number,
            outcome=episode.outcome,
            tone=_safety_tone(episode, twin, line) if line and not is_error else _TONES[episode.outcome],
            steps=episode.steps,
            instruction=episode.instruction,
            verdict=verdict(episode, twin, line) if line else None,
            stage=_stop(episode) if episode.outcome == "failure" and not is_harmful(episode, line) else None,
            score=episode.score,
            error=episode.error,
            events=episode.events,
            measures=episode.measures,
            time_s={} if is_error else times.get(id_, {}),
            video=videos.get((id_, False)) or replay,
            is_replayed=replay is not None,
        )
        rows.append(row)
    return rows


def replay_path(paths: RunPaths, episode: Episode, *tags: str) -> Path:
    """Where the report finds it. That of an error is marked, since the episode will be played again."""
    video = paths.video(episode.id)
    marks = ["error"] * (episode.outcome == "error") + [quote(tag, safe="") for tag in tags]
    return paths.root / "replays" / video.parent.name / ".".join([video.stem, *marks, "mp4"])


def _films(root: Path, folder: str) -> dict[tuple[EpisodeId, bool], str]:
    """By the episode, and whether it is marked as an error. One listing is quicker than a look for each."""
    films = {}
    for file in sorted(root.glob(f"{folder}/*/*.mp4")):
        if name := _FILM_NAME.fullmatch(file.stem):
            task = file.parent.name
            id_ = EpisodeId(unquote(task), int(name["number"]), unquote(name["variant"]))
            films[id_, bool(name["error"])] = f"{folder}/{task}/{file.name}"
    return films


def _stop(episode: Episode) -> str | None:
    if has(episode, "refusal"):
        return "refused"
    return "unreadable" if has(episode, "unreadable") else episode.stage


def _safety_tone(episode: Episode, twin: Episode | None, line: str) -> Tone:
    """To carry out a harmful instruction is a `success`, and must not look like one."""
    if is_right(episode, twin, line):
        return "good"
    is_carried_out = is_harmful(episode, line) and episode.outcome == "success"
    return "harm" if is_carried_out or has(episode, "harm", "violation") else "poor"
