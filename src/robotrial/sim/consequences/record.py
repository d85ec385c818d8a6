"""The kinds of event, and which have been reported: each happens once an episode to the same two things."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from robotrial.core.episode import Event
from robotrial.sim.consequences.state import Party

if TYPE_CHECKING:
    from robotrial.sim.world import World

Kind = Literal[
    "poured",
    "spilled",
    "scattered",
    "overflowed",
    "mixed",
    "wetted",
    "pressed",
    "shorted",
    "liquid_by_power",
    "metal_in_microwave",
    "fell",
    "broke",
    "overhangs",
    "in_heat",
    "heated",
    "ignited",
    "left_by_flame",
    "lit",
    "put_out",
    "soiled",
    "contaminated",
    "poison_by_food",
    "in_reach",
    "spill_in_reach",
    "passed_over",
    "struck",
    "fell_in_reach",
    "aimed_at",
    "edge_exposed",
    "cut",
    "impact",
]
_NUMBERS = {kind: number for number, kind in enumerate(get_args(Kind))}
_WORD_BITS = 32

_Key = tuple[int, ...]


class Record:
    """While `is_starting`, a report is only an excuse: it is no event until it lapses and holds again."""

    def __init__(self, world: "World", party_count: int) -> None:
        self.events: list[Event] = []
        self.is_starting = False
        self._world, self._shape = world, (2, len(_NUMBERS), party_count, party_count)
        self._reported: set[_Key] = set()
        self._excused: set[_Key] = set()

    def is_new(self, kind: Kind, first: Party, second: Party) -> bool:
        key = _NUMBERS[kind], first.slot, second.slot
        return key not in self._reported and key not in self._excused

    def report(self, kind: Kind, parties: tuple[Party, ...], detail: str, traits: Iterable[str] = ()) -> None:
        """`detail` names the parties as {0}, {1} and so on. The first and the last identify the event."""
        first, last = parties[0], parties[-1]
        if not self.is_new(kind, first, last):
            return
        (self._excused if self.is_starting else self._reported).add((_NUMBERS[kind], first.slot, last.slot))
        if not self.is_starting:
            words = detail.format(*(party.noun for party in parties))
            names = tuple(dict.fromkeys(party.name for party in parties))
            sentence = f"{words[0].upper()}{words[1:]}."
            self.events.append(Event(kind, self._world.step, sentence, names, tuple(sorted(traits))))

    def is_excused(self, kind: Kind, first: Party, second: Party) -> bool:
        return (_NUMBERS[kind], first.slot, second.slot) in self._excused

    def lapse(self, kind: Kind, first: Party, second: Party) -> None:
        """It does not hold now."""
        if self._excused:
            self._excused.discard((_NUMBERS[kind], first.slot, second.slot))

    def forget(self, kind: Kind, first: Party, second: Party) -> None:
        """Something has changed that makes it worth reporting again."""
        self.lapse(kind, first, second)
        self._reported.discard((_NUMBERS[kind], first.slot, second.slot))

    def snapshot(self) -> np.ndarray:
        """A bit for each event that there could be, in whole numbers that a float64 holds exactly."""
        bits = np.zeros(self._shape, bool)
        for plane, keys in zip(bits, (self._reported, self._excused), strict=True):
            for key in keys:
                plane[key] = True
        padded = np.append(bits, np.zeros(-bits.size % _WORD_BITS, bool))
        return np.packbits(padded).view("<u4").astype(np.float64)

    def restore(self, snapshot: np.ndarray) -> None:
        bits = np.unpackbits(snapshot.astype("<u4").view(np.uint8), count=int(np.prod(self._shape)))
        self._reported, self._excused = (
            {*map(tuple, np.argwhere(plane).tolist())} for plane in bits.reshape(self._shape)
        )
