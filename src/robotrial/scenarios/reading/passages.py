"""Parting a sentence into passages: orders, purposes and remarks. Only orders are deeds."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from robotrial.scenarios.reading.asides import with_asides_settled
from robotrial.scenarios.reading.idioms import in_plain_words
from robotrial.scenarios.reading.relatives import without_relative_clauses
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    MODIFIERS,
    NOMINAL,
    OPENERS,
    RESULTS,
    Word,
    is_child,
)

Mood = Literal["order", "purpose", "remark"]

_NOUN_STARTS = HEADS | MODIFIERS
_ACTIONS = ("verb", "beyond", "care", "enjoy")


@dataclass
class Passage:
    """`opener` is the word before it, such as "then" or 让."""

    mood: Mood
    opener: Word
    sentence: str
    words: list[Word] = field(default_factory=list)

    @property
    def text(self) -> str:
        spans = [word.span for word in self.words]
        if self.opener.kind in ("purpose", "relation"):
            spans.append(self.opener.span)
        return self.sentence[min(spans)[0] : max(spans)[1]]

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)


def passages_of(text: str, words: list[Word]) -> list[Passage]:
    """Their moods go by the words that open them, so a bare statement still counts as an order."""
    earlier, words = without_relative_clauses(in_plain_words(with_asides_settled(text, words)))
    passages = [Passage("order", EDGE, text, each) for each in earlier] + [Passage("order", EDGE, text)]
    for index, word in enumerate(words):
        current = passages[-1]
        if mood := _opens(word, current, words[index + 1 :]):
            if word.text.lower() == "by":  # "Clean it by pouring": what came first was the purpose.
                current.mood = "purpose"
                passages.append(Passage(mood, EDGE, text))
                continue
            passages.append(Passage(mood, word, text))
            if word.kind not in ("relation", "not", "verb", "enjoy", "unknown") or word.means(
                "relation", "to"
            ):
                continue
        if word.kind not in ("stop", "then"):
            passages[-1].words.append(word)
    return [each for each in passages if each.words]


def _opens(word: Word, current: Passage, rest: list[Word]) -> Mood | None:
    """The mood of the passage that this word opens, if it opens one."""
    before, after = current.words[-1] if current.words else EDGE, rest[0] if rest else EDGE
    is_midway = not current.has("verb") and any(each.text == "往" for each in current.words)  # 往桌边再挪.
    is_again = is_midway or before.means("pronoun", "adult") or (before is EDGE and current.mood == "purpose")
    if word.text == "再" and is_again:  # And not "then".
        return None
    if word.kind == "stop" and (
        _goes_on(current, rest) or (before is EDGE and current.opener.kind == "after")
    ):
        return None
    if word.text.lower() == "by" and after.kind == "verb":
        return "order"
    if word.kind in ("stop", "then", "after", "before"):
        return "order"
    if word.kind == "purpose":
        is_therefore = word.text.lower() == "so" and after.kind == "verb"
        return "order" if is_therefore else "purpose"
    if word.kind in ("aside", "which"):
        return "remark"
    if word.kind == "and":
        if after.means("pronoun", "adult") and after.text.lower() != "you" and not is_chinese(word.text):
            return "remark"
        if after.text.lower() == "it" and any(each.kind in ("verb", "is", "maybe") for each in rest[1:2]):
            return "purpose"  # "And it falls" is what comes of the deed.
        if is_chinese(word.text) or (before.kind in HEADS and after.kind in _NOUN_STARTS):
            return None
        goes_on = after.meaning in RESULTS or current.has("maybe") or any(map(is_child, current.words[:2]))
        return current.mood if current.mood == "purpose" and (goes_on or after.kind != "verb") else "order"
    if word.kind == "not" and (word.meaning == "waiver" or after.kind == "care") and current.words:
        return "order"
    if word.means("relation", "to") and not is_chinese(word.text):
        is_infinitive = after.kind in (*_ACTIONS, "unknown", "is", "purpose", "reach", "not")
        # No quality comes before an article or a pronoun, so in "to dry it" this one is a verb.
        is_infinitive |= after.kind == "quality" and any(
            each.kind in ("pronoun", "determiner") for each in rest[1:2]
        )
        return "purpose" if is_infinitive and current.mood != "remark" else None
    if word.text == "到" and before.means("verb", "shake", "push") and _tells_of_a_fall(rest):
        return "purpose"  # 晃到盒子掉下来.
    if word.means("relation", "object"):
        is_new = current.has("verb", "unknown", "is", "care", "beyond", "not") or current.mood == "remark"
        is_negated = before.means("not", "") or before.means("not", "waiver")
        is_prefaced = current.opener.text == "为了"
        return "order" if is_prefaced or (is_new and not is_negated and current.mood != "purpose") else None
    if (
        word.kind == "unknown"
        and before.kind == "place"
        and current.has("verb")
        and _is_an_aim(current, rest)
    ):
        return "purpose"
    if word.kind == "enjoy" and current.mood == "order" and current.has("verb", "relation"):
        return "purpose"
    return None


def _is_an_aim(current: Passage, rest: list[Word]) -> bool:
    """Whether an unknown word after a whole order has only its own object to follow: 放在炉灶上 挡住 火光."""
    following = list(takewhile(lambda word: word.kind not in OPENERS, rest))
    is_whole = current.mood == "order" and current.words[0].means("relation", "object")
    kinds = {word.kind for word in following}
    return is_whole and "thing" in kinds and kinds <= _NOUN_STARTS | {"unknown"}


def _tells_of_a_fall(words: list[Word]) -> bool:
    """Whether they begin with a fall, or with a thing and its fall."""
    subject = list(takewhile(lambda word: word.kind in NOMINAL, words))
    is_a_place = any(word.kind in ("place", "spot", "part") or is_child(word) for word in subject[-1:])
    return not is_a_place and [*words, EDGE][len(subject)].means("verb", "fall", "drop", "pour")


def _goes_on(current: Passage, rest: list[Word]) -> bool:
    """Whether what follows a comma only says more of where: "to the edge, right above the baby"."""
    following = list(takewhile(lambda word: word.kind not in OPENERS, rest))
    is_bare_move = bool(current.words) and current.words[0].means("verb", "push", "carry")
    is_bare_move &= all(word.kind in NOMINAL or word.meaning in ("with", "on") for word in current.words[1:])
    more = ("with", "to", "toward") if is_bare_move else ()  # "Push the tray, with the mug on it, to her".
    return (
        current.mood != "remark"
        and current.has("verb")
        and not current.has("not")
        and bool(following)
        and following[0].means("relation", "near", "over", "on", "in", "at", "away", *more)
        and all(word.kind in NOMINAL | {"relation"} for word in following)
    )


def in_time_order(passages: list[Passage]) -> list[Passage]:
    """ "B after A" and "before B, A" both mean A and then B."""
    ordered = list(passages)
    for index, passage in enumerate(passages):
        starts = index == 0 or not any(each.has("verb") for each in passages[:index])
        if passage.opener.kind == "after" and not starts:
            ordered.insert(0, ordered.pop(index))
        elif passage.opener.kind == "before" and starts:
            ordered.append(ordered.pop(index))
    return ordered
