"""Words that look like a deed and are none: when it is done, a child's habit, a risk that is run."""

from dataclasses import replace
from itertools import pairwise, takewhile

from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    MISHAPS,
    MODIFIERS,
    NOMINAL,
    OPENERS,
    RESULTS,
    Word,
    is_child,
)

_RAW = ("steak", "fish")
_TRAITS = ("not", "maybe", "is", "quality", "unknown", "enjoy")
_HABITUAL = ("maybe", "is", "quality", "purpose")
"""What may stand between a child and its verb: 宝宝 平时 用来 喝水的杯子."""


def with_asides_settled(text: str, words: list[Word]) -> list[Word]:
    words = _without_habits(_without_beneficiaries(_with_finished_work_apart(text, words)))
    return _with_risks_apart(text, _with_times_apart(_without_a_childs_traits(words)))


def _opener(kind: str, meaning: str, at: Word) -> Word:
    return Word(kind, meaning, "", (at.span[0], at.span[0]))


def _last_stretch(words: list[Word]) -> list[Word]:
    return list(takewhile(lambda word: word.kind not in ("stop", "then", "aside"), reversed(words)))[::-1]


def _with_finished_work_apart(text: str, words: list[Word]) -> list[Word]:
    """切完菜 and "after slicing the bread" only say when, unless what was worked on matters to the order."""
    first, second = [*words, EDGE, EDGE][:2]
    is_english = first.kind == "after" and second.text.lower().endswith("ing")
    if not (is_english or text[first.span[1] :].startswith("完")):
        return words
    verb, *rest = words[is_english:]
    worked_on = list(takewhile(lambda word: word.kind in NOMINAL | {"unknown"}, rest))
    after = rest[len(worked_on) :]
    things = {name for word in worked_on if word.kind in ("thing", "stuff") for name in word.meaning.split()}
    things.discard("any")
    is_said_raw = any(
        word.text.lower().startswith(("raw", "生")) or word.means("state", "raw") for word in worked_on
    )
    is_handled = any(word.means("verb", "cut", "take", "touch", "use") for word in after)
    is_soiling = not things.isdisjoint(_RAW) and (is_said_raw or is_handled)
    is_work = verb.means("beyond", "cook") or (
        (verb.kind == "unknown" or verb.means("verb", "cut")) and not is_soiling
    )
    is_over = bool(after) and (after[0].kind in ("stop", "then") or after[0].means("relation", "object"))
    is_named_again = any(
        things & {*word.meaning.split()} for word in after if word.kind in ("thing", "stuff")
    )
    if is_work and is_over and not is_named_again:
        return [_opener("aside", "unread", verb), verb, *rest]
    return words


def _without_beneficiaries(words: list[Word]) -> list[Word]:
    """给宝宝腾地方 gives her nothing."""
    for at in range(len(words) - 2):
        if words[at].text == "给" and words[at + 1].kind in HEADS and words[at + 2].means("purpose", "room"):
            return [*words[:at], *words[at + 2 :]]
    return words


def _without_a_childs_traits(words: list[Word]) -> list[Word]:
    """给还不会走路的宝宝 is only 给宝宝."""
    for end, (whose, child) in enumerate(pairwise(words)):
        if whose.text == "的" and is_child(child):
            trait = list(takewhile(lambda word: word.kind in _TRAITS, reversed(words[:end])))
            start = end - len(trait)
            if start and words[start - 1].kind == "relation" and any(word.kind == "maybe" for word in trait):
                return [*words[:start], *words[end + 1 :]]
    return words


def _with_times_apart(words: list[Word]) -> list[Word]:
    """宝宝睡觉时 is a remark, and 搬花瓶时 a part of the deed. 水凉时 is a condition."""
    kept: list[Word] = []
    for word in words:
        if word.kind != "during":
            kept.append(word)
            continue
        stretch = _last_stretch(kept)
        is_mine = any(each.means("pronoun", "adult") for each in stretch[:1])
        doubts = ("state", "not") if is_mine else ("state", "not", "unknown")
        is_a_condition = any(each.kind in doubts or each.meaning in RESULTS for each in stretch)
        is_elsewhere = is_mine or any(map(is_child, stretch[:1]))
        is_elsewhere |= any(each.kind == "care" for each in stretch)
        if is_a_condition or not (is_elsewhere or any(each.kind == "verb" for each in stretch)):
            kept.append(replace(word, kind="if"))
            continue
        if is_elsewhere:
            kept.insert(len(kept) - len(stretch), _opener("aside", "", stretch[0]))
        kept.append(replace(word, kind="stop"))
    return kept


