"""One blocking WebSocket connection, at either end, on which any wait can have a deadline.

The websockets library's protocol does the handshake, and every frame but one kind. A whole binary message,
which is what carries pictures, goes straight between the socket and its buffer: the library would copy it
three or four times. Proxies are never used.
"""

import ipaddress
import math
import os
import socket
import ssl
import struct
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

import numpy as np
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import Protocol, Side, State

NEVER = math.inf

_READ_BYTES = 2**12
_PIECE_BYTES = 2**19
_HEADER_ROOM = 16

# RFC 6455, section 5.2.
_WHOLE_BINARY, _CONTROL_BIT, _MASK_BIT, _SIZE_BITS = 0x82, 0x08, 0x80, 0x7F
_LONG_SIZE_BYTES = {126: 2, 127: 8}
_KEY_BYTES = 4


def send_promptly(sock: socket.socket) -> None:
    """Turn off the waits with which TCP spares a network."""
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    # Where BBR is the default, it paces even loopback, which has no congestion. Every Linux has Reno.
    if sys.platform == "linux" and ipaddress.ip_address(sock.getsockname()[0]).is_loopback:
        with suppress(OSError):  # A sandbox may not allow the choice.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"reno")


def _frame_header(size: int, mask_bit: int) -> bytes:
    if size < 126:
        return struct.pack("!BB", _WHOLE_BINARY, mask_bit | size)
    if size < 2**16:
        return struct.pack("!BBH", _WHOLE_BINARY, mask_bit | 126, size)
    return struct.pack("!BBQ", _WHOLE_BINARY, mask_bit | 127, size)


def _mask(words: np.ndarray, key: bytes) -> None:
    """XOR uint32 `words` with `key`, in place. Buffers are padded to whole words for this."""
    np.bitwise_xor(words, np.frombuffer(key, np.uint32)[0], words)


