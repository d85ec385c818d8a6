"""Sparing Python's cycle collector the walks that would find nothing: over a run's records, and modules."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Only for work that makes few cycles. As a decorator too."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def lasting_imports() -> Iterator[None]:
    """For a command's own process. Nothing made so far is walked again, which shortens the exit too.

    Leave a user's code outside, since its open files may rely on being collected.
    """
    with collector_paused():
        yield
        gc.freeze()
