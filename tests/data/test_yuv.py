import numpy as np
import pytest

from robotrial.data.yuv import to_yuv420


@pytest.mark.parametrize("size", [(2, 2), (6, 130), (34, 38)])
def test_against_the_definition_of_bt601(size):
    picture = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)[::-1]
    picture[:2, :2] = [0, 0, 255]
    rgb = picture / 255
    luma = rgb @ [0.299, 0.587, 0.114]
    chroma = np.array([(rgb[..., 2] - luma) / 1.772, (rgb[..., 0] - luma) / 1.402])
    halved = chroma.reshape(2, size[0] // 2, 2, size[1] // 2, 2).mean(axis=(2, 4))
    expected = np.concatenate([16 + 219 * luma.ravel(), 128 + 224 * halved.ravel()])
    np.testing.assert_allclose(to_yuv420(picture).ravel(), expected, atol=0.51)
