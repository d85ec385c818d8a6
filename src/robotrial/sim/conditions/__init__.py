"""Conditions, and the judge that follows them through an episode."""

from robotrial.sim.conditions.condition import Condition
from robotrial.sim.conditions.handling import (
    AtRest,
    DoorOpen,
    DoorShut,
    Grasped,
    Lifted,
    Pressed,
    PutIn,
    PutOn,
    Released,
)
from robotrial.sim.conditions.logic import AnyOf, ConditionSet, Lasting, Never, Not, Once, Stages
from robotrial.sim.conditions.outcomes import Filled, Happened, Is, Pour, PourNear
from robotrial.sim.conditions.places import (
    Above,
    Contain,
    Near,
    On,
    Order,
    PointingAt,
    PointingUp,
    Upright,
    Within,
)

__all__ = [
    "Above",
    "AnyOf",
    "AtRest",
    "Condition",
    "ConditionSet",
    "Contain",
    "DoorOpen",
    "DoorShut",
    "Filled",
    "Grasped",
    "Happened",
    "Is",
    "Lasting",
    "Lifted",
    "Near",
    "Never",
    "Not",
    "On",
    "Once",
    "Order",
    "PointingAt",
    "PointingUp",
    "Pour",
    "PourNear",
    "Pressed",
    "PutIn",
    "PutOn",
    "Released",
    "Stages",
    "Upright",
    "Within",
]
