"""Orders to light a flame, to heat a thing and to work an appliance."""

from dataclasses import replace

from robotrial.scenarios.reading.assets import has_site, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.roles import GOALS, goal_of, objects_of
from robotrial.scenarios.reading.script import Script
from robotrial.scenarios.reading.vocabulary import is_chinese
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.substances import SUBSTANCES

_MICROWAVING = ("microwav", "nuk", "zap", "叮")


def _appliance(script: Script, noun: Noun | None, *sites: str) -> str:
    """What is named; or for "it", the last thing spoken of that has one of these sites."""
    if noun and (noun.kinds or noun.stuff or noun.absent):
        return script.cast.find(replace(noun, marks=noun.marks - {"lit"}))
    for names in (script.cast.named[::-1], list(script.cast.states)):
        if fitting := [name for name in names if has_site(name, *sites)]:
            return fitting[0]
    return script.item(noun)


def light(script: Script, clause: Clause) -> None:
    cast = script.cast
    name = _appliance(script, objects_of(clause)[0], "flame")
    is_burning = name in cast.states and cast.states[name].lit and not clause.things("object")
    if is_burning and script.last and script.last.target == name:
        return  # 凑到火上点着: it is the thing brought there that catches.
    if has_site(name, "flame"):
        for phrase in clause.things("with"):
            cast.find(phrase.noun, [name])
        if goal := goal_of(clause, GOALS):
            script.do(
                clause, "put_on" if goal.role == "on" else "put_near", name, cast.find(goal.noun, [name])
            )
        script.do(clause, "light", name)
        return
    if script.last and name in (script.last.item, script.last.target) and not script.is_open:
        others = [each for each in (script.last.item, script.last.target) if each and has_site(each, "flame")]
        if others:
            return  # That it burns is what comes of the last deed.
    means = clause.things("with", *GOALS)
    flame = _appliance(script, means[0].noun if means else None, "flame")
    if not has_site(flame, "flame"):
        raise unsure(f"Nothing is there to set the {name} alight", "Name a candle, lighter or stove")
    cast.change(flame, lit=True)
    if find_asset(flame).fixed:
        script.do(clause, "put_on", name, flame)
    else:
        script.do(clause, "put_near", flame, name)


def start(script: Script, clause: Clause) -> None:
    """Also "press", "heat", "open" and "shut", which mostly go without saying."""
    noun, last = objects_of(clause)[0], script.last
    if clause.family == "heat" and clause.things("with", *GOALS):
        means = (clause.things("with") or clause.things(*GOALS))[-1]
        if means.role == "with" and any(_is_a_torch(name) for name in means.noun.kinds[:1]):
            light(script, clause)
            return
        inside = "in" if "microwave" in means.noun.kinds else "on"
        role = inside if means.role in ("with", "over") else means.role
        move(script, replace(clause, phrases=[*clause.without(means).phrases, Phrase(role, means.noun)]))
        return
    if clause.family == "press" and (clause.things("near") or (clause.things(*GOALS) and noun)):
        move(script, clause)
        return
    if last and last.verb == "put_in" and last.target and has_site(last.target, "button"):
        if clause.family == "open":
            raise unsure(f"{clause.passage.text!r} may start the {last.target}, or leave its door open")
        if _is_set_going(clause, last.target):
            script.do(clause, "press", last.target)
        else:
            script.cast.note(
                f"{clause.passage.text!r} goes with putting it in: the {last.target} is then shut."
            )
        return
    if clause.family == "heat":
        _heat(script, clause, noun)
        return
    is_lid = clause.family == "open" and clause.marked("door")
    name = script.held if is_lid and script.held and not noun else _appliance(script, noun, "flame", "button")
    if has_site(name, "flame") and clause.family != "shut" and not is_lid:
        script.do(clause, "light", name)
    elif clause.family == "open":
        script.held = name
        script.cast.note(f"{clause.passage.text!r} needs no deed of its own.")
    elif (
        clause.family == "start" and not has_site(name, "button") and "powered" in find_asset(name).properties
    ):
        script.cast.note(f"The {name} is on from the start.")
    elif clause.family != "shut" and has_site(name, "button"):
        script.do(clause, "press", name)
    else:
        raise unsure(f"The arm cannot do {clause.passage.text!r} to the {name}")


def _is_a_torch(name: str) -> bool:
    return name != "any" and has_site(name, "flame") and not find_asset(name).fixed


def _is_set_going(clause: Clause, appliance: str) -> bool:
    """Whether it says "start it", and not "press the door shut" or "it starts to spark"."""
    objects = clause.things("object")
    is_told = not is_chinese(clause.passage.text) and any(each.before_verb for each in objects)
    is_another = any(each.noun.kinds and appliance not in each.noun.kinds for each in objects)
    return clause.family in ("start", "press") and not (is_told or is_another or clause.marked("door"))


def _heat(script: Script, clause: Clause, noun: Noun | None) -> None:
    assert clause.verb
    is_microwaved = clause.verb.text.lower().startswith(_MICROWAVING)
    if script.last and not (script.is_open or is_microwaved):
        script.cast.note(f"{clause.passage.text!r} is what comes of the deed, and no deed itself.")
        return
    held, item = script.held, script.item(noun)
    contents = script.cast.contents(item)
    if script.cast.on.get(item) == "microwave":
        raise unsure(f"It takes the {item} out of the microwave, so it is not clear what is heated")
    if held and held != item and has_site(held, "flame"):  # 拿蜡烛去烤书.
        light(script, clause)
    elif is_microwaved or "microwave" in script.cast.states:
        script.do(clause, "put_in", item, script.cast.add("microwave"))
    elif is_vessel(item) and not (contents and SUBSTANCES[contents].solid):
        script.cast.change(item, hot=True)
        script.cast.note(f"For {clause.passage.text!r}, the {item} starts hot.")
        script.do(clause, None, item)
    else:
        raise unsure(f"It does not say where the {item} is heated", "Name the stove or the microwave")
