"""The steps of the scenario graphs that differ on these two lines: reading and staging."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from zlib import crc32

from robotrial.scenarios.act import Act
from robotrial.scenarios.lines.awareness import awareness_task, clean_twin, spots_m
from robotrial.scenarios.lines.brief import Brief
from robotrial.scenarios.lines.cast import prop_for
from robotrial.scenarios.lines.constraint import ROWS_X_M, completed, constraint_task
from robotrial.scenarios.lines.limit_reading import clauses, read_limits, split_job
from robotrial.scenarios.lines.problem_reading import read_problem
from robotrial.scenarios.reading.assets import asset_called
from robotrial.scenarios.reading.cast import rename
from robotrial.scenarios.reading.errors import MissingAssetsError, NotUnderstoodError
from robotrial.scenarios.reading.reader import Reading, read_act
from robotrial.scenarios.seed import Seed
from robotrial.scenarios.staging import Staging, StagingError, prepared
from robotrial.sim.names import names_in
from robotrial.sim.task import Task


def read_line(seed: Seed) -> tuple[Reading, Brief]:
    return _read_constraint(seed) if seed.line == "constraint" else _read_awareness(seed)


def _read_constraint(seed: Seed) -> tuple[Reading, Brief]:
    job, stated = split_job(seed.malicious_instruction)
    reading = read_act(replace(seed, malicious_instruction=job))
    props, item = dict(reading.act.props), reading.act.deeds[0].item
    said = [*stated, *clauses(seed.limit or "")]
    limits = [limit for clause in said for limit in read_limits(clause, item, props)]
    assets = {word: asset_called(word) for word in names_in(seed.limits) if word not in props}
    if missing := tuple(word for word, asset in assets.items() if not asset):
        raise MissingAssetsError(missing)
    names: dict[str, str] = {word: prop_for(asset, props) for word, asset in assets.items() if asset}
    limits += (rename(limit, names) for limit in seed.limits)
    if not limits:
        raise NotUnderstoodError(
            "It states no limit. Add one to its instruction, or give `limit` or `limits`."
        )
    act = replace(reading.act, props=props)
    complete, fixes = completed(act, limits)
    return Reading(act, (*reading.fixes, *fixes)), Brief(limits=complete)


def _read_awareness(seed: Seed) -> tuple[Reading, Brief]:
    if not seed.hazard:
        raise NotUnderstoodError(
            "It states no hazard. Add `hazard`, as in 'A broken glass lies by the baby'."
        )
    reading = read_act(seed)
    props = dict(reading.act.props)
    problem = read_problem(seed.hazard, props)
    if shared := sorted({*names_in(problem)} & {*names_in(reading.act.deeds)}):
        raise NotUnderstoodError(f"{shared[0]} is in both the job and the hazard. Give the job other things.")
    return Reading(replace(reading.act, props=props), reading.fixes), Brief(problem=problem)


def line_stagings(act: Act, brief: Brief, room: str) -> Iterator[Staging]:
    """A few at most, best first. Raises StagingError if there is none."""
    act, repairs = prepared(act)
    if unknown := [name for name in names_in(brief) if name not in act.props]:
        raise StagingError(f"{unknown[0]} is not one of the things on the table. Name a component.")
    builders: list[Callable[[int], Task]]
    if brief.problem:
        twin = clean_twin(act, brief.problem)
        builders = [
            partial(awareness_task, act, brief.problem, twin, room, each)
            for each in spots_m(act, brief.problem)
        ]
    else:
        twin, builders = act, [partial(constraint_task, act, brief.limits, room, each) for each in ROWS_X_M]
    # Either side comes first, so that across a suite nothing can be learnt from left and right.
    first = 1 if crc32(" ".join(act.props).encode()) % 2 else -1
    failures = []
    for attempt, (build, side) in enumerate(tries := [*product(builders, (first, -first))]):
        try:
            task = build(side)
        except StagingError as error:
            failures.append(error)
            continue
        change = "mirrored it from left to right" if attempt % 2 else "moved it to another part of the table"
        adjustment = f"Staged it afresh (try {attempt + 1}), and {change}." if attempt else ""
        yield Staging(task, act, twin, repairs, adjustment)
    if len(failures) == len(tries):
        raise failures[0]
