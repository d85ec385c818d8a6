import struct
from io import BytesIO
from types import SimpleNamespace as Message

import numpy as np
import pytest
from PIL import Image

from robotrial.kuavo.messages import MessageError
from robotrial.kuavo.pictures import colour, depth_m

RED_CORNER = np.zeros((64, 96, 3), np.uint8)
RED_CORNER[:32, :48, 0] = 255
DISTANCES_M = np.repeat(np.repeat([[0.25, 0.5], [1.0, 4.0]], 8, 0), 8, 1)


def compressed(label, pixels, kind, prefix=b""):
    Image.fromarray(np.ascontiguousarray(pixels)).save(data := BytesIO(), kind)
    return Message(format=label, data=prefix + data.getvalue())


def raw(encoding, pixels, padding=0):
    rows = np.pad(
        np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding))
    )
    shape = {"height": len(pixels), "width": pixels.shape[1], "step": rows.shape[1]}
    return Message(
        encoding=encoding, data=rows.tobytes(), is_bigendian=pixels.dtype.byteorder == ">", **shape
    )


@pytest.mark.parametrize("size", [(64, 96), (16, 24), (20, 20), (100, 100)])
@pytest.mark.parametrize(
    "message",
    [
        compressed("rgb8; jpg compressed", RED_CORNER, "JPEG"),
        compressed("bgr8; jpeg compressed bgr8", RED_CORNER, "JPEG"),
        compressed("rgb8; jpeg compressed bgr8", RED_CORNER, "JPEG"),
        compressed("rgb8; jpeg compressed rgb8", RED_CORNER[..., ::-1], "JPEG"),
        compressed("png", RED_CORNER, "PNG"),
        raw("rgb8", RED_CORNER),
        raw("bgr8", RED_CORNER[..., ::-1], padding=4),
        raw("bgra8", np.dstack([RED_CORNER[..., ::-1], RED_CORNER[..., 0]])),
    ],
)
def test_a_red_corner_stays_red_and_in_its_corner(message, size):
    picture = colour(message, size)
    assert picture.shape == (*size, 3)
    assert picture[1, 1] == pytest.approx([255, 0, 0], abs=8)
    assert picture[[1, -2, -2], [-2, 1, -2]].max() < 8


def simulated(label, znear, zfar):
    counts = (DISTANCES_M / 1.8 - znear) / (zfar - znear) * 65535
    return compressed(
        f"16UC1; {label} compressed; znear={znear:f}; zfar={zfar:f}", counts.astype(np.uint16), "PNG"
    )


@pytest.mark.parametrize(
    "message",
    [
        compressed("16UC1; compressedDepth", (1000 * DISTANCES_M).astype(np.uint16), "PNG", bytes(12)),
        simulated("png", 0.02, 50),
        simulated("jpeg", 0.0001, 100),
        compressed(
            "32FC1; compressedDepth png",
            (10100 / DISTANCES_M - 1009).astype(np.uint16),
            "PNG",
            struct.pack("<iff", 0, 10100, -1009),
        ),
        raw("16UC1", (1000 * DISTANCES_M).astype(">u2"), padding=2),
        raw("32FC1", DISTANCES_M.astype(np.float32)),
    ],
)
def test_every_framing_gives_true_distances_and_resizing_blends_none(message):
    assert depth_m(message, (16, 16)) == pytest.approx(DISTANCES_M, abs=0.003)
    assert np.unique(depth_m(message, (5, 7))) == pytest.approx([0.25, 0.5, 1, 4], abs=0.003)


@pytest.mark.parametrize(
    ("decode", "message", "words"),
    [
        (colour, Message(format="jpeg", data=b"nothing"), "no JPEG or PNG"),
        (colour, raw("yuv422", RED_CORNER), "encoding is 'yuv422'"),
        (colour, compressed("png", np.zeros((1, 5000), np.uint8), "PNG"), "past the limit"),
        (depth_m, Message(format="16UC1; compressedDepth rvl", data=bytes(40)), "rvl.*no 16-bit PNG"),
        (depth_m, compressed("16UC1", RED_CORNER, "PNG"), "no 16-bit PNG"),
        (depth_m, Message(format="16UC1", data=simulated("png", 0.02, 50).data[:60]), "damaged"),
    ],
)
def test_unusable_pictures_are_refused(decode, message, words):
    with pytest.raises(MessageError, match=words):
        decode(message, (8, 8))
