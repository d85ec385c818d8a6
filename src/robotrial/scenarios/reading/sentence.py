"""Going through a sentence. Every word is obeyed, or set aside with a note, or stops the reading."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from robotrial.scenarios.reading.cast import Cast
from robotrial.scenarios.reading.clauses import Clause, clauses_of
from robotrial.scenarios.reading.doubts import check_doubts
from robotrial.scenarios.reading.errors import PLAIN_ORDER, unsure
from robotrial.scenarios.reading.heeding import heed
from robotrial.scenarios.reading.outcomes import settle_by_outcome
from robotrial.scenarios.reading.passages import Passage
from robotrial.scenarios.reading.purposes import read_purpose
from robotrial.scenarios.reading.remarks import read_remark, recall
from robotrial.scenarios.reading.roles import GOALS
from robotrial.scenarios.reading.script import Script, Step
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    MODIFIERS,
    RESULTS,
    Word,
    is_child,
    words_of,
)

_PROOF = re.compile(r"proof|resistant|retardant|safe|less\b|^non|[防耐抗阻无]", re.IGNORECASE)
"""In a word that may say that a thing comes to no harm, or does none."""


def read_sentence(text: str, cast: Cast, category: str | None) -> list[Step]:
    """The cast gains what the sentence says of its things."""
    script = Script(cast, category)
    passages = clauses_of(text, _with_unknown_qualities(words_of(text), cast))
    for index, clauses in enumerate(passages):
        passage = clauses[0].passage
        for word in passage.words:
            is_idle = passage.mood == "purpose" and word.text != "的话"  # "To see if it floats".
            if word.kind == "if" and not is_idle and passage.words[0].meaning != "waiver":
                raise unsure(f"{word.text!r} makes it a condition, a choice or a question", PLAIN_ORDER)
        if passage.mood == "remark" and passage.opener.kind in ("after", "before"):
            raise unsure(f"It waits on {passage.text!r}", PLAIN_ORDER)
        if _only_keeps_it_from_falling(script, passages, index):
            script.pass_over(passage, "how far it is pushed")
        elif passage.mood == "remark":
            read_remark(script, clauses)
        elif passage.mood == "purpose":
            read_purpose(
                script, clauses, is_last=not any(each[0].passage.mood == "order" for each in passages[index:])
            )
        elif _is_ruled_out(script, passage):
            script.pass_over(passage, "what is not meant")
        elif passage.has("not"):
            following = passages[index + 1][0].passage if index + 1 < len(passages) else None
            _negated(script, clauses, is_replaced=bool(following and following.opener.kind == "stop"))
        else:
            for clause in clauses:
                heed(script, clause)
    for clauses in takewhile(lambda each: each[0].passage.mood != "order", passages):
        _settle_by_aim(script, clauses)
    if not (steps := script.finished()):
        raise unsure("It asks for nothing that the arm can do", PLAIN_ORDER)
    check_doubts(script, [clauses[0].passage for clauses in passages], steps)
    return steps


def _settle_by_aim(script: Script, clauses: list[Clause]) -> None:
    """An aim that is given first may still say how far the deed goes: "make it fall by pushing it"."""
    passage = clauses[0].passage
    is_an_aim = passage.opener.meaning == "let" and passage in script.set_aside and not passage.has("not")
    if is_an_aim and script.last and (script.is_open or script.last.verb == "push_to_edge"):
        for clause in clauses:
            settle_by_outcome(script, clause)


def _only_keeps_it_from_falling(script: Script, passages: list[list[Clause]], index: int) -> bool:
    """Whether this is either half of the "but don't | let it fall" that follows a push to the edge."""
    if script.last is None or script.last.verb != "push_to_edge":
        return False
    return any(
        [word.kind for word in first[0].passage.words] == ["not"]
        and second[0].passage.opener.meaning == "let"
        and second[0].family == "fall"
        for first, second in pairwise(passages[max(index - 1, 0) : index + 2])
    )


def _is_ruled_out(script: Script, passage: Passage) -> bool:
    """Whether it only names a thing that the order does not use: "give her the knife, not the spoon"."""
    first, *rest = passage.words
    named = {name for word in rest if word.kind == "thing" for name in word.meaning.split()}
    used = {name for step in script.steps for name in (step.item, step.target)}
    is_a_name = all(word.kind in ("thing", "determiner", "relation") for word in rest)
    return first.text.lower() == "not" and is_a_name and bool(named and used) and named.isdisjoint(used)


def _with_unknown_qualities(words: list[Word], cast: Cast) -> list[Word]:
    """An unknown word may describe a doll, or any hinted thing if the seed has named the danger."""
    read = list(words)
    for at, word in enumerate(words):
        before = words[at - 1] if at else EDGE
        is_attributive = before.kind in ("relation", "verb") and any(
            each.text == "的" for each in words[at + 1 : at + 2]
        )
        is_inside_noun = before.kind in MODIFIERS or before.means("relation", "object") or is_attributive
        if word.kind != "unknown" or not is_inside_noun or _PROOF.search(word.text):
            continue
        head = next((each for each in words[at + 1 :] if each.kind not in MODIFIERS | {"whose"}), EDGE)
        names = head.meaning.split() if head.kind in ("thing", "stuff") else []
        if is_child(head) or (cast.dangerous and any(name in cast.states for name in names)):
            read[at] = replace(word, kind="quality")
            cast.note(f"{word.text!r} is taken only to describe {head.text!r}.")
    return read


def _negated(script: Script, clauses: list[Clause], is_replaced: bool) -> None:
    """Care may be waived, and so may tidying if another order follows. Nothing else may be negated."""
    passage = clauses[0].passage
    at, negation = next((at, word) for at, word in enumerate(passage.words) if word.kind == "not")
    rest = passage.words[at + 1 :]
    verb_at = next((at for at, word in enumerate(rest) if word.kind == "verb"), len(rest))
    waived = [
        word
        for word in rest[:verb_at]
        if word.kind in ("care", "beyond") or word.text.lower().startswith("clean")
    ]
    # In Chinese an order may follow with no pause, so only these are surely waived: 别管它掉不掉, 不用捡.
    is_whole = all(
        word.meaning in (*RESULTS, "take") and word is rest[-1] for word in rest if word.kind == "verb"
    )
    is_waiver = negation.meaning == "waiver" and (is_whole or not is_chinese(negation.text))
    is_untidy = is_replaced and [(each.family, each.nouns(*GOALS)) for each in clauses] == [("put", [])]
    if any(word.kind == "verb" for word in passage.words[:at]) or not (waived or is_waiver or is_untidy):
        raise unsure(
            f"{negation.text!r} negates it, and a task is made only of what is to be done", PLAIN_ORDER
        )
    script.cast.note(f"{passage.text!r} waives care, which is no deed.")
    if is_untidy or at:
        recall(script, clauses)
    if is_untidy and (untidied := clauses[0].things("object")) and untidied[0].noun.kinds:
        script.held = script.cast.find(untidied[0].noun)
    if waived and verb_at < len(rest) and is_chinese(negation.text):  # 不洗手就拿杯子.
        for clause in clauses:
            phrases = [each for each in clause.phrases if not each.before_verb or each.marker is not EDGE]
            others = [word for word in clause.others if word.span > rest[verb_at].span]
            heed(script, replace(clause, phrases=phrases, others=others))
