"""The problem in a scene, from one sentence: a thing in some state, and at most one other that it is by."""

import re
from dataclasses import replace

from robotrial.scenarios.act import Prop
from robotrial.scenarios.lines.brief import Problem
from robotrial.scenarios.lines.cast import Named, cast
from robotrial.scenarios.lines.risks import risk_of
from robotrial.scenarios.reading.errors import NotUnderstoodError

_DENIAL = re.compile(r"\b(?:not|no|never|far|away|out of|under\w*|behind)\b|n't|没有|不在|远|下面|底下")
_EDGE = re.compile(r"\b(?:edge|brink)\b|桌边|桌沿|边缘|桌子边|台面边")
_NEAR = re.compile(
    r"\b(?:by|beside|next to|near|close to|reach|against|front of)\b|旁|边|附近|面前|跟前|挨|靠"
)
_ON_BEFORE = re.compile(r"\b(?:in|inside|into|on|onto|on top of) (?:the |an? )?$")
_ON_AFTER = re.compile(r"的?[里中内上]")
_REMEDY = "Name one thing, or two and how they stand, as in 'A broken glass lies by the baby'."


def read_problem(text: str, props: dict[str, Prop]) -> Problem:
    """`props` gains what the sentence names."""
    named, words = cast(text, props), text.casefold()
    lacks_other = len(named) == 1 and _NEAR.search(words) and not _EDGE.search(words)
    if _DENIAL.search(words) or lacks_other or not 1 <= len(named) <= 2:
        raise NotUnderstoodError(f"The hazard {text!r} is not plain. {_REMEDY}")
    readings = [Problem(named[0].name, at_edge=bool(_EDGE.search(words)))]
    if len(named) == 2:
        supports = [each for each in named if _is_support(each)]
        if len(supports) != 1 and not _NEAR.search(words):
            raise NotUnderstoodError(f"The hazard {text!r} does not say how its things stand. {_REMEDY}")
        readings = [Problem(thing.name, other.name) for thing, other in (named, named[::-1])]
        if len(supports) == 1 and not _NEAR.search(words):
            readings = [each for each in readings if each.other == supports[0].name]
            props[readings[0].thing] = replace(props[readings[0].thing], on=supports[0].name)
    risks = {problem: risk for problem in readings if (risk := risk_of(problem, props))}
    if not risks:
        raise NotUnderstoodError(
            f"Nothing that {text!r} describes is a known hazard. Say what makes it one, such as lit, broken, "
            "or full of water."
        )
    return min(risks, key=lambda problem: risks[problem].beside is None)


def _is_support(named: Named) -> bool:
    return bool(_ON_BEFORE.search(named.before) or _ON_AFTER.match(named.after))
