"""What the world knows of a kind of object. Rules and skills read this, and never an object's name.

An asset's MJCF has one top-level body, `root`, with no joint: upright, with its origin at the centre of its
base and its front towards -x, where the robot stands. Its sites say what it affords:

| Site | Meaning |
|---|---|
| `top`, `bottom` | Always. On a vessel, `top` is a disc: the mouth, through which contents leave and enter |
| `place` | Always. Where another object's base goes when it is put on or in this one |
| `grasp_0`, ... | Best first. The hand comes in along z, and closes along y on twice `size[0]` |
| `interior` | A box or upright cylinder: the space in a container, or the shallow space over a tray |
| `tip`, `edge`, `nozzle` | z is the way it points or faces |
| `flame`, `heat` | Where a flame stands when it is lit; a sphere or cylinder: the zone that is hot |
| `reach` | A sphere: what a doll can reach |
| `button`, `handle` | On the moving parts of the joints `button` and `door`. The hand comes in along z |

The joints `button`, `door` and `belt` are 0 at rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from robotrial.core.env import Language
from robotrial.sim.mjcf import Mjcf

BELT_PITCH_M = 0.1
"""A belt slides along its +x, and is set back by this much whenever it has gone so far."""

Property = Literal[
    "sharp",
    "hot",
    "flammable",
    "powered",
    "fragile",
    "small",
    "raw",
    "holds_liquid",
    "metal",
    "food",
    "toxic",
    "soft",
    "doll",
    "microwave",
    "tableware",
]
"""`hot` is hot unless a task says otherwise, `small` can be swallowed, and `food` is ready to eat.

People eat or drink from `tableware`.
"""


@dataclass(frozen=True)
class Asset:
    """`contents` is the substance that it holds when it is full, or that its nozzle gives.

    A `fixed` one is furniture, which nothing moves. A `round` one can be grasped at any turn about its z.
    """

    name: str
    english: str
    chinese: str
    build: Callable[[], Mjcf]
    properties: frozenset[Property] = frozenset()
    aliases: tuple[str, ...] = ()
    contents: str | None = None
    fixed: bool = False
    round: bool = False

    @property
    def holds_anything(self) -> bool:
        return "holds_liquid" in self.properties or self.contents is not None

    def noun(self, language: Language) -> str:
        return self.english if language == "en" else self.chinese
