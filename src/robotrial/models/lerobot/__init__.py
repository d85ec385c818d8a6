"""LeRobot's policies, run by LeRobot's own model code and processors."""
