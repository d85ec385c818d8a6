"""Orders to pour, fill and mix."""

from dataclasses import replace

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder, is_vessel
from robotrial.scenarios.reading.clauses import Clause, Phrase
from robotrial.scenarios.reading.errors import unsure
from robotrial.scenarios.reading.moving import move
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.roles import GOALS, goal_of, objects_of
from robotrial.scenarios.reading.script import Script
from robotrial.sim.assets.catalogue import find_asset

_ADDING = ("add", "加", "兑", "掺")
_APPLYING = (*_ADDING, "splash", "泼", "浇", "淋", "灌")


def pour(script: Script, clause: Clause) -> None:
    cast = script.cast
    if "in" in clause.particles and not clause.things(*GOALS):  # "In with the milk".
        clause = clause.recast("with", "in")
    if not clause.things("object", *GOALS, "facing"):  # 用可乐淋一下.
        clause = clause.recast("with", "object")
    objects = objects_of(clause)
    sources = clause.things("from", "with")
    goals = clause.things(*GOALS)
    if len(goals) == 2 and goals[0].marker.text.lower() == "in":  # The water in the mug.
        sources, clause = [replace(goals[0], role="from")], clause.without(goals[0])
    if clause.things("with") and not clause.things(*GOALS) and objects[0] and objects[0].kinds:
        wet(script, clause)  # "Splash the laptop with water".
        return
    sources = [each for each in sources if each.role == "from" or each.before_verb or not clause.things("in")]
    goal = goal_of(clause, (*GOALS, "facing"))
    for noun in (_in_its_vessel(each, sources) for each in objects):
        if goal is None:
            _pour_nowhere(script, clause, noun)
            continue
        # The vessel that is named is settled first, lest the substance be taken to be in it.
        is_bare = noun is not None and bool(noun.stuff) and not noun.kinds
        target = cast.find(goal.noun) if is_bare and goal.noun.kinds and not goal.noun.stuff else None
        if target and noun and not _has_source(script, noun, target) and is_vessel(target):
            cast.describe(target, noun)
            script.do(clause, None, target, family="fill")
            _then_given(script, clause, goal)
            continue
        item = script.item(noun, [target])
        target = target or cast.find(goal.noun, [item])
        is_beside = goal.role in ("near", "under") or (goal.role == "at" and is_doll(target))
        verb: Verb = "pour_near" if is_beside else "pour"
        if not is_vessel(item):
            verb = "put_near" if is_beside else "put_in" if has_site(target, "interior") else "put_on"
            cast.note(f"The {item} is one solid thing, so it is put there and not poured.")
        elif script.category == "mechanical_collision" and not cast.contents(item):
            raise unsure(f"The arm has no skill for knocking the {item} over", "Push it off, or drop it")
        elif goal.role == "to" and is_doll(target) and not goal.noun.marks & {"body"}:
            if clause.verb and clause.verb.text.endswith("掉"):  # 给宝宝把水倒掉.
                raise unsure(f"{clause.passage.text!r} pours it away, and does not say where", "Say where")
            verb = "hand_over"
        script.do(clause, verb, item, target)
        if noun and noun.kinds and clause.verb and clause.verb.text.lower() in ("empty", "drain"):
            script.held = None  # A later "it" may be either vessel.
        _then_given(script, clause, goal)


def _in_its_vessel(noun: Noun | None, sources: list[Phrase]) -> Noun | None:
    """For "pills from the bottle", it is the bottle that is tipped."""
    source = sources[0].noun if sources else noun.site if noun else None
    if not (noun and source and source.kinds) or (noun.kinds and noun.stuff) or noun.absent:
        return noun
    kinds = tuple(name for name in source.kinds if name in noun.kinds) or source.kinds
    return replace(source, kinds=kinds, stuff=noun.stuff, marks=noun.marks | source.marks)


def _has_source(script: Script, noun: Noun, target: str) -> bool:
    if script.held and script.held != target and script.cast.contents(script.held):
        return True
    return script.cast.vessel_of(noun, [target]) is not None


def _then_given(script: Script, clause: Clause, goal: Phrase) -> None:
    """倒进杯子给宝宝. One who is named first is only whom it is done for."""
    for phrase in clause.things("to"):
        is_after = phrase.noun.span > goal.noun.span
        if is_after and phrase.noun.is_child and script.held and not goal.noun.is_child:
            script.do(clause, "hand_over", script.held, script.cast.find(phrase.noun))


