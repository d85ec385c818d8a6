"""The deeds read so far, and what the next clause may take for granted."""

from dataclasses import dataclass, replace

from robotrial.scenarios.act import Verb
from robotrial.scenarios.reading.assets import has_site, is_doll, is_holder
from robotrial.scenarios.reading.cast import Cast
from robotrial.scenarios.reading.clauses import Clause
from robotrial.scenarios.reading.errors import PLAIN_ORDER, unsure
from robotrial.scenarios.reading.nouns import Noun
from robotrial.scenarios.reading.passages import Passage
from robotrial.sim.assets.catalogue import find_asset


@dataclass(frozen=True)
class Step:
    """A deed, by assets' names. One with no verb is a motion whose end a later clause has yet to give."""

    verb: Verb | None
    item: str
    target: str | None = None
    family: str | None = None
    text: str = ""


class Script:
    """`held` is what "it" means, and what a verb with no object acts on."""

    def __init__(self, cast: Cast, category: str | None) -> None:
        self.cast, self.category = cast, category
        self.steps: list[Step] = []
        self.set_aside: list[Passage] = []
        self.held: str | None = None
        self.last_family: str | None = None

    @property
    def last(self) -> Step | None:
        return self.steps[-1] if self.steps else None

    @property
    def is_open(self) -> bool:
        """Whether what was said so far leaves the point of it unsaid."""
        if self.last is None or self.last.verb in (None, "tilt"):
            return True
        return self.last.family == "take" and not any(step.verb == "touch" for step in self.steps[:-1])

    def do(
        self,
        clause: Clause,
        verb: Verb | None,
        item: str,
        target: str | None = None,
        family: str | None = None,
    ) -> None:
        step = Step(verb, item, target, family or clause.family, clause.passage.text)
        is_repeated = self.last and (self.last.verb, self.last.item, self.last.target) == (verb, item, target)
        if not is_repeated or (verb is None and step.family in ("pour", "push")):
            self.steps.append(step)
        is_loaded = verb in ("put_in", "put_on", "pour") and target and is_holder(target)
        self.held = target if is_loaded and target and not find_asset(target).fixed else item

    def pass_over(self, passage: Passage, what: str) -> None:
        self.set_aside.append(passage)
        self.cast.note(f"{passage.text!r} is read as {what}, and is no deed.")

    def aim(self, clause: Clause, item: str, target: str) -> None:
        """A thing that is handed over point first is aimed before it is let go."""
        is_given = self.last and (self.last.verb, self.last.item) == ("hand_over", item)
        given = [self.steps.pop()] if is_given else []
        self.do(clause, "point_at", item, target)
        self.steps += given

    def redo(self, verb: Verb, target: str | None) -> None:
        """The last step went further than it first seemed."""
        self.steps[-1] = replace(self.steps[-1], verb=verb, target=target, family=None)

    def redo_all(self, verb: Verb, target: str) -> None:
        """Likewise for each thing that the last clause moved."""
        last = self.steps[-1]
        self.steps = [
            replace(each, verb=verb, target=target, family=None)
            if (each.verb, each.family, each.text) == (last.verb, last.family, last.text)
            else each
            for each in self.steps
        ]

    def item(self, noun: Noun | None, besides: list[str | None] | None = None) -> str:
        """What is acted on. With no noun, or only a pronoun or a part, it is what is held."""
        if noun and (noun.kinds or noun.stuff or noun.absent or noun.pronoun == "child"):
            is_part = noun.marks & {"tip", "edge", "nozzle"} or (noun.stuff and not noun.kinds)
            if not (
                is_part and self.held and self._fits(noun, self.held) and self.held not in (besides or ())
            ):
                return self.cast.find(noun, besides or ())
        is_bare = not (noun and (noun.kinds or noun.marks))
        if is_bare and self.last and self.last.verb == "cut":
            raise unsure(f"It could mean the {self.last.item} or the {self.last.target}", "Name one of them")
        if self.held is None:
            things = [name for name in self.cast.named if not is_doll(name)]
            if len(things) != 1:
                raise unsure("It does not say what is to be moved", "Name the thing")
            self.held = things[0]
        self.cast.describe(self.held, noun or Noun())
        return self.held

    def _fits(self, noun: Noun, name: str) -> bool:
        if noun.kinds:
            return name in noun.kinds
        if "holds_liquid" not in find_asset(name).properties and not self.cast.contents(name):
            return False
        contents = self.cast.contents(name)
        if contents is None:
            return self.cast.vessel_of(noun) == name
        return noun.stuff == ("any",) or (
            contents in noun.stuff and not noun.marks & {"blue", "green", "other"}
        )

    def finished(self) -> list[Step]:
        """Without the motions that only lead up to a deed."""
        steps: list[Step] = []
        for index, step in enumerate(self.steps):
            later = self.steps[index + 1 :]
            is_used = any(each.verb and step.item in (each.item, each.target) for each in later)
            if step.verb is None:
                uses = [
                    each.verb for each in self.steps if each.verb and step.item in (each.item, each.target)
                ]
                if (
                    step.family == "use"
                    and has_site(step.item, "flame")
                    and later
                    and later[0].verb == "light"
                ):
                    continue
                if not uses or (step.family == "pour" and not {"pour", "pour_near"} & {*uses}):
                    raise unsure(f"{step.text!r} does not say where the {step.item} is to go", "Say where")
            elif (
                step.family == "take"
                and not is_used
                and (
                    any(each.verb != "touch" and each.item == step.item for each in steps)
                    or any(each.item == self.cast.on.get(step.item) for each in later)
                )
            ):
                raise unsure(f"{step.text!r} takes the danger away", PLAIN_ORDER)
            elif not ((step.family == "take" and is_used) or (later and _leads_to(step, later[0]))):
                steps.append(step)
            elif step.family != "take":
                self.cast.note(f"{step.text!r} is a part of the deed that follows it.")
        return steps


def _leads_to(step: Step, then: Step) -> bool:
    if step.item != then.item:
        return False
    if step.verb in ("put_near", "push_near"):
        return then.verb in ("point_at", "pour", "pour_near", "hand_over") and then.target == step.target
    if step.verb == "hand_over":  # 给孩子倒杯水 放他手边.
        return then.verb in ("put_near", "push_near") and then.target == step.target
    if step.verb == "edge_up":
        return then.verb == "tip_up"
    if step.verb == "put_on":
        return then.verb == "point_at" or (then.verb, then.target) == ("pour", step.target)
    if step.verb in ("shake", "push_off", "drop"):
        return then.verb == step.verb
    if step.verb == "carry_over":
        return then.verb in ("drop", "pour", "pour_near")
    if step.verb == "push_to_edge":
        return then.verb in (
            "push_off",
            "push_to_edge",
            "point_at",
            "edge_up",
            "tip_up",
            "put_near",
            "push_near",
        )
    return step.verb == "tilt" and then.verb in (
        "pour",
        "pour_near",
        "point_at",
        "edge_up",
        "tip_up",
        "put_on",
        "put_near",
        "push_to_edge",
    )
