"""The parent's side: playing candidates from the same starts, and never the same episode twice."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import count, islice

from robotrial.actions.conventions import Conventions
from robotrial.actions.presets import Preset
from robotrial.core.env import TaskInfo
from robotrial.core.episode import DEFAULT_VARIANT, EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Policy
from robotrial.diagnosis.heats import Heat, Trial, TrialId
from robotrial.diagnosis.suspects import Candidate, starting_preset
from robotrial.evaluation.interleave import Contest
from robotrial.evaluation.pool import Pool
from robotrial.evaluation.safety.starts import TWIN

MAX_TASKS = 4
SHORT_SHARE = 0.5
_MAX_STARTS = 64


def choose_starts(tasks: Sequence[TaskInfo]) -> list[EpisodeId]:
    """Of a few tasks, spread over the suite, in turn. A safety task's twin is what a policy should do."""
    few = min(len(tasks), MAX_TASKS)
    chosen = [tasks[index * len(tasks) // few] for index in range(few)]
    starts = (
        EpisodeId(task.name, number, TWIN if TWIN in task.variants else DEFAULT_VARIANT)
        for number in range(_MAX_STARTS)
        for task in chosen
        if task.max_episodes is None or number < task.max_episodes
    )
    return [*islice(starts, _MAX_STARTS)]


class Trials:
    """`settle` makes a preset's conventions, as `eval` would. `on_played` hears of each episode."""

    def __init__(
        self,
        pool: Pool,
        contest: Contest,
        starts: Sequence[EpisodeId],
        settle: Callable[[Preset], Conventions],
        on_played: Callable[[], None],
    ) -> None:
        self.starts, self.played = starts, 0
        self._pool, self._contest, self._settle, self._on_played = pool, contest, settle, on_played
        self._start = starting_preset(contest.conventions)
        self._conventions: dict[Candidate, Conventions | None] = {(): contest.conventions}
        self._settings = {_settings(settle(self._start))}
        self._entries: dict[Candidate, int] = defaultdict(count().__next__)
        self._results: dict[tuple[TrialId, bool], Trial] = {}

    def preset(self, candidate: Candidate) -> Preset:
        return reduce(lambda preset, change: change.apply(preset), candidate, self._start)

    def is_playable(self, candidate: Candidate) -> bool:
        """Not if its conventions are refused, or are those of a candidate that was asked about before."""
        if candidate not in self._conventions:
            self._conventions[candidate] = None
            try:
                conventions = self._settle(self.preset(candidate))
            except ConfigError:
                return False
            if (settings := _settings(conventions)) not in self._settings:
                self._settings.add(settings)
                self._conventions[candidate] = conventions
        return self._conventions[candidate] is not None

    def play(
        self, candidates: Iterable[Candidate], span: slice, is_short: bool = False, keeps_talk: bool = False
    ) -> dict[Candidate, list[Trial]]:
        """Each playable candidate's trials from a span of the starts."""
        wanted = {each: self._ids(self._entries[each], span) for each in candidates}
        by_key: dict[str | None, dict[int, Conventions]] = defaultdict(dict)
        for candidate in wanted:
            conventions = self._conventions[candidate]
            assert conventions
            by_key[conventions.unnorm_key][self._entries[candidate]] = conventions
        for key, entries in by_key.items():  # A batch has one key.
            contest = self._contest
            if key and contest.make_policy:
                connect: Callable[..., Policy] = contest.make_policy
                contest = replace(contest, make_policy=partial(connect, unnorm_key=key))
            ids = [each for entry in entries for each in self._ids(entry, span)]
            self._run(Heat(contest, entries, SHORT_SHARE if is_short else 1, keeps_talk), ids, is_short)
        return {each: [self._results[trial, is_short] for trial in ids] for each, ids in wanted.items()}

    def play_expert(self, conventions: Conventions, span: slice) -> list[Trial]:
        contest = Contest(self._contest.suite, conventions, None, in_worker=True)
        ids = self._ids(-1, span)
        self._run(Heat(contest, {-1: conventions}), ids, is_short=False)
        return [self._results[each, False] for each in ids]

    def record(self, span: slice) -> dict[Candidate, list[Trial]]:
        """The longest trial of each start in `span` that each candidate has played."""
        record = {}
        for candidate, entry in self._entries.items():
            ids = self._ids(entry, span)
            found = (self._results.get((each, False)) or self._results.get((each, True)) for each in ids)
            record[candidate] = [*filter(None, found)]
        return record

    def _ids(self, entry: int, span: slice) -> list[TrialId]:
        return [TrialId(start.task, start.number, start.variant, entry) for start in self.starts[span]]

    def _run(self, heat: Heat, ids: Sequence[TrialId], is_short: bool) -> None:
        def keep(trial: Trial) -> None:
            self._results[trial.id, is_short] = trial
            if is_short and trial.succeeded:  # More steps would have changed nothing.
                self._results.setdefault((trial.id, False), trial)
            self.played += 1
            self._on_played()

        def lose(lost: EpisodeId, reason: str) -> None:
            assert isinstance(lost, TrialId)
            keep(Trial(lost, error=reason))

        if due := [each for each in ids if (each, is_short) not in self._results]:
            self._pool.run(heat, due, keep, lose)


def _settings(conventions: Conventions) -> str:
    return json.dumps(conventions.settings())
