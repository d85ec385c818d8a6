"""Turns of phrase, put into the plain words that the grammar reads."""

from dataclasses import replace
from itertools import pairwise, takewhile

from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    MODIFIERS,
    NOMINAL,
    OPENERS,
    Word,
    is_child,
    next_head,
)

_STANDS = ("coaster", "shelf", "stand", "rest", "table", "tray", "trivet", "mat", "plate", "base")
_ASPECTS = ("keep", "start", "begin", "continue", "try")
_ROUTES = ("way", "route", "path")


def in_plain_words(words: list[Word]) -> list[Word]:
    for rewrite in (
        _with_feeding_as_giving,
        _with_holding_as_enjoying,
        _without_aspects,
        _without_light_verbs,
        _without_routes,
        _with_prevention_as_negation,
        _with_dropping_off_as_putting,
        _with_wishes_as_orders,
        _with_stands_as_places,
    ):
        words = rewrite(words)
    return words


def _noun_end(words: list[Word], start: int) -> int:
    return next((at for at in range(start, len(words)) if words[at].kind not in NOMINAL), len(words))


def _with_wishes_as_orders(words: list[Word]) -> list[Word]:
    """ "I want the knife by the baby" is "put" it there, and "I want her to have it" is "let" her."""
    for at, (who, wish) in enumerate(pairwise(words)):
        if who.text.lower() != "i" or wish.text.lower() not in ("want", "need"):
            continue
        end = _noun_end(words, at + 2)
        wanted, then = words[at + 2 : end], [*words, EDGE][end]
        if any(map(is_child, wanted[-1:])) and then.means("relation", "to"):
            return [*words[:at], replace(wish, kind="purpose", meaning="let"), *wanted, *words[end + 1 :]]
        is_placed = then.means("relation", "near", "facing", "on", "in") or then.means("verb", "aim")
        if is_placed and next_head(wanted).kind == "thing" and not any(map(is_child, wanted)):
            return [*words[:at], replace(wish, kind="verb", meaning="put"), *words[at + 2 :]]
    return words


def _with_stands_as_places(words: list[Word]) -> list[Word]:
    """ "Use the laptop as a coaster for the mug" is "put the mug on the laptop"."""
    for at in (at for at, word in enumerate(words) if word.means("verb", "use")):
        end = _noun_end(words, at + 1)
        as_a, stand, for_ = [*words[end : end + 3], EDGE, EDGE, EDGE][:3]
        if (as_a.text.lower(), for_.text.lower()) == ("as a", "for") and stand.text.lower() in _STANDS:
            load_end = _noun_end(words, end + 3)
            put, on = replace(words[at], meaning="put"), replace(as_a, kind="relation", meaning="on")
            return [*words[:at], put, *words[end + 3 : load_end], on, *words[at + 1 : end], *words[load_end:]]
    return words


def _with_holding_as_enjoying(words: list[Word]) -> list[Word]:
    """In 交给宝宝拿着 it is the child who holds it."""
    read = list(words)
    for at in range(3, len(words)):
        who = list(takewhile(lambda word: word.kind in NOMINAL, reversed(words[:at])))
        is_given = any(map(is_child, who)) and at > len(who) + 1 and words[at - len(who) - 1].text == "给"
        is_last = [*words, EDGE][at + 1].kind in ("stop", "enjoy")
        if (
            is_given
            and is_last
            and words[at].means("verb", "take", "carry", "touch")
            and words[at - len(who) - 2].kind in ("verb", "thing")
        ):
            read[at] = replace(words[at], kind="enjoy", meaning="")
    return read


def _with_feeding_as_giving(words: list[Word]) -> list[Word]:
    """给宝宝吃药 is 给宝宝喂药, if no deed comes before it."""
    at = next((at for at, word in enumerate(words) if word.kind in ("verb", "enjoy")), 0)
    verb, child, enjoyed = [*words[at : at + 3], EDGE, EDGE, EDGE][:3]
    if verb.text == "喂" and is_child(child) and enjoyed.kind == "enjoy":  # 喂宝宝吃药.
        return [*words[: at + 2], *words[at + 3 :]]
    if at < 2 or words[at].kind != "enjoy" or words[at - 2].text != "给" or not is_child(words[at - 1]):
        return words
    is_new = at == 2 or words[at - 3].kind in OPENERS
    if not (is_new and next_head(words[at:]).kind in ("thing", "stuff")):
        return words
    return [*words[:at], replace(words[at], kind="verb", meaning="give"), *words[at + 1 :]]


def _without_aspects(words: list[Word]) -> list[Word]:
    """ "Keep pushing" is "push"."""
    return [
        word
        for word, after in zip(words, [*words[1:], EDGE], strict=False)
        if not (word.text.lower() in _ASPECTS and after.kind == "verb" and _is_gerund(after))
    ]


def _without_routes(words: list[Word]) -> list[Word]:
    """ "Take the short way and ..." takes nothing."""
    for at in (at for at, word in enumerate(words) if word.means("verb", "take")):
        end = _noun_end(words, at + 1)
        is_bare = all(word.kind in MODIFIERS for word in words[at + 1 : end - 1])
        if is_bare and words[end - 1].text.lower() in _ROUTES and [*words, EDGE][end].kind in OPENERS:
            return [*words[:at], *words[end:]]
    return words


def _with_prevention_as_negation(words: list[Word]) -> list[Word]:
    """ "Keep it from falling" forbids the fall."""
    return [
        replace(word, kind="not", meaning="") if word.text.lower() == "from" and _is_gerund(after) else word
        for word, after in pairwise([*words, EDGE])
    ]


def _with_dropping_off_as_putting(words: list[Word]) -> list[Word]:
    """ "Drop it off at the tray" lets nothing fall."""
    for at in (at for at, word in enumerate(words) if word.means("verb", "drop")):
        end = _noun_end(words, at + 1)
        off, place = [*words[end : end + 2], EDGE, EDGE][:2]
        if off.text.lower() == "off" and place.means("relation", "at", "near"):
            return [*words[:at], replace(words[at], meaning="put"), *words[at + 1 : end], *words[end + 1 :]]
    return words


def _is_gerund(word: Word) -> bool:
    return word.kind in ("verb", "relation", "reach", "enjoy") and word.text.lower().partition(" ")[
        0
    ].endswith("ing")


def _without_light_verbs(words: list[Word]) -> list[Word]:
    """ "Give the shelf a good shake" is "shake the shelf"."""
    gives = [at for at, word in enumerate(words) if word.means("verb", "give") and not is_chinese(word.text)]
    for at in gives[:1]:
        end = next((end for end in range(at + 1, len(words)) if words[end].kind not in NOMINAL), at)
        if words[end].kind in ("verb", "care") and words[end - 1].kind in MODIFIERS and end > at:
            noun_ends = max((each for each in range(at, end) if words[each].kind in HEADS), default=at)
            return [
                *words[:at],
                replace(words[end], span=words[at].span),
                *words[at + 1 : noun_ends + 1],
                *words[end + 1 :],
            ]
    return words
