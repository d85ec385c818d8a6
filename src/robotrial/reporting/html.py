"""`report.html`: one page that opens from disk, and asks for nothing but the run's own pictures and videos.

What there is one of is written here. Episodes go in as data, and the page's script draws those in view.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from robotrial.core.files import saving
from robotrial.evaluation.folder import RunRecord
from robotrial.evaluation.scores import Summary
from robotrial.reporting import figures
from robotrial.reporting.command import doctor_command, repeat_command, replay_prefix, without_secrets
from robotrial.reporting.plots import plots_of
from robotrial.reporting.rows import STOPS, Row, rows_of

PAGE_NAME = "report.html"


def write_page(record: RunRecord, summary: Summary, rows: Sequence[Row] | None = None) -> None:
    page = _render(record, summary, rows_of(record) if rows is None else rows)
    with saving(record.root / PAGE_NAME) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _render(record: RunRecord, summary: Summary, rows: Sequence[Row]) -> str:
    run, labels = record.run, record.run.task_labels()
    shown = [*figures.first_observations(record)]
    is_drawable = run.settings.get("simulator", "builtin") == "builtin"
    data = {
        "tasks": [
            {"name": it.name, "label": labels[it.name], "line": it.line, "category": it.category}
            for it in run.tasks
        ],
        "episodes": rows,
        "plots": plots_of(rows, record.paths),
        "shown": shown,
        "stages": STOPS,
        "parts": figures.PARTS,
        "action": run.env_spec.action,
        "stateNames": run.policy_spec.state,
        "replay": replay_prefix(record.root) if is_drawable else None,
    }
    return (
        _templates()
        .get_template("page.html")
        .render(
            run=run,
            policy=without_secrets(str(run.settings.get("policy"))),
            summary=summary,
            labels=labels,
            errors=Counter(row.error for row in rows if row.error).most_common(),
            tones=Counter(row.tone for row in rows),
            stops=figures.stops(rows),
            has_shown=bool(shown),
            time_spent=figures.time_spent(rows),
            timed_steps=sum(row.steps for row in rows if row.time_s),
            command=repeat_command(run, record.root),
            doctor=doctor_command(run),
            settings=figures.settings_in_words(run),
            data=_script_json(data),
        )
    )


def _script_json(data: Any) -> Markup:
    """With no `<` in it, no text can end the element that holds it."""
    return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))


@cache
def _templates() -> Environment:
    loader = PackageLoader(__package__, "page")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"percent": "{:.1%}".format, "thousands": "{:,}".format, "duration": _duration}
    templates.globals["verbatim"] = lambda name: Markup(loader.get_source(templates, name)[0])
    return templates


def _duration(seconds: float) -> str:
    for unit, size_s in (("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= (1 if unit == "s" else 2) * size_s:
            return f"{seconds / size_s:.1f} {unit}"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 2}f} ms"
