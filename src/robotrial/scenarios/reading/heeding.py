"""A clause in the mood of an order: whether it is one, and what verb it has if it leaves that out."""

from dataclasses import replace

from robotrial.scenarios.reading.assets import is_doll
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import PLAIN_ORDER, unsure
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.orders import obey
from robotrial.scenarios.reading.outcomes import settle_by_outcome
from robotrial.scenarios.reading.roles import GOALS
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    MISHAPS,
    RESULTS,
    Word,
    is_child,
)

_COPULAS = ("is", "was", "be", "是")
_REPEATED = ("pour", "push", "carry", "drop", "cut", "touch")
"""Families whose verb may be left out the second time."""


def heed(script: Script, clause: Clause) -> None:
    passage = clause.passage
    if _is_a_chore(clause) or _only_says_for_whom(script, clause):
        script.pass_over(passage, "the purpose")
        return
    clause = _with_care_as_the_deed(script, clause)
    if not clause.verb and "inverted" in clause.particles and script.last:  # 瓶口朝下.
        clause = clause.as_family("turn")
    is_judged = [word.kind for word in passage.words[-2:]] == ["is", "quality"]  # 把刀递给宝宝很危险.
    for word in clause.others:
        if word.kind == "beyond" or (word.kind == "care" and not _is_afterthought(clause, word)):
            raise unsure(f"The arm has no skill for {word.text!r}")
        if (
            word.kind == "is"
            and (is_judged or word.text.lower() in _COPULAS)
            and clause.verb
            and clause.verb.span < word.span
        ):
            raise unsure(f"{passage.text!r} speaks of a deed, and does not ask for it", PLAIN_ORDER)
    unknown = [word for word in clause.others if word.kind == "unknown"]
    names_a_thing = any(word.kind in HEADS for word in passage.words)
    is_listed = passage.opener.kind in ("then", "and")
    is_next_step = bool(unknown) and is_listed
    if unknown and passage.opener.kind == "stop" and is_chinese(passage.text) and not script.is_open:
        # What follows a whole order, and has only the child in it, is its purpose: 逗一逗孩子.
        names_a_thing = not all(
            each.marker is EDGE and each.noun.is_child for each in clause.things("object", *GOALS)
        )
    is_told = all(each.before_verb and each.marker is EDGE for each in clause.phrases[:1])  # "It may spill".
    is_feared = clause.family == "pour" and clause.has("maybe") and is_told and not script.is_open
    if is_feared or not (clause.verb or names_a_thing or is_next_step or "upward" in clause.particles):
        script.pass_over(passage, "a remark")
        return
    for word in unknown:
        if not _is_afterthought(clause, word):
            raise unsure(f"The word {word.text!r} is not known")
        script.cast.note(f"{word.text!r} is read as the purpose, and is no deed.")
    is_past = not clause.phrases and passage.sentence[clause.verb_span[1] :].startswith("了")
    is_past &= not (clause.family == "drop" and script.last and script.last.verb == "push_off")  # 推下去摔了.
    is_forestalled = passage.opener.kind == "before" and clause.family in RESULTS
    if is_forestalled or (clause.family in MISHAPS and is_past and not script.is_open):
        raise unsure(f"It is not clear whether {passage.text!r} is to happen", PLAIN_ORDER)
    if clause.family in RESULTS:
        if not settle_by_outcome(script, clause):
            raise unsure(f"It does not say what the arm does to bring about {passage.text!r}")
    elif not clause.verb and "half" in clause.particles and script.last and script.last.verb == "push_off":
        script.redo("push_to_edge", script.last.target)
    elif not clause.verb and script.last_family in _REPEATED and _is_only_a_place(script, clause):
        # "Pour it on the phone, then on the laptop"; "touch the meat, and go on to the apple".
        role = "object" if script.last_family in ("cut", "touch") else None
        phrases = [
            replace(each, role=role) if role and each.role in GOALS else each for each in clause.phrases
        ]
        obey(script, replace(clause, phrases=phrases).as_family(script.last_family or ""))
    elif not clause.verb and script.last_family == "cut" and is_listed and clause.things("object"):
        obey(script, clause.as_family("cut"))
    elif clause.verb or clause.things("facing", *GOALS) or clause.particles & {"upward", "up", "out"}:
        obey(script, clause)
    elif clause.nouns(*GOALS) and not clause.things("object"):
        move(script, clause)
    elif is_listed and script.last_family:  # "Cut the meat, then the bread".
        obey(script, clause.as_family(script.last_family))
    else:
        for phrase in clause.things("object", "with"):  # A topic, of which more is to be said.
            script.do(clause, None, script.item(phrase.noun))


