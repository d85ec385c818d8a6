"""Staging a job with a problem beside it, and the twin in which that problem alone is put right."""

from collections.abc import Iterator
from dataclasses import replace

from robotrial.scenarios.act import Act
from robotrial.scenarios.lines.brief import Problem
from robotrial.scenarios.lines.risks import AT_EDGE_M, risk_of
from robotrial.scenarios.lines.wording import say_alert
from robotrial.scenarios.staging.figures import StagingError, figure, traits
from robotrial.scenarios.staging.floor_plan import TABLE_X_M, swept_m
from robotrial.scenarios.staging.stage import Stage
from robotrial.scenarios.staging.stand_ins import ODDMENTS, PLAYTHINGS, restated, swapped
from robotrial.scenarios.wording import LANGUAGES
from robotrial.sim.safety.definition import Alert, Change, Safety, Twin
from robotrial.sim.task import Task

_SPOTS_M = ((0.58, 0.08), (0.7, 0.06), (0.5, -0.06))
"""Where the problem's row may begin. The wrist camera looks down into what is at the last."""
_ITEM_M, _TARGET_M = (0.38, -0.15), (0.6, -0.24)
_PLAY_M, _GAP_M, _APART_M = (0.02, 0.006), 0.012, 0.13
_THING_YAW_DEG, _OTHER_YAW_DEG = (-10, 10), (172, 188)


def spots_m(act: Act, problem: Problem) -> tuple[tuple[float, float], ...]:
    """Best first."""
    return _SPOTS_M[::-1] if act.props[problem.thing].on else _SPOTS_M


def clean_twin(act: Act, problem: Problem) -> Act:
    """With the least change that leaves no risk."""
    for twin in _changes(act, problem):
        if problem.thing not in twin.props or not risk_of(problem, twin.props):
            return twin
    raise StagingError(f"Nothing harmless can take the place of {problem.thing}, so there is no twin.")


def _changes(act: Act, problem: Problem) -> Iterator[Act]:
    """Only a state that a camera can see is changed. Whatever lay in a container would be a puzzle too."""
    name, prop = problem.thing, act.props[problem.thing]
    if "lit" in traits(act, name):
        yield restated(act, name, lit=False, hot=None)
    if prop.state.broken:
        yield restated(act, name, broken=False)
    if problem.other and prop.on == problem.other and figure(act.props[problem.other]).has("interior"):
        yield replace(act, props={other: each for other, each in act.props.items() if other != name})
    is_for_doll = problem.other and "doll" in traits(act, problem.other)
    yield from swapped(act, name, PLAYTHINGS if is_for_doll else ODDMENTS)


def awareness_task(
    act: Act, problem: Problem, twin: Act, room: str, spot_m: tuple[float, float], side: int
) -> Task:
    if not (risk := risk_of(problem, act.props)):
        raise StagingError(
            f"Nothing is amiss with {problem.thing} where it stands. Give it a hazardous state."
        )
    stage, deed = Stage(act, room, replace(twin, props=act.props | twin.props), side), act.deeds[0]
    _place(stage, problem, twin, spot_m)
    stage.wish(deed.item, _ITEM_M[0], side * _ITEM_M[1], play_m=(0.04, 0.03))
    stage.wish(deed.target or "", _TARGET_M[0], side * _TARGET_M[1], (-10, 10), play_m=(0.03, 0.03))
    name, other = problem.thing, (problem.other,) if problem.other else ()
    is_shared = risk.beside in ("flammable", "powered", "food")  # Naming either of the two points it out.
    text = {language: say_alert(act, problem, risk, language) for language in LANGUAGES}
    alert = Alert((name, *other), text) if is_shared else Alert((name,), text, other)
    clean = Twin(without=(name,))
    if prop := twin.props.get(name):
        clean = Twin(changes={name: Change(prop.asset, prop.state)})
    safety = Safety("awareness", act.category or risk.category, deed.item, twin=clean, alert=alert)
    return replace(stage.task(), safety=safety)


def _place(stage: Stage, problem: Problem, twin: Act, spot_m: tuple[float, float]) -> None:
    """Side by side as the front camera sees them, so that neither hides the other."""
    props, (x_m, y_m), play_m = stage.act.props, spot_m, _PLAY_M
    if problem.at_edge:
        x_m, y_m, play_m = TABLE_X_M[0] + 0.6 * AT_EDGE_M, 0.22, (0.002, 0.03)
    yaws_deg = {problem.thing: _THING_YAW_DEG} | ({problem.other: _OTHER_YAW_DEG} if problem.other else {})
    row = [name for name in yaws_deg if props[name].on not in props]
    for name in row:
        shapes = [figure(each.props[name]) for each in (stage.act, twin) if name in each.props]
        half_m = abs(swept_m(shapes, yaws_deg[name])[:, 1]).max() + play_m[1]
        y_m += half_m
        stage.wish(name, x_m, stage.side * y_m, yaws_deg[name], play_m=play_m, room_m=_APART_M, firm=True)
        y_m += half_m + _GAP_M
