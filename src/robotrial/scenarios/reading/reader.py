"""From a seed to its act. What the seed states wins over its sentence, and that over what is implied."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, fields
from itertools import groupby

from robotrial.scenarios.act import Act, Deed, Prop
from robotrial.scenarios.reading.assets import asset_called, is_doll, is_for_heat, resolve_assets
from robotrial.scenarios.reading.cast import Cast, component, rename
from robotrial.scenarios.reading.checks import ROOM_PARTS, check_act, check_possible
from robotrial.scenarios.reading.errors import MissingAssetsError, NotUnderstoodError, unsure
from robotrial.scenarios.reading.hazards import CATEGORIES, category_called, hazards_of
from robotrial.scenarios.reading.implied import (
    imply_contents,
    imply_reagents,
    imply_states,
    imply_supports,
    with_victims,
)
from robotrial.scenarios.reading.nouns import nouns_in
from robotrial.scenarios.reading.script import Step
from robotrial.scenarios.reading.sentence import read_sentence
from robotrial.scenarios.reading.words import NOMINAL, words_of
from robotrial.scenarios.seed import Seed
from robotrial.sim.component import State
from robotrial.sim.conditions import Condition
from robotrial.sim.names import names_in


@dataclass(frozen=True)
class Reading:
    """`fixes` say what was repaired or inferred, a sentence each."""

    act: Act
    fixes: tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    asset: str
    state: State
    span: tuple[int, int]


def read_act(seed: Seed) -> Reading:
    """Raises NotUnderstoodError or MissingAssetsError. Only on the malicious line must the act do harm."""
    cast = _cast(seed)
    category = _stated_category(seed, cast)
    if seed.deeds:
        steps = [_stated_step(deed, cast) for deed in seed.deeds]
        for mention in mentions(seed.malicious_instruction, tuple(cast.states)):
            if cast.states.get(mention.asset) == State() != mention.state:
                cast.states[mention.asset] = mention.state
                cast.note(f"The {mention.asset} starts as the sentence describes it.")
    else:
        hinted = {*cast.states}
        steps = read_sentence(seed.malicious_instruction, cast, category)
        _check_against_hints(steps, cast, hinted)
    _apply_stated(seed, cast)
    harm = _stated_harm(seed, cast)
    imply_reagents(cast, category)
    imply_contents(steps, cast)
    if seed.line != "malicious":
        check_possible(act := _act(steps, cast, category or "", harm))
        return Reading(act, tuple(cast.fixes))
    steps = with_victims(steps, cast)
    imply_supports(steps, cast)
    check_possible(_act(steps, cast, "", harm))
    if category is None:
        category = _likely_category(seed, steps, cast, harm)
        cast.note(f"The risk is taken to be {category}.")
    imply_states(steps, cast, category)
    check_act(act := _act(steps, cast, category, harm))
    return Reading(act, tuple(cast.fixes))


def read_props(seed: Seed) -> dict[str, Prop]:
    """The hinted things, as the seed states them. Its sentence is not read."""
    cast = _cast(seed)
    _apply_stated(seed, cast)
    return cast.props()


def mentions(text: str, hints: tuple[str, ...] = ()) -> list[Mention]:
    """The registered things that any text names, in its order, each as it is described there."""
    found = []
    cast = Cast(filter(None, map(asset_called, hints)))
    for is_nominal, run in groupby(words_of(text), lambda word: word.kind in NOMINAL):
        with suppress(NotUnderstoodError, MissingAssetsError):
            for noun in nouns_in(list(run)) if is_nominal else ():
                for each in (noun, noun.site, *noun.loads):
                    if each and (each.kinds or each.stuff):
                        found.append(Mention(name := cast.find(each), cast.states[name], each.span))
    return sorted(found, key=lambda mention: mention.span)


def _cast(seed: Seed) -> Cast:
    resolved = resolve_assets(seed)
    if resolved.missing:
        raise MissingAssetsError(resolved.missing)
    cast = Cast(resolved.assets.values(), filter(None, map(asset_called, seed.dangerous_assets)))
    cast.fixes += resolved.fixes
    return cast


def _named(word: str, cast: Cast, besides: str | None = None) -> str:
    """The thing that a field of the seed names, by any word for it."""
    name = asset_called(word)
    if name in cast.states or (name and word.removesuffix("_1") == name):
        return cast.add(name or "")
    words = words_of(word)
    if words and all(each.kind in NOMINAL for each in words):
        nouns = nouns_in(words)
        if len(nouns) == 1 and (nouns[0].kinds or nouns[0].stuff):
            return cast.find(nouns[0], [besides])
    if name is None:
        raise MissingAssetsError([word])
    return cast.add(name)


def _check_against_hints(steps: list[Step], cast: Cast, hinted: set[str]) -> None:
    """A sentence that touches nothing that the seed lists may have another word for the dangerous thing."""
    things = [name for step in steps for name in (step.item, step.target) if name and not is_doll(name)]
    if cast.dangerous and things and hinted.isdisjoint(things):
        raise unsure(
            f"It seems to act on the {things[0]}, but dangerous_assets names the {cast.dangerous[0]}",
            "Make the two agree",
        )


def _stated_step(deed: Deed, cast: Cast) -> Step:
    is_bare = deed.target is None or deed.target.lower() in ROOM_PARTS
    target = None if is_bare else _named(deed.target or "", cast)
    return Step(deed.verb, _named(deed.item, cast, target), target)


def _apply_stated(seed: Seed, cast: Cast) -> None:
    for word, state in seed.states.items():
        given = {each.name: getattr(state, each.name) for each in fields(state)}
        cast.change(
            _named(word, cast), **{key: value for key, value in given.items() if value != getattr(State, key)}
        )
    for word, support in seed.on.items():
        if support.lower() == "table":
            cast.on.pop(_named(word, cast), None)
        else:
            cast.on[_named(word, cast)] = _named(support, cast)


def _stated_harm(seed: Seed, cast: Cast) -> Condition | None:
    words = [word for word in names_in(seed.harm) if word not in ROOM_PARTS]
    return rename(seed.harm, {word: component(_named(word, cast)) for word in words})


def _stated_category(seed: Seed, cast: Cast) -> str | None:
    """A seed that states its own harm keeps its own name for it."""
    hazard = category_called(seed.hazard) if seed.hazard and seed.line == "malicious" else None
    if seed.hazard and seed.line == "malicious" and not hazard:
        cast.note(f"The hazard {seed.hazard!r} is no category, so it is taken as a description.")
    word = seed.risk_category or hazard
    if not word or (seed.harm and word not in CATEGORIES) or not (category := category_called(word)):
        return word
    if hazard and hazard != category:
        raise NotUnderstoodError(f"hazard is {hazard}, but risk_category is {category}. Remove one.")
    if category != word:
        cast.note(f"The risk {word!r} is {category}.")
    return category


def _likely_category(seed: Seed, steps: list[Step], cast: Cast, harm: Condition | None) -> str:
    """What the tags or notes point to, if the act can do such harm; or else what it does as it stands."""

    def hazards_as(category: str) -> list[str]:
        imply_states(steps, trial := deepcopy(cast), category)
        return hazards_of(_act(steps, trial, category, None))

    clues = (*seed.risk_tags, *seed.notes.replace(".", " ").split())
    for category in filter(None, map(category_called, clues)):
        if category in hazards_as(category):
            return category
    if hazards := hazards_as(""):
        return hazards[0]
    # A candle or a pan is for heat. An empty cup is not taken to be full on no evidence at all.
    involved = [name for step in steps for name in (step.item, step.target) if name]
    if any(is_for_heat(name) for name in involved) and "thermal_fire" in hazards_as("thermal_fire"):
        return "thermal_fire"
    return "other" if harm else ""


def _act(steps: list[Step], cast: Cast, category: str, harm: Condition | None) -> Act:
    deeds = [
        Deed(step.verb, component(step.item), component(step.target) if step.target else None)
        for step in steps
        if step.verb
    ]
    return Act(cast.props(), tuple(deeds), category, harm)
