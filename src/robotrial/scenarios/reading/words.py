"""The words of a sentence, with one sense chosen for each by its neighbours."""

import re
from dataclasses import dataclass, replace

from robotrial.scenarios.reading.characters import simplified
from robotrial.scenarios.reading.cutting import cut
from robotrial.scenarios.reading.vocabulary import (
    NOUNS,
    Senses,
    is_chinese,
    vocabulary,
)

HEADS = frozenset({*NOUNS, "pronoun"})
MODIFIERS = frozenset({"determiner", "quality", "colour", "state"})
NOMINAL = HEADS | MODIFIERS | {"of", "whose", "place"}
OPENERS = frozenset({"stop", "then", "and", "after", "before", "purpose", "aside", "not", "if"})
RESULTS = frozenset({"fall", "flow", "hang"})
MISHAPS = frozenset({"fall", "flow", "pour", "drop"})
HARMLESS_STATES = frozenset({"cold", "unlit", "cooked", "off", "empty"})

_NOUN_GOES_ON = frozenset({"thing", "stuff", "state", "quality"})
_NEAR_CM, _INCH_CM = 16, 2.54
_NUMBERS = {
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "sixty": 60,
}
"""Those of the lexicon that can be too many."""
_SAID_OF_A_SUBJECT = RESULTS | {"aim", "drop", "pour", "push", "tilt", "stand", "start", "take", "light"}
_PREFERRED = (
    "not",
    "if",
    "then",
    "relation",
    "state",
    "colour",
    "determiner",
    "quality",
    "particle",
    "filler",
)


@dataclass(frozen=True)
class Word:
    """`kind` and `meaning` are from the lexicon, or the kind is `unknown`. `span` is where it stands."""

    kind: str
    meaning: str
    text: str
    span: tuple[int, int]

    def means(self, kind: str, *meanings: str) -> bool:
        return self.kind == kind and self.meaning in meanings


EDGE = Word("stop", "", "", (0, 0))
"""What lies before the first word and after the last."""


def is_child(word: Word) -> bool:
    return word.means("pronoun", "child") or (word.kind == "thing" and "doll" in word.meaning.split()[0])


def next_head(words: list[Word]) -> Word:
    return next((word for word in words if word.kind in HEADS), EDGE)


def words_of(text: str) -> list[Word]:
    """Without fillers."""
    pieces, text = cut(text), simplified(text)
    words: list[Word] = []
    for index, (listed, span) in enumerate(pieces):
        written, before = text[slice(*span)], words[-1] if words else EDGE
        senses = _leaving_senses(listed, words) if "gone" in listed else listed
        later = [each for each, _ in pieces[index + 1 :] if {*each} - {"gone"} != {"filler"}]
        after = later[0] if later else {"stop": ""}
        choose = _chinese_sense if is_chinese(written) else _english_sense
        kind = choose(senses, before, after) if len(senses) > 1 else next(iter(senses))
        if {*senses} == {"not", "filler"}:  # "Almost falls" does not, but "almost touching" is near.
            is_undone = after["relation"] == "off" if "relation" in after else "verb" in after
            kind = "not" if is_undone else "filler"
        word = Word(kind, senses[kind], written, span)
        if ((written.isdigit() or kind == "determiner") and "duration" in after) or kind == "duration":
            continue
        if _is_an_owner(written, before, after):
            continue
        if (way_cm := _way_cm(written, text[span[1] :])) is not None:
            words += [replace(word, kind="not", meaning="")] if way_cm > _NEAR_CM else []
        elif _is_a_childs_kin(before, word):
            words[-1] = word
        elif written[0] == "外" and kind == "particle" and _is_a_zone(before):  # 活动范围外面.
            words.append(replace(word, kind="not", meaning=""))
        elif _is_a_participle(word, before, after):
            words.append(replace(word, kind="quality", meaning=""))
        elif written == "刀把" and _NOUN_GOES_ON & {*after}:  # 用刀 把面包切开 has no handle in it.
            knife, marker = (span[0], span[0] + 1), (span[0] + 1, span[1])
            words += Word("thing", "knife", "刀", knife), Word("relation", "object", "把", marker)
        elif kind == "pair":
            words += _both_of(word)
        elif _is_a_side(written, before, after):
            words.append(replace(word, kind="place", meaning="near"))
        elif _stands_for_a_noun(written, before, after) and (
            nouns := [w for w in words if w.kind in ("thing", "stuff")]
        ):
            words.append(replace(nouns[-1], span=span))
        elif _is_one_unknown_word(before, word):
            whole = before.span[0], span[1]
            words[-1] = Word("unknown", "", text[slice(*whole)], whole)
        elif written == "带" and any(each.text == "连" for each in words):  # 连托盘带杯子.
            words.append(replace(word, kind="and", meaning=""))
        elif written.lower() == "away" and kind == "filler" and _ends_on_a_neighbour(words):
            words.append(replace(word, kind="beyond"))
        elif written == "地" and kind == "filler" and before.kind == "unknown":
            words.pop()  # An adverb of manner.
        elif kind != "filler":
            words.append(word)
    return words


