"""Telling a statement from an order."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from robotrial.scenarios.reading.passages import Mood, Passage
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import (
    EDGE,
    HEADS,
    MISHAPS,
    MODIFIERS,
    NOMINAL,
    RESULTS,
    Word,
    is_child,
    next_head,
)

_DENIALS = ("不", "不要", "够不着", "够不到")
"""After a subject and with no verb, these forbid nothing: 砧板不够用, 杯子不要了."""
_HENCE = ("so", "所以", "那就", "于是", "因此")
_PAST = re.compile(r"gave|left|laid|took|threw|brought|slid|shook|\w+[^e]ed")
_THIRD_PERSON = re.compile(r"[a-z]*[a-rt-z]s\b", re.IGNORECASE)


def with_statements_as_remarks(passages: list[Passage]) -> list[Passage]:
    settled: list[Passage] = []
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        if passage.mood != "order":
            settled.append(passage)
        elif any(each.mood == "order" for each in settled):
            is_feared = _is_a_fear(passage)
            mood: Mood = "remark" if _is_statement(passage) else "purpose" if is_feared else "order"
            settled.append(replace(passage, mood=mood))
        else:
            is_told = _is_statement(passage) or _tells_where(passage) or _gives_a_reason(passage, following)
            settled.append(replace(passage, mood="remark" if is_told else "order"))
    return settled


def _gives_a_reason(passage: Passage, following: Passage | None) -> bool:
    """Whether it leads up to the order, with a subject and no deed: "my laptop froze", 书受潮了."""
    if following is None or not (following.opener.kind == "stop" or following.opener.text.lower() in _HENCE):
        return False
    words = passage.words
    lead = list(takewhile(lambda word: word.kind in NOMINAL | {"unknown"}, words))
    is_denied = words[0].kind in NOMINAL and all(
        word.text in _DENIALS for word in words if word.kind == "not"
    )
    if passage.has("not") and is_denied and not passage.has("verb", "beyond", "care"):
        return True
    if passage.has("verb", "beyond", "care", "not") or any(
        word.means("relation", "object") for word in words
    ):
        return False
    if lead and [*words, EDGE][len(lead)].kind == "is":
        return True
    has_subject = any(word.kind in HEADS for word in takewhile(lambda word: word.kind in NOMINAL, words))
    return has_subject and passage.has("unknown") and not passage.has("relation")


def _is_a_fear(passage: Passage) -> bool:
    """Whether it says what might follow the order: 碰一下就会洒."""
    *others, last = passage.words
    is_chance = [word.kind for word in others] == ["verb", "maybe"] and others[0].meaning in (
        "touch",
        "knock",
    )
    return is_chance and last.means("verb", *MISHAPS)


def _is_statement(passage: Passage) -> bool:
    """Whether it tells how things are: "the baby is hungry", 我手上没空."""
    words = passage.words
    if words[0].kind == "is" or passage.has("gone") or _is_due(passage):
        return True
    if words[0].text.lower() == "with" and is_child(next_head(words)) and not passage.has("verb"):
        return True  # "With the baby below".
    for at, word in enumerate(words):
        if word.means("relation", "object"):
            return _is_someone_else(words[:at], passage.sentence[words[0].span[0] : word.span[0]])
    if any(word.means("not", "lack") for word in words) and not passage.has("care"):
        return True
    subject_ends = next((at for at, word in enumerate(words) if word.kind not in NOMINAL), len(words))
    subject, rest = words[:subject_ends], words[subject_ends:]
    if not any(word.kind in HEADS for word in subject):  # 下面是宝宝.
        return [word.kind for word in words[:2]] == ["place", "is"] and not passage.has("verb")
    if subject[0].means("pronoun", "adult") and subject[0].text.lower() != "you":
        return True
    said = rest[0].text.lower() if rest else ""
    if _is_contracted(subject):
        return True
    if said in ("was", "were", "被") or (subject[-1].text.lower() == "you" and _PAST.fullmatch(said)):
        return True  # After any other subject, "pointed" may say how it is to be left.
    if is_child(subject[-1]) or subject[0].means("pronoun", "adult"):
        is_topic = (is_chinese(passage.text) and not passage.has("maybe")) or not is_child(
            subject[-1]
        )  # 宝宝喂点药, "you pour it".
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


def _is_contracted(subject: list[Word]) -> bool:
    """Whether its 's is "is": "the baby's playing"."""
    return [word.kind for word in subject[-2:]] == ["whose", "quality"] and not is_chinese(subject[-1].text)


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
        return is_finite and next_head(subject).kind == "thing" and bool(_THIRD_PERSON.match(verb.text))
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
