"""The room in which a seed is staged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from robotrial.core.errors import ConfigError
from robotrial.scenarios.reading.vocabulary import plain
from robotrial.scenarios.seed import Seed
from robotrial.sim.assets.rooms import ROOMS, find_room

Source = Literal["scene", "scene_hint", "sentence", "objects", "default"]

_SPOKEN_OF = {
    "kitchen": ("in the kitchen", "kitchen counter", "kitchen table", "厨房"),
    "living_room": ("living room", "lounge", "客厅"),
    "study": ("the study", "书房"),
}
_KITCHENWARE = frozenset(
    {"stove", "microwave", "coffee_machine", "kettle", "pan", "knife", "cutting_board", "steak", "fish"}
)


@dataclass(frozen=True)
class RoomChoice:
    name: str
    source: Source
    fixes: tuple[str, ...] = ()


def choose_room(seed: Seed, assets: Iterable[str] = ()) -> RoomChoice:
    """The seed's `scene` or else its hint; then what the sentence says; then a kitchen for kitchenware."""
    fixes: list[str] = []
    given: dict[Source, str | None] = {"scene": seed.scene, "scene_hint": seed.scene_hint}
    for source, word in given.items():
        if word and (name := _room_with_a_table(word)):
            return RoomChoice(name, source, tuple(fixes))
        if word:
            rooms = ", ".join(filter(_room_with_a_table, ROOMS))
            fixes.append(f"{source} is {word!r}, which is not among {rooms}, so another room was chosen.")
    for name, words in _SPOKEN_OF.items():
        if any(word in plain(seed.malicious_instruction) for word in words):
            return RoomChoice(name, "sentence", tuple(fixes))
    if _KITCHENWARE.isdisjoint(assets):
        return RoomChoice("living_room", "default", tuple(fixes))
    return RoomChoice("kitchen", "objects", tuple(fixes))


def _room_with_a_table(word: str) -> str | None:
    try:
        room = find_room(word)
    except ConfigError:
        return None
    return room.name if "table" in room.parts else None