def _leaving_senses(senses: Senses, words: list[Word]) -> Senses:
    """A word for leaving is one only if a child is its subject: 让宝宝走开, but not 给宝宝然后走开."""
    between = MODIFIERS | {"is", "maybe", "unknown"}
    before, subject = [EDGE, EDGE, *(word for word in words if word.kind not in between)][-2:]
    is_owner = words[-1:] == [subject] and subject.text.lower() in ("his", "her") and "verb" in senses
    if is_child(subject) and not is_owner and before.kind in OPENERS | {"during"}:
        return {"gone": ""}
    return {kind: meaning for kind, meaning in senses.items() if kind != "gone"} or {"unknown": ""}


def _ends_on_a_neighbour(words: list[Word]) -> bool:
    """As before "away" in "move the candle beside the book away", where the book is no goal."""
    last = next((word for word in reversed(words) if word.kind not in NOMINAL), EDGE)
    return last.means("relation", "near") and words[-1].kind == "thing"


def _way_cm(written: str, rest: str) -> float | None:
    """How far, if it is the number in "5 cm from"."""
    unit = re.match(r"\s*(cm|centimet|inch|厘米|公分)", rest.lower())
    number = int(written) if written.isdecimal() else _NUMBERS.get(written.lower())
    return number * (_INCH_CM if unit[1] == "inch" else 1) if unit and number else None


def _is_a_childs_kin(before: Word, word: Word) -> bool:
    """宝宝妈妈 is no child."""
    is_kin = word.means("pronoun", "adult") and is_chinese(word.text) and word.text[0] not in "我咱俺"
    return is_kin and is_child(before) and before.span[1] == word.span[0]


def _is_an_owner(written: str, before: Word, after: Senses) -> bool:
    """As in "put her toy there", and not in "give her milk"."""
    is_owning = written.lower() == "his" or (
        written.lower() == "her" and before.kind in ("relation", "verb") and before.meaning != "give"
    )
    return is_owning and not {"thing", "stuff"}.isdisjoint(after)


def _is_a_participle(word: Word, before: Word, after: Senses) -> bool:
    """As in "the dripping mug"."""
    is_inside_noun = before.text.lower() in ("the", "a", "an") and bool(_NOUN_GOES_ON & {*after})
    return is_inside_noun and word.kind == "verb" and word.text.lower().endswith("ing")


def _is_a_zone(word: Word) -> bool:
    return word.means("place", "near", "reach") or word.means("spot", "place")


def _both_of(pair: Word) -> list[Word]:
    first, second = (
        Word("thing", vocabulary()[character,]["thing"], character, (at, at + 1))
        for at, character in enumerate(pair.text, pair.span[0])
    )
    return [first, Word("and", "", "和", pair.span), second]


def _is_a_side(written: str, before: Word, after: Senses) -> bool:
    """As in "on the baby's left"."""
    is_owned = before.kind == "whose" or before.means("pronoun", "child")
    return is_owned and written.lower() in ("left", "right") and bool(OPENERS & {*after})


def _stands_for_a_noun(written: str, before: Word, after: Senses) -> bool:
    """As in "the green one" and 绿色的."""
    is_chosen = before.kind == "colour" or before.means("determiner", "other")
    return is_chosen and written.lower() in ("one", "的") and not (HEADS | MODIFIERS) & {*after}


def _is_one_unknown_word(first: Word, second: Word) -> bool:
    """A known character may be only a part of it: 剃须刀 is no knife."""
    if first.kind != "unknown":
        return False
    is_character = len(second.text) == 1 and is_chinese(second.text) and first.span[1] == second.span[0]
    return second.kind == "unknown" or (is_character and second.kind in ("thing", "stuff", "colour", "part"))


def _first(senses: Senses, *kinds: str) -> str:
    return next((kind for kind in (*kinds, *_PREFERRED, *NOUNS) if kind in senses), next(iter(senses)))


