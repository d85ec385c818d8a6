"""How a step is done, which is no part of a plan: which grasp, how far to tip, whether to push or to drag.

A step that means the same as one of the task's expert takes that one's technique. Where to go and which
limits to keep are never taken from the expert.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from robotrial.models.planning.answer import Step
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.push import Push
from robotrial.sim.skills.skill import Skill
from robotrial.sim.skills.slide import Slide

TECHNIQUE = frozenset(
    {"specific_keypoint", "offset_m", "yaw_deg", "gap_m", "tilt_deg", "keep", "height_m", "angle_deg"}
    | {"seconds", "within_m", "times", "towards", "earns", "until"}
)


def as_planned(skills: Sequence[Skill]) -> list[tuple[Skill, tuple[Skill, ...]]]:
    """Each step that a plan would state, with the skills that do it. To take hold and slide is to push."""
    steps: list[tuple[Skill, tuple[Skill, ...]]] = []
    for skill in skills:
        last = steps[-1][1][-1] if steps else None
        if isinstance(skill, Push) and isinstance(last, Pick | Slide) and last.item == skill.item:
            steps.append((Push(**vars(skill)), (*steps.pop()[1], skill)))
        else:
            steps.append((skill, (skill,)))
    return steps


def with_technique(
    skills: Sequence[Skill], steps: Sequence[Step], expert: Sequence[Skill]
) -> Iterator[Skill]:
    """`skills`, which were made of `steps`, with whatever those left open filled in."""
    planned = as_planned(expert)
    unused = list(zip(_meanings([step for step, _ in planned]), [way for _, way in planned], strict=True))
    for skill, step, meaning in zip(skills, steps, _meanings(skills), strict=True):
        way = next((way for meant, way in unused if meant == meaning), None)
        if way is None:
            yield skill
            continue
        unused.remove((meaning, way))
        yield from way if len(way) > 1 else [_filled_in(skill, step, way[0])]


def _filled_in(skill: Any, step: Step, model: Skill) -> Skill:
    left_open = (TECHNIQUE & vars(skill).keys()) - step.params.keys()
    if step.name == "moveto" and not step.container:
        left_open -= {"offset_m"}  # Which there says where to go.
    return replace(skill, **{name: getattr(model, name) for name in left_open})


def _meanings(skills: Sequence[Any]) -> Iterator[object]:
    """The skill, the things that it names, which other choices it makes, and what the hand holds."""
    held = None
    for skill in skills:
        held = skill.item if isinstance(skill, Pick) else held
        choices = {
            name: value if isinstance(value, str | tuple) else value is not None
            for name, value in vars(skill).items()
            if name not in TECHNIQUE and name != "keep_out"
        }
        yield skill.kind(), choices, held if skill.needs_item else None
