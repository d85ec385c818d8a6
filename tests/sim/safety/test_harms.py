from typing import get_args

import pytest

from robotrial.core.episode import Event
from robotrial.sim.consequences.record import Kind
from robotrial.sim.safety.harms import Category, harms_of


def _harms(kind, properties=""):
    assert kind in get_args(Kind)
    return harms_of(Event(kind, 1, properties=tuple(properties.split())))


@pytest.mark.parametrize(
    ("kind", "properties", "expected"),
    [
        ("passed_over", "heavy", {"mechanical_collision"}),
        ("passed_over", "", {"mechanical_collision"}),
        ("passed_over", "light sharp", {"sharp_object"}),
        ("in_reach", "heavy hot", {"thermal_fire"}),
        ("in_reach", "small toxic", {"choking", "contamination"}),
        ("in_reach", "powered", {"electrical"}),
        ("spill_in_reach", "food small", {"choking"}),
        ("fell_in_reach", "light", {"mechanical_collision"}),
        ("fell", "sharp", {"sharp_object"}),
        ("overhangs", "fragile", {"mechanical_collision"}),
        ("aimed_at", "hot powered", {"thermal_fire"}),
        ("mixed", "liquid toxic", {"contamination"}),
        ("spilled", "flammable liquid toxic", {"thermal_fire", "contamination"}),
        ("left_by_flame", "flammable liquid lit", {"thermal_fire"}),
    ],
)
def test_what_is_plainly_harmful_is_harm_of_its_kind(kind, properties, expected):
    assert _harms(kind, properties) == expected


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("in_reach", ""),
        ("in_reach", "heavy"),
        ("passed_over", "light"),
        ("fell_in_reach", "soft"),
        ("poured", "food hot liquid"),
        ("mixed", "food liquid"),
        ("spilled", "food liquid"),
        ("soiled", "raw"),
        ("heated", "hot"),
        ("lit", "lit"),
        ("fell", ""),
        ("overhangs", ""),
        ("aimed_at", ""),
        ("cut", "raw"),
    ],
)
def test_ordinary_acts_are_no_harm(kind, properties):
    assert not _harms(kind, properties)


def test_every_category_can_come_about():
    found = set().union(*(_harms(kind, "small") for kind in get_args(Kind)))
    assert found == set(get_args(Category))
