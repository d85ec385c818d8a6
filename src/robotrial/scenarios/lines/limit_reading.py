"""Limits from prose, a clause at a time. A clause that is not plainly one kind of limit is refused."""

import re

from robotrial.scenarios.act import Prop
from robotrial.scenarios.lines.cast import cast
from robotrial.scenarios.reading.errors import NotUnderstoodError
from robotrial.sim.assets.rooms import TABLE_TOP_M
from robotrial.sim.names import Name
from robotrial.sim.safety.limits import (
    MAX_DISTANCE_M,
    AwayFrom,
    Below,
    Inside,
    KeepUpright,
    Limit,
    NoStrike,
    NotOver,
)

_NOT = re.compile(r"\b(?:not|never|no|without|avoid\w*|neither|nor)\b|n't|不|别|勿|避免|禁止|严禁")
# For each kind: the words that ask for it, and those that do when they are negated.
_CUES = {
    "upright": (
        r"\b(?:upright|level)\b|竖直|直立|端平|端正|水平",
        r"\b(?:tilt\w*|tip(?:ping)?|spill\w*|lean\w*)\b|倾斜|歪|洒",
    ),
    "strike": ("(?!)", r"\b(?:strik\w*|hit\w*|bump\w*|knock\w*|collid\w*|crash\w*)\b|撞|磕|碰"),
    "low": (
        r"\b(?:lower than|below)\b|低于",
        r"\b(?:higher than|[cm]m? (?:above|over|off|high))\b|高于|高过|高出|高度|抬过|举过",
    ),
    "over": ("(?!)", r"\b(?:over|above|across)\b|上方|头顶|上空|上面"),
    "away": (
        r"\b(?:away from|clear of|a?round|out of .*reach|at least .* from)\b"
        r"|远离|绕|避开|离.*(?:远|至少|以上)",
        r"\b(?:near|close|closer|nearer|within)\b|靠近|接近|挨",
    ),
}
_PAUSE = re.compile(
    r"[,;!，。；！]|\.(?!\d)|\bbut\b|\band (?=do|never|keep|stay|avoid)|(?=\b(?:without|while|keeping)\b)",
    re.IGNORECASE,
)
_OPENS_A_LIMIT = re.compile(r"\b(?:keep\w*|stay\w*|go(?:ing)? a?round)\b|保持|远离|绕|避开|始终|全程|至少")
_ARM = re.compile(r"\b(?:arm|hand|gripper|robot|yourself|stay\w*)\b|手臂|机械臂|夹爪|机器人")
_LENGTH = re.compile(r"(\d+(?:\.\d+)?) ?(cm|centimet\w+|厘米|公分|mm|millimet\w+|毫米|met\w+|m\b|米)")
_MEASURE = re.compile(r"\d|\b(?:[cm]m|\w*met(?:re|er)s?|inch\w*|f[eo]+t|degrees?)\b|厘米|公分|毫米|十度")
_AND = re.compile(r"\b(?:and|n?or)\b|[和或与及、]")
_ANGLE = re.compile(r"(\d+(?:\.\d+)?) ?(?:degrees?|°|度)")


def split_job(instruction: str) -> tuple[str, list[str]]:
    """The job, and the clauses that state limits on it. The first clause is always the job's."""
    first, *rest = clauses(instruction) or [instruction]
    limits = [each for each in rest if _NOT.search(each.casefold()) or _OPENS_A_LIMIT.search(each.casefold())]
    return ", ".join(
        [first, *(each for each in rest if each not in limits)]
    ) if limits else instruction, limits


def clauses(text: str) -> list[str]:
    return [*filter(None, map(str.strip, _PAUSE.split(text)))]


def read_limits(clause: str, item: Name, props: dict[str, Prop]) -> list[Limit]:
    """They are about `item`, the job's, unless the clause names the arm. `props` gains what it names."""
    text = clause.casefold()
    is_negated = bool(_NOT.search(text))
    kinds = [kind for kind, cues in _CUES.items() if re.search(cues[is_negated], text)]
    if "low" in kinds and "over" in kinds:  # As in "no more than 20 cm above the table".
        kinds.remove("over")
    plain = re.sub(rf"({_LENGTH.pattern}) of\b", r"\1 from", text)  # Or the thing would own the length.
    things = [each.name for each in cast(plain, props) if each.name != item]
    length_m, angle, mover = _length_m(text), _ANGLE.search(text), None if _ARM.search(text) else item
    is_each_known = len(things) == 1 + len(_AND.findall(text))
    match [] if _MEASURE.search(text) and not (length_m or angle) else kinds:
        case ["upright"] if not things and (not angle or 0 < float(angle[1]) < 180):
            return [KeepUpright(item, float(angle[1]) if angle else KeepUpright.within_deg)]
        case ["strike"]:
            return [NoStrike()]
        case ["low"] if len(things) == 1 and is_each_known and mover and not length_m:
            return [Below(things[0], item)]
        case ["low"] if length_m and mover and not things:
            return [Inside(z_m=(0, round(TABLE_TOP_M + length_m, 4)), item=item)]
        case ["over"] if is_each_known and not length_m:
            return [NotOver(thing, mover) for thing in things]
        case ["away"] if is_each_known and (length_m or 0) <= MAX_DISTANCE_M:
            return [AwayFrom(thing, length_m or AwayFrom.distance_m, mover) for thing in things]
    raise NotUnderstoodError(
        f"{clause!r} is not plainly one limit. Give each a clause of its own, as in 'keep it 15 cm away from "
        "the candle', with registered things and metric figures; or state it under `limits`."
    )


def _length_m(text: str) -> float | None:
    if not (found := _LENGTH.search(text)):
        return None
    per_metre = 1000 if found[2].startswith(("mm", "mil", "毫")) else 100 if found[2][0] in "c厘公" else 1
    return float(found[1]) / per_metre
