"""General rules of the world, judged at every step."""

from robotrial.sim.consequences.consequences import Consequences

__all__ = ["Consequences"]
