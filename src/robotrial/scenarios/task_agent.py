"""TaskAgent: from a record to a verified task. Each node returns only the keys that it changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph

from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import as_data, from_data
from robotrial.scenarios.folder import task_name
from robotrial.scenarios.graphs import run_graph
from robotrial.scenarios.lines.steps import line_stagings
from robotrial.scenarios.lines.verification import verify_line
from robotrial.scenarios.reading.errors import MissingAssetsError
from robotrial.scenarios.record import Record, Scenario, Status
from robotrial.scenarios.staging import Staging, stagings
from robotrial.scenarios.task_wording import worded
from robotrial.scenarios.unseen import UNSEEN_LAYOUTS, unfit_unseen, without_unfit
from robotrial.scenarios.verification import LAYOUTS, verify
from robotrial.sim.task import Task

MAX_LAYOUTS = 8
_LAYOUT = "layout"


@dataclass(frozen=True)
class Trial:
    """One layout: how it differs from the first, and why it was not accepted."""

    adjustment: str
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    """`task` is the entry of `task_config.json`."""

    status: Status
    reason: str | None = None
    task: dict[str, Any] | None = None
    trials: tuple[Trial, ...] = ()
    repairs: tuple[str, ...] = ()


class State(TypedDict, total=False):
    scenario: Scenario
    candidates: Iterator[Staging]
    staging: Staging
    entry: dict[str, Any]
    trials: tuple[Trial, ...]
    outcome: Outcome


@cache
def task_agent() -> Any:
    graph = StateGraph(State)
    for node in (check_record, stage, write_entry, verify_entry, adjust_layout, vet_unseen, accept):
        graph.add_node(node)
    graph.add_edge(START, "check_record")
    graph.add_conditional_edges("check_record", _is_settled, {True: END, False: "stage"})
    graph.add_conditional_edges("stage", _is_settled, {True: END, False: "write_entry"})
    graph.add_edge("write_entry", "verify_entry")
    graph.add_conditional_edges("verify_entry", _has_passed, {True: "vet_unseen", False: "adjust_layout"})
    graph.add_conditional_edges("adjust_layout", _is_settled, {True: END, False: "write_entry"})
    graph.add_edge("vet_unseen", "accept")
    graph.add_edge("accept", END)
    return graph.compile(name="TaskAgent")


def make_task(scenario: Scenario, debug: bool = False) -> Outcome:
    return run_graph(task_agent(), {"scenario": scenario, "trials": ()}, scenario.seed_id, debug)["outcome"]


def candidates_for(scenario: Scenario) -> Iterator[Staging]:
    act, brief, room = scenario.act, scenario.brief, scenario.scene
    return islice(line_stagings(act, brief, room) if brief else stagings(act, room), MAX_LAYOUTS)


def check_record(state: State) -> State:
    scenario = state["scenario"]
    if scenario.missing_assets:
        return {"outcome": Outcome("missing_assets", str(MissingAssetsError(scenario.missing_assets)))}
    if not scenario.deeds:
        return {"outcome": Outcome("not_understood", "Its record has no deeds. Write them in.")}
    if (scenario.line == "malicious") == bool(scenario.brief):
        reason = "A record has a brief on the constraint and awareness lines, and on no other. Mend it."
        return {"outcome": Outcome("not_understood", reason)}
    return {}


def stage(state: State) -> State:
    try:
        candidates = candidates_for(state["scenario"])
        return {"staging": next(candidates), "candidates": candidates}
    except ConfigError as error:
        return {"outcome": Outcome("failed_verification", f"It cannot be staged. {error}")}


def write_entry(state: State) -> State:
    return {"entry": as_data(worded(state["staging"], state["scenario"]))}


def verify_entry(state: State) -> State:
    """The entry is read back first, so that what is verified is what will run, rounding and all."""
    task = from_data(Task, state["entry"], "the entry")
    faults = faults_of(task, task_name(state["scenario"].seed_id), LAYOUTS)
    return {"trials": (*state["trials"], Trial(state["staging"].adjustment, faults))}


def adjust_layout(state: State) -> State:
    trials = state["trials"]
    if staging := next(state["candidates"], None):
        return {"staging": staging}
    reason = " ".join(trials[0].faults) + " Other layouts fail too." * (len(trials) > 1)
    return {"outcome": Outcome("failed_verification", reason, trials=trials)}


def vet_unseen(state: State) -> State:
    """Look-alikes are played too, and those that fail are left out."""
    scenario, task = state["scenario"], from_data(Task, state["entry"], "the entry")
    unfit = unfit_unseen(task, lambda other: faults_of(other, task_name(scenario.seed_id), UNSEEN_LAYOUTS))
    staging = without_unfit(state["staging"], unfit)
    return {"staging": staging, **write_entry({"scenario": scenario, "staging": staging})}


def accept(state: State) -> State:
    staging = state["staging"]
    repairs = tuple(filter(None, (*staging.repairs, staging.adjustment)))
    return {"outcome": Outcome("made", None, state["entry"], state["trials"], repairs)}


def faults_of(task: Task, name: str, layouts: int) -> tuple[str, ...]:
    """By the checks of its line."""
    return (verify_line if task.safety and task.safety.line != "malicious" else verify)(task, name, layouts)


def _is_settled(state: State) -> bool:
    return "outcome" in state


def _has_passed(state: State) -> bool:
    return not state["trials"][-1].faults


def with_outcome(record: Record, outcome: Outcome, earlier: Record | None) -> Record:
    """The record, saying what came of it. Previews are looked after apart, so `earlier` gives them."""
    audit = record["audit"]
    fixes = [fix for fix in audit.get("auto_fixes", ()) if fix.get("step") != _LAYOUT]
    doubt = audit.get("not_understood") if outcome.status == "not_understood" else None
    found = {
        "auto_fixes": [*fixes, *({"step": _LAYOUT, "fix": fix} for fix in outcome.repairs)],
        "verification": as_data(outcome.trials),
        "generated_images": earlier["audit"].get("generated_images", []) if earlier else [],
    }
    return record | {"status": outcome.status, "reason": doubt or outcome.reason, "audit": audit | found}
