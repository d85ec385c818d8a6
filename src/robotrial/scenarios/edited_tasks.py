"""Verifying a task as its user has left it: with an edited entry, or with overrides in its template."""

from robotrial.core.errors import ConfigError
from robotrial.scenarios.task_agent import Outcome, faults_of
from robotrial.scenarios.unseen import UNSEEN_LAYOUTS, unfit_unseen
from robotrial.scenarios.verification import LAYOUTS
from robotrial.sim.task_file import read_task
from robotrial.sim.task_folders import Entry


def verify_edited(entry: Entry) -> Outcome:
    """It is played as a new task is, but nothing is adjusted: the first fault is the verdict."""
    try:
        task = read_task(entry)
    except ConfigError as error:
        return Outcome("failed_verification", str(error))
    if faults := faults_of(task, entry.name, LAYOUTS):
        return Outcome("failed_verification", " ".join(faults))
    unfit = unfit_unseen(task, lambda other: faults_of(other, entry.name, UNSEEN_LAYOUTS))
    reasons = [f"With the unseen {asset} as {name}: {why}" for (name, asset), why in unfit.items()]
    return Outcome("failed_verification", reasons[0]) if reasons else Outcome("made")
