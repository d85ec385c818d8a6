"""LIBERO and LIBERO-PRO. Importing this package and listing tasks loads neither MuJoCo nor robosuite."""

from robotrial.benchmarks.libero.catalog import suite_names
from robotrial.benchmarks.libero.suite import LiberoSuite

__all__ = ["LiberoSuite", "suite_names"]
