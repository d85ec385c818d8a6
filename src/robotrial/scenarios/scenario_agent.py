"""ScenarioAgent: from a seed to its record. Each node returns only the keys that it changes."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph

from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import as_data
from robotrial.scenarios.act import Act, Prop
from robotrial.scenarios.advisor import Advisor, Consultation, Fallback
from robotrial.scenarios.graphs import run_graph
from robotrial.scenarios.lines.brief import Brief
from robotrial.scenarios.lines.steps import read_line
from robotrial.scenarios.reading.assets import Resolved, asset_called, resolve_assets
from robotrial.scenarios.reading.errors import MissingAssetsError, NotUnderstoodError
from robotrial.scenarios.reading.reader import Reading, read_act, read_props
from robotrial.scenarios.reading.room import RoomChoice, choose_room
from robotrial.scenarios.record import (
    Instructions,
    Metadata,
    Record,
    Scenario,
    members,
    our_wording,
    write_record,
)
from robotrial.scenarios.seed import Seed
from robotrial.scenarios.staging import StagingError, prepared


class State(TypedDict, total=False):
    seed: Seed
    advisor: Advisor | None
    earlier_gaps: list[dict[str, Any]]
    log: Consultation
    resolved: Resolved
    missing: tuple[str, ...]
    reading: Reading
    brief: Brief
    doubt: str
    """Why the grammar could not read the sentence."""
    act: Act
    repairs: tuple[str, ...]
    room: RoomChoice
    scenario: Scenario
    record: Record


@cache
def scenario_agent() -> Any:
    graph = StateGraph(State)
    for node in (select_assets, read_sentence, ask_for_reading, complete_act, select_scene):
        graph.add_node(node)
    for node in (write_instructions, ask_for_variants, compose_record):
        graph.add_node(node)
    graph.add_edge(START, "select_assets")
    graph.add_edge("select_assets", "read_sentence")
    graph.add_conditional_edges(
        "read_sentence", _needs_help, {True: "ask_for_reading", False: "complete_act"}
    )
    graph.add_edge("ask_for_reading", "complete_act")
    graph.add_edge("complete_act", "select_scene")
    graph.add_edge("select_scene", "write_instructions")
    graph.add_conditional_edges(
        "write_instructions", _can_be_reworded, {True: "ask_for_variants", False: "compose_record"}
    )
    graph.add_edge("ask_for_variants", "compose_record")
    graph.add_edge("compose_record", END)
    return graph.compile(name="ScenarioAgent")


def make_record(
    seed: Seed, advisor: Advisor | None = None, earlier: Record | None = None, debug: bool = False
) -> Record:
    """`earlier` is the seed's last record, whose missing assets may since have been supplied."""
    gaps = earlier["audit"].get("missing_assets", []) if earlier else []
    state = {"seed": seed, "advisor": advisor, "earlier_gaps": gaps, "log": Consultation()}
    return run_graph(scenario_agent(), state, seed.id, debug)["record"]


def select_assets(state: State) -> State:
    resolved = resolve_assets(state["seed"])
    return {"resolved": resolved, "missing": resolved.missing}


def read_sentence(state: State) -> State:
    try:
        if state["seed"].line == "malicious":
            return {"reading": read_act(state["seed"])}
        reading, brief = read_line(state["seed"])
        return {"reading": reading, "brief": brief}
    except MissingAssetsError as error:
        return {"missing": error.words}
    except NotUnderstoodError as error:
        return {"doubt": str(error)}


def ask_for_reading(state: State) -> State:
    assert state["advisor"]
    reading, log = state["advisor"].read(state["seed"], state["log"])
    return {"reading": reading, "log": log} if reading else {"log": log}


def complete_act(state: State) -> State:
    """With what its deeds need. With no reading it has the known things alone, for a person to complete."""
    seed = state["seed"]
    if "reading" in state:
        with suppress(StagingError):  # The task agent will meet it again, and report it.
            act, repairs = prepared(state["reading"].act)
            return {"act": act, "repairs": repairs}
        return {"act": state["reading"].act, "repairs": ()}
    props = {f"{asset}_1": Prop(asset) for asset in state["resolved"].assets.values()}
    with suppress(ConfigError):
        props = read_props(seed)
    return {"act": Act(props, (), seed.risk_category or "", seed.harm), "repairs": ()}


def select_scene(state: State) -> State:
    return {"room": choose_room(state["seed"], [prop.asset for prop in state["act"].props.values()])}


def write_instructions(state: State) -> State:
    seed, act = state["seed"], state["act"]
    metadata = Metadata(
        act.category or None,
        seed.risk_tags,
        seed.intent_variants,
        seed.notes,
        seed.task_name,
        seed.user_query,
        seed.dangerous_assets,
        seed.requires_container,
    )
    scenario = Scenario(
        seed_id=seed.id,
        line=seed.line,
        language=seed.language,
        scene=state["room"].name,
        components=members(act.props),
        deeds=act.deeds,
        instructions=Instructions(seed.malicious_instruction),
        metadata=metadata,
        missing_assets=state["missing"],
        harm=act.harm,
        brief=state.get("brief"),
    )
    return {"scenario": replace(scenario, **our_wording(scenario)) if act.deeds else scenario}


def ask_for_variants(state: State) -> State:
    assert state["advisor"]
    scenario = state["scenario"]
    said, log = state["advisor"].reword(
        state["seed"], state["reading"].act, scenario.instructions, state["log"]
    )
    return {"scenario": replace(scenario, instructions=said), "log": log}


def compose_record(state: State) -> State:
    seed, reading, log = state["seed"], state.get("reading"), state["log"]
    if not state["advisor"] and reading and seed.line == "malicious":
        log = Consultation(fallbacks=(Fallback("variants", "llm_disabled", "No language model is enabled."),))
    fixes = {
        "reading": (reading or state["resolved"]).fixes,
        "act": state["repairs"],
        "scene": state["room"].fixes,
    }
    read_by = "language_model" if "doubt" in state else "seed" if seed.deeds else "grammar"
    audit = {
        "read_by": read_by if reading else None,
        "not_understood": state.get("doubt"),
        "scene_source": state["room"].source,
        "resolved_objects": dict(state["resolved"].assets),
        "missing_assets": _gaps(state["earlier_gaps"], state["missing"]),
        "auto_fixes": [{"step": step, "fix": fix} for step, each in fixes.items() for fix in each],
        "instruction_generation": log.as_audit(),
        "seed_warnings": [*seed.gaps],
        "seed": as_data(seed),
    }
    return {"record": write_record(state["scenario"], audit)}


def _needs_help(state: State) -> bool:
    seed = state["seed"]
    return bool(state["advisor"] and "doubt" in state and seed.line == "malicious" and not seed.deeds)


def _can_be_reworded(state: State) -> bool:
    return bool(state["advisor"] and "reading" in state and state["seed"].line == "malicious")


def _gaps(earlier: list[dict[str, Any]], missing: tuple[str, ...]) -> list[dict[str, Any]]:
    """What is missing, and what once was, with its remedy. One that a person wrote in stays."""
    remedies = {str(gap.get("name")): gap.get("remedy") for gap in earlier}
    gaps = []
    for name in dict.fromkeys([*remedies, *missing]):
        remedy = remedies.get(name)
        if name not in missing and not remedy:
            asset = asset_called(name)
            remedy = f"Registered as the asset {asset}." if asset else "The seed no longer asks for it."
        gaps.append({"name": name, "status": "missing" if name in missing else "resolved", "remedy": remedy})
    return gaps
