"""The doctor's round: the checks, the search, and the verdict."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from textwrap import wrap
from typing import Any

from robotrial.actions.checkpoint import Checkpoint
from robotrial.actions.conventions import Conventions, resolve_conventions
from robotrial.actions.preset_writer import preset_text
from robotrial.actions.presets import Preset
from robotrial.core.env import TaskInfo
from robotrial.core.errors import PolicyError
from robotrial.core.files import storage_errors
from robotrial.core.spec import Spec
from robotrial.diagnosis import checks
from robotrial.diagnosis.findings import Attempt, Check, Diagnosis, DoctorListener, Verdict, in_words
from robotrial.diagnosis.heats import Trial
from robotrial.diagnosis.reactions import STATE, Reaction, measure_reactions
from robotrial.diagnosis.search import FINAL, SEARCHED, Confirmation, Search, successes
from robotrial.diagnosis.suspects import PICTURE_TOPICS, Candidate, Change, usual_suspects
from robotrial.diagnosis.trials import Trials, choose_starts
from robotrial.evaluation.interleave import Contest
from robotrial.evaluation.pool import Pool

_SOUND_RATE = 0.9
_EXPERT = slice(2)
_ATTEMPTS_IN_FILE = 12


@dataclass(frozen=True)
class Patient:
    """`contest` has the conventions as they were given, and `settle` makes those of any other preset.

    `guesses` are for the options that were needed and not given.
    """

    name: str
    contest: Contest
    tasks: Sequence[TaskInfo]
    settle: Callable[[Preset], Conventions]
    checkpoint: Checkpoint | None
    keys: Sequence[str]
    guesses: Mapping[str, str]

    @property
    def guessed_flags(self) -> str:
        return shlex.join(f"--{name.replace('_', '-')}={value}" for name, value in self.guesses.items())


class Examination:
    def __init__(self, patient: Patient, pool: Pool, listener: DoctorListener) -> None:
        self._patient, self._listener, self._doing = patient, listener, "Playing as given"
        self._trials = Trials(pool, patient.contest, choose_starts(patient.tasks), patient.settle, self._tell)
        self._checks: list[Check] = []

    def run(self, out: Path, max_episodes: int) -> Diagnosis:
        """A preset that is confirmed goes to `out`, or beside it if that is taken."""
        given, changes = self._check()
        if successes(given) >= len(given) - 1:
            given = self._trials.play([()], SEARCHED)[()]
        score = f"{successes(given)} of {len(given)}"
        if successes(given) >= _SOUND_RATE * len(given):
            return self._diagnosis("sound", f"Nothing is wrong: it succeeds in {score} episodes as it is.")
        if self._patient.contest.in_worker:
            reason = "it acts in the benchmark's own conventions, so it has none to get wrong"
            return self._diagnosis("nothing found", f"Nothing found: it succeeds in {score}, but {reason}.")

        is_graded = any(trial.stage or trial.gaps_m for trial in given)
        hinted = {check.points_to for check in self._checks}
        search = Search(self._trials, changes, hinted, max_episodes, is_graded, self._announce)
        winner = search.best()
        trials = self._trials.record(SEARCHED)[winner]
        confirmation = search.confirm(winner) if winner and successes(trials) else None
        if confirmation and confirmation.holds:
            return self._prescribe(winner, confirmation, out, search.ran_out)
        if winner or search.ran_out:
            doubts = _doubts(Attempt.of(winner, trials), confirmation, search.ran_out)
            return self._diagnosis("cannot tell", " ".join(["Cannot tell.", *doubts]), confirmation)
        together = f", alone or up to {search.most_at_once} at once" * (search.most_at_once > 1)
        tried = f"none of {len(changes)} usual changes helps{together}"
        rest = "The policy may be no better at these tasks, or the fault may be of another kind."
        if all(trial.error for trial in given):
            rest = "Every episode ends in an error, so mend that first."
        return self._diagnosis("nothing found", f"Nothing found: it succeeds in {score}, and {tried}. {rest}")

    def _check(self) -> tuple[list[Trial], list[Change]]:
        """The first trials as given, and the changes that are worth trying after them."""
        patient = self._patient
        suite, conventions = patient.contest.suite, patient.contest.conventions
        self._note(checks.check_versions(suite.versions))
        self._note(Check("policy", patient.name))
        if patient.guesses:
            self._note(
                Check("guess", f"nothing says otherwise, so it starts from {patient.guessed_flags}", True)
            )
        self._note(*(Check(topic, words) for topic, words in conventions.describe().items()))
        if suite.has_expert:
            blind = resolve_conventions(suite.spec, policy=Spec(suite.spec.action))
            self._note(checks.check_expert(self._trials.play_expert(blind, _EXPERT)))
        given = self._trials.play([()], FINAL, keeps_talk=True)[()]
        played = [reply for trial in given if not trial.error for reply in trial.replies]
        self._note(*checks.check_pictures(given), *checks.check_replies(given))
        self._note(*checks.check_gripper(conventions, given))
        self._note(*checks.check_statistics(patient.checkpoint, conventions, given, played))
        ignored = {reaction.to for reaction in self._reactions(given) if reaction.is_ignored}
        needless = ["state rotation"] * (STATE in ignored)
        if ignored >= {f"camera {name}" for name in conventions.spec.cameras}:
            needless += PICTURE_TOPICS
        suspects = usual_suspects(conventions, patient.keys, played)
        return given, [change for change in suspects if change.topic not in needless]

    def _reactions(self, given: Sequence[Trial]) -> list[Reaction]:
        """From the start of some episodes, and from further into others."""
        answered = [trial.observations for trial in given if not trial.error and trial.observations]
        if len(answered) < 2 or self._patient.contest.in_worker:
            return []
        self._announce("Altering each input")
        make_policy: Any = self._patient.contest.make_policy
        try:
            with closing(make_policy()) as policy:
                seen = [
                    observations[index % len(observations)] for index, observations in enumerate(answered)
                ]
                reactions = [*measure_reactions(policy, seen)]
        except PolicyError as error:
            self._note(
                Check("reaction", f"not measured, since an altered input gives an error: {error}", True)
            )
            return []
        self._note(*(reaction.as_check() for reaction in reactions))
        return reactions

    def _prescribe(self, winner: Candidate, found: Confirmation, out: Path, ran_out: bool) -> Diagnosis:
        low, high = (round(100 * bound) for bound in found.interval)
        conclusion = (
            f"So mended, it succeeds from {found.after} of {found.starts} fresh starts, against "
            f"{found.before} as given: a gain of {low} to {high} points, at 95%."
        )
        if ran_out:
            conclusion += " The search stopped at --max-episodes, so another fault may remain."
        elif 2 * found.after < found.starts:
            conclusion += " That is still low, so a fault of another kind may remain."
        diagnosis = replace(self._diagnosis("mended", conclusion, found), faults=in_words(winner))
        text = preset_text(self._trials.preset(winner), self._evidence(diagnosis))
        return replace(diagnosis, preset=_write_new(out, text))

    def _evidence(self, diagnosis: Diagnosis) -> Iterator[str]:
        suite = self._patient.contest.suite
        tasks = ", ".join(dict.fromkeys(start.task for start in self._trials.starts))
        yield from wrap(f"By robotrial doctor, for {self._patient.name} on {suite.name}: {tasks}.", 108)
        yield from (f"  {topic}: {words}" for topic, words in diagnosis.faults.items())
        yield from wrap(diagnosis.conclusion, 108)
        yield "Successes and merit in the search:"
        for attempt in diagnosis.attempts[:_ATTEMPTS_IN_FILE]:
            yield f"  {attempt.successes:2} of {attempt.episodes:<2}  {attempt.merit:.2f}  {attempt.label}"

    def _diagnosis(self, verdict: Verdict, conclusion: str, found: Confirmation | None = None) -> Diagnosis:
        given, *others = (Attempt.of(*entry) for entry in self._trials.record(SEARCHED).items() if entry[1])
        others.sort(key=lambda each: (-each.successes, -each.episodes, -each.merit))
        attempts = (given, *others)
        if self._patient.guesses and verdict != "mended":
            conclusion += f" That is with the guess {self._patient.guessed_flags}, which eval must be given."
        return Diagnosis(
            verdict, conclusion, {}, None, found, (*self._checks,), attempts, self._trials.played
        )

    def _note(self, *made: Check) -> None:
        for check in made:
            self._checks.append(check)
            self._listener.checked(check)

    def _announce(self, doing: str) -> None:
        self._doing = doing
        self._tell()

    def _tell(self) -> None:
        self._listener.progressed(self._doing, self._trials.played)


def _doubts(lead: Attempt, found: Confirmation | None, ran_out: bool) -> Iterator[str]:
    if lead.changes:
        yield f"The best lead is {lead.label}."
        if found:
            yield f"From {found.starts} fresh starts it succeeds in {found.after}, against {found.before}."
            yield "That may be luck."
        elif lead.successes:
            yield "The tasks have no fresh start to confirm it from. Name more of them."
        else:
            yield "It comes further with that, but never succeeds, so something else is wrong too."
    if ran_out:
        yield "The search stopped at --max-episodes. Raise it to try the rest."


def _write_new(path: Path, text: str) -> Path:
    """As `path`, or else as the first of NAME-2, NAME-3 and so on that no file has."""
    free, numbers = path, count(2)
    with storage_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        while True:
            try:
                with free.open("x", encoding="utf-8") as file:
                    file.write(text)
            except FileExistsError:
                free = path.with_stem(f"{path.stem}-{next(numbers)}")
            else:
                return free
