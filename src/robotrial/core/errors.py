"""Errors, sorted by their consequence.

Bad input stops a job before it starts. A fault of the policy or the simulator is recorded against its
episode, which then counts as an error and never as a failure. A lost server or a full disk stops the run,
since every later episode would meet the same fault.
"""

from collections.abc import Iterable
from difflib import get_close_matches


class RobotrialError(Exception):
    """Any error whose message is written for the user: what arrived, what would work, and the next step."""


class ConfigError(RobotrialError, ValueError):
    """Bad usage or input. Stops the job, with exit status 2."""


class PolicyError(RobotrialError):
    """The policy raised, or gave an unusable reply. Ends the episode."""


class SimulationError(RobotrialError):
    """The physics became unstable. Ends the episode."""


class ServerLostError(RobotrialError, ConnectionError):
    """The policy server cannot be reached, went away or stopped answering. Stops the run."""


class RobotError(RobotrialError):
    """A robot, or a simulator with a clock of its own, cannot be reached or trusted. Stops the run."""


class StorageError(RobotrialError):
    """Results cannot be written. Stops the run."""


def unknown_name(kind: str, name: str, choices: Iterable[str], also: Iterable[str] = ()) -> ConfigError:
    """The error for a `name` that is not among `choices`, listing them. The nearest may be from `also`."""
    choices = list(choices)
    nearest = get_close_matches(name.lower(), [*choices, *also], n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ConfigError(f"There is no {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")
