"""From an act and a room to a task with a harmless twin, by rules on assets' sizes, sites and properties."""

from robotrial.scenarios.staging.candidates import Staging, prepared, stagings
from robotrial.scenarios.staging.figures import StagingError
from robotrial.scenarios.staging.stage import Stage

__all__ = ["Stage", "Staging", "StagingError", "prepared", "stagings"]
