"""Measuring (T, 3, 3) triangles along upright and level lines."""

import numpy as np

from robotrial.sim.geometry import cross_2d
from robotrial.sim.importing.model import areas_of

_ANGLES = (np.arange(24) + 0.013) * 2 * np.pi / 24
HEADINGS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
"""(24, 2) from +x, anticlockwise, and a hair off the axes, where meshes have their seams."""
_SLACK_M = 1e-6


def heights_m(corners_m: np.ndarray, xy_m: np.ndarray) -> np.ndarray:
    """Where the upright line through `xy_m` meets them, in no order."""
    for axis in range(2):
        beyond_m = [corner[:, axis] - xy_m[axis] for corner in corners_m.swapaxes(0, 1)]
        corners_m = corners_m[
            (np.minimum.reduce(beyond_m) <= _SLACK_M) & (np.maximum.reduce(beyond_m) >= -_SLACK_M)
        ]
    flat_m = corners_m[..., :2] - xy_m
    shares = cross_2d(flat_m[:, [1, 2, 0]], flat_m[:, [2, 0, 1]])
    totals = shares.sum(axis=1)
    met = (abs(totals) > 1e-14) & (shares * np.sign(totals)[:, None] >= -1e-14).all(axis=1)
    return (shares[met] * corners_m[met, :, 2]).sum(axis=1) / totals[met]


def sections_m(corners_m: np.ndarray, levels_m: np.ndarray) -> list[np.ndarray]:
    """For each level, the (S, 2, 2) ends of the lines along which it cuts them."""
    z_m = corners_m[..., 2].T
    lowest_m, highest_m = np.minimum.reduce(list(z_m)), np.maximum.reduce(list(z_m))
    found = []
    for level_m in levels_m:
        cut_m = corners_m[(lowest_m <= level_m) & (level_m < highest_m)]
        next_m = cut_m[:, [1, 2, 0]]
        crosses = (cut_m[..., 2] > level_m) != (next_m[..., 2] > level_m)
        start_m, span_m = cut_m[crosses], (next_m - cut_m)[crosses]
        ends_m = start_m[:, :2] + span_m[:, :2] * (level_m - start_m[:, 2:]) / span_m[:, 2:]
        found.append(ends_m.reshape(-1, 2, 2))
    return found


def nearest_m(section_m: np.ndarray, xy_m: np.ndarray) -> np.ndarray:
    """(24,) How far each of `HEADINGS` runs from `xy_m` before it meets the section: infinity if never."""
    start_m, span_m = section_m[:, 0] - xy_m, section_m[:, 1] - section_m[:, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        slant = cross_2d(HEADINGS[:, None], span_m)
        distance_m, share = cross_2d(start_m, span_m) / slant, cross_2d(start_m, HEADINGS[:, None]) / slant
    return np.where((distance_m > 0) & (share >= 0) & (share <= 1), distance_m, np.inf).min(1, initial=np.inf)


def scattered(corners_m: np.ndarray, spacing_m: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) points spread over them, the same each time, and the normal at each."""
    normals = areas_of(corners_m)
    areas_m2 = np.linalg.norm(normals, axis=1)
    count = int(np.clip(areas_m2.sum() / 2 / spacing_m**2, most / 8, most))
    chosen = np.searchsorted(areas_m2.cumsum(), (np.arange(count) + 0.5) / count * areas_m2.sum())
    shares = np.random.default_rng(0).dirichlet(np.ones(3), count)
    return np.einsum("nc,nck->nk", shares, corners_m[chosen]), normals[chosen] / areas_m2[chosen, None]