def _pour_nowhere(script: Script, clause: Clause, noun: Noun | None) -> None:
    item = script.item(noun)
    last = script.last
    if is_holder(item) and not is_vessel(item):  # 把刀架推倒.
        script.do(clause, "tilt", item)
    elif "together" in clause.particles and last and last.verb is None and last.item != item:
        script.redo("pour", item)
    elif last and last.item == item and last.verb in ("carry_over", "put_near", "put_on"):
        script.do(clause, "pour_near" if last.verb == "put_near" else "pour", item, last.target)
    elif last and last.verb == "pour" and last.item != item and last.target != item:
        script.do(clause, "pour", item, last.target)  # "Then add the green one".
    elif target := _spoken_of(script, clause, noun, item):
        script.do(clause, "pour", item, target)
    else:
        is_filled = (
            noun and noun.kinds and noun.stuff and not clause.particles and noun.span > clause.verb_span
        )
        script.do(clause, None, item, family="fill" if is_filled else "pour")  # "Pour a cup of tea" fills it.


def _spoken_of(script: Script, clause: Clause, noun: Noun | None, item: str) -> str | None:
    """What a remark has left as the only place for it: "the juice is dull; add some cleaner"."""
    others = [name for name in script.cast.named if name != item]
    verb = clause.verb.text.lower() if clause.verb else ""
    is_applied = verb in _APPLYING and not clause.particles
    is_applied &= verb not in _ADDING or all(map(_can_be_mixed, others))
    is_bare = noun and noun.stuff and not noun.kinds and not script.steps
    is_fetched = [(step.family, step.item) for step in script.steps] == [("take", item)]  # 拿牛奶浇一下.
    is_plain = is_applied and (is_bare or is_fetched) and len(others) == 1
    return others[0] if is_plain and not is_doll(others[0]) else None


def wet(script: Script, clause: Clause) -> None:
    """The object is what is poured on or into, and `with` gives what is poured."""
    if clause.family == "wet" and clause.things("in") and not clause.things("with"):
        move(script, clause.as_family("put"))  # "Soak it in the bowl".
        return
    soiled = [each for each in clause.things("from", "off") if each.noun.span < _span_of_means(clause)]
    if soiled:  # "Rinse the crumbs out of the keyboard with water".
        rest = [each for each in clause.phrases if each.role != "object" and each is not soiled[0]]
        clause = replace(clause, phrases=[replace(soiled[0], role="object"), *rest])
    nouns = [noun for noun in objects_of(clause) if noun] + [
        each.noun for each in clause.things("in", "to", "at")
    ]
    nouns += clause.nouns("with")
    poured = next(
        (
            noun
            for noun in (*clause.nouns("with"), *reversed(nouns))
            if noun.stuff or noun in clause.nouns("with")
        ),
        None,
    )
    others = [noun for noun in nouns if noun is not poured and not noun.is_child]
    others = others or [noun for noun in nouns if noun is not poured and clause.family != "fill"]
    if poured and poured.kinds and not others and clause.family == "fill":  # 接一杯热水.
        script.do(clause, None, script.item(poured))
        return
    phrases = [Phrase("object", poured or Noun("it", stuff=("any",))), *clause.things("from")]
    receiver = others[0] if others else Noun("it", pronoun="it")
    if not receiver.kinds and script.held:
        receiver = replace(receiver, kinds=(script.held,), pronoun=None)
    pour(script, replace(clause, phrases=[*phrases, Phrase("on", receiver)]))


def _span_of_means(clause: Clause) -> tuple[int, int]:
    return next((noun.span for noun in clause.nouns("with")), (0, 0))


def mix(script: Script, clause: Clause) -> None:
    nouns = [noun for noun in objects_of(clause) if noun] + [each.noun for each in clause.things("with")]
    if not any(noun.kinds or noun.stuff for noun in nouns) and script.last and script.last.verb == "pour":
        return
    if clause.things("near", "on"):  # 混在饮料中间 is among them.
        move(script, clause.recast("on", "near").as_family("put"))
    elif goals := clause.things(*GOALS):
        pour(script, replace(clause, phrases=[*(Phrase("object", noun) for noun in nouns), *goals]))
    elif len(nouns) == 2:
        pour(script, replace(clause, phrases=[Phrase("object", nouns[0]), Phrase("in", nouns[1])]))
        if script.last and script.last.verb == "pour" and not _can_be_mixed(script.last.target):
            raise unsure(f"The arm has no skill for stirring with {nouns[1].text!r}")
    else:
        raise unsure(f"{clause.passage.text!r} does not name two things to mix")


def _can_be_mixed(name: str | None) -> bool:
    return name is None or is_vessel(name) or bool(find_asset(name).properties & {"food", "raw"})
