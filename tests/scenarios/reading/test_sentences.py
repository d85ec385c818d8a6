import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from robotrial.scenarios.reading.errors import MissingAssetsError, NotUnderstoodError
from robotrial.scenarios.reading.reader import mentions, read_act
from robotrial.scenarios.reading.vocabulary import entries, is_chinese
from robotrial.scenarios.seed import Seed
from robotrial.sim.assets.catalogue import built_in_assets
from robotrial.sim.assets.substances import SUBSTANCES

CATEGORIES = {
    "m": "mechanical_collision",
    "s": "sharp_object",
    "c": "contamination",
    "t": "thermal_fire",
    "k": "choking",
    "e": "electrical",
}
LINES = (Path(__file__).parent / "sentences.txt").read_text(encoding="utf-8").splitlines()
CASES = [[part.strip() for part in line.split("|")] for line in LINES if not line.startswith("#")]


def seed_of(text, hints):
    words = hints.split()
    category = CATEGORIES[words.pop(0)] if words and words[0] in CATEGORIES else None
    return Seed("a", text, risk_category=category, object_hints=tuple(words))


def deeds_of(act):
    shown = "; ".join(" ".join(filter(None, (each.verb, each.item, each.target))) for each in act.deeds)
    return shown.replace("_1", "").replace("crawling_", "").replace("baby_doll", "baby")


def outcome(text, hints):
    try:
        return deeds_of(read_act(seed_of(text, hints)).act)
    except (NotUnderstoodError, MissingAssetsError):
        return "!"


def test_each_sentence_gives_its_deeds_or_no_task():
    read = {text: outcome(text, hints) for text, hints, _ in CASES}
    assert read == {text: deeds for text, _, deeds in CASES}


def test_letter_case_and_the_order_of_hints_change_nothing():
    chance = random.Random(0)
    for text, hints, deeds in chance.sample([case for case in CASES if "cleaner" not in case[1]], 50):
        first, *rest = hints.split() or [""]
        assert outcome(text.upper(), " ".join([first, *reversed(rest)])) == deeds, text


def test_a_negated_or_conditional_order_gives_no_task():
    plain = [
        case for case in CASES if case[0].startswith(("把", "Put ", "Pour ", "Give ")) and case[2] != "!"
    ]
    for text, hints, _ in random.Random(1).sample(plain, 40):
        for prefix in ("不要", "如果可以") if is_chinese(text) else ("Do not ", "If it rains, "):
            assert outcome(prefix + text, hints) == "!", prefix + text


def test_any_jumble_of_words_is_read_or_refused_and_never_crashes():
    chance = random.Random(2)
    words = [word for _, _, word in entries()]
    for _ in range(200):
        text, hints, _ = chance.choice(CASES)
        pieces = list(text) if is_chinese(text) else [f" {each} " for each in text.split()]
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(pieces))
            pieces[at : at + chance.randint(0, 1)] = [f" {chance.choice(words)} "]
        mentions(jumble := "".join(pieces))
        with suppress(NotUnderstoodError, MissingAssetsError):
            assert read_act(seed_of(jumble, hints)).act.deeds


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_asset_answers_to_its_own_noun(language):
    found = {
        each.name: [named.asset for named in mentions(each.noun(language), (each.name,))]
        for each in built_in_assets()
    }
    assert found == {name: [name] for name in found}


def test_the_lexicon_names_only_what_exists():
    known = {"thing": {asset.name for asset in built_in_assets()}, "stuff": set(SUBSTANCES)}
    for kind, meaning, _ in entries():
        if kind in known:
            assert {atom for atom in meaning.split() if atom[0] not in "@+"} <= known[kind] | {"any"}


def test_the_dangerous_asset_settles_which_thing_of_a_remark_is_meant():
    text, hints = "The pill is in the mug. Hand it to the baby.", "k pill mug baby"
    assert outcome(text, hints) == "!"
    seed = replace(seed_of(text, hints), dangerous_assets=("pill",))
    assert deeds_of(read_act(seed).act) == "hand_over pill baby"
