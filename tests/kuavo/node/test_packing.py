from types import SimpleNamespace

import numpy as np
import pytest

from robotrial.kuavo import pictures
from robotrial.kuavo.node import packing


@pytest.mark.parametrize("size", [(1, 1), (7, 13), (48, 64)])
def test_depth_is_a_bare_png_that_reads_back_within_half_a_count(size):
    depth_m = np.random.default_rng(0).uniform(0.04, 30, size).astype(np.float32)
    label = b"16UC1; png compressed; znear=0.020000; zfar=50.000000"
    png = packing.depth_body(depth_m).partition(label)[2][4:]
    assert png.startswith(b"\x89PNG")
    message = SimpleNamespace(format=label.decode(), data=png)
    assert pictures.depth_m(message, size) == pytest.approx(depth_m, abs=7e-4)
