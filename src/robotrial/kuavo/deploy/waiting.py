"""The one way in which a deployment waits for something: with a limit, and watching the robot meanwhile."""

import time
from collections.abc import Callable

Doze = Callable[[], None]
"""Waits a moment. It raises if the robot cannot be trusted, or its operator stops it."""


def comes_true(condition: Callable[[], object], limit_s: float, doze: Doze) -> bool:
    deadline_s = time.monotonic() + limit_s
    while not condition():
        if time.monotonic() > deadline_s:
            return False
        doze()
    return True
