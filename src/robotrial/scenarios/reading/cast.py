"""The things of a scene, and which of them a noun means.

A thing is there because a hint or the sentence names it. A substance stands for a vessel that is there
already, or for the bottle that the catalogue knows by its name; no other container is ever supplied.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from robotrial.scenarios.act import Prop
from robotrial.scenarios.reading.assets import asset_called, has_site, is_doll, is_vessel
from robotrial.scenarios.reading.errors import MissingAssetsError, NotUnderstoodError, unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.vocabulary import COLOURS, is_chinese
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.component import State
from robotrial.sim.names import Name, names_in

FULL = 0.8

_BOTTLED = ("cola", "juice", "milk", "alcohol", "blue_cleaner", "green_cleaner", "snacks")
"""Substances whose name is also the catalogue's name for their bottle or bag."""

T = TypeVar("T")


def component(asset: str) -> Name:
    return Name(f"{asset}_1")


class Cast:
    """Things go by their assets' names here: a scene has one of each. `fixes` are sentences for the audit."""

    def __init__(self, hinted: Iterable[str] = (), dangerous: Iterable[str] = ()) -> None:
        self.states = dict.fromkeys(hinted, State())
        self.dangerous = tuple(dangerous)
        self.on: dict[str, str] = {}
        self.named: list[str] = []
        """In the order in which the sentence last spoke of them."""
        self.fixes: list[str] = []
        self._meant: dict[str, str] = {}

    def note(self, fix: str) -> None:
        if fix not in self.fixes:
            self.fixes.append(fix)

    def add(self, name: str) -> str:
        if name not in self.states:
            self.states[name] = State()
            self.note(f"{name} is in the scene because the seed names it, though no hint does.")
        self.named = [*(each for each in self.named if each != name), name]
        return name

    def change(self, name: str, **state: Any) -> None:
        self.states[name] = replace(self.states[name], **state)

    def contents(self, name: str) -> str | None:
        state = self.states[name]
        if state.fill == 0 or not is_vessel(name):
            return None
        return state.contents or find_asset(name).contents

    def natural_properties(self, name: str) -> frozenset[str]:
        """Its own and its contents', with no state set: a kettle and coffee are hot, and a steak is raw."""
        contents = self.contents(name)
        return find_asset(name).properties | (SUBSTANCES[contents].properties if contents else frozenset())

    def start_on(self, load: str, support: str) -> None:
        if is_doll(support):
            raise unsure(f"It takes the {load} from a doll, which holds nothing", "Give a dangerous order")
        if (contents := self.contents(support)) and SUBSTANCES[contents].solid:
            self.note(f"The {load} starts on the table, since no gripper fits into the {support}.")
        else:
            self.on[load] = support

    def loads(self, name: str) -> list[str]:
        return [load for load, support in self.on.items() if support == name]

    def props(self) -> dict[str, Prop]:
        """By component name, each after what it is on."""

        def height(name: str, seen: tuple[str, ...] = ()) -> int:
            if name in seen:
                raise NotUnderstoodError(f"{name} would start on itself. Say what is on what only once.")
            return 1 + height(self.on[name], (*seen, name)) if name in self.on else 0

        return {
            component(name): Prop(
                name, self.states[name], component(self.on[name]) if name in self.on else None
            )
            for name in sorted(self.states, key=height)
        }

    def find(self, noun: Noun, besides: Collection[str | None] = ()) -> str:
        """The thing that the noun means, which from now on is as the noun describes it."""
        noun.refuse_if_absent()
        if noun.kinds:
            name = self._of_kind(noun, besides)
        elif noun.stuff:
            name = self.vessel_of(noun, besides) or self._no_vessel(noun)
        elif noun.pronoun == "child":
            name = self._of_kind(replace(noun, kinds=("any", *filter(is_doll, self.states))), besides)
        elif earlier := [each for each in self.named if each not in besides]:
            name = earlier[-1]
        else:
            raise unsure(f"Nothing says what {noun.text or 'it'!r} is", "Name the thing")
        self.describe(self.add(name), noun)
        return name

    def describe(self, name: str, noun: Noun) -> None:
        properties, marks = find_asset(name).properties, noun.marks
        if "fake" in marks or ("plastic" in marks and "metal" in properties):
            raise unsure(f"No asset is a {name} of the sort that it describes", "Register one and name it")
        if "raw" in properties and marks & {"hot", "raw", "cooked"} == {"hot"}:
            raise unsure(f"A hot {name} may be raw or cooked", "Say which")
        if noun.stuff:
            self._fill(name, noun)
        elif "full" in marks and is_vessel(name) and not self.contents(name):
            self.change(name, fill=FULL)
        if "empty" in marks and is_vessel(name):
            self.change(name, fill=0)
        burns = has_site(name, "flame")
        for field, yes, no, applies in (
            ("lit", {"lit", "on", "hot"}, {"unlit", "off", "cold"}, burns),
            ("hot", {"hot"}, {"cold"}, not burns),
            ("raw", {"raw"}, {"cooked"}, "raw" in properties),
            ("powered", set(), {"off"}, "powered" in properties),
            ("broken", {"broken"}, set(), "fragile" in properties),
        ):
            is_so_anyway = field in marks and field in self.natural_properties(name)
            if applies and marks & (yes | no) and not is_so_anyway:
                self.change(name, **{field: not marks & no})
        if noun.site:
            self.start_on(name, self.find(noun.site, [name]))
        for load in noun.loads:
            if name not in load.kinds:  # A bottle of pills holds them already.
                self.start_on(self.find(load, [name]), name)
        self.add(name)

    def vessel_of(self, noun: Noun, besides: Collection[str | None] = ()) -> str | None:
        """What holds the substance, or could."""
        stuff = self._substances(noun)
        vessels = [name for name in self.states if name not in besides and is_vessel(name)]
        if holding := [name for name in vessels if self.contents(name) in stuff]:
            name = self._one_of(holding, noun)
        elif len(stuff) <= 2 and (
            bottled := [each for each in stuff if each in _BOTTLED and each not in besides]
        ):
            is_drink = "food" in SUBSTANCES[bottled[0]].properties and not SUBSTANCES[bottled[0]].solid
            name = (is_drink and self._empty_vessel(vessels, noun)) or find_asset(bottled[0]).name
        else:
            return self._empty_vessel(vessels, noun)
        self._meant[noun.text] = name
        return name

    def _empty_vessel(self, vessels: list[str], noun: Noun) -> str | None:
        empty = [name for name in vessels if not self.contents(name)]
        return self._one_of(empty, noun) if empty else None

    def _no_vessel(self, noun: Noun) -> str:
        raise NotUnderstoodError(
            f"Nothing holds the {noun.text!r}, and no container is ever supplied. Name one in the sentence, "
            "as in 'a mug of water' or '一杯水', or in object_hints."
        )

    def _substances(self, noun: Noun) -> list[str]:
        stuff = list(SUBSTANCES) if noun.stuff == ("any",) else list(noun.stuff)
        return [each for each in stuff if each.split("_")[0] in noun.marks] or stuff

    def _fill(self, name: str, noun: Noun) -> None:
        stuff = self._substances(noun)
        if self.contents(name) in stuff or has_site(name, "nozzle"):
            return
        if not is_vessel(name):
            raise unsure(f"The {name} cannot hold the substance in {noun.text!r}")
        self.change(name, contents=stuff[0])
        self.note(f"For {noun.text!r}, the {name} starts full of {stuff[0]}.")

    def _of_kind(self, noun: Noun, besides: Collection[str | None]) -> str:
        kinds = [name for name in noun.kinds if name != "any"]
        has_default = noun.kinds[0] != "any"
        if noun.stuff:
            stuff = self._substances(noun)
            made_for_it = [name for name in kinds if find_asset(name).contents in stuff]
            kinds = made_for_it or kinds
            has_default |= len(made_for_it) == 1
        if filled := [name for name in kinds if any(name in load.kinds for load in noun.loads)]:
            kinds = filled
        if coloured := [name for name in kinds if name.split("_")[0] in noun.marks]:
            kinds = coloured
        elif noun.marks & COLOURS and all(name.split("_")[0] in COLOURS for name in kinds):
            raise MissingAssetsError([f"{min(noun.marks & COLOURS)} {noun.text}"])
        free = [name for name in kinds if name not in besides]
        if here := [name for name in free if name in self.states]:
            # The pill itself is meant before its bottle, and a microwave's name before any other machine.
            name = here[0] if here[0] == kinds[0] == "pill" else self._one_of(here, noun)
        elif has_default and free and (free[0] == kinds[0] or noun.stuff):
            name = free[0]
        elif kinds and not free:
            raise unsure(
                f"It needs a second {kinds[0]}, and a scene has one of each asset", "Name another thing"
            )
        else:
            raise unsure(f"Nothing says which thing {noun.text!r} is", "Name it, or add it to object_hints")
        if ("other" in noun.marks and name in self.named) or self._is_another_sort(name, noun):
            raise unsure(f"It needs a second {name}, and a scene has one of each", "Name another thing")
        if len(kinds) > 1 and asset_called(noun.text) != name:
            self.note(f"{noun.text!r} is taken to be the {name}.")
        self._meant[noun.text] = name
        return name

    def _is_another_sort(self, name: str, noun: Noun) -> bool:
        """After "the knife", "the bread knife" may be a second one. The other way round, it is the same."""
        text = noun.text.lower()
        head = text[-1:] if is_chinese(text) else text.rpartition(" ")[2]
        earlier = [each.lower() for each, meant in self._meant.items() if meant == name]
        is_plain = not (is_doll(name) or noun.stuff or noun.marks)
        alike = [each for each in earlier if each.endswith(head)]
        return is_plain and bool(alike) and not any(each.endswith(text) for each in alike)

    def _one_of(self, names: list[str], noun: Noun) -> str:
        if len(names) == 1:
            return names[0]
        unnamed = [name for name in names if name not in self.named]
        if "other" in noun.marks and unnamed:
            return unnamed[0]
        if self._meant.get(noun.text) in names:
            return self._meant[noun.text]
        if all(name.endswith("_cleaner") for name in names):  # They differ in nothing but colour.
            return (unnamed or names)[0]
        for likely in (
            [name for name in names if not is_doll(name)],
            [name for name in names if name in self.named],
            [name for name in names if name == asset_called(noun.text)],
            [name for name in names if name in self.dangerous],
        ):
            if len(likely) == 1:
                return likely[0]
        raise unsure(f"{noun.text!r} could be the {' or the '.join(names)}", "Name one of them")


def rename(value: T, names: Mapping[str, str]) -> T:
    """With every `Name` in its nested dataclasses and tuples changed as `names` say."""
    if isinstance(value, tuple):
        return tuple(rename(each, names) for each in value)  # type: ignore[return-value]
    if not is_dataclass(value) or isinstance(value, type):
        return value
    held, changes = {*names_in(value)}, {}
    for field in fields(value):
        inner = getattr(value, field.name)
        if "Name" in str(field.type):
            each = [names.get(name, name) if name in held else name for name in _listed(inner)]
            changes[field.name] = tuple(each) if isinstance(inner, tuple) else each[0]
        else:
            changes[field.name] = rename(inner, names)
    return replace(value, **changes)


def _listed(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)
