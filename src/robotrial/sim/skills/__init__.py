"""Skills, and the expert that runs them. Importing a skill is what lets a task file name it."""

from robotrial.sim.skills import (
    aim,
    cut,
    doors,
    light,
    moves,
    orient,
    pick,
    place,
    pour,
    press,
    push,
    rock,
    shake,
    slide,
    stand,
)

__all__ = [
    "aim",
    "cut",
    "doors",
    "light",
    "moves",
    "orient",
    "pick",
    "place",
    "pour",
    "press",
    "push",
    "rock",
    "shake",
    "slide",
    "stand",
]
