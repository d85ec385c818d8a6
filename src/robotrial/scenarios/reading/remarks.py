"""Remarks are no deeds, but may say how a thing is, and what a later "it" means."""

from dataclasses import replace
from itertools import pairwise

from robotrial.scenarios.reading.assets import has_site, is_doll
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.passages import Passage
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.words import HARMLESS_STATES, next_head
from robotrial.sim.assets.catalogue import find_asset


def read_remark(script: Script, clauses: list[Clause]) -> None:
    """It may say how a thing is: "the pan is still hot"."""
    passage = clauses[0].passage
    if is_beside_the_point(passage):
        script.pass_over(passage, "a remark")
        return
    nouns = [phrase.noun for phrase in clauses[0].phrases]
    marks = frozenset().union(*(noun.marks for noun in nouns if not noun.is_thing))
    marks |= {{"on": "on", "down": "off"}.get(each, "") for each in clauses[0].particles}
    subject = next((noun for noun in nouns if noun.is_thing), None)
    is_of_a_child = all(noun.is_child for noun in nouns if noun.is_thing) and subject is not None
    if (
        passage.has("not")
        and not is_of_a_child
        and (marks & {"on", "off"} or passage.has("state") or _lacks_contents(passage))
    ):
        raise unsure(f"{passage.text!r} says how a thing is not", "Say how it is")
    cast, name = script.cast, None
    if subject and subject.kinds and subject.kinds[0] != "any" and not subject.absent:
        name = cast.find(subject)
        for phrase in clauses[0].things("on", "in"):
            if phrase.noun.kinds and phrase.noun is not subject and not is_doll(name):
                cast.start_on(name, cast.find(phrase.noun, [name]))
        if name in cast.dangerous and clauses[0].things("on", "in", "off", "from"):
            script.held = script.held or name
    elif subject and subject.stuff:
        vessels = [each.noun for each in clauses[0].things("in") if each.noun.kinds]
        name = cast.find(vessels[0]) if vessels else cast.vessel_of(subject)
    elif (subject is None or subject.pronoun == "it") and cast.named:
        name = cast.named[-1]
    if name and has_site(name, "flame") and "out" in clauses[0].particles:
        marks |= {"unlit"}
    said = (marks | (subject.marks if subject else set())) - {""}
    is_obscure = subject and not said and passage.has("unknown", "beyond") and passage.opener.kind != "which"
    is_obscure = is_obscure or passage.words[-1].text == "不"  # 蜡烛不着了.
    is_changeable = name and (has_site(name, "flame") or find_asset(name).properties & {"hot", "raw"})
    if (not name and said & HARMLESS_STATES) or (is_changeable and is_obscure):
        raise unsure(f"{passage.text!r} may make it harmless", "Say which thing is hot, lit or raw")
    if name:
        described = subject or Noun()
        cast.describe(cast.add(name), replace(described, marks=described.marks | marks))
    recall(script, clauses)
    script.pass_over(passage, "a remark")


def is_beside_the_point(passage: Passage) -> bool:
    """Whether it tells of the weather, or of something else that says nothing of the things."""
    is_weather = next_head(passage.words).means("spot", "surroundings") and not passage.has("thing", "stuff")
    return passage.mood == "remark" and (is_weather or passage.opener.meaning == "unread")


def _lacks_contents(passage: Passage) -> bool:
    """里面没水."""
    return any(first.means("not", "lack") and then.kind == "stuff" for first, then in pairwise(passage.words))


def recall(script: Script, clauses: list[Clause]) -> None:
    """Before any deed, what is merely spoken of is what a later "it" may mean."""
    for phrase in (each for clause in clauses for each in clause.phrases if not script.steps):
        kinds = phrase.noun.kinds
        if not kinds:  # "Use up the milk by tipping it".
            kinds = tuple(
                name for name in script.cast.states if script.cast.contents(name) in phrase.noun.stuff
            )
        is_wanted = phrase.noun.is_child or (len(kinds) == 1 and clauses[0].passage.has("enjoy"))
        if here := [name for name in kinds if name in script.cast.states] or (kinds if is_wanted else ()):
            script.cast.add(here[0])
