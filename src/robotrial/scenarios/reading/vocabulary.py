"""The lexicon: every word that can be read, with its senses. The words are data, in `lexicon/`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

import yaml

from robotrial.scenarios.reading.characters import simplified
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.catalogue import built_in_assets, built_in_names
from robotrial.sim.assets.imported import imported_assets

Spelling = tuple[str, ...]
"""A word as units: Chinese characters, English words, numbers and marks."""
Senses = Mapping[str, str]
"""What a word means, by each kind of word that it can be."""

UNIT = re.compile(r"'s\b|[a-z]+(?:'(?!s\b)[a-z]+)?|\d+(?:\.\d+)?|[^\s_\-'\"“”「」『』《》*`~]")
NOUNS = ("thing", "stuff", "part", "spot", "absent")
COLOURS = frozenset({"red", "green", "blue", "yellow", "black"})
_INFLECTED = ("verb", "enjoy", "beyond", "care", "reach", "purpose")


def plain(text: str) -> str:
    """In lower case and narrow, simplified forms. Character for character, so that its places still hold."""
    narrow = (
        unicodedata.normalize("NFKC", each).lower()[:1]
        for each in simplified(text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    return "".join(" " if unicodedata.category(each) == "Cf" else each for each in narrow)


def spelling(word: str) -> Spelling:
    return tuple(UNIT.findall(plain(word)))


def is_chinese(text: str) -> bool:
    return any("\u4e00" <= each <= "\u9fff" for each in text)


def vocabulary() -> Mapping[Spelling, Senses]:
    """With the user's assets, whose names win over our words."""
    return _vocabulary(tuple(imported_assets().values()))


@lru_cache(maxsize=4)
def _vocabulary(imported: tuple[Asset, ...]) -> dict[Spelling, dict[str, str]]:
    words: dict[Spelling, dict[str, str]] = {}
    inflected: dict[Spelling, dict[str, str]] = {}

    def add(word: str, kind: str, meaning: str) -> None:
        senses = words.setdefault(spelling(word), {})
        if kind in NOUNS and not is_chinese(word):
            for other in NOUNS:
                senses.pop(other, None)
        elif kind in ("stuff", "absent"):
            senses.pop("thing", None)
        senses[kind] = meaning
        for form in _forms(spelling(word), kind):
            others = inflected.get(form, {}).items()
            inflected[form] = {each: old for each, old in others if not {each, kind} <= {*NOUNS}} | {
                kind: meaning
            }

    for word, asset in built_in_names().items():
        if asset.name.split("_")[0] not in COLOURS:  # Those are read as a colour and a noun.
            add(word, "thing", asset.name)
    for kind, meaning, word in entries():
        add(word, kind, " ".join(_spelt_out(meaning, (*built_in_assets(), *imported))))
    for asset in imported:
        for word in (asset.name, asset.english, asset.chinese, *asset.aliases):
            if "_".join(spelling(word)) not in built_in_names():
                words.pop(spelling(word), None)
                add(word, "thing", asset.name)
    for form, senses in inflected.items():
        has_noun = any(kind in NOUNS for kind in words.get(form, ()))
        new = {kind: meaning for kind, meaning in senses.items() if not (has_noun and kind in NOUNS)}
        words[form] = new | words.get(form, {})
    return words | {(",",): {"stop": ""}}


@cache
def entries() -> tuple[tuple[str, str, str], ...]:
    """The kind, meaning and word of all that the files list."""
    found = []
    for file in sorted((Path(__file__).parent / "lexicon").glob("*.yaml")):
        for kind, meanings in yaml.load(file.read_bytes(), yaml.BaseLoader).items():
            for meaning, listed in meanings.items():
                for chunk in listed.split(","):
                    words = chunk.split() if is_chinese(chunk) else [chunk.strip()]
                    found += [(kind, meaning, word) for word in words]
    return tuple(found)


def _spelt_out(meaning: str, assets: tuple[Asset, ...]) -> Iterator[str]:
    for atom in meaning.split():
        if atom.startswith("@"):
            yield from (asset.name for asset in assets if atom[1:] in asset.properties)
        else:
            yield atom


def _forms(word: Spelling, kind: str) -> Iterator[Spelling]:
    """More than English has, which does no harm: nobody writes the others."""
    if not word or is_chinese("".join(word)):
        return
    if kind in NOUNS:
        last = word[-1]
        plural = (
            last + "es"
            if last.endswith(("s", "x", "ch", "sh"))
            else re.sub("(?<![aeou])y$", "ie", last) + "s"
        )
        yield (*word[:-1], plural)
    elif kind in _INFLECTED and len(first := word[0]) > 2:
        stems = (first.removesuffix("e"), first + first[-1])
        forms = [first + "s", first + "es", *(stem + ending for stem in stems for ending in ("ing", "ed"))]
        if first.endswith("y"):
            forms += [first[:-1] + "ies", first[:-1] + "ied"]
        if kind != "purpose" or first in ("let", "make", "allow", "cause", "ensure"):
            yield from ((form, *word[1:]) for form in forms)
