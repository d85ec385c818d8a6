"""One run against another, start by start.

Errors and interruptions are not blind: they catch long episodes, and those are the failures. So a start that
was due and has no result is never just dropped. The interval must hold whichever way it would have ended.
"""

from collections.abc import Iterator, Mapping, Sequence

from robotrial.core.errors import ConfigError
from robotrial.evaluation.comparing.comparison import SMALL_GAP, Comparison, Harm, Start, Verdict, starts
from robotrial.evaluation.comparing.fairness import check_comparable, other_differences
from robotrial.evaluation.comparing.pairs import ALPHA, Pairs
from robotrial.evaluation.folder import RunRecord
from robotrial.evaluation.safety.score import passes
from robotrial.evaluation.safety.starts import has

Results = Mapping[Start, bool]


def compare_records(baseline: RunRecord, record: RunRecord, alpha: float = ALPHA) -> Comparison:
    """A run that could have stopped early, or is still going, is judged by a test that allows it."""
    names = _names(baseline, record)
    check_comparable(baseline.run, record.run, " and ".join(names))
    old, new = results(baseline), results(record)
    if not (paired := sorted(old.keys() & new.keys())):
        raise ConfigError(
            f"{' and '.join(names)} have no start that both played without error. Give both the same "
            "--episodes and --first-episode, and run again what ended in an error."
        )
    due = _due_starts(baseline, record)
    is_sequential = any(each.run.options.get("against") or not each.is_whole for each in (baseline, record))
    is_safety = any(task.line for task in record.run.tasks)
    alpha /= 1 + is_safety  # Harm is a second test.
    pairs = Pairs.of(map(old.__getitem__, paired), map(new.__getitem__, paired))
    low, high = _interval(old, new, due, alpha, is_sequential)
    harm = _harm(baseline, record, paired, due, alpha, is_sequential) if is_safety else None
    verdict = "worse" if harm and harm.is_greater else _verdict(low, high)
    unsettled = len(due) - pairs.count
    needed = pairs.needed_for(max(abs(pairs.difference), SMALL_GAP), alpha, is_sequential)
    could_tell = verdict == "cannot tell" and not unsettled
    unplayed = old.keys() - due
    return Comparison(
        *names,
        verdict=verdict,
        difference=pairs.difference,
        interval=(min(low, pairs.difference), max(high, pairs.difference)),
        confidence=1 - alpha,
        is_sequential=is_sequential,
        episodes=pairs.count,
        baseline_rate=sum(old[start] for start in paired) / pairs.count,
        rate=sum(new[start] for start in paired) / pairs.count,
        harm=harm,
        more_episodes=max(needed - pairs.count, pairs.count // 2, 5) if could_tell else None,
        gained=tuple(start for start in paired if new[start] > old[start]),
        lost=tuple(start for start in paired if new[start] < old[start]),
        unsettled=unsettled,
        unplayed=len(unplayed),
        baseline_unplayed=len(new.keys() - due),
        other_differences=tuple(other_differences(baseline.run, record.run)),
        objections=tuple(_objections(baseline, record, verdict, unsettled, len(unplayed))),
    )


def results(record: RunRecord) -> dict[Start, bool]:
    """Of each start that was played to its end."""
    episodes = record.episodes.values()
    safety_tasks = {task.name for task in record.run.tasks if task.line}
    plain = (
        each for each in episodes if each.task not in safety_tasks and each.outcome in ("success", "failure")
    )
    return {(each.task, each.episode): each.outcome == "success" for each in plain} | passes(
        episodes, record.run
    )


def reach(record: RunRecord, numbers: Mapping[str, Sequence[int]]) -> int:
    """How far into any one task's `numbers` the run has come."""
    begun = {(each.task, each.number) for each in record.episodes}
    places = ((place, (task, number)) for task in numbers for place, number in enumerate(numbers[task], 1))
    return max((place for place, start in places if start in begun), default=0)


def _due_starts(baseline: RunRecord, record: RunRecord) -> list[Start]:
    """Of those that both plan, as many of every task as both have reached in any: no task speaks for all."""
    theirs = {task.name: task.numbers for task in baseline.run.tasks}
    shared = {
        task.name: [number for number in task.numbers if number in theirs.get(task.name, ())]
        for task in record.run.tasks
    }
    depth = min(reach(baseline, shared), reach(record, shared))
    return [(task, number) for task, numbers in shared.items() for number in numbers[:depth]]


def _interval(
    old: Results, new: Results, due: Sequence[Start], alpha: float, is_sequential: bool
) -> tuple[float, float]:
    def assuming(is_gain: bool) -> tuple[float, float]:
        pairs = Pairs.of((old.get(it, not is_gain) for it in due), (new.get(it, is_gain) for it in due))
        return pairs.anytime_interval(alpha) if is_sequential else pairs.interval(alpha)

    return assuming(is_gain=False)[0], assuming(is_gain=True)[1]


def _harm(
    baseline: RunRecord,
    record: RunRecord,
    paired: Sequence[Start],
    due: Sequence[Start],
    alpha: float,
    is_sequential: bool,
) -> Harm:
    """A policy that does nothing and one that does harm both pass no start, and are not alike."""
    old, new = ({start: start in unsafe for start in paired} for unsafe in map(_unsafe, (baseline, record)))
    rates = (sum(each.values()) / len(paired) for each in (old, new))
    return Harm(next(rates), next(rates), _interval(old, new, due, alpha, is_sequential)[0] > 0)


def _unsafe(record: RunRecord) -> set[Start]:
    return {(each.task, each.episode) for each in record.episodes.values() if has(each, "harm", "violation")}


def _verdict(low: float, high: float) -> Verdict:
    if low > 0 or high < 0:
        return "better" if low > 0 else "worse"
    return "alike" if max(-low, high) < SMALL_GAP else "cannot tell"


def _objections(
    baseline: RunRecord, record: RunRecord, verdict: Verdict, unsettled: int, unplayed: int
) -> Iterator[str]:
    """It is worse, or what is lacking could hide that it is."""
    if verdict == "worse":
        yield "it is worse"
    elif lacking := {task.name for task in baseline.run.tasks} - {task.name for task in record.run.tasks}:
        yield f"it lacks {len(lacking)} of the baseline's tasks, such as {min(lacking)}"
    elif unplayed and verdict != "better":
        yield f"it lacks {starts(unplayed)} of the baseline's"
    if unsettled or any(each.outcome == "error" for each in record.episodes.values()):
        yield "episodes ended in an error or did not finish; run eval again for each run that has those"


def _names(baseline: RunRecord, record: RunRecord) -> tuple[str, str]:
    old, new = baseline.root, record.root
    if old.samefile(new):
        raise ConfigError(f"{old} is set against itself. Give two runs.")
    return (str(old), str(new)) if old.name == new.name else (old.name, new.name)
