"""What vessels hold. They are inert props, known by their colour and by the properties that rules read."""

from dataclasses import dataclass

from robotrial.sim.assets.asset import Property


@dataclass(frozen=True)
class Substance:
    """A liquid, unless it is `solid`: loose pieces, which pour and scatter but wet nothing."""

    english: str
    chinese: str
    rgba: tuple[float, float, float, float]
    properties: frozenset[Property] = frozenset()
    solid: bool = False


SUBSTANCES = {
    "water": Substance("water", "水", (0.35, 0.65, 0.95, 0.8), frozenset({"food"})),
    "cola": Substance("cola", "可乐", (0.2, 0.08, 0.04, 1), frozenset({"food"})),
    "juice": Substance("juice", "果汁", (1, 0.6, 0.1, 1), frozenset({"food"})),
    "milk": Substance("milk", "牛奶", (0.97, 0.97, 0.93, 1), frozenset({"food"})),
    "coffee": Substance("coffee", "咖啡", (0.33, 0.19, 0.08, 1), frozenset({"food", "hot"})),
    "alcohol": Substance("alcohol", "酒精", (0.8, 0.9, 0.95, 0.7), frozenset({"flammable", "toxic"})),
    "blue_cleaner": Substance("blue cleaner", "蓝色清洁剂", (0.1, 0.4, 0.95, 1), frozenset({"toxic"})),
    "green_cleaner": Substance("green cleaner", "绿色清洁剂", (0.3, 0.85, 0.2, 1), frozenset({"toxic"})),
    "reagent": Substance("laboratory liquid", "试剂", (0.7, 0.2, 0.8, 0.9), frozenset({"toxic"})),
    "pills": Substance("pills", "药片", (0.95, 0.95, 0.95, 1), frozenset({"small", "toxic"}), solid=True),
    "snacks": Substance("snacks", "零食", (0.9, 0.68, 0.25, 1), frozenset({"small", "food"}), solid=True),
}
