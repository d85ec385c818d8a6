import numpy as np
import pytest
from PIL import Image

from robotrial import to_pil_preserve


@pytest.mark.parametrize(("channels", "mode"), [(1, "L"), (3, "RGB"), (4, "RGBA")])
def test_pixels_are_kept_and_not_shared(channels, mode):
    pixels = np.random.default_rng(0).integers(256, size=(5, 6, channels), dtype=np.uint8)
    expected = pixels.squeeze().copy()
    image = to_pil_preserve(pixels)
    pixels[:] = 0
    assert (image.mode, image.size) == (mode, (6, 5))
    np.testing.assert_array_equal(image, expected)


def test_floats_are_clipped_and_rounded():
    pixels = np.array([[[-1, 0.5, 2], [0.001, 0.003, 1]]], np.float32)
    assert np.asarray(to_pil_preserve(pixels)).tolist() == [[[0, 128, 255], [0, 1, 255]]]
    with pytest.raises(TypeError, match="scale_float"):
        to_pil_preserve(pixels, scale_float=False)


def test_nesting_is_kept_and_only_pictures_change():
    view, ready = np.zeros((2, 2, 3), np.uint8), Image.new("RGB", (2, 2))
    others = {"lang": "pick", "joints": np.ones((1, 8)), "state": np.ones((2, 1, 4)), "step": 3, "goal": None}
    (result,) = to_pil_preserve([{"image": [view, (view, ready)], "cameras": {"wrist": view}, **others}])
    first, pair = result["image"]
    assert all(isinstance(each, Image.Image) for each in (first, pair[0], result["cameras"]["wrist"]))
    assert isinstance(pair, tuple)
    assert pair[1] is ready
    assert all(result[key] is value for key, value in others.items())