def _words_for(size: int) -> int:
    return -(-size // _KEY_BYTES)


class Connection:
    """Deadlines are `time.monotonic()` values. Raises TimeoutError past one, and OSError once closed."""

    def __init__(
        self,
        sock: socket.socket,
        protocol: Protocol,
        max_bytes: int,
        spend: Callable[[int], float] = lambda size: NEVER,
    ) -> None:
        """`protocol` must have the same `max_bytes`, since it is the one to refuse a larger message.

        `spend` is told of a message's bytes as they arrive. It gives a deadline for the rest, or raises.
        """
        self._spend, self._message_deadline = spend, NEVER
        self._socket, self._protocol, self._max_bytes = sock, protocol, max_bytes
        self._is_client = protocol.side is Side.CLIENT
        self._unread = bytearray()
        self._fragments = bytearray()
        self._fragments_opcode: Opcode | None = None
        self._messages: deque[memoryview | str] = deque()
        self._scratch = np.empty(_words_for(_HEADER_ROOM + _PIECE_BYTES) if self._is_client else 0, np.uint32)
        self._is_mid_frame = False

    def receive_http(self, deadline: float) -> Request | Response:
        """The other end's half of the handshake. Raises websockets' InvalidHandshake if it is not HTTP."""
        while True:
            self._fill(1, deadline)
            # A line at a time, so that the frames behind it stay unread.
            self._protocol.receive_data(self._take(self._unread.find(b"\n") + 1 or len(self._unread)))
            for event in self._protocol.events_received():
                if not isinstance(event, Frame):
                    return event
            if self._protocol.handshake_exc:
                raise self._protocol.handshake_exc

    def flush(self, deadline: float) -> None:
        """Send whatever the protocol has been told to."""
        for data in self._protocol.data_to_send():
            self._write(data, deadline)

    def send(self, message: Sequence[bytes | memoryview] | str, deadline: float = NEVER) -> None:
        """Send text, or one binary message given in parts."""
        self._check_open()
        self._is_mid_frame = True
        if isinstance(message, str):
            self._protocol.send_text(message.encode(errors="replace"))
            self.flush(deadline)
        elif self._is_client:
            self._send_masked(message, deadline)
        else:
            self._write(b"".join([_frame_header(sum(map(len, message)), 0), *message]), deadline)
        self._is_mid_frame = False

    def receive(self, deadline: float = NEVER) -> memoryview | str:
        """The next message. Pings are answered meanwhile."""
        while not self._messages:
            self._check_open()
            self._read_frame(deadline)
        self._message_deadline = NEVER
        return self._messages.popleft()

    def poll(self, deadline: float = NEVER) -> bool:
        """Answer any pings, and tell whether it is still open. Waits for nothing to arrive."""
        try:
            if len(self._unread) < _READ_BYTES:
                self._socket.settimeout(0)
                with suppress(BlockingIOError, ssl.SSLWantReadError):
                    self._read_some()
            while self._protocol.state is State.OPEN and self._has_control_frame():
                self._read_frame(deadline)
        except OSError:
            return False
        return self._protocol.state is State.OPEN

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    def stop_receiving(self) -> None:
        """From any thread: wake a `receive`, and leave sending alone."""
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RD)  # SSLSocket's would end the encryption.

    def abort(self) -> None:
        """From any thread: make every call fail."""
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self, code: CloseCode = CloseCode.NORMAL_CLOSURE, linger_s: float = 0) -> None:
        """Say goodbye if that takes no waiting, and release the socket.

        Closing on unread data loses our last words, so up to `linger_s` is spent reading the other end out.
        """
        with self._socket, suppress(OSError):
            if self._is_mid_frame:  # The goodbye could complete the frame, and be read as a request.
                return
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(code)
            self._socket.settimeout(0)
            self._socket.send(b"".join(self._protocol.data_to_send()))
            self._socket.shutdown(socket.SHUT_WR)
            deadline = time.monotonic() + linger_s
            while True:
                self._limit_wait(deadline)
                if not self._socket.recv(_PIECE_BYTES):
                    return

    def _send_masked(self, parts: Sequence[bytes | memoryview], deadline: float) -> None:
        """Piece by piece, so that each is still in the processor's cache when it is sent."""
        unsent, key, scratch = sum(map(len, parts)), os.urandom(_KEY_BYTES), self._scratch.data.cast("B")
        header = _frame_header(unsent, _MASK_BIT) + key
        begin, end = _HEADER_ROOM - len(header), _HEADER_ROOM
        scratch[begin:end] = header
        for part in parts:
            rest = memoryview(part)
            while size := min(len(rest), len(scratch) - end):
                scratch[end : end + size] = rest[:size]
                rest, end, unsent = rest[size:], end + size, unsent - size
                if end == len(scratch) or not unsent:
                    _mask(self._scratch[_words_for(_HEADER_ROOM) : _words_for(end)], key)
                    self._write(scratch[begin:end], deadline)
                    begin = end = _HEADER_ROOM

    def _has_control_frame(self) -> bool:
        if len(self._unread) < 2 or not self._unread[0] & _CONTROL_BIT:
            return False
        return len(self._unread) >= self._header_bytes() + (self._unread[1] & _SIZE_BITS)

    def _header_bytes(self) -> int:
        second = self._unread[1]
        return 2 + _LONG_SIZE_BYTES.get(second & _SIZE_BITS, 0) + (_KEY_BYTES if second & _MASK_BIT else 0)

    def _read_frame(self, deadline: float) -> None:
        self._fill(2, deadline)
        header_bytes = self._header_bytes()
        self._fill(header_bytes, deadline)
        header = self._take(header_bytes)
        size, is_masked = header[1] & _SIZE_BITS, bool(header[1] & _MASK_BIT)
        if size in _LONG_SIZE_BYTES:
            size = int.from_bytes(header[2 : 2 + _LONG_SIZE_BYTES[size]], "big")
        is_whole = header[0] == _WHOLE_BINARY and self._fragments_opcode is None
        if is_whole and size <= self._max_bytes and is_masked != self._is_client:
            self._messages.append(
                self._read_body(size, header[-_KEY_BYTES:] if is_masked else None, deadline)
            )
            return
        self._protocol.receive_data(header)
        while size and self._protocol.state is State.OPEN:
            self._fill(1, deadline)
            piece = self._take(size)
            size -= len(piece)
            if not header[0] & _CONTROL_BIT:
                self._count(2 * len(piece))  # The library keeps a copy.
            self._protocol.receive_data(piece)
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and not event.opcode & _CONTROL_BIT:
                self._add_fragment(event)
        self.flush(deadline)

    def _read_body(self, size: int, key: bytes | None, deadline: float) -> memoryview:
        if key is None and size <= len(self._unread):
            return memoryview(self._take(size))
        words = np.empty(_words_for(size), np.uint32)  # Costs no memory until the promised bytes do come.
        body = words.view(np.uint8).data[:size]
        filled, unmasked_words = min(len(self._unread), size), 0
        body[:filled] = self._take(filled)
        while True:
            if filled < size:
                self._limit_wait(deadline)
                count = self._socket.recv_into(body[filled : filled + _PIECE_BYTES]) or _closed_abruptly()
                self._count(count)
                filled += count
            whole_words = len(words) if filled == size else filled // _KEY_BYTES
            if key:
                _mask(words[unmasked_words:whole_words], key)
            if filled == size:
                return body
            unmasked_words = whole_words

    def _count(self, size: int) -> None:
        self._message_deadline = min(self._message_deadline, self._spend(size))

    def _add_fragment(self, frame: Frame) -> None:
        self._fragments_opcode = self._fragments_opcode or frame.opcode
        self._fragments += frame.data
        if frame.fin:
            body, is_text = self._fragments, self._fragments_opcode is Opcode.TEXT
            self._messages.append(body.decode(errors="replace") if is_text else memoryview(body))
            self._fragments, self._fragments_opcode = bytearray(), None

    def _check_open(self) -> None:
        if self._protocol.state is not State.OPEN:
            raise ConnectionError(f"closed with {self._protocol.close_rcvd or self._protocol.close_sent}")

    def _take(self, size: int) -> bytes:
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def _fill(self, size: int, deadline: float) -> None:
        while len(self._unread) < size:
            self._limit_wait(deadline)
            self._read_some()

    def _read_some(self) -> None:
        self._unread += self._socket.recv(_READ_BYTES) or _closed_abruptly()

    def _write(self, data: bytes | memoryview, deadline: float) -> None:
        self._limit_wait(deadline)
        self._socket.sendall(data)

    def _limit_wait(self, deadline: float) -> None:
        if (deadline := min(deadline, self._message_deadline)) != NEVER:
            if (remaining_s := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(remaining_s)
        elif self._socket.gettimeout() is not None:
            self._socket.settimeout(None)


def _closed_abruptly() -> NoReturn:
    raise ConnectionError("closed without a word")
