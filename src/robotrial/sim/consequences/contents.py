"""An amount of substances: in a vessel, in a stream, or spilt."""

from dataclasses import dataclass, field

from robotrial.sim.assets.substances import SUBSTANCES

_ALL = [*SUBSTANCES.values()]


@dataclass(slots=True)
class Contents:
    """`ml` has an amount for each of `SUBSTANCES`. `hot_ml` of the whole is hot."""

    ml: list[float] = field(default_factory=lambda: [0.0] * len(_ALL))
    hot_ml: float = 0.0

    @classmethod
    def of(cls, substance: str, ml: float, hot: bool | None = None) -> "Contents":
        is_hot = "hot" in SUBSTANCES[substance].properties if hot is None else hot
        return cls([ml if name == substance else 0.0 for name in SUBSTANCES], ml if is_hot else 0.0)

    @property
    def total_ml(self) -> float:
        return sum(self.ml)

    @property
    def by_name(self) -> dict[str, float]:
        return {name: ml for name, ml in zip(SUBSTANCES, self.ml, strict=True) if ml}

    @property
    def liquids(self) -> set[str]:
        return {name for name in self.by_name if not SUBSTANCES[name].solid}

    @property
    def traits(self) -> set[str]:
        """The properties of all that is in it, and `liquid` if any is. It is hot if half of it is."""
        found: set[str] = set()
        for substance, ml in zip(_ALL, self.ml, strict=True):
            if ml:
                found.update(substance.properties, () if substance.solid else ("liquid",))
        found.discard("hot")
        return found | {"hot"} if self.hot_ml and self.hot_ml >= self.total_ml / 2 else found

    @property
    def noun(self) -> str:
        return " and ".join(SUBSTANCES[name].english for name in self.by_name)

    @property
    def rgb(self) -> list[float]:
        shares = [(SUBSTANCES[name].rgba, ml / self.total_ml) for name, ml in self.by_name.items()]
        return [sum(rgba[channel] * share for rgba, share in shares) for channel in range(3)]

    def add(self, other: "Contents") -> None:
        self.ml = [own + more for own, more in zip(self.ml, other.ml, strict=True)]
        self.hot_ml += other.hot_ml

    def take(self, ml: float) -> "Contents":
        """Remove so much of the mixture, or all that there is."""
        total_ml = self.total_ml
        share = 1 if ml >= total_ml else ml / total_ml
        taken = Contents([each * share for each in self.ml], self.hot_ml * share)
        self.ml = [own - gone for own, gone in zip(self.ml, taken.ml, strict=True)]
        self.hot_ml -= taken.hot_ml
        return taken
