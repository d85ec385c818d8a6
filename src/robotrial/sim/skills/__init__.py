"""Skills, and the expert that runs them. Importing a skill is what lets a task file name it."""

from robotrial.sim.skills import doors, moves, orient, pick, place, pour, press, push, shake

__all__ = ["doors", "moves", "orient", "pick", "place", "pour", "press", "push", "shake"]
