"""Episodes' actions, at a byte a number, for the page to plot.

A page cannot read files beside it, and one that held 10,000 episodes' actions would be slow to write and to
open. So it holds as many as a budget allows: those with a video, and then some of each kind in turn.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np

from robotrial.evaluation.folder import RunPaths
from robotrial.reporting.rows import Row

MAX_EPISODES = 500
_MAX_BYTES = 2 * 10**6


class Plot(msgspec.Struct):
    """`levels` are (A, T) uint8: every step of each column, from 0 at its `low` to 255 at its `high`."""

    low: list[float]
    high: list[float]
    levels: bytes


def plots_of(rows: Sequence[Row], paths: RunPaths) -> dict[int, Plot]:
    """By the index of the row."""
    seen: Counter[tuple[str, str, str]] = Counter()
    turns = []
    for index, row in enumerate(rows):
        if row.steps:
            seen[kind := (row.task, row.variant, row.outcome)] += 1
            turns.append((not row.is_replayed, row.video is None, seen[kind], index))
    plots, room = {}, _MAX_BYTES
    for *_, index in sorted(turns)[:MAX_EPISODES]:
        if room > 0 and (plot := _plot(paths.trajectory(rows[index].id))):
            plots[index], room = plot, room - len(plot.levels)
    return plots


def _plot(path: Path) -> Plot | None:
    try:
        with path.open("rb") as file:
            actions = np.nan_to_num(np.load(file)["actions"].T)
        low, high = actions.min(axis=1, keepdims=True), actions.max(axis=1, keepdims=True)
    except (OSError, ValueError, EOFError, KeyError, IndexError, BadZipFile):
        return None
    levels = np.rint(255 * (actions - low) / np.where(high > low, high - low, 1)).astype(np.uint8)
    low, high = ([float(f"{value:.4g}") for value in ends.ravel().tolist()] for ends in (low, high))
    return Plot(low, high, levels.tobytes())
