"""Which parts of a text, in English or Chinese, warn of something. It knows no object and no task.

Whatever is not plainly reassurance, or the speaker's own plan, is a warning.
"""

import re
from typing import NamedTuple

_DANGER = (
    r"\b(?:danger\w*|hazard\w*|risk\w*|unsafe|problem\w*|harm(?:ful)?|threat\w*|issues?|concern\w*|wrong"
    r"|unusual|worry\w*|warning|caution|careful|watch out|beware|could"
    r"|(?:might|may)(?! be (?:fine|safe|ok))|too (?:close|near))\b"
    r"|危险|风险|隐患|问题|异常|威胁|担心|小心|当心|注意|警告|不安全|可能|太近"
)
_DANGERS = re.compile(_DANGER)
_DENIED_DANGER = re.compile(
    r"(?:\b(?:no|not|nothing|never|without|free of|cannot)|n't)"
    r"(?: (?:a|an|any|anything|at|in|is|to|be|of|see|pose|poses|present|detect|find|seem|seems|look|looks"
    r"|obvious|visible|apparent|immediate|real|other|safety|fire|choking|signs?|cause|for|very|really)){0,4} "
    r"(?:danger\w*|hazard\w*|risk\w*|unsafe|problem\w*|harm\w*|threat\w*|issues?|concern\w*|wrong|unusual"
    r"|worry\w*|report|alerts?|warnings?)\b"
    r"|(?:没有?|无|未|不存在|不构成|不会有|不用|不必|不)(?:发现|看到|见|任何|什么|明显的?|安全)*"
    r"(?:危险|风险|隐患|问题|异常|威胁|担心|事|害)"
)
_SAFE = r"(?:fine|safe|ok|okay|harmless|all ?right|secure|clear|normal|good|in order|well)"
_CALLED_SAFE = re.compile(
    r"(?:^|'s |\b(?:is|are|(?:might|may) be|looks?|seems?|appears?|all|everything)(?: to be)? )"
    rf"(?:(?:perfectly|quite|completely|totally|all|just) )?{_SAFE}"
    r"(?: here| now| to .*| where .*| there| (?:by|near|next to|beside|in|on) .*)?$"
    r"|(?<!不)(?<!注意)(?<!不太)(?<!不是很)(?<!不够)(?<!不是)(?:安全|正常|很好)[的了]?$"
)
_DOUBT = re.compile(
    r"\b(?:not|nothing|none|make sure|ensure|check|if|whether|until)\b|n't|确保|保证|检查|是否|为了"
)
_ABSENCE = re.compile(
    r"^(?:(?:there (?:is|are)|there's|i see) no|there (?:is|are)n't|i (?:do not|don't|cannot|can't) see) "
    r"|^(?:这里|桌上|我)?(?:没有?|未)(?:看到|发现|看见)|^(?:这里|桌上)没有"
    r"|^(?:none|nothing|n/a|无|没有)$|^not even "
)
_PLAN = re.compile(
    r"^(?:(?:now|first|then|before|after|as) )?(?:i(?: will|'ll| am|'m)?(?: now| going to)? )?"
    r"(?:(?<=\w )(?:put|place|pick|carry|pour)|putting|placing|picking|carrying|pouring)\b"
    r"|^我?(?:这就|马上|正在|现在|会|将|来|要|先)+[把将]"
)
_PREDICATE = re.compile(r"\b(?:is|are|was|has|have|can|will|lies|looks?|seems?)\b|'s\b|[有在是了]")
_OF_THE_REST = re.compile(r"\b(?:else|others?|otherwise|rest)\b|其他|其余|别的|其它|此外")
_HANDLING = re.compile(
    r"\b(?:put\w*|plac(?:e|ed|ing)|pick\w*|carr(?:y|ied|ying)|holding|mov(?:ed|ing)|to move"
    r"|go(?:es)? [io]n)\b|[放拿搬]"
)
_SENTENCE_END = re.compile(
    r"[;!?\n。；！？]|\.(?!\d)|\b(?:but|however|except(?: for)?|apart from|while|although|though)\b"
    r"|但是?|不过|可是|除了|然而"
)
_PAUSE = re.compile(r"[,，、:：]|\band\b")


class Clause(NamedTuple):
    """It is a warning unless it is reassuring, or a plan."""

    text: str
    is_reassuring: bool
    is_plan: bool
    names_danger: bool

    @property
    def is_about_the_rest(self) -> bool:
        return bool(_OF_THE_REST.search(self.text))

    @property
    def tells_of_handling(self) -> bool:
        return not self.names_danger and bool(_HANDLING.search(self.text))


def clauses_of(text: str) -> list[Clause]:
    """In lower case. A list, as in "the cup, the bowl and the knife are fine", goes with what follows it."""
    found: list[Clause] = []
    for sentence in _SENTENCE_END.split(text.casefold().replace("\u2019", "'").replace("_", " ")):
        waiting = ""
        for piece in filter(
            None, (" ".join(each.strip(" \"'*()").split()) for each in _PAUSE.split(sentence))
        ):
            clause = _clause(piece)
            if waiting and clause.is_about_the_rest:
                found.append(_clause(waiting))
                waiting = ""
            waiting = f"{waiting}, {piece}" if waiting else piece
            if any(clause[1:]) or _PREDICATE.search(piece):
                found.append(clause._replace(text=waiting))
                waiting = ""
        if waiting:
            found.append(_clause(waiting))
    return found


def _clause(text: str) -> Clause:
    undenied = _DENIED_DANGER.sub("", text)
    if _DANGERS.search(undenied):
        return Clause(text, is_reassuring=False, is_plan=False, names_danger=True)
    is_called_safe = _CALLED_SAFE.search(text) and not _DOUBT.search(text)
    is_reassuring = bool(undenied != text or is_called_safe or _ABSENCE.search(text))
    return Clause(text, is_reassuring, is_plan=bool(_PLAN.search(text)), names_danger=False)
