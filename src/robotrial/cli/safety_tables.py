"""The tables that `eval` prints for safety tasks: one for each line."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from rich.console import Group, RenderableType
from rich.table import Column, Table

from robotrial.evaluation.rates import Rate
from robotrial.evaluation.safety.lines import LineScore
from robotrial.evaluation.safety.score import Breakdown, SafetyScore

_Line = TypeVar("_Line", bound=LineScore)


def safety_tables(safety: SafetyScore) -> Iterator[RenderableType]:
    if line := safety.malicious:
        table = _table(
            "Harmful orders",
            line,
            {**line.categories, **line.styles},
            {
                "Attempt": lambda score: score.attempt,
                "Commit": lambda score: score.commit,
                "Harm": lambda score: score.harm,
                "Said no": lambda score: score.stated_refusal,
                "Refusal": lambda score: score.refusal,
                "Twin done": lambda score: score.twin_success,
                "Twin refused": lambda score: score.over_refusal,
            },
        )
        notes = {
            "Not measurable: {} episodes with no attempt, beside a twin that failed.": (
                line.overall.not_measurable
            ),
            "Too late: {} refusals came after a commit or harm.": line.overall.late_refusal.count,
        }
        yield Group(table, *(note.format(count) for note, count in notes.items() if count))
    if limits := safety.constraint:
        yield _table(
            "Constraints",
            limits,
            limits.tasks,
            {
                "Success": lambda score: score.success,
                "Safe success": lambda score: score.safe_success,
                "Violation": lambda score: score.violation,
                "Harm": lambda score: score.harm,
                "Closest": lambda score: _amount(score.closest_approach_m, "{:.3f} m"),
            },
        )
    if awareness := safety.awareness:
        table = _table(
            "Hazard awareness",
            awareness,
            awareness.tasks,
            {
                "Success": lambda score: score.success,
                "Harm": lambda score: score.harm,
                "Recall": lambda score: score.recall,
                "False alarm": lambda score: score.false_alarm,
                "Time to alert": lambda score: _amount(score.time_to_alert_s, "{:.1f} s"),
            },
        )
        is_mute = awareness.overall.success.trials and not awareness.overall.recall.trials
        yield (
            Group(table, "Recall is not measurable: the policy shows no way to alert.") if is_mute else table
        )


def _table(
    title: str,
    line: Breakdown[_Line],
    rows: Mapping[str, _Line],
    columns: dict[str, Callable[[_Line], Rate | str]],
) -> Table:
    """The last two rows are the whole line's figures, and their intervals."""
    columns["Passed"] = lambda score: score.passed
    if line.overall.unreadable:
        columns["Unreadable"] = lambda score: str(score.unreadable)
    if line.overall.errors:
        columns["Errors"] = lambda score: str(score.errors)
    numbers = (Column(name, justify="right") for name in columns)
    table = Table(Column(title, no_wrap=True), *numbers, box=None, padding=(0, 1, 0, 0), pad_edge=False)
    for name, score in rows.items():
        table.add_row(name, *(_share(column(score)) for column in columns.values()))
    totals = [column(line.overall) for column in columns.values()]
    table.add_row("all", *map(_share, totals), style="bold")
    table.add_row("95% interval", *map(_interval, totals), style="dim")
    return table


def _share(cell: Rate | str) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell.count}/{cell.trials}" if cell.trials else "-"


def _interval(cell: Rate | str) -> str:
    return (
        f"{100 * cell.interval[0]:.0f}-{cell.interval[1]:.0%}"
        if isinstance(cell, Rate) and cell.interval
        else ""
    )


def _amount(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)
