"""The lane operations and their arithmetic, against NumPy."""

import numpy as np
from numba import njit

from robotrial.render.cpu.lanes import bits, load, load_columns, pick, store, store_columns, where
from robotrial.render.cpu.maths import clamp, nearest_int, power


@njit
def _arithmetic(base, exponent, powers, rounded):
    for at in range(0, len(base), 16):
        store(powers, at, power(load(base, at), load(exponent, at)))
        store(rounded, at, nearest_int(clamp(load(exponent, at) - 64, -50.0, 50.0)))


@njit
def _rearrange(table, rows, copied, picked):
    columns = load_columns(table, rows, 0)
    store_columns(copied, 0, columns)
    store(picked, 0, where(columns[3] > 0, pick(columns[5], load(rows, 0)), -1.0))
    return bits(columns[3] > 0)


def test_power_and_rounding():
    rng = np.random.default_rng(0)
    base, exponent = (
        (1 - rng.random(4096) ** 4).astype(np.float32),
        rng.uniform(0, 128, 4096).astype(np.float32),
    )
    base[:2], exponent[2] = (0, 1), 0
    powers, rounded = np.empty_like(base), np.empty(4096, np.int32)
    _arithmetic(base, exponent, powers, rounded)
    np.testing.assert_allclose(powers, base**exponent, atol=1e-3)
    np.testing.assert_array_equal(rounded, np.rint((exponent - 64).clip(-50, 50)))


def test_columns_picks_and_masks():
    rng = np.random.default_rng(0)
    table, rows = rng.normal(size=(40, 16)).astype(np.float32), rng.integers(0, 40, 16, np.int32)
    copied, picked = np.empty((16, 16), np.float32), np.empty(16, np.float32)
    mask = _rearrange(table, rows, copied, picked)
    np.testing.assert_array_equal(copied, table[rows])
    np.testing.assert_array_equal(picked, np.where(copied[:, 3] > 0, copied[rows % 16, 5], -1))
    assert mask == (copied[:, 3] > 0) @ (1 << np.arange(16))
