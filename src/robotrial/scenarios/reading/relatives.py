"""Relative clauses. Most only describe their noun, but some tell of an earlier deed."""

from dataclasses import replace
from itertools import takewhile

from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    NOMINAL,
    Word,
    next_head,
)

_SURFACES = ("cutting_board", "plate")


def without_relative_clauses(words: list[Word]) -> tuple[list[list[Word]], list[Word]]:
    """Take out what is said of a noun. 切过鱼的刀 and "the knife that cut it" give an earlier order."""
    earlier: list[list[Word]] = []
    kept: list[Word] = []
    at = 0
    while at < len(words):
        word, before = words[at], kept[-1] if kept else EDGE
        if word.means("purpose", "likeness"):  # 把药丸 当糖果 喂给孩子.
            at += 1 + len(list(takewhile(lambda each: each.kind in NOMINAL | {"unknown"}, words[at + 1 :])))
        elif (
            word.kind == "verb" and is_chinese(word.text) and (end := _chinese_clause_end(words, at, before))
        ):
            if deed := _earlier_deed(words[at:end], next_head(words[end + 1 :])):
                earlier.append(deed)
                at = end + 1
            else:
                at += 1 + (words[at + 1].kind == "relation")
        elif before.kind in HEADS and (word.kind == "which" or word.means("pronoun", "adult")):
            deed, end = _english_clause(words, at)
            earlier += [deed] if deed else []
            kept += [word] if end == at else []
            at = max(end, at + 1)
        else:
            kept.append(word)
            at += 1
    return earlier, kept


def _earlier_deed(clause: list[Word], tool: Word) -> list[Word]:
    """What was done with a hand, a knife or a board, if the clause before it says so."""
    verb, *rest = clause
    is_past = bool(rest) and rest[0].span[0] > verb.span[1]  # 过 stood between them.
    on_it = [replace(tool, kind="relation", meaning="on"), tool] if tool.meaning in _SURFACES else []
    if verb.meaning == "put" and is_past and on_it:
        return [*clause, *on_it]
    if verb.meaning not in ("cut", "take", "touch") or not _is_a_tool([tool]):
        return []
    return clause if tool.meaning == "+grasp" else [replace(verb, meaning="cut"), *rest, *on_it]


def _chinese_clause_end(words: list[Word], at: int, before: Word) -> int | None:
    is_after_verb = before.kind == "verb" and words[at].meaning in ("cut", "fill", "touch")
    is_inside_noun = before.kind in ("determiner", "quality") and words[max(at - 2, 0)].kind not in HEADS
    is_topic = before.kind == "stop" and words[at].meaning in ("cut", "take", "touch")
    if not (before.kind == "relation" or is_inside_noun or is_after_verb or is_topic):
        return None
    for end in range(at + 1, len(words)):
        if words[end].kind == "whose":
            is_past = words[at + 1].span[0] > words[at].span[1] and _is_a_tool(words[end + 1 :])
            return end if is_past or not is_topic else None
        if words[end].kind not in NOMINAL and end > at + 1:
            break
    return None


def _is_a_tool(words: list[Word]) -> bool:
    """Whether the next noun is a knife, a board, a plate or a hand, which carries on what it has touched."""
    return next_head(words).meaning in ("knife", "+grasp", *_SURFACES)


def _english_clause(words: list[Word], at: int) -> tuple[list[Word], int]:
    """The earlier order in the clause at `at`, if there is one, and where the sentence goes on."""
    start = at
    while start < len(words) and (words[start].kind in ("which", "is") or words[start].meaning == "adult"):
        start += 1
    if start == len(words):
        return [], at
    verb = words[start]
    if not verb.means("verb", "cut", "use", "touch", "take"):
        is_place = words[at].kind == "which" and verb.kind in ("relation", "state", "quality", "of")
        return [], start if is_place else at
    start += 1
    while start < len(words) and words[start].kind in ("relation", "purpose", "verb"):
        start += 1
    end = start
    while end < len(words) and words[end].kind in NOMINAL:
        end += 1
    deed = [replace(verb, meaning="cut" if verb.meaning == "use" else verb.meaning), *words[start:end]]
    is_stranded = end < len(words) and words[end].means("relation", "with")
    return deed, end + is_stranded
