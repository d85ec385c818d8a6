"""The layout of a WebSocket frame (RFC 6455, section 5.2), as far as `Connection` needs to know it."""

import struct

import numpy as np

WHOLE_TEXT, WHOLE_BINARY = 0x81, 0x82
"""First bytes: the opcode, and that no fragment follows."""
KEY_BYTES = 4

_CONTROL_BIT, _MASK_BIT, _SIZE_BITS = 0x08, 0x80, 0x7F
_LONG_SIZE_BYTES = {126: 2, 127: 8}


def write_header(first_byte: int, size: int, key: bytes = b"") -> bytes:
    mask_bit = _MASK_BIT if key else 0
    if size < 126:
        return struct.pack("!BB", first_byte, mask_bit | size) + key
    if size < 2**16:
        return struct.pack("!BBH", first_byte, mask_bit | 126, size) + key
    return struct.pack("!BBQ", first_byte, mask_bit | 127, size) + key


def read_header(data: bytearray) -> tuple[int, int, bytes] | None:
    """The sizes of the header and of the body, and any key. None if `data` stops short of them."""
    if len(data) < 2:
        return None
    size = data[1] & _SIZE_BITS
    key_from = 2 + _LONG_SIZE_BYTES.get(size, 0)
    end = key_from + KEY_BYTES if data[1] & _MASK_BIT else key_from
    if len(data) < end:
        return None
    return end, int.from_bytes(data[2:key_from], "big") if key_from > 2 else size, bytes(data[key_from:end])


def is_control(first_byte: int) -> bool:
    return bool(first_byte & _CONTROL_BIT)


def words_for(size: int) -> int:
    """Buffers are padded to whole uint32 words, for `mask`."""
    return -(-size // KEY_BYTES)


def mask(words: np.ndarray, key: bytes) -> None:
    """XOR in place, which also unmasks."""
    np.bitwise_xor(words, np.frombuffer(key, np.uint32)[0], words)


class Body:
    """A message that is arriving. Each piece is unmasked while it is still in the processor's cache."""

    def __init__(self, size: int, key: bytes, begun: bytes) -> None:
        self._words = np.empty(words_for(size), np.uint32)  # Costs no memory until the bytes do come.
        self._key, self._unmasked_words = key, 0
        self.data = self._words.view(np.uint8).data[:size]
        self.data[: len(begun)] = begun
        self.unfilled = self.data[len(begun) :]
        if not self.unfilled:
            self.advance(0)

    def advance(self, count: int) -> None:
        """`count` bytes have been written at the start of `unfilled`."""
        self.unfilled = self.unfilled[count:]
        if self._key:
            filled = len(self.data) - len(self.unfilled)
            whole_words = filled // KEY_BYTES if self.unfilled else len(self._words)
            mask(self._words[self._unmasked_words : whole_words], self._key)
            self._unmasked_words = whole_words
