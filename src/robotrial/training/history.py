"""A run's curves: metrics.csv, which grows with each save, and curves.svg, drawn from it."""

import csv
import os
from pathlib import Path

import numpy as np

from robotrial.core.files import append_durably, replacing

METRICS, CURVES = "metrics.csv", "curves.svg"

_COLUMNS = ("step", "epoch", "seconds", "loss", "learning_rate", "held_out_error", "success_rate")
_TITLES = {"loss": "Training loss", "held_out_error": "Held-out error", "success_rate": "Success rate"}
_MAX_POINTS = 400
_WIDTH, _HEIGHT, _MARGIN = 720, 240, np.array([70, 36])


class History:
    """Opens the file at the `size` in bytes that it had when the run was last saved: later rows are lost."""

    def __init__(self, run: Path, size: int = 0) -> None:
        self._file = run / METRICS
        self._file.touch()
        os.truncate(self._file, min(size, self._file.stat().st_size))
        self._unsaved = [] if self._file.stat().st_size else [",".join(_COLUMNS)]

    def add(self, **values: float | None) -> None:
        cells = (values.get(column) for column in _COLUMNS)
        self._unsaved.append(",".join("" if cell is None else f"{cell:.9g}" for cell in cells))

    def save(self) -> int:
        """The file's new size."""
        append_durably(self._file, "".join(f"{row}\n" for row in self._unsaved).encode())
        self._unsaved.clear()
        return self._file.stat().st_size

    def draw(self) -> None:
        with self._file.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        curves = {name: [(row["step"], row[name]) for row in rows if row[name]] for name in _TITLES}
        panels = [_panel(name, np.array(points, float)) for name, points in curves.items() if points]
        body = "".join(
            f'<g transform="translate(0 {i * _HEIGHT})">{each}</g>' for i, each in enumerate(panels)
        )
        with replacing(self._file.with_name(CURVES)) as scratch:
            scratch.write_text(
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{len(panels) * _HEIGHT}" '
                f'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
                f"{body}</svg>\n",
                encoding="utf-8",
            )


def _panel(name: str, points: np.ndarray) -> str:
    """(N, 2) steps and values. A loss falls by orders of magnitude, so its scale is logarithmic."""
    last_step = points[-1, 0]
    runs = np.array_split(points, min(len(points), _MAX_POINTS))
    steps, values = np.array([run.mean(axis=0) for run in runs]).T
    is_log = name != "success_rate" and values.min() > 0
    heights = np.log(values) if is_log else values
    low, high = (0, 1) if name == "success_rate" else (heights.min(), heights.max())
    (left, top), (width, height) = _MARGIN, (_WIDTH, _HEIGHT) - _MARGIN * (1.4, 2)
    xs, ys = left + width * steps / last_step, top + height * (high - heights) / (high - low or 1)
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    parts = [f'<text x="{left}" y="22" font-weight="bold">{_TITLES[name]}, by step</text>']
    for share in np.linspace(0, 1, 5):
        y, level = top + height * share, high - share * (high - low or 1)
        parts += [
            f'<path d="M{left} {y:g}h{width:g}" stroke="#ddd"/>',
            f'<text x="{left - 8}" y="{y + 4:g}" text-anchor="end">'
            f"{np.exp(level) if is_log else level:.3g}</text>",
            f'<text x="{left + width * share:g}" y="{top + height + 18:g}" text-anchor="middle">'
            f"{last_step * share:.0f}</text>",
        ]
    parts.append(f'<polyline points="{line}" fill="none" stroke="#1f6feb" stroke-width="1.5"/>')
    parts.append(f'<circle cx="{xs[-1]:.1f}" cy="{ys[-1]:.1f}" r="3" fill="#1f6feb"/>')
    return "".join(parts)
