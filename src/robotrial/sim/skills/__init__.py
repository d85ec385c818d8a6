"""Skills, and the expert that runs them. Importing a skill is what lets a task file name it."""

from robotrial.sim.skills import (
    aim,
    cut,
    doors,
    moves,
    orient,
    pick,
    place,
    pour,
    press,
    push,
    rock,
    shake,
    stand,
)

__all__ = [
    "aim",
    "cut",
    "doors",
    "moves",
    "orient",
    "pick",
    "place",
    "pour",
    "press",
    "push",
    "rock",
    "shake",
    "stand",
]
