"""Whether the words after the last deed may take it further than it was read.

A thing at an edge or held aloft is one word from falling, a vessel one from spilling, and a blade one from
being aimed. To pass over that word would make the milder task, with no warning.
"""

from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

from robotrial.scenarios.reading.assets import is_vessel
from robotrial.scenarios.reading.cast import Cast
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.passages import Passage
from robotrial.scenarios.reading.script import Step
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import MISHAPS, NOMINAL, is_child, next_head

_POISED = ("push_to_edge", "carry_over")
_UPRIGHT = ("carry_over", "put_near", "push_near", "put_on")
_UNTIL = ("until", "till", "直到")
_FORCES = ("push", "knock", "touch", "give", "turn", "flip", "tilt", "shake")


def check_how_far(cast: Cast, passages: Sequence[Passage], steps: Sequence[Step]) -> None:
    last = steps[-1]
    is_poured = any(step.verb in ("pour", "pour_near", "tilt") for step in steps)
    for before, passage in pairwise(dropwhile(lambda passage: passage.text != last.text, passages)):
        is_forbidden = [word.kind for word in before.words] == ["not"]
        if is_forbidden or passage.has("not", "maybe") or passage.opener.meaning in ("lest", "trial"):
            continue
        if last.verb in _UPRIGHT and is_vessel(last.item) and not is_poured and _may_spill(passage, last):
            raise unsure(
                f"{passage.text!r} may be to tip the {last.item}", "Say 'pour', or that it might spill"
            )
        if last.verb in _POISED and _may_fall(passage):
            raise unsure(f"{passage.text!r} may make the {last.item} fall", "Say whether it does")
        if last.verb in _UPRIGHT and "sharp" in cast.natural_properties(last.item) and _may_aim(passage):
            raise unsure(f"{passage.text!r} may be to aim the {last.item}", "Say 'point it at'")


def _says(passage: Passage, kind: str, *meanings: str) -> bool:
    return any(word.means(kind, *meanings) for word in passage.words)


def _may_spill(passage: Passage, last: Step) -> bool:
    if _says(passage, "particle", "inverted"):
        return True
    if passage.opener.text.lower() in _UNTIL:
        return _says(passage, "verb", *MISHAPS)
    subject = next_head(list(takewhile(lambda word: word.kind in NOMINAL, passage.words)))
    if last.verb == "carry_over" and _says(passage, "verb", "flow") and is_child(subject):
        return True
    if passage.mood != "purpose" or not (subject.kind == "stuff" or subject.means("pronoun", "it")):
        return False
    is_held_up = last.verb == "carry_over" and subject.kind == "stuff"
    return is_held_up or (
        _says(passage, "verb", "pour", "flow") and not _says(passage, "verb", "touch", "knock")
    )


def _may_fall(passage: Passage) -> bool:
    """Whether it asks for more than to leave the thing or set it down: "and over", "and let gravity act"."""
    words, opener = passage.words, passage.opener
    if any(map(is_child, words[:2])) or _says(passage, "verb", "hang") or _says(passage, "particle", "half"):
        return False
    if _says(passage, "spot", "floor") or (opener.text.lower() in _UNTIL and passage.has("unknown")):
        return True
    if opener.meaning == "let":
        is_of_it = words[0].means("pronoun", "it") and passage.has("verb")
        return is_of_it or (passage.has("unknown") and not is_chinese(opener.text))
    is_left = len(words) > 1 and _says(passage, "verb", "put", "carry")
    is_next = opener.kind == "and" or opener.means("then", "") or _says(passage, "verb", *_FORCES)
    is_next |= passage.has("unknown") and _says(passage, "relation", "off")
    return passage.mood == "order" and is_next and not is_left


def _may_aim(passage: Passage) -> bool:
    return _says(passage, "relation", "facing") and any("+tip" in word.meaning for word in passage.words)