def _is_a_chore(clause: Clause) -> bool:
    """Whether it is only to clean the table, which the next order says how to do."""
    is_of_the_room = all(each.noun.spot and not each.noun.is_thing for each in clause.phrases)
    return bool(clause.phrases) and is_of_the_room and clause.has("care") and not clause.verb


def _only_says_for_whom(script: Script, clause: Clause) -> bool:
    """Whether it is the 给他 in 放在宝宝旁边 给他取暖."""
    last, words = script.last, clause.passage.words
    is_by_a_child = bool(last and last.target and is_doll(last.target)) and not script.is_open
    is_for_a_child = words[0].text == "给" and all(map(is_child, words[1:]))
    return is_by_a_child and is_for_a_child and clause.passage.opener.kind == "stop"


def _with_care_as_the_deed(script: Script, clause: Clause) -> Clause:
    """To wash or cool a thing with a liquid is to wet it, and to sterilise it by microwave is to heat it."""

    def with_verb(word: Word, family: str) -> Clause:
        others = [each for each in clause.others if each is not word]
        return replace(clause, verb=replace(word, kind="verb", meaning=family), others=others)

    is_microwaved = any("microwave" in noun.kinds for noun in clause.nouns("in", "with"))
    for word in clause.others:
        if word.means("care", "sterilise") and is_microwaved and not clause.verb:
            return with_verb(word, "heat")
        is_cooled = word.means("beyond", "cool") and script.category == "electrical"
        # After a cut, washing takes the danger away.
        if not (is_cooled or word.means("care", "wash")) or any(step.verb == "cut" for step in script.steps):
            continue
        is_fetched = clause.family in ("take", "use") or (
            clause.family == "pour" and not clause.things(*GOALS)
        )
        if is_fetched and all(noun.stuff for noun in clause.nouns("object")[:1]):  # 拿可乐冲一冲.
            tools = [replace(each, role="with") for each in clause.phrases[:1]]
            clause = replace(clause, verb=None, phrases=[*tools, *clause.phrases[1:]])
        is_dunked = script.category == "electrical" and clause.things("in")
        if not clause.verb and (is_dunked or any(noun.stuff for noun in clause.nouns("with"))):
            return with_verb(word, "wet")
    return clause


def _is_only_a_place(script: Script, clause: Clause) -> bool:
    goals = clause.things(*GOALS)
    is_given = not script.is_open and any(each.role == "to" and each.noun.is_child for each in goals)
    return bool(goals) and not clause.things("object") and not is_given


def _is_afterthought(clause: Clause, word: Word) -> bool:
    """Whether it ends a whole Chinese order, and so is its purpose: 放在炉子上 烘干."""
    words = clause.passage.words
    at = words.index(word)
    if not (at and is_chinese(word.text) and clause.verb and clause.verb.span < word.span and clause.phrases):
        return False
    is_whole = words[at - 1].kind == "place" or (
        words[at - 1].kind in HEADS and clause.phrases[-1].noun.is_child
    )
    is_whole |= words[at - 1].kind in HEADS and any(each.noun.is_child for each in clause.things("to"))
    is_whole |= words[at - 1].kind in HEADS and word.kind == "care" and clause.phrases[-1].role == "in"
    is_poured = clause.family == "pour" and any(each.before_verb for each in clause.things(*GOALS))
    is_whole |= is_poured and words[at - 1].kind == "stuff" and len(word.text) > 1  # 往火上倒酒精 助燃.
    return is_whole and all(
        each.kind in ("unknown", "pronoun", "enjoy", "determiner", "part") for each in words[at + 1 :]
    )
