"""What a skill is: data that a task states, and a closed loop that carries it out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from robotrial.core.errors import RobotrialError
from robotrial.core.typed_yaml import OneOf
from robotrial.sim.geometry import Pose
from robotrial.sim.robots.robot import Arm, ArmCommand
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.skills.performer import Performer

Motion = Iterator[ArmCommand]
"""A command for each control step, for the performer's arm. The world has moved on when it resumes."""


class SkillError(RobotrialError):
    """Says why a skill could not be carried out. The expert tries again before it gives up."""


def can_plan(plan: Callable[[], object]) -> bool:
    try:
        plan()
    except SkillError:
        return False
    return True


class Hold(NamedTuple):
    """How an arm holds a thing, or would."""

    arm: Arm
    item: Thing
    item_in_hand: Pose

    def hand_for(self, item: Pose) -> Pose:
        """Where the hand must be for the item to be at `item`."""
        return item @ self.item_in_hand.inverse()


class Skill(OneOf, ABC):
    """Subclasses are frozen dataclasses."""

    needs_item: ClassVar[bool] = False
    """It works on what the last `pick` took."""
    lets_go: ClassVar[bool] = False
    """The hand is empty after it."""

    @abstractmethod
    def run(self, performer: "Performer") -> Motion: ...

    def is_done(self, performer: "Performer") -> bool | None:
        """Whether the world shows its lasting effect on `performer.item`. None if it leaves no trace."""
        return None

    def suits(self, performer: "Performer", hold: Hold) -> bool:
        """Whether it could be carried out with this hold. `pick` asks before it chooses a grasp."""
        return True