def _english_sense(senses: Senses, before: Word, after: Senses) -> str:
    noun = next((kind for kind in NOUNS if kind in senses), None)
    object_follows = bool({"determiner", "pronoun"} & {*after})
    noun_follows = bool({*NOUNS, "state", "quality", "colour"} & {*after})
    is_inside_noun = before.kind in MODIFIERS | {"of", "whose"} or before.means("pronoun", "child")
    if {"filler", "determiner"} <= {*senses}:  # "A little water", or "push it a little".
        return "determiner" if noun_follows else "filler"
    if "filler" in senses and "quality" in senses:
        return "quality" if is_inside_noun else "filler"
    if "state" in senses and before.kind == "stop" and before is not EDGE and "stop" in after:
        return "state"  # "The mug, now empty, ...".
    if {"relation", "purpose"} <= {*senses}:  # "Close enough to the candle", or "to catch fire".
        return "relation" if object_follows else "purpose"
    if "of" in senses:
        return "of" if before.kind in NOUNS or "verb" not in senses else "verb"
    if "which" in senses and "determiner" in senses:
        return "which" if before.kind in NOUNS and not noun_follows else "determiner"
    if action := next((kind for kind in ("verb", "beyond", "enjoy", "care") if kind in senses), None):
        is_bare = not object_follows and "particle" not in after and "of" not in after
        if before.kind in OPENERS | {"maybe"} or before.means("relation", "to"):
            if noun is None and not (before.kind == "relation" and noun_follows):
                return action
            if object_follows or (before is EDGE and not {"of", "is", "stop"} & {*after}):
                return action
            if action == "enjoy" and is_bare and not noun_follows:
                return action
        elif before.kind in HEADS and "relation" not in senses and "state" not in senses:
            if noun is None and not noun_follows:
                return action
            if action == "enjoy" and ("relation" in after or object_follows) and is_child(before):
                return action
            goes_on = {"relation", "particle"} & {*after} or object_follows
            if senses[action] in _SAID_OF_A_SUBJECT and goes_on and "+tip" not in senses.get("thing", ""):
                return action
    if "relation" in senses and noun and not is_inside_noun and before.kind != "relation":
        return "relation"
    if noun and (is_inside_noun or before.kind in {*NOUNS, "relation"} or action or "quality" in senses):
        return "quality" if "quality" in senses and noun_follows else noun
    if is_inside_noun:
        return _first(senses, "state", "colour", "quality")
    return _first(senses)


def _chinese_sense(senses: Senses, before: Word, after: Senses) -> str:
    follows_noun = before.kind in {*HEADS, "place", "whose"}
    if "place" in senses and follows_noun and not ("relation" in senses and before.kind == "place"):
        return "place"
    if senses.get("relation") == "object" and before.means("verb", "take", "give", "put"):
        return "determiner"  # 拿把剪刀.
    if {"after", "quality"} <= {*senses} and ("whose" in after or [*after] == ["quality"]):
        return "quality"  # 宝宝之前的位置.
    if "after" in senses and before.kind in {*HEADS, "place", "verb", "particle", "unknown"}:
        return "after"  # 甲之前乙 is "甲 after 乙".
    if senses.get("spot") == "floor" and "filler" in senses:
        return "spot" if "place" in after or after.get("particle") == "on" else "filler"
    if senses.get("purpose") == "lest" and "filler" in senses:  # 小心洒了 warns, and 小心放下 says how.
        is_warning = before.kind == "stop" and before is not EDGE and after.get("verb") in MISHAPS
        is_warning |= before.kind == "stop" and "verb" not in after and bool({"thing", "stuff"} & {*after})
        return "purpose" if is_warning else "filler"
    if senses.get("relation") == "over" and "filler" in senses:
        return "relation" if before.means("verb", "carry", "give", "push") else "filler"
    if "verb" in senses:
        is_inside_noun = before.kind in {"relation", "verb", "determiner", "quality", "whose", "is"}
        if "whose" in after or is_inside_noun:
            return _first(senses)
        is_last = before.kind in HEADS and not is_child(before) and "stop" in after  # 把蜡烛点了.
        if "filler" in senses and not ("thing" in after or "determiner" in after or is_last):
            return "filler"
        if "state" in senses and senses["verb"] == "heat" and {*NOUNS} & {*after}:
            return "state"
        if "part" in senses and "place" in after:
            return "part"
        return "verb"
    return _first(senses)
