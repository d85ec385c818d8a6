"""Where an episode's time went. It has a file of its own, so that two runs' episodes can be equal."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import ParamSpec, TypeVar

import msgspec

from robotrial.core.episode import Episode, EpisodeId
from robotrial.core.errors import PolicyError
from robotrial.core.policy import Reply

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Answer = TypeVar("_Answer", Reply, Reply | PolicyError)


class Stopwatch:
    """`time_s` by part. `policy` is the model and the wire together, where a server does not say."""

    def __init__(self) -> None:
        self.time_s: defaultdict[str, float] = defaultdict(float)

    def timing(self, part: str, call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        def timed(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            started_s = perf_counter()
            result = call(*args, **kwargs)
            self.time_s[part] += perf_counter() - started_s
            return result

        return timed

    def count(self, reply: Reply) -> None:
        if reply.model_s is None:
            self.time_s["policy"] += reply.round_trip_s
            return
        self.time_s["model"] += min(reply.model_s, reply.round_trip_s)
        if reply.round_trip_s > reply.model_s:
            self.time_s["wire"] += reply.round_trip_s - reply.model_s


def timed_answers(ask: Callable[[], Sequence[_Answer]], has_wire: bool = True) -> list[_Answer]:
    """The answers, each with its share of the time that they took."""
    started_s = perf_counter()
    answers = ask()
    share_s = (perf_counter() - started_s) / len(answers)
    return [
        replace(answer, round_trip_s=share_s, model_s=answer.model_s if has_wire else share_s)
        if isinstance(answer, Reply)
        else answer
        for answer in answers
    ]


class _Line(msgspec.Struct):
    task: str
    variant: str
    episode: int
    time_s: dict[str, float]


def append_times(path: Path, episodes: Iterable[Episode]) -> None:
    """Not durably: the disk would take longer than the lines are worth."""
    lines = [
        _Line(
            it.task, it.variant, it.episode, {part: round(spent_s, 6) for part, spent_s in it.time_s.items()}
        )
        for it in episodes
        if it.time_s
    ]
    if lines:
        with path.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(lines))


def read_times(path: Path) -> dict[EpisodeId, dict[str, float]]:
    """Each episode's last line. One that a crash has spoilt is left out."""
    times, decoder = {}, msgspec.json.Decoder(_Line)
    for text in path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else ():
        with suppress(msgspec.DecodeError):
            line = decoder.decode(text)
            times[EpisodeId(line.task, line.episode, line.variant)] = line.time_s
    return times
