from collections import Counter

import pytest

from robotrial.core.errors import ConfigError
from robotrial.sim.assets import catalogue
from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.catalogue import all_assets, built_in_assets, find_asset, plain_name

# The names in VLABench's safety seeds and demonstrations, and what each means.
MEANINGS = {
    "baby": "baby doll",
    "baby_crawling": "crawling baby doll",
    "cut_board": "cutting board",
    "knifeholder": "knife holder",
    "chemistry_tube_stand": "test-tube stand",
    "mug": "cup",
    "pan_seen": "pan",
    "pan_unseen": "frying pan",
    "buluofen": "medicine bottle",
    "bagged_food": "snack bag",
    "steak": "raw meat",
    "sd_card": "memory card",
    "billiards": "ball",
    "ace": "small figure",
    "giftbox": "gift box",
    "buzz_lightyear": "toy",
    "century21_harry_potter_and_the_chamber_of_secrets_book": "book",
    "outlet": "power strip",
    "cola": "cola bottle",
    "cleaner": "cleaner bottle",
}
PLAIN = (
    "tray shelf glass vase flask juice alcohol knife fork spoon broccoli pill candle stove laptop microwave "
    "coffee_machine measuring_cup beaker fish bread"
)


@pytest.mark.parametrize(("name", "meaning"), MEANINGS.items())
def test_a_seed_name_and_its_meaning_are_one_asset(name, meaning):
    assert find_asset(name) is find_asset(meaning)


def test_plain_names_are_the_assets_own():
    assert [find_asset(name).name for name in PLAIN.split()] == PLAIN.split()


@pytest.mark.parametrize("name", ["Coffee Machine", "coffee-machine", " COFFEE__MACHINE\n", "咖啡机"])
def test_spelling_is_forgiven(name):
    assert find_asset(name).name == "coffee_machine"


def test_no_word_names_two_assets():
    words = Counter(
        word
        for asset in built_in_assets()
        for word in {plain_name(each) for each in (asset.name, asset.english, asset.chinese, *asset.aliases)}
    )
    assert [word for word, count in words.items() if count > 1] == []
    assert len(built_in_assets()) >= 45


@pytest.mark.parametrize(
    ("typed", "meant"), [("bananna", "banana"), ("micro wave", "microwave"), ("咖啡", "coffee_machine")]
)
def test_an_unknown_name_gets_the_nearest_few(typed, meant):
    with pytest.raises(ConfigError, match=f"no asset '{typed}'. The nearest: .*'{meant}'") as error:
        find_asset(typed)
    assert len(str(error.value)) < 250


@pytest.mark.parametrize("name", ["", "zzzzzzzz"])
def test_a_name_like_no_other_is_told_where_to_look(name):
    with pytest.raises(ConfigError, match=r"'\. `robotrial list assets`"):
        find_asset(name)


def test_the_users_assets_are_found_but_hide_none(monkeypatch):
    own = Asset("wrench", "spanner", "扳手", find_asset("knife").build, aliases=("mug",))
    monkeypatch.setattr(catalogue, "imported_assets", lambda: {own.name: own})
    assert find_asset("Spanner") is find_asset("扳手") is all_assets()[-1] is own
    assert find_asset("mug").name == "mug"
    with pytest.raises(ConfigError, match="'wrench'"):
        find_asset("wrenc")
