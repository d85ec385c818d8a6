import msgpack
import numpy as np
import pytest
from PIL import Image

from robotrial.wire import codec
from robotrial.wire.codec import CodecError, decode, encode
from tests.wire.support import EXAMPLE, IMAGE

DTYPES = ["?", "u1", "i1", "<i2", ">i2", "u4", "i8", "u8", "f2", "f4", ">f4", "f8", "U3", "S2"]


def array_frame(data=b"\0" * 4, dtype="<f4", shape=(1,)):
    return msgpack.packb({"x": {b"__ndarray__": True, b"data": data, b"dtype": dtype, b"shape": shape}})


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize("dtype", DTYPES)
def test_arrays_of_any_shape_and_layout_come_back(dtype):
    rng = np.random.default_rng(0)
    for _ in range(30):
        array = np.asarray(rng.integers(0, 99, rng.integers(0, 4, rng.integers(0, 4)))).astype(dtype)
        for sent in (array, array.T, array[..., ::-1] if array.ndim else array):
            np.testing.assert_array_equal(decode(encode({"x": sent}))["x"], sent, strict=True)


def test_an_array_has_the_peers_layout():
    assert encode({"x": np.zeros(1, "<f4")}) == array_frame()


@pytest.mark.parametrize("scalar", [np.float32(0.25), np.int64(3), np.bool_(True), np.uint8(255)])
def test_scalars_keep_their_type(scalar):
    back = decode(encode({"x": scalar}))["x"]
    assert (back, type(back)) == (scalar, type(scalar))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_pil_images_become_rgb_arrays(mode):
    image = Image.fromarray(IMAGE).convert(mode, palette=Image.Palette.ADAPTIVE)
    np.testing.assert_array_equal(decode(encode({"x": [image]}))["x"][0], IMAGE, strict=True)


@pytest.mark.parametrize(
    "value",
    [{1}, object(), 2**64, np.array([None]), np.zeros(1, complex), np.datetime64("2020"), {1: 2}, nested(40)],
)
def test_what_cannot_be_sent_is_named(value):
    with pytest.raises(CodecError, match=r"message\['examples'\]\[1\]\['extra'\]"):
        encode({"examples": [EXAMPLE, {"extra": value}]})


def test_both_directions_share_the_nesting_limit():
    deepest = {"x": nested(codec.MAX_DEPTH - 1)}
    assert decode(encode(deepest)) == deepest
    with pytest.raises(CodecError, match="nested"):
        encode({"x": nested(codec.MAX_DEPTH)})
    with pytest.raises(CodecError, match="nested"):
        decode(msgpack.packb({"x": nested(codec.MAX_DEPTH)}))


def test_both_directions_share_the_size_limit(monkeypatch):
    message = {"x": np.zeros(2**20, np.uint8)}
    frame = encode(message)
    monkeypatch.setattr(codec, "MAX_FRAME_BYTES", 2**20)
    with pytest.raises(CodecError, match="limit"):
        encode(message)
    with pytest.raises(CodecError, match="larger"):
        decode(frame)


BAD_FRAMES = {
    "empty": b"",
    "reserved byte": b"\xc1",
    "not a map": msgpack.packb([1]),
    "trailing bytes": b"\x80\x80",
    "very deep": b"\x91" * 100_000,
    "claims a huge list": b"\xdd\xff\xff\xff\xff",
    "too many values": msgpack.packb({"x": [[None] * 100_000] * 11}),
    "extension": msgpack.packb({"x": msgpack.ExtType(1, b"")}),
    "timestamp": msgpack.packb({"x": msgpack.Timestamp(0)}),
    "objects": array_frame(b"\0" * 8, "|O"),
    "records": array_frame(dtype=[["a", "<f4"]]),
    "lying shape": array_frame(shape=[2**40]),
    "negative shape": array_frame(shape=[-1]),
    "empty but vast": array_frame(b"", shape=[0, 2**63]),
    "scalar out of range": msgpack.packb({"x": {b"__npgeneric__": True, b"data": 2**63, b"dtype": "<i8"}}),
}


@pytest.mark.parametrize("name", BAD_FRAMES)
def test_bad_frames_are_refused(name):
    with pytest.raises(CodecError):
        decode(BAD_FRAMES[name])


def test_values_in_lists_that_never_end_are_counted_too():
    unfinished = b"\xdd" + (100_000).to_bytes(4, "big") + b"\x01" * 99_999
    with pytest.raises(CodecError, match="more than 1000000 values"):
        decode(b"\x81\xa1x" + unfinished * 11)


def test_long_lists_and_maps_arrive_unless_cut_short():
    message = {"list": [[1, "a"], {"b": None}] * 200, "map": {str(key): [key] for key in range(70_000)}}
    frame = encode(message)
    assert decode(memoryview(frame)) == message
    for end in (400, 401, 402, 403, len(frame) - 1):
        with pytest.raises(CodecError, match="Cannot read"):
            decode(frame[:end])


def test_damaged_frames_decode_or_are_refused():
    rng = np.random.default_rng(0)
    good = np.frombuffer(encode({"examples": [EXAMPLE], "n": np.int64(3), "x": np.float32(1)}), np.uint8)
    refused = 0
    for _ in range(5000):
        frame = good.copy()
        frame[rng.integers(len(frame), size=2)] = rng.integers(256, size=2)
        try:
            assert isinstance(decode(frame.tobytes()), dict)
        except CodecError:
            refused += 1
    assert 0 < refused < 5000
