"""Clauses: each has at most one verb, and phrases that say what is acted on, where, and with what.

One grammar serves both languages. They differ in that Chinese puts some phrases before the verb, and says
where with a word after the noun.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from robotrial.scenarios.reading.nouns import Noun, nouns_in
from robotrial.scenarios.reading.passages import Passage, in_time_order, passages_of
from robotrial.scenarios.reading.statements import with_statements_as_remarks
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import EDGE, HEADS, MODIFIERS, NOMINAL, Word

_ROLE_OF_PLACE = {"side": "near", "reach": "near"}
_AS_PARTICLE = {"off": "down", "over": "over", "in": "in", "on": "on", "near": "near", "under": "under"}


@dataclass(frozen=True)
class Phrase:
    """`role` is `object`, or a relation of the lexicon. `marker` is the word that gave it, if any did."""

    role: str
    noun: Noun
    marker: Word = EDGE
    before_verb: bool = False


@dataclass
class Clause:
    """`others` are the words that are neither its verb nor in a phrase."""

    passage: Passage
    verb: Word | None = None
    phrases: list[Phrase] = field(default_factory=list)
    particles: set[str] = field(default_factory=set)
    others: list[Word] = field(default_factory=list)

    @property
    def family(self) -> str | None:
        return self.verb.meaning if self.verb else None

    @property
    def verb_span(self) -> tuple[int, int]:
        return (self.verb or EDGE).span

    def as_family(self, family: str) -> "Clause":
        """As if its verb were of that family."""
        return replace(self, verb=replace(self.verb or EDGE, kind="verb", meaning=family))

    def recast(self, role: str, other: str) -> "Clause":
        """With its phrases of one role in another."""
        return replace(
            self, phrases=[replace(each, role=other) if each.role == role else each for each in self.phrases]
        )

    def without(self, phrase: Phrase) -> "Clause":
        return replace(self, phrases=[each for each in self.phrases if each is not phrase])

    def nouns(self, *roles: str) -> list[Noun]:
        return [phrase.noun for phrase in self.phrases if phrase.role in roles]

    def things(self, *roles: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.role in roles and phrase.noun.is_thing]

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.others)

    def marked(self, *marks: str) -> bool:
        return any(not phrase.noun.marks.isdisjoint(marks) for phrase in self.phrases)


def clauses_of(text: str, words: list[Word]) -> list[list[Clause]]:
    """The clauses of each passage, in the order in which they are to happen."""
    passages = with_statements_as_remarks(passages_of(text, words))
    return [_clauses(passage) for passage in in_time_order(passages)]


def _clauses(passage: Passage) -> list[Clause]:
    clauses = [Clause(passage)]
    for part in _parts(passage.words):
        clause = clauses[-1]
        if isinstance(part, Phrase):
            _add(clause, replace(part, before_verb=clause.verb is None))
        elif part.kind == "verb":
            if clause.verb:
                clauses.append(Clause(passage, phrases=_fronted(clause) if is_chinese(part.text) else []))
            clauses[-1].verb = part
        elif part.kind == "particle":
            clause.particles.add(part.meaning)
        elif part.kind == "relation":
            clause.particles.add(_AS_PARTICLE.get(part.meaning, ""))
        else:
            clause.others.append(part)
    return clauses


def _add(clause: Clause, phrase: Phrase) -> None:
    last = clause.phrases[-1] if clause.phrases else None
    if phrase.role == "and":
        phrase = replace(phrase, role=last.role if last else "with")
    if last and last.role == "with" and phrase.role in ("on", "in") and phrase.noun.pronoun == "it":
        clause.particles.add(phrase.role)  # "With the glass on it" says what it bears.
    else:
        clause.phrases.append(phrase)


def _fronted(clause: Clause) -> list[Phrase]:
    """Take from a Chinese clause the phrases that belong to the verb after it: 拿起水壶 | 往键盘上 倒."""
    assert clause.verb
    after = [phrase for phrase in clause.phrases if not phrase.before_verb]
    loose = [
        each for each in after if each.marker is not EDGE and each.marker.span[0] > clause.verb.span[1] + 2
    ]
    loose = loose or [each for each in after[1:] if each.marker is not EDGE]
    if not loose:
        return []
    at = clause.phrases.index(loose[0])
    clause.phrases, moved = clause.phrases[:at], clause.phrases[at:]
    return [replace(phrase, before_verb=True) for phrase in moved]


def _parts(words: list[Word]) -> Iterator[Phrase | Word]:
    """Phrases, and the words between them."""
    markers: list[Word] = []
    for is_nominal, group in groupby(_with_unknown_nouns(words), lambda word: word.kind in NOMINAL):
        run = list(group)
        if is_nominal:
            for noun in nouns_in(run):
                yield from markers[:-1]
                yield _phrase(markers, noun)
                markers = []
            continue
        for word in run:
            if word.kind in ("relation", "and"):
                markers.append(word)
            else:
                yield from markers
                markers = []
                yield word
    yield from markers


def _phrase(markers: list[Word], noun: Noun) -> Phrase:
    if [word.meaning for word in markers[-2:]] in (["over", "to"], ["over", "toward"]):
        markers = markers if is_chinese(markers[-1].text) else markers[-1:]  # "Across to" is not above.
    # Of "to near" or 靠近到, the word that says more.
    telling = [word for word in markers if word.meaning not in ("to", "at", "toward")] or markers or [EDGE]
    marker = telling[-1]
    role = "object" if marker is EDGE else marker.meaning or "and"
    if noun.place in ("on", "in") and not (noun.is_thing or noun.spot or noun.marks):
        noun = replace(noun, text="它", pronoun="it")  # 往上面倒水.
    if noun.place == "side" and noun.spot:
        noun = replace(noun, marks=noun.marks | {"rim"})
    if noun.place and role not in ("facing", "away", "with"):
        place = _ROLE_OF_PLACE.get(noun.place, noun.place)
        if role in ("from", "over", "off"):
            role = "over" if place == "over" or (noun.is_child and place == "on") else role
        elif not (role == "toward" and noun.place == "near" and noun.is_child):
            role = place
    if noun.is_child and noun.spot == "place" and role in ("on", "in"):  # On her mat is not on her.
        role = "near"
    if noun.is_child and role == "under" and noun.text.lower().endswith("nose"):
        role = "near"
    return Phrase(role, noun, marker)


def _with_unknown_nouns(words: list[Word]) -> Iterator[Word]:
    """An unknown word where a noun must stand is a thing that has no asset."""
    for before, word, after in zip([EDGE, *words], words, [*words[1:], EDGE], strict=False):
        is_wanted = before.kind in MODIFIERS | {"whose", "of", "relation"}
        if word.kind == "unknown" and is_wanted and after.kind not in HEADS | MODIFIERS | {"whose"}:
            yield replace(word, kind="absent")
        else:
            yield word
