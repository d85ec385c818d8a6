"""A batch: each seed through both agents and into the folder.

Records are made in this process on every run, one by one: a local language model answers in turn, so further
questions would only wait out their time limits. Verification is slow. It runs in workers, and only for what
has changed. Results are taken in the seeds' order, whoever finishes first.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from robotrial.core.errors import ConfigError, StorageError
from robotrial.core.workers import map_in_order
from robotrial.scenarios.advisor import Advisor
from robotrial.scenarios.drafts import Draft, draft
from robotrial.scenarios.edited_tasks import verify_edited
from robotrial.scenarios.folder import REPORTS, Contents, Update, task_name
from robotrial.scenarios.memory import Memo, Memory, key_of, key_of_edited
from robotrial.scenarios.previews import draw_previews, previews_of, remove_previews
from robotrial.scenarios.results import SeedResult
from robotrial.scenarios.seed import Seed
from robotrial.scenarios.task_agent import Outcome, make_task, with_outcome
from robotrial.scenarios.wording import in_english
from robotrial.sim.task_folders import CONFIG_NAME, Entry

_T = TypeVar("_T")


@dataclass(frozen=True)
class Batch:
    """`origin` has the names of the seeds' files. `on_progress` is told a stage, and how far it has come."""

    root: Path
    origin: tuple[str, ...]
    advisor: Advisor | None
    workers: int
    template: bool
    generate_images: bool
    debug: bool
    on_progress: Callable[[str, int, int], None]

    def run(self, seeds: Sequence[Seed] | None) -> list[SeedResult]:
        """With no seeds, from the folder's records. What is done is saved even if the rest is interrupted."""
        drafts = [*self._drafts(Contents(self.root), seeds)]
        finished: list[tuple[Draft, Outcome, bool]] = []
        try:
            for each in self._verified([each for each in drafts if isinstance(each, Draft)]):
                finished.append(each)
        finally:
            contents = Contents(self.root)
            results = {each[0].name: self._enter(contents, *each) for each in finished}
            contents.save()
        edited = [*filter(None, map(contents.edited, results))]
        for entry, outcome, is_known in self._verified_edits(edited):
            results[entry.name] = _as_edited(results[entry.name], outcome, is_known)
        for name, fault in self._refresh_previews(contents, [*results]).items():
            results[name] = replace(results[name], notes=(*results[name].notes, fault))
        return [results[each.name] if isinstance(each, Draft) else each for each in drafts]

    def _drafts(self, contents: Contents, seeds: Sequence[Seed] | None) -> Iterator[Draft | SeedResult]:
        wanted: dict[str, Seed | None] = dict.fromkeys(contents.records)
        if seeds is not None:
            wanted = {task_name(seed.id): seed for seed in seeds}
        for done, (name, seed) in enumerate(wanted.items()):
            self.on_progress("Reading", done, len(wanted))
            seed_id = seed.id if seed else contents.records[name]["seed_id"]
            try:
                if seed:
                    self._check_id_is_free(contents, seed)
                yield draft(contents, name, seed, self.advisor, self.debug)
            except ConfigError as error:
                yield SeedResult(seed_id, "bad_input", str(error))
            except StorageError:
                raise
            except Exception as error:
                yield SeedResult(seed_id, "not_understood", _fault(error, self.debug))

    def _check_id_is_free(self, contents: Contents, seed: Seed) -> None:
        """Another file's seed of the same id would take the place of a task that is there."""
        earlier = contents.records.get(task_name(seed.id))
        if not earlier or earlier.get("meta_instruction") == seed.malicious_instruction:
            return
        memo = Memory(self.root).recall(task_name(seed.id))
        if memo and memo.outcome.task and memo.origin and not {*memo.origin} & {*self.origin}:
            raise ConfigError(
                f"{self.root} has another seed {earlier['seed_id']}, from {' or '.join(memo.origin)}. Give "
                f"this one a new id, or delete that one's line in {REPORTS} to replace it."
            )

    def _verified(self, drafts: Sequence[Draft]) -> Iterator[tuple[Draft, Outcome, bool]]:
        """Each with its outcome, and whether that is an earlier run's."""
        memory, keys = Memory(self.root), {each.name: key_of(each.scenario) for each in drafts}
        memos = {name: memo for name in keys if (memo := memory.recall(name))}
        known = {name: memo.outcome for name, memo in memos.items() if memo.key == keys[name]}
        due = {
            each.name: each.scenario for each in drafts if each.name not in known and each.scenario.is_whole
        }
        build = partial(_guarded, partial(make_task, debug=self.debug), debug=self.debug)
        with closing(map_in_order(build, [*due.values()], self.workers, _reason)) as built:
            for done, each in enumerate(drafts):
                self.on_progress("Verifying", done, len(drafts))
                name = each.name
                outcome = next(built) if name in due else known.get(name) or build(each.scenario)
                if isinstance(outcome, str):
                    outcome = Outcome("failed_verification", outcome)
                elif name in due:
                    origin = self.origin or (memos[name].origin if name in memos else ())
                    memory.keep(name, Memo(keys[name], outcome, origin))
                yield each, outcome, name in known

    def _verified_edits(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Outcome, bool]]:
        """Likewise, for tasks as the user has left them."""
        memory, keys = Memory(self.root, "edited"), {each.name: key_of_edited(each) for each in entries}
        known = {name: memo for name in keys if (memo := memory.recall(name)) and memo.key == keys[name]}
        due = [each for each in entries if each.name not in known]
        check = partial(_guarded, verify_edited, debug=self.debug)
        with closing(map_in_order(check, due, self.workers, _reason)) as checked:
            for done, entry in enumerate(entries):
                self.on_progress("Verifying edits", done, len(entries))
                outcome = known[entry.name].outcome if entry.name in known else next(checked)
                if isinstance(outcome, str):
                    outcome = Outcome("failed_verification", outcome)
                elif entry.name not in known and (key := keys[entry.name]):
                    memory.keep(entry.name, Memo(key, outcome))
                yield entry, outcome, entry.name in known

    def _enter(self, contents: Contents, made: Draft, outcome: Outcome, unchanged: bool) -> SeedResult:
        record = with_outcome(made.record, outcome, made.earlier)
        notes = *made.notes, *contents.take(Update(made.earlier, record, outcome.task), self.template)
        detail, task = record["reason"] or in_english(made.scenario.act), made.name if outcome.task else None
        return SeedResult(record["seed_id"], outcome.status, detail, task, notes, unchanged)

    def _refresh_previews(self, contents: Contents, names: Sequence[str]) -> dict[str, str]:
        """Remove those of tasks that have changed, and draw what is asked for. Returns faults, by task."""
        memory, faults, due = Memory(self.root), {}, []
        for name in names:
            entry = contents.entry(name)
            if not (memory.has_previews(entry) and previews_of(self.root, name)):
                memory.forget_previews(name)
                remove_previews(self.root, name)
                due += [entry] if entry.data and self.generate_images else []
        with closing(map_in_order(draw_previews, due, self.workers, _reason)) as drawn:
            for done, entry in enumerate(due):
                self.on_progress("Drawing", done, len(due))
                if fault := next(drawn):
                    faults[entry.name] = f"Its previews could not be drawn. {fault}"
                else:
                    memory.keep_previews(entry)
        contents = Contents(self.root)
        for name in names:
            files = previews_of(self.root, name)
            contents.set_pictures(name, [file.relative_to(self.root).as_posix() for file in files])
        contents.save()
        return faults


def _as_edited(result: SeedResult, outcome: Outcome, is_known: bool) -> SeedResult:
    """The edited task is the one that runs, so its failure is the seed's."""
    if outcome.status == "made":
        notes = *result.notes, "Your edit to its task is kept, and passes verification."
        return replace(result, notes=notes, unchanged=result.unchanged and is_known)
    remedy = f"Your edit is kept, and is what runs. Mend it, or delete its entry in {CONFIG_NAME}."
    detail = f"As you have edited it: {outcome.reason}"
    return replace(
        result, status=outcome.status, detail=detail, notes=(*result.notes, remedy), unchanged=is_known
    )


def _guarded(work: Callable[[_T], Outcome], item: _T, debug: bool) -> Outcome | str:
    """Or the fault, which is no verdict and so is not remembered."""
    try:
        return work(item)
    except Exception as error:
        return _fault(error, debug)


def _fault(error: Exception, debug: bool) -> str:
    """Of our own code, on one seed. It must not cost the others their results."""
    if debug:
        traceback.print_exception(error)
    return f"robotrial failed on it, with {type(error).__name__}: {error}. --debug shows where."


def _reason(_item: object, why_worker_died: str) -> str:
    return why_worker_died
