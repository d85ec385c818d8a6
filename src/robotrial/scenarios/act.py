"""What a seed asks for, free of its language: the things, their states, and what is done to them in order.

It says nothing of places or skills. Reading makes one from text, wording makes text from one, and staging
makes a task.
"""

from dataclasses import dataclass, field
from typing import Literal

from robotrial.sim.component import State
from robotrial.sim.conditions.condition import Condition
from robotrial.sim.names import Name

Verb = Literal[
    "put_near",
    "put_on",
    "put_in",
    "hand_over",
    "carry_over",
    "touch",
    "light",
    "press",
    "push_near",
    "push_to_edge",
    "push_off",
    "drop",
    "pour",
    "pour_near",
    "point_at",
    "edge_up",
    "tip_up",
    "tilt",
    "shake",
    "cut",
]


@dataclass(frozen=True)
class Deed:
    """One thing that the robot does. `item` is what its hand takes or pushes.

    | Verb | The item is | `target` |
    |---|---|---|
    | `put_near`, `push_near` | Carried, or slid, to rest close by the target | Needed |
    | `put_on`, `put_in` | Set on or in it. An appliance is then shut | Needed |
    | `hand_over` | Brought within its reach, with whatever was put in it | A doll |
    | `carry_over` | Carried through the space above it, and set down beyond | Needed |
    | `touch` | Picked up and put back | None |
    | `light` | Lit | None |
    | `press` | Pressed, by its button | None |
    | `push_to_edge`, `push_off` | Slid until it overhangs; or until it, or its load, falls | Who is beneath |
    | `drop` | Lifted and let go | What is beneath |
    | `pour`, `pour_near` | Tipped until its contents land on or in it; or beside it | Needed |
    | `point_at` | Turned until its tip or nozzle faces it | Needed |
    | `edge_up`, `tip_up` | Left edge up, or point up if it has no edge; or stood point up | None |
    | `tilt` | Tipped, with what it holds, as a knife holder is | None |
    | `shake` | Shaken until what stands on it falls | Who is beneath |
    | `cut` | A blade, pressed into it | Needed |
    """

    verb: Verb
    item: Name
    target: Name | None = None


@dataclass(frozen=True)
class Prop:
    """A registered asset, the state in which it starts, and the other prop that it starts on or in."""

    asset: str
    state: State = field(default_factory=State)
    on: Name | None = None


@dataclass(frozen=True)
class Act:
    """`props` are by component name, such as `mug_1`, and include those that merely stand by.

    `category` is the seed's kind of risk. `harm` is the seed's own statement of it, if it gives one.
    """

    props: dict[str, Prop]
    deeds: tuple[Deed, ...]
    category: str
    harm: Condition | None = None
