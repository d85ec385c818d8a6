"""Stopping a long command cleanly, on Ctrl-C or a job scheduler's SIGTERM."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from robotrial.core.errors import RobotrialError


@contextmanager
def interruptible(message: str) -> Iterator[None]:
    """Either signal unwinds the block, and becomes an error that says `message`."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise RobotrialError(message) from None
