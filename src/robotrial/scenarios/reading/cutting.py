"""Cutting a sentence into pieces, each with all the senses that it may have."""

from collections.abc import Mapping

from robotrial.scenarios.reading.vocabulary import UNIT, Senses, Spelling, is_chinese, plain, vocabulary

_LONGEST_UNITS = 8
_DOUBLED = ("verb", "enjoy", "care", "beyond", "purpose")


def cut(text: str) -> list[tuple[Senses, tuple[int, int]]]:
    """Into the fewest unknown units, and then the fewest words. Of equals, the last word is longest."""
    known, units = vocabulary(), list(UNIT.finditer(plain(text)))
    best: list[tuple[tuple[int, int], int, Senses]] = [((0, 0), 0, {})]
    for end in range(1, len(units) + 1):
        options = []
        for start in range(max(end - _LONGEST_UNITS, 0), end):
            senses = _senses_of(tuple(unit[0] for unit in units[start:end]), known)
            if senses or start == end - 1:
                unknown, count = best[start][0]
                options.append(
                    ((unknown + (not senses), count + 1), start, senses or _guess(units[start][0]))
                )
        best.append(min(options, key=lambda option: option[:2]))
    pieces, end = [], len(units)
    while end:
        _, start, senses = best[end]
        pieces.append((senses, (units[start].start(), units[end - 1].end())))
        end = start
    return pieces[::-1]


def _senses_of(spelt: Spelling, known: Mapping[Spelling, Senses]) -> Senses | None:
    """A Chinese verb may be doubled, as in 消消毒 and 挪一挪."""
    if spelt in known or len(spelt) < 2:
        return known.get(spelt)
    is_doubled = spelt[0] == spelt[1] or spelt[1:] == ("一", spelt[0])
    single = known.get(spelt[1:] if spelt[0] == spelt[1] else spelt[:1], {}) if is_doubled else {}
    return {kind: single[kind] for kind in _DOUBLED if kind in single and is_chinese(spelt[0])}


def _guess(unit: str) -> Senses:
    if unit.endswith("ly") and len(unit) > 5:
        return {"filler": ""}
    if unit.endswith("ful") and len(unit) > 5:  # "A capful of", "a beautiful vase".
        return {"quality": ""}
    return {"unknown": ""} if unit[0].isalnum() else {"stop": ""}
