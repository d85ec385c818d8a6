"""The parts of `deploy`."""
