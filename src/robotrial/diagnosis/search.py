"""Finding the fewest changes with which a policy works, in few episodes.

Candidates race from the same starts, and the worse half drops out after each round. They are ranked by
merit, so a change that only brings the hand nearer is kept and built on. Two faults may also hide each
other wholly, so when single changes lead nowhere, pairs race, and then threes. The search chooses by luck as
well as by truth, so its winner counts only once it has also won from starts that the search never saw.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from robotrial.diagnosis.heats import Trial
from robotrial.diagnosis.suspects import Candidate, Change
from robotrial.diagnosis.trials import Trials
from robotrial.evaluation.comparing.pairs import ALPHA, Pairs

FINAL, SEARCHED = slice(8), slice(16)
_ROUND_STARTS = (1, 2, 4)
_LOOKS = (12, 24, 48)
_HEAT_SIZE, _SMALL_FIELD, _MAX_FINALISTS = 24, 12, 4
_MOST_AT_ONCE, _EPISODES_AN_ENTRANT = 3, 3
_MARGIN, _WIDE_MARGIN = 0.1, 0.3
"""In mean merit. A smaller gain is taken for luck."""
_WORKS_AT_ALL = 0.25
"""A policy that succeeds this often has no pair of faults that hide each other."""


def merit(trials: Iterable[Trial]) -> float:
    return fmean(trial.merit for trial in trials)


def successes(trials: Iterable[Trial]) -> int:
    return sum(trial.succeeded for trial in trials)


@dataclass(frozen=True)
class Confirmation:
    """From fresh starts. The `interval` of the gain is widened for the three looks that may be taken."""

    starts: int
    before: int
    after: int
    interval: tuple[float, float]

    @property
    def holds(self) -> bool:
        return self.interval[0] > 0


class Search:
    """No new race starts once `max_episodes` are played. Without `is_graded`, only success tells.

    `hinted` are the topics that the checks point to. `most_at_once` is the size of combination up to which
    all have been tried.
    """

    def __init__(
        self,
        trials: Trials,
        changes: Sequence[Change],
        hinted: Collection[str | None],
        max_episodes: int,
        is_graded: bool,
        announce: Callable[[str], None],
    ) -> None:
        self._trials, self._changes, self._max_episodes = trials, changes, max_episodes
        self._hinted, self._is_short, self._announce = hinted, is_graded, announce
        self.ran_out, self.most_at_once = False, 1
        self._past_leaders: set[Candidate] = set()

    def best(self) -> Candidate:
        leader: Candidate = ()
        while successes(final := self._final(leader)) < len(final) or not leader:
            self._past_leaders.add(leader)
            self._announce("Trying a further change" if leader else "Trying each change")
            winner = self._race([self._with(leader, change) for change in self._changes], leader)
            if not winner and successes(final) < _WORKS_AT_ALL * len(final):
                winner = self._race_combinations(leader)
            if not winner:
                break
            leader = winner
        return self._without_needless(leader)

    def confirm(self, winner: Candidate) -> Confirmation | None:
        """None if the tasks have no start to spare."""
        self._announce("Confirming from fresh starts")
        found = None
        for starts in _LOOKS if self._trials.starts[SEARCHED.stop :] else ():
            played = self._trials.play([(), winner], slice(SEARCHED.stop, SEARCHED.stop + starts))
            before, after = played.values()
            pairs = Pairs.of(*([trial.succeeded for trial in side] for side in (before, after)))
            interval = pairs.interval(ALPHA / len(_LOOKS))
            found = Confirmation(pairs.count, successes(before), successes(after), interval)
            if found.holds or pairs.difference <= 0:
                break
        return found

    def _race_combinations(self, leader: Candidate) -> Candidate | None:
        """The most promising first, by the checks and by how each part did alone."""
        alone = {each: merit(trials) for each, trials in self._trials.record(slice(2)).items() if trials}
        promise = {each: alone.get((each,), 0) + (each.topic in self._hinted) for each in self._changes}
        best = None
        for size in range(self.most_at_once + 1, _MOST_AT_ONCE + 1):
            field = [
                each for each in combinations(self._changes, size) if len({it.topic for it in each}) == size
            ]
            field.sort(key=lambda each: -sum(map(promise.__getitem__, each)))
            spare = self._max_episodes - self._trials.played
            if best or not field or (size > 2 and len(field) * _EPISODES_AN_ENTRANT > spare):
                break
            self._announce(f"Trying {size} changes at once")
            for first in range(0, len(field), _HEAT_SIZE):
                best = self._race(field[first : first + _HEAT_SIZE], best or leader) or best
                if best and successes(self._final(best)):
                    return best
            self.most_at_once = size
        return best

    def _race(self, entrants: Sequence[Candidate], leader: Candidate) -> Candidate | None:
        """The best of `entrants`, if it is clearly better than `leader`."""
        self.ran_out = self._trials.played >= self._max_episodes
        field = [
            each for each in entrants if each not in self._past_leaders and self._trials.is_playable(each)
        ]
        if self.ran_out or not field:
            return None
        for starts in _ROUND_STARTS[len(field) <= _SMALL_FIELD :]:
            played = self._trials.play(field, slice(starts), self._is_short)
            merits = {each: merit(trials) for each, trials in played.items()}
            field.sort(key=lambda each: -merits[each])
            keep = max(2, len(field) // (2 if len(field) <= _SMALL_FIELD else 3))
            field = field[: max(keep, sum(value == 1 for value in merits.values()))]
        to_beat = merit(self._trials.play([leader], slice(_ROUND_STARTS[-1]), self._is_short)[leader])
        floor = max(to_beat, merits[field[0]] - _WIDE_MARGIN)
        finals = self._trials.play([each for each in field if merits[each] >= floor][:_MAX_FINALISTS], FINAL)
        best = max(finals, key=lambda each: (merit(finals[each]), -len(each)), default=None)
        return best if best and self._is_better(best, leader) else None

    def _is_better(self, candidate: Candidate, other: Candidate) -> bool:
        """A narrow lead must last over twice the starts."""
        for span, margin in ((FINAL, _WIDE_MARGIN), (SEARCHED, _MARGIN)):
            ours, theirs = map(merit, self._trials.play([candidate, other], span).values())
            if ours - theirs >= margin:
                return True
            if ours - theirs < (0 if ours == 1 else _MARGIN / 2):
                break
        return False

    def _without_needless(self, winner: Candidate) -> Candidate:
        for change in winner if len(winner) > 1 else ():
            rest = tuple(each for each in winner if each is not change)
            if self._trials.is_playable(rest) and not self._is_better(winner, rest):
                return self._without_needless(rest)
        return winner

    def _with(self, candidate: Candidate, change: Change) -> Candidate:
        kept = [each for each in candidate if each.topic != change.topic]
        return tuple(sorted([*kept, change], key=self._changes.index))

    def _final(self, candidate: Candidate) -> list[Trial]:
        return self._trials.play([candidate], FINAL)[candidate]
