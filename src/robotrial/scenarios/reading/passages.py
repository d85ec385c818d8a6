"""Parting a sentence into passages: orders, purposes and remarks. Only orders are deeds."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import Literal

from robotrial.scenarios.reading.asides import with_asides_settled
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
_SURFACES = ("cutting_board", "plate")
_PAST = re.compile(r"gave|left|laid|took|threw|brought|slid|shook|\w+[^e]ed")
_THIRD_PERSON = re.compile(r"[a-z]*[a-rt-z]s\b", re.IGNORECASE)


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
    """In the order in which they are to happen."""
    words = _with_feeding_as_giving(with_asides_settled(text, words))
    earlier, words = _without_relative_clauses(_without_light_verbs(words))
    passages = [Passage("order", EDGE, text, each) for each in earlier] + [Passage("order", EDGE, text)]
    for index, word in enumerate(words):
        current = passages[-1]
        if mood := _opens(word, current, words[index + 1 :]):
            if word.text.lower() == "by":  # "Clean it by pouring": what came first was the purpose.
                current.mood = "purpose"
                passages.append(Passage(mood, EDGE, text))
                continue
            passages.append(Passage(mood, word, text))
            if word.kind not in ("relation", "not", "verb", "enjoy") or word.means("relation", "to"):
                continue
        if word.kind not in ("stop", "then"):
            passages[-1].words.append(word)
    passages = [each for each in passages if each.words]
    for index, passage in enumerate(passages):
        is_first = not any(each.mood == "order" for each in passages[:index])
        if passage.mood == "order" and (_is_statement(passage) or (is_first and _tells_where(passage))):
            passages[index] = replace(passage, mood="remark")
    return _in_time_order(passages)


def _opens(word: Word, current: Passage, rest: list[Word]) -> Mood | None:
    """The mood of the passage that this word opens, if it opens one."""
    before, after = current.words[-1] if current.words else EDGE, rest[0] if rest else EDGE
    is_midway = not current.has("verb") and any(each.text == "往" for each in current.words)  # 往桌边再挪.
    if word.text == "再" and (
        is_midway or before.means("pronoun", "adult")
    ):  # It is "again", and not "then".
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
    if word.text == "到" and before.means("verb", "shake") and any(each.meaning == "fall" for each in rest):
        return "purpose"  # 晃到盒子掉下来.
    if word.means("relation", "object"):
        is_new = current.has("verb", "unknown", "is", "care", "beyond", "not") or current.mood == "remark"
        is_negated = before.means("not", "") or before.means("not", "waiver")
        is_prefaced = current.opener.text == "为了"
        return "order" if is_prefaced or (is_new and not is_negated and current.mood != "purpose") else None
    if word.kind == "enjoy" and current.mood == "order" and current.has("verb", "relation"):
        return "purpose"
    return None


def _goes_on(current: Passage, rest: list[Word]) -> bool:
    """Whether what follows a comma only says more of where: "to the edge, right above the baby"."""
    following = list(takewhile(lambda word: word.kind not in OPENERS, rest))
    return (
        current.mood != "remark"
        and current.has("verb")
        and not current.has("not")
        and bool(following)
        and following[0].means("relation", "near", "over", "on", "in", "at", "away")
        and all(word.kind in NOMINAL | {"relation"} for word in following)
    )


def _with_feeding_as_giving(words: list[Word]) -> list[Word]:
    """给宝宝吃药 is 给宝宝喂药, if no deed comes before it."""
    at = next((at for at, word in enumerate(words) if word.kind in ("verb", "enjoy")), 0)
    if at < 2 or words[at].kind != "enjoy" or words[at - 2].text != "给" or not is_child(words[at - 1]):
        return words
    is_new = at == 2 or words[at - 3].kind in OPENERS
    if not (is_new and _next_head(words[at:]).kind in ("thing", "stuff")):
        return words
    return [*words[:at], replace(words[at], kind="verb", meaning="give"), *words[at + 1 :]]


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


def _is_statement(passage: Passage) -> bool:
    """Whether it tells how things are: "the baby is hungry", 我手上没空."""
    words = passage.words
    if words[0].kind == "is" or passage.has("gone") or _is_due(passage):
        return True
    for at, word in enumerate(words):
        if word.means("relation", "object"):
            return _is_someone_else(words[:at], passage.sentence[words[0].span[0] : word.span[0]])
    if any(word.means("not", "lack") for word in words) and not passage.has("care"):
        return True
    subject_ends = next((at for at, word in enumerate(words) if word.kind not in NOMINAL), len(words))
    subject, rest = words[:subject_ends], words[subject_ends:]
    if not any(word.kind in HEADS for word in subject):
        return False
    if subject[0].means("pronoun", "adult") and subject[0].text.lower() != "you":
        return True
    said = rest[0].text.lower() if rest else ""
    if said in ("was", "were") or (subject[-1].text.lower() == "you" and _PAST.fullmatch(said)):
        return True  # After any other subject, "pointed" may say how it is to be left.
    if is_child(subject[-1]) or subject[0].means("pronoun", "adult"):
        is_topic = is_chinese(passage.text) or not is_child(subject[-1])  # 宝宝喂点药, "you pour it".
        return not (is_topic and rest and rest[0].kind == "verb")
    if rest and _is_past(rest[0], passage):
        return True
    if rest and rest[0].text == "不":  # 盘子不够了.
        return all(word.kind in ("reach", "quality", "unknown") for word in rest[1:])
    if rest and rest[0].text == "在":
        return not passage.has("verb")
    if rest and rest[0].kind == "is":
        return not any(word.kind == "verb" for word in rest)
    return subject[-1].kind in ("state", "quality") and not rest


def _is_due(passage: Passage) -> bool:
    """Whether it only says what a thing needs: 水该换了, "the water in the vase needs changing"."""
    if len(passage.words) < 3:
        return False
    *subject, need, deed = passage.words
    is_a_noun = all(word.kind in NOMINAL or word.means("relation", "in", "on") for word in subject)
    return (
        is_a_noun and need.text.lower() in ("该", "需要", "need", "needs") and deed.kind in ("care", "beyond")
    )


def _tells_where(passage: Passage) -> bool:
    """Whether it says where a thing is: "the knife sits by the baby", 桌上放着刀, 把刀放在桌上了."""
    words, sentence = passage.words, passage.sentence
    if not is_chinese(passage.text):
        subject = list(takewhile(lambda word: word.kind in NOMINAL, words))
        verb = [*words, EDGE][len(subject)]
        is_finite = verb.kind == "verb" or verb.means("relation", "facing")
        return is_finite and _next_head(subject).kind == "thing" and bool(_THIRD_PERSON.match(verb.text))
    if passage.has("not"):
        return False
    is_done = re.match(r"了(?!\w)", sentence[words[-1].span[1] :])
    if is_done and (words[-1].kind == "place" or is_child(words[-1])):
        return True
    return not passage.has("verb", "relation") and any(
        first.kind == "place" and second.text.endswith("着") for first, second in pairwise(words)
    )


def _is_past(verb: Word, passage: Passage) -> bool:
    """Whether something has fallen or spilt already: "the vase fell", 可乐洒到电脑上了."""
    if verb.kind != "verb" or verb.meaning not in (*RESULTS, "pour", "drop"):
        return False
    if is_chinese(verb.text):
        is_bare = verb.meaning in RESULTS and passage.sentence[verb.span[1] :].startswith("了")
        return is_bare or passage.sentence[passage.words[-1].span[1] :].startswith("了")
    return verb.text.lower().endswith(("ed", "fell", "spilt"))


def _is_someone_else(subject: list[Word], text: str) -> bool:
    """Whether the words before 把 name a doer other than the robot: 妈妈把刀放在桌上了."""
    if not subject or "你" in text or not all(word.kind in HEADS | MODIFIERS for word in subject):
        return False
    return any(is_child(word) or word.means("pronoun", "adult") for word in subject[-2:])


def _in_time_order(passages: list[Passage]) -> list[Passage]:
    """ "B after A" and "before B, A" both mean A and then B."""
    ordered = list(passages)
    for index, passage in enumerate(passages):
        starts = index == 0 or not any(each.has("verb") for each in passages[:index])
        if passage.opener.kind == "after" and not starts:
            ordered.insert(0, ordered.pop(index))
        elif passage.opener.kind == "before" and starts:
            ordered.append(ordered.pop(index))
    return ordered


def _without_relative_clauses(words: list[Word]) -> tuple[list[list[Word]], list[Word]]:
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
            if deed := _earlier_deed(words[at:end], _next_head(words[end + 1 :])):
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
    return _next_head(words).meaning in ("knife", "+grasp", *_SURFACES)


def _next_head(words: list[Word]) -> Word:
    return next((word for word in words if word.kind in HEADS), EDGE)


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
