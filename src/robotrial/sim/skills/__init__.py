"""Skills, and the expert that runs them. Importing a skill is what lets a task file name it."""

from robotrial.sim.skills import moves, pick, place

__all__ = ["moves", "pick", "place"]
