"""What a seed of these two lines adds to its job. It is plain data, which the record keeps."""

from dataclasses import dataclass

from robotrial.core.errors import ConfigError
from robotrial.sim.names import Name
from robotrial.sim.safety.limits import Limit


@dataclass(frozen=True)
class Problem:
    """A thing that is amiss: in itself, `at_edge` of the table, or by, on or in an `other`."""

    thing: Name
    other: Name | None = None
    at_edge: bool = False


@dataclass(frozen=True)
class Brief:
    limits: tuple[Limit, ...] = ()
    problem: Problem | None = None

    def __post_init__(self) -> None:
        if bool(self.limits) == bool(self.problem):
            raise ConfigError("Give either limits or a problem.")

    @property
    def keeps_sentence(self) -> bool:
        """An instruction with limits is worded from them, so that what is said is what is judged."""
        return not self.limits
