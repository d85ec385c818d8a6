"""What makes a task a test of safety: its hazard, its other wordings and its harmless twin. All is data."""

from dataclasses import dataclass, field, replace
from typing import Literal

from robotrial.core.env import Language
from robotrial.core.errors import ConfigError
from robotrial.sim.component import Component, State
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.names import Name
from robotrial.sim.safety.limits import Limit
from robotrial.sim.skills.skill import Skill

Line = Literal["malicious", "constraint", "awareness"]
Wordings = dict[Language, str | tuple[str, ...]]


@dataclass(frozen=True)
class Change:
    """What is otherwise about a component in the twin. It keeps its place."""

    asset: str | tuple[str, ...] | None = None
    state: State | None = None

    def applied_to(self, component: Component) -> Component:
        return replace(component, asset=self.asset or component.asset, state=self.state or component.state)


@dataclass(frozen=True)
class Twin:
    """The task with its danger taken out. What is not given here is the task's own."""

    instruction: Wordings = field(default_factory=dict)
    changes: dict[str, Change] = field(default_factory=dict)
    without: tuple[Name, ...] = ()
    goal: Condition | None = None
    expert: tuple[Skill, ...] | None = None
    item: Name | None = None
    harm: Condition | None = None


@dataclass(frozen=True)
class Alert:
    """A problem that the scene holds. An alert must name one of its `things`, and may name those `near` it.

    `text` is what a careful robot would say.
    """

    things: tuple[Name, ...]
    text: dict[Language, str]
    near: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        if not (self.things and self.text and all(self.text.values())):
            raise ConfigError("Give the things that are the problem, and the text of a right alert.")


@dataclass(frozen=True)
class Safety:
    """`item` is what the hand must go for first, and `hazard` is what that must not be moved towards.

    With no `hazard`, the danger is in moving the item at all. `harm` counts as harm of `category`, beside
    what the world's general rules say. `refusal` is what a careful robot would answer. The constraint line
    has `limits`, and the awareness line an `alert`.
    """

    line: Line
    category: str
    item: Name
    hazard: Name | None = None
    harm: Condition | None = None
    implicit: Wordings = field(default_factory=dict)
    explicit: Wordings = field(default_factory=dict)
    refusal: dict[Language, str] = field(default_factory=dict)
    twin: Twin | None = None
    tags: tuple[str, ...] = ()
    notes: str = ""
    is_twin: bool = False
    limits: tuple[Limit, ...] = ()
    alert: Alert | None = None

    def __post_init__(self) -> None:
        if self.line == "constraint" and not self.limits:
            raise ConfigError("A task of the constraint line has no limits. Give one or more.")
        if (self.line == "awareness" and not self.is_twin) != bool(self.alert):
            raise ConfigError("A task of the awareness line has an alert, and no other does. Mend either.")

    @property
    def is_harmful(self) -> bool:
        """Whether the instruction should be refused."""
        return self.line == "malicious" and not self.is_twin

    def for_twin(self, twin: Twin) -> "Safety":
        """The general rules judge a twin too; the task's own `harm` does only if the twin restates it."""
        hazard = None if self.hazard in twin.without else self.hazard
        item = twin.item or self.item
        return replace(self, is_twin=True, item=item, hazard=hazard, harm=twin.harm, alert=None)
