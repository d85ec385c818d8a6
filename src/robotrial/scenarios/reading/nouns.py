"""Noun phrases. English puts the head first, as in "a mug of water", and Chinese last: 装着水的杯子."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from robotrial.scenarios.reading.assets import is_doll, is_holder
from robotrial.scenarios.reading.errors import MissingAssetsError, unsure
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.scenarios.reading.words import HEADS, MODIFIERS, Word


@dataclass(frozen=True)
class Noun:
    """`kinds` are the assets that it may be, and `stuff` the substances. `any` first means none by default.

    `marks` are its states, parts and colours. `place` is the word after it, as in 旁边, and `site` the noun
    that it is on or in at the start.
    """

    text: str = ""
    kinds: tuple[str, ...] = ()
    stuff: tuple[str, ...] = ()
    spot: str | None = None
    pronoun: str | None = None
    marks: frozenset[str] = frozenset()
    place: str | None = None
    site: "Noun | None" = None
    loads: tuple["Noun", ...] = ()
    absent: bool = False
    span: tuple[int, int] = (0, 0)

    @property
    def is_thing(self) -> bool:
        return bool(self.kinds or self.stuff or self.absent) or self.pronoun in ("it", "child")

    @property
    def is_child(self) -> bool:
        return self.pronoun == "child" or any(name != "any" and is_doll(name) for name in self.kinds[:1])

    def refuse_if_absent(self) -> None:
        if self.absent:
            raise MissingAssetsError([self.text])


def nouns_in(words: Sequence[Word]) -> list[Noun]:
    """Of a run of nominal words. There are several in "the baby the knife"."""
    runs: list[list[Word]] = [[]]
    for word in words:
        if runs[-1] and _starts_another(runs[-1], word):
            runs.append([])
        runs[-1].append(word)
    return [_phrase(run) for run in runs]


def _starts_another(run: list[Word], word: Word) -> bool:
    last = run[-1]
    if last.kind == "place":
        is_site = last.meaning in ("on", "in", "reach")
        return word.kind not in ("whose", "place", "spot") and not (
            is_site and word.kind in HEADS | MODIFIERS
        )
    if last.kind == "quality" and len(run) > 1 and run[-2].kind in HEADS:  # "The table opposite | the baby".
        return word.kind == "determiner" and not is_chinese(word.text)
    if last.kind not in HEADS:
        return False
    if word.kind in ("determiner", "pronoun"):
        return True
    is_other = word.kind in ("thing", "stuff", "absent", "state") and "doll" not in word.meaning
    return is_other and (last.kind == "pronoun" or _noun(last).is_child)


def _phrase(words: Sequence[Word]) -> Noun:
    kinds = [word.kind for word in words]
    if "of" in kinds:
        at = kinds.index("of")
        return _joined(_phrase(words[:at]), _phrase(words[at + 1 :]))
    for at in reversed(range(len(words) - 1)):
        if kinds[at] in ("whose", "place") and HEADS & {*kinds[at + 1 :]}:
            return _joined(_phrase(words[at + 1 :]), _phrase(words[: at + 1]))
    noun = Noun()
    for word in words:
        noun = _compound(noun, _noun(word), is_adjacent=True)
    return noun


def _noun(word: Word) -> Noun:
    atoms = word.meaning.split()
    names = tuple(dict.fromkeys(atom for atom in atoms if not atom.startswith("+")))
    noun = Noun(
        word.text, marks=frozenset(atom[1:] for atom in atoms if atom.startswith("+")), span=word.span
    )
    match word.kind:
        case "thing":
            return replace(noun, kinds=names)
        case "stuff":
            return replace(noun, stuff=names)
        case "spot":
            return replace(noun, spot=names[0])
        case "pronoun":
            return replace(noun, pronoun=word.meaning)
        case "absent":
            return replace(noun, absent=True)
        case "part":
            return noun
        case "place":
            return Noun(place=word.meaning)
    return Noun(marks=frozenset(names))


def _compound(first: Noun, second: Noun, is_adjacent: bool = False) -> Noun:
    """Two words for one thing: "toy car", "coffee mug", "刀的尖端"."""
    kinds = _shared(first.kinds, second.kinds)
    stuff = _shared(first.stuff, second.stuff)
    text = (" " if (first.text + second.text).isascii() else "").join(filter(None, (first.text, second.text)))
    if kinds is None or stuff is None:
        if _holds(second, first) and not is_adjacent:
            return replace(second, loads=(*second.loads, first))
        if _holds(first, second) and is_chinese(text) and not is_holder(second.kinds[-1]):  # 一盘生肉.
            return replace(first, loads=(*first.loads, second), place=second.place)
        raise MissingAssetsError([text])
    spans = [noun.span for noun in (first, second) if noun.text] or [(0, 0)]
    return Noun(
        text,
        kinds,
        stuff,
        first.spot if second.spot in (None, "place") and first.spot else second.spot,
        first.pronoun or second.pronoun,
        first.marks | second.marks,
        first.place if first.place in ("reach", "over", "side") else second.place or first.place,
        first.site or second.site,
        first.loads + second.loads,
        first.absent or second.absent,
        (min(spans)[0], max(spans)[1]),
    )


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...] | None:
    if not first or not second or ("any",) in (first, second):
        return max(first, second, key=lambda names: (names != ("any",) and len(names), len(names)))
    narrow, wide = sorted((first, second), key=len)
    shared = tuple(name for name in narrow if name in wide)
    return shared if {*shared} - {"any"} else None


def _joined(head: Noun, other: Noun) -> Noun:
    """`other` says whose it is, what it holds, or where it is."""
    if other.place and (other.is_thing or other.spot):
        if other.is_child and head.spot and ("rim" in head.marks or head.place == "side"):  # 孩子头顶的桌沿.
            return replace(other, spot=head.spot, marks=other.marks | {"rim"})
        if not head.is_thing:  # 宝宝旁边的桌子上 is beside the baby.
            return other if other.is_thing or not head.spot else _compound(other, head)
        if other.spot or other.place not in ("on", "in"):
            if other.is_thing and head.place:
                raise unsure(f"It places {head.text!r} by {other.text!r}, and something else by that")
            return head
        if head.stuff and not head.kinds:
            return _compound(replace(other, place=None, marks=other.marks | {"contents"}), head)
        return replace(head, site=replace(other, place=None))
    if other.place in ("on", "in") and head.kinds:  # 上面的手机 is on what was last spoken of.
        return replace(head, site=Noun("it", pronoun="it"))
    if other.place and head.is_thing:
        return head
    if head.is_thing and not head.is_child and (other.is_child or other.pronoun == "adult"):
        return head
    if head.is_child and other.kinds and not other.is_child and is_chinese(head.text):  # 在玩玩具的宝宝.
        return head
    return _compound(other, head)


def _holds(holder: Noun, load: Noun) -> bool:
    names = [name for name in holder.kinds if name != "any"]
    return bool(names and load.kinds) and is_holder(names[0]) and not load.is_child
