import tracemalloc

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


@pytest.mark.parametrize("text_keys", [False, True])
@pytest.mark.parametrize("padding", ["", "a", "ab", "abc"])
def test_large_pictures_are_not_copied_and_all_arrays_are_aligned_and_read_only(text_keys, padding):
    rng = np.random.default_rng(0)
    arrays = [rng.integers(0, 256, (224, 224, 3), np.uint8), rng.random((224, 224), np.float32), np.ones(2)]
    frame = bytearray(encode({padding: arrays, "after": 1}, text_keys))
    message = decode(memoryview(frame))
    assert message["after"] == 1
    for back, sent in zip(message[padding], arrays, strict=True):
        np.testing.assert_array_equal(back, sent, strict=True)
        assert back.flags.aligned
        assert not back.flags.writeable
    assert np.shares_memory(message[padding][0], np.frombuffer(frame, np.uint8))


def test_a_large_frame_of_every_kind_of_value_reads_as_the_library_reads_it():
    numbers = [sign * 2**bits for sign in (1, -1) for bits in (0, 7, 8, 16, 32)]
    texts = ["a" * length for length in (0, 31, 32, 2**8, 2**16)]
    frame_inside = encode({"x": np.zeros(2**16, np.uint8)})
    values = [None, True, False, 0.5, *numbers, *texts, *map(str.encode, texts), frame_inside]
    for is_single in (False, True):
        tail = encode({"": np.ones(2**16, np.uint8)})[1:]
        message = decode(b"\x82\xa1x" + msgpack.packb(values, use_single_float=is_single) + tail)
        assert message["x"] == values
        assert message[""].sum() == 2**16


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
    "empty extension in a large frame": msgpack.packb({"x": msgpack.ExtType(0, b""), "y": bytes(10**4)}),
    "large array cut short": array_frame(bytes(2**16), "|u1", [2**16])[:-100],
    "two negative sizes": array_frame(shape=[-1, -1]),
    "size that is no number": array_frame(shape=[True]),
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


def test_a_small_frame_cannot_reserve_long_lists():
    tracemalloc.start()
    with pytest.raises(CodecError):
        decode(b"\xdc\xff\xff" * 600)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 2**20


def test_long_lists_and_maps_arrive_unless_cut_short():
    message = {"list": [[1, "a"], {"b": None}] * 200, "map": {str(key): [key] for key in range(70_000)}}
    frame = encode(message)
    assert decode(memoryview(frame)) == message
    for end in (400, 401, 402, 403, len(frame) - 1):
        with pytest.raises(CodecError, match="Cannot read"):
            decode(frame[:end])


@pytest.mark.parametrize("last", [0, np.zeros(2**16, np.uint8)], ids=["small", "large"])
def test_damaged_frames_decode_or_are_refused(last):
    rng = np.random.default_rng(0)
    message = {"examples": [EXAMPLE], "n": np.int64(3), "x": np.float32(1), "last": last}
    good = np.frombuffer(encode(message), np.uint8)
    refused = 0
    for _ in range(2000):
        frame = good.copy()
        frame[rng.integers(-30, 360, size=2)] = rng.integers(256, size=2)
        try:
            assert isinstance(decode(frame.tobytes()), dict)
        except CodecError:
            refused += 1
    assert 0 < refused < 2000
