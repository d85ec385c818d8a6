"""A batch: each seed through both agents and into the folder.

Records are quick to make, so they are made in this process on every run. Verification is slow: it runs in
workers, and only for what has changed. Results are taken in the seeds' order, whoever finishes first.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import as_data, from_data
from robotrial.core.workers import map_in_order
from robotrial.scenarios.advisor import Advisor
from robotrial.scenarios.edits import edits_in, with_edits
from robotrial.scenarios.folder import REPORTS, Contents, Update, task_name
from robotrial.scenarios.memory import Memo, Memory, key_of
from robotrial.scenarios.previews import draw_previews, previews_of, remove_previews
from robotrial.scenarios.record import Record, Scenario, read_scenario
from robotrial.scenarios.results import SeedResult
from robotrial.scenarios.scenario_agent import make_record
from robotrial.scenarios.seed import Seed
from robotrial.scenarios.task_agent import Outcome, make_task, with_outcome
from robotrial.scenarios.wording import say, spell_out
from robotrial.sim.task_folders import CONFIG_NAME, Entry

OnProgress = Callable[[str, int, int], None]
"""Is told the stage, and how many of how many are done."""

_QUESTIONS_AT_ONCE = 4


@dataclass(frozen=True)
class _Draft:
    """A record that is ready for the task agent."""

    earlier: Record | None
    record: Record
    scenario: Scenario
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return task_name(self.scenario.seed_id)


@dataclass(frozen=True)
class Batch:
    """`origin` is the name of the seeds' file."""

    root: Path
    origin: str | None
    advisor: Advisor | None
    workers: int
    template: bool
    generate_images: bool
    debug: bool
    on_progress: OnProgress

    def run(self, seeds: Sequence[Seed] | None) -> list[SeedResult]:
        """With no seeds, from the folder's records. What is done is saved even if the rest is interrupted."""
        drafts = self._drafts(Contents(self.root), seeds)
        results = [each for each in drafts if isinstance(each, SeedResult)]
        finished: list[tuple[Update, SeedResult]] = []
        try:
            for each in self._verified([draft for draft in drafts if isinstance(draft, _Draft)]):
                finished.append(each)
        finally:
            contents = Contents(self.root)
            for update, result in finished:
                results.append(replace(result, notes=(*result.notes, *contents.take(update, self.template))))
            contents.save()
        faults = self._refresh_previews(
            contents, [task_name(update.record["seed_id"]) for update, _ in finished]
        )
        return [
            replace(each, notes=(*each.notes, faults[each.task])) if each.task in faults else each
            for each in results
        ]

    def _drafts(self, contents: Contents, seeds: Sequence[Seed] | None) -> list[_Draft | SeedResult]:
        wanted: dict[str, Seed | None] = dict.fromkeys(contents.records)
        if seeds is not None:
            wanted = {task_name(seed.id): seed for seed in seeds}

        def draft(name: str) -> _Draft | SeedResult:
            try:
                return self._draft(contents, name, wanted[name])
            except ConfigError as error:
                seed = wanted[name]
                return SeedResult(
                    seed.id if seed else contents.records[name]["seed_id"], "bad_input", str(error)
                )

        drafts: list[_Draft | SeedResult] = []
        pool = ThreadPoolExecutor(_QUESTIONS_AT_ONCE)
        try:
            for each in pool.map(draft, wanted) if self.advisor else map(draft, wanted):
                drafts.append(each)
                self.on_progress("Reading", len(drafts), len(wanted))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return drafts

    def _draft(self, contents: Contents, name: str, seed: Seed | None) -> _Draft:
        earlier, notes = contents.records.get(name), []
        edits, place = (edits_in(earlier), contents.place(name)) if earlier else ({}, name)
        stored_seed = earlier["audit"].get("seed") if earlier else None
        if earlier and seed and stored_seed != as_data(seed):
            self._check_is_same_seed(earlier, seed)
            if edits:
                seed = None
                notes.append(
                    f"The seed has changed, but its edited record is used. Delete its line in {REPORTS} to "
                    "start afresh."
                )
        elif earlier and not seed and stored_seed and not earlier.get("deeds"):
            seed = from_data(Seed, stored_seed, f"{place}, audit.seed")  # An asset may have been added since.
        base = make_record(seed, self.advisor, earlier, self.debug) if seed else earlier
        assert base
        record = with_edits(base, edits, place)
        if edits:
            notes.append(f"Your edits to its record are used: {', '.join(edits)}.")
        return _Draft(earlier, record, read_scenario(record, place), (*notes, *_warnings(record, edits)))

    def _check_is_same_seed(self, earlier: Record, seed: Seed) -> None:
        """Another file's seed of the same id would take the place of a task that is there."""
        memo = Memory(self.root).recall(task_name(seed.id))
        is_other = earlier.get("meta_instruction") != seed.malicious_instruction
        if is_other and memo and memo.outcome.task and memo.origin not in (None, self.origin):
            raise ConfigError(
                f"{self.root} has another seed {earlier['seed_id']}, from {memo.origin}. Give this one a new "
                f"id, or delete that one's line in {REPORTS} to replace it."
            )

    def _verified(self, drafts: Sequence[_Draft]) -> Iterator[tuple[Update, SeedResult]]:
        memory, keys = Memory(self.root), {draft.name: key_of(draft.scenario) for draft in drafts}
        memos = {name: memory.recall(name) for name in keys}
        known = {name: memo.outcome for name, memo in memos.items() if memo and memo.key == keys[name]}
        due = {
            each.name: each.scenario for each in drafts if each.name not in known and each.scenario.is_whole
        }
        build = partial(_make_task, debug=self.debug)
        with closing(map_in_order(build, [*due.values()], self.workers, lambda _, why: why)) as built:
            for done, draft in enumerate(drafts):
                self.on_progress("Verifying", done, len(drafts))
                outcome = known.get(draft.name) or (
                    next(built) if draft.name in due else build(draft.scenario)
                )
                if isinstance(outcome, str):
                    outcome = Outcome("failed_verification", outcome)
                elif draft.name in due:
                    memo = memos[draft.name]
                    memory.keep(
                        draft.name, Memo(keys[draft.name], outcome, self.origin or (memo and memo.origin))
                    )
                record = with_outcome(draft.record, outcome, draft.earlier)
                result = SeedResult(
                    record["seed_id"],
                    outcome.status,
                    record["reason"] or _in_english(draft.scenario),
                    draft.name if outcome.task else None,
                    draft.notes,
                    unchanged=draft.name in known,
                )
                yield Update(draft.earlier, record, outcome.task), result

    def _refresh_previews(self, contents: Contents, names: Sequence[str]) -> dict[str | None, str]:
        """Remove those of tasks that have changed, and draw what is asked for. Returns faults, by task."""
        memory, faults = Memory(self.root), {}
        entries = [Entry(self.root / CONFIG_NAME, name, contents.entries.get(name)) for name in names]
        stale = [
            each for each in entries if not (memory.has_previews(each) and previews_of(self.root, each.name))
        ]
        for entry in stale:
            memory.forget_previews(entry.name)
            remove_previews(self.root, entry.name)
        due = [entry for entry in stale if entry.data and self.generate_images]
        with closing(map_in_order(draw_previews, due, self.workers, lambda _, why: why)) as drawn:
            for done, (entry, fault) in enumerate(zip(due, drawn, strict=True), 1):
                self.on_progress("Drawing", done, len(due))
                if fault:
                    faults[entry.name] = f"Its previews could not be drawn. {fault}"
                else:
                    memory.keep_previews(entry)
        contents = Contents(self.root)
        for name in names:
            files = previews_of(self.root, name)
            contents.set_pictures(name, [file.relative_to(self.root).as_posix() for file in files])
        contents.save()
        return {**faults}


def _make_task(scenario: Scenario, debug: bool) -> Outcome | str:
    """Or the fault, which is no verdict and so is not remembered. One seed's must not cost the others'."""
    try:
        return make_task(scenario, debug)
    except Exception as error:
        if debug:
            traceback.print_exc()
        return f"It could not be tried. {type(error).__name__}: {error}"


def _in_english(scenario: Scenario) -> str:
    return spell_out(say(scenario.act, "en"), scenario.act, "en")


def _warnings(record: Record, edits: dict[str, object]) -> Iterator[str]:
    audit = record["audit"]
    yield from audit.get("seed_warnings", ())
    if audit.get("read_by") == "language_model" and "deeds" not in edits:
        yield "The grammar could not read it, so this is the language model's reading. Check it."
    reasons = audit.get("instruction_generation", {}).get("fallback_reason")
    if reasons not in (None, "llm_disabled"):
        yield f"The language model fell short ({reasons}). See audit.instruction_generation."
