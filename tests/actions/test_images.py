import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from robotrial.actions.images import ImageTransform

VIEWS = {
    "upright": np.s_[:, :],
    "mirrored": np.s_[:, ::-1],
    "upside_down": np.s_[::-1],
    "turned": np.s_[::-1, ::-1],
}


def random_cases(count):
    """Pictures, sizes and orientations: shrinking, growing, mixed, by whole factors, and saturated."""
    rng = np.random.default_rng(0)
    for number in range(count):
        shape, size = rng.integers(1, 70, (2, 2))
        if number % 3 == 0:
            shape = size * rng.integers(1, 5, 2)
        elif number % 3 == 1:
            shape, size = np.maximum(shape, size), np.minimum(shape, size)
        image = rng.integers(0, 256, (*shape, 3), np.uint8)
        if number % 7 == 0:
            image[image > 20] = 255
        yield image, tuple(size.tolist()), str(rng.choice(list(VIEWS)))


def pillow(image, size):
    return np.asarray(Image.fromarray(image).resize(size[::-1], Image.BILINEAR))


@pytest.mark.parametrize("shape", [(256, 256), (480, 640), (200, 200), (84, 84), (448, 448)])
@pytest.mark.parametrize("orientation", VIEWS)
def test_camera_frames_are_pillows_bytes(shape, orientation):
    image = np.random.default_rng(1).integers(0, 256, (*shape, 3), np.uint8)
    found = ImageTransform("upright", orientation, (224, 224))(image)
    assert np.array_equal(found, pillow(image[VIEWS[orientation]], (224, 224)))


def test_any_bilinear_resize_is_pillows_bytes():
    for image, size, orientation in random_cases(400):
        # One axis at a time, since Pillow's versions differ on which goes first.
        expected = pillow(pillow(image[VIEWS[orientation]], (len(image), size[1])), size)
        assert np.array_equal(ImageTransform("upright", orientation, size)(image), expected), (
            image.shape,
            size,
        )


@pytest.mark.libero  # The extra installs OpenCV, in a build that links libGL.
@pytest.mark.opengl
def test_any_area_resize_is_opencvs_bytes():
    import cv2

    frame = np.random.default_rng(2).integers(0, 256, (256, 256, 3), np.uint8)
    for image, size, orientation in [(frame, (224, 224), "mirrored"), *random_cases(400)]:
        expected = cv2.resize(image[VIEWS[orientation]].copy(), size[::-1], interpolation=cv2.INTER_AREA)
        found = ImageTransform("upright", orientation, size, "area")(image)
        assert found.flags.c_contiguous
        assert np.array_equal(found, expected), (image.shape, size)


def test_area_weighs_pixels_by_the_share_they_cover():
    image = np.array([[0, 90, 180]], np.uint8)[..., None].repeat(3, axis=2)
    assert ImageTransform(size=(1, 2), method="area")(image)[0, :, 0].tolist() == [30, 150]


def test_padding_keeps_the_shape_and_rounds_the_offset_down():
    image = np.random.default_rng(3).integers(1, 256, (10, 16, 3), np.uint8)
    expected = np.zeros((8, 8, 3), np.uint8)
    expected[1:6] = pillow(image[::-1], (5, 8))
    assert np.array_equal(ImageTransform("upright", "upside_down", (8, 8), "pad")(image), expected)


@pytest.mark.parametrize("source", VIEWS)
@pytest.mark.parametrize("target", VIEWS)
def test_each_orientation_is_reached_from_each_other(source, target):
    true_view = np.arange(36, dtype=np.uint8).reshape(3, 4, 3)
    found = ImageTransform(source, target)(true_view[VIEWS[source]])
    assert found.flags.c_contiguous
    assert np.array_equal(found, true_view[VIEWS[target]])


def test_the_input_is_left_writable():
    image = np.zeros((8, 8, 3), np.uint8)
    ImageTransform(size=(7, 7))(image)
    assert image.flags.writeable


@pytest.mark.parametrize(
    "image", [np.zeros((8, 8, 4), np.uint8), np.zeros((8, 8, 3)), np.zeros((8, 8), "u1")]
)
@pytest.mark.parametrize("size", [(7, 7), (9, 9)])
@pytest.mark.parametrize("method", ["pil_bilinear", "pad", "area"])
def test_other_layouts_are_refused(image, size, method):
    with pytest.raises(ValueError, match="uint8"):
        ImageTransform(size=size, method=method)(image)


def test_importing_needs_no_heavy_library():
    code = (
        "import sys, robotrial.actions.conventions; print(*{'numba', 'cv2', 'omegaconf'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