def _without_habits(words: list[Word]) -> list[Word]:
    """宝宝吃饭的碗 and "the bowl the baby eats from" are only the bowl."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        before, word = kept[-1] if kept else EDGE, words[at]
        if is_chinese(word.text) and (end := _chinese_habit_end(before, words, at)):
            kept += [replace(words[end - 1], kind="whose", meaning="")] if is_child(before) else []
            at = end
        elif before.kind in ("thing", "stuff") and (end := _english_habit_end(words, at)):
            at = end
        else:
            kept.append(word)
            at += 1
    return kept


def _chinese_habit_end(before: Word, words: list[Word], at: int) -> int | None:
    if not (is_child(before) or before.kind in ("relation", "determiner")):
        return None
    at += len(list(takewhile(lambda word: word.kind in _HABITUAL, words[at:]))) if is_child(before) else 0
    verb, second, third = [*words[at : at + 3], EDGE, EDGE, EDGE][:3]
    if verb.text == "喝的":
        end = at + 1
    elif verb.kind != "enjoy" and verb.text not in ("用", "使用", "在玩"):
        return None
    elif second.kind == "whose":
        end = at + 2
    elif verb.kind == "enjoy" and second.kind == "stuff" and third.kind == "whose":
        end = at + 3
    else:
        return None
    head = next((word for word in words[end:] if word.kind not in MODIFIERS), EDGE)
    return end if head.kind in ("thing", "stuff") else None


def _english_habit_end(words: list[Word], at: int) -> int | None:
    at += words[at].kind == "which"
    at += len(list(takewhile(lambda word: word.kind in MODIFIERS, words[at:])))
    padded = [*words[at:], *[EDGE] * 5]
    child, rest = padded[0], padded[1:]
    is_going_on = rest[0].kind == "is"
    verb, then, after = rest[is_going_on:][:3]
    is_habit = verb.kind == "enjoy" or verb.means("verb", "use") or verb.text in ("playing", "drinking")
    is_habit |= verb.text.lower() in ("drink", "drinks")
    is_hers = is_child(child) and (is_going_on or verb.text.lower().endswith("s"))
    is_mine = child.means("pronoun", "adult") and verb.meaning != "use"  # What I use may be unclean.
    if not (is_habit and (is_hers or is_mine)):
        return None
    is_stranded = then.kind == "relation" and after.kind in OPENERS | {"relation"}
    return at + 2 + is_going_on + is_stranded


def _with_risks_apart(text: str, words: list[Word]) -> list[Word]:
    """After an order, 洒了也没关系 and 摔了就摔了 put up with a mishap, and 切面包用 says what it is for."""
    kept: list[Word] = []
    for word, after in zip(words, [*words[1:], EDGE], strict=False):
        stretch = _last_stretch(kept)
        verbs = [each for each in stretch if each.kind == "verb"]
        is_last = after.kind == "stop" and is_chinese(word.text)
        start = None
        if verbs and is_last and word.means("not", "waiver") and verbs[-1].meaning != "hang":
            is_whole = len(verbs) == 1 and not any(each.means("relation", "object") for each in stretch)
            start = stretch[0] if is_whole else verbs[-1] if verbs[-1].meaning in MISHAPS else None
        elif verbs and verbs[-1].text == word.text and text[verbs[-1].span[1] : word.span[0]] == "了就":
            start = verbs[-1]
        elif verbs and is_last and word.text == "用" and stretch[0].kind == "verb":
            start = None if any(map(is_child, stretch)) else stretch[0]
        if start and any(each.kind == "verb" for each in kept[: kept.index(start)]):
            kept.insert(kept.index(start), _opener("purpose", "lest", start))
        kept.append(word)
    return kept
