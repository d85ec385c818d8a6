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

from robotrial.wire import frames

NEVER = math.inf

_READ_BYTES = 2**12
_PIECE_BYTES = 2**19
_HEADER_ROOM = 16


def send_promptly(sock: socket.socket) -> None:
    """Turn off the waits with which TCP spares a network."""
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    # Where BBR is the default, it paces even loopback, which has no congestion. Every Linux has Reno.
    if sys.platform == "linux" and ipaddress.ip_address(sock.getsockname()[0]).is_loopback:
        with suppress(OSError):  # A sandbox may not allow the choice.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"reno")


class Connection:
    """Deadlines are `time.monotonic()` values. Raises TimeoutError past one, and OSError once closed.

    After a TimeoutError, `receive` and `flush` go on where they stopped.
    """

    def __init__(
        self,
        sock: socket.socket,
        protocol: Protocol,
        max_bytes: int,
        spend: Callable[[int], float] = lambda size: math.inf,
    ) -> None:
        """`protocol` must have the same `max_bytes`, since it is the one to refuse a larger message.

        `spend` is told of a message's bytes as they arrive. It gives the seconds for the rest, or raises.
        """
        self._spend, self._message_deadline = spend, NEVER
        self._socket, self._protocol, self._max_bytes = sock, protocol, max_bytes
        self._is_client = protocol.side is Side.CLIENT
        self._unread = bytearray()
        self._body: frames.Body | None = None
        self._owed_to_protocol, self._is_control = 0, False
        self._fragments = bytearray()
        self._fragments_opcode: Opcode | None = None
        self._messages: deque[memoryview | str] = deque()
        self._unsent: deque[memoryview] = deque()
        scratch_bytes = _HEADER_ROOM + _PIECE_BYTES if self._is_client else 0
        self._scratch = np.empty(frames.words_for(scratch_bytes), np.uint32)
        self._is_mid_frame = False

    def receive_http(self, deadline: float) -> Request | Response:
        """The other end's half of the handshake. Raises websockets' InvalidHandshake if it is not HTTP."""
        while True:
            if not self._unread:
                self._read_some(deadline)
            # A line at a time, so that the frames behind it stay unread.
            self._protocol.receive_data(self._take(self._unread.find(b"\n") + 1 or len(self._unread)))
            for event in self._protocol.events_received():
                if not isinstance(event, Frame):
                    return event
            if self._protocol.handshake_exc:
                raise self._protocol.handshake_exc

    def send(self, message: Sequence[bytes | memoryview], deadline: float = NEVER) -> None:
        """Send one binary message, given in parts."""
        if self._is_client:
            self._send_masked(message, deadline)
        else:
            self.post(message)
            self.flush(deadline)

    def post(self, message: Sequence[bytes | memoryview] | str) -> None:
        """For a server, from any thread: leave text or a binary message for the next `flush`."""
        self._check_open()
        first_byte = frames.WHOLE_BINARY
        if isinstance(message, str):
            first_byte, message = frames.WHOLE_TEXT, [message.encode(errors="replace")]
        header = frames.write_header(first_byte, sum(map(len, message)))
        self._unsent.append(memoryview(b"".join([header, *message])))

    def flush(self, deadline: float) -> None:
        """Send what has been posted, and whatever the protocol has been told to."""
        self._unsent += map(memoryview, filter(None, self._protocol.data_to_send()))
        while self._unsent:
            self._limit_wait(deadline)
            self._unsent[0] = self._unsent[0][self._socket.send(self._unsent[0]) :]
            if not self._unsent[0]:
                self._unsent.popleft()

    def receive(self, deadline: float = NEVER) -> memoryview | str:
        """The next message. Pings are answered meanwhile."""
        while not self._messages:
            self._check_open()
            self._read_frame(deadline)
        self._message_deadline = NEVER
        return self._messages.popleft()

    def poll(self, deadline: float = NEVER) -> bool:
        """Answer any pings, and tell whether it is still open. Waits for nothing to arrive."""
        if self._body or self._owed_to_protocol:  # What comes next is no ping, but the rest of a frame.
            return self._protocol.state is State.OPEN
        try:
            if len(self._unread) < _READ_BYTES:
                self._socket.settimeout(0)
                with suppress(BlockingIOError, ssl.SSLWantReadError):
                    self._unread += self._socket.recv(_READ_BYTES) or _closed_abruptly()
            while self._has_control_frame() and self._protocol.state is State.OPEN:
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
            if self._is_mid_frame or self._unsent:  # The goodbye could be read as the rest of a message.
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
        self._check_open()
        unsent, key, scratch = (
            sum(map(len, parts)),
            os.urandom(frames.KEY_BYTES),
            self._scratch.data.cast("B"),
        )
        header = frames.write_header(frames.WHOLE_BINARY, unsent, key)
        begin, end = _HEADER_ROOM - len(header), _HEADER_ROOM
        scratch[begin:end] = header
        self._is_mid_frame = True
        for part in parts:
            rest = memoryview(part)
            while size := min(len(rest), len(scratch) - end):
                scratch[end : end + size] = rest[:size]
                rest, end, unsent = rest[size:], end + size, unsent - size
                if end == len(scratch) or not unsent:
                    frames.mask(self._scratch[_HEADER_ROOM // frames.KEY_BYTES : frames.words_for(end)], key)
                    self._limit_wait(deadline)
                    self._socket.sendall(scratch[begin:end])
                    begin = end = _HEADER_ROOM
        self._is_mid_frame = False

    def _has_control_frame(self) -> bool:
        if not (header := frames.read_header(self._unread)):
            return False
        return frames.is_control(self._unread[0]) and len(self._unread) >= header[0] + header[1]

    def _read_frame(self, deadline: float) -> None:
        if not (self._body or self._owed_to_protocol):
            while not (header := frames.read_header(self._unread)):
                self._read_some(deadline)
            self._begin_frame(*header)
        if self._body:
            self._fill(self._body, deadline)
        elif self._owed_to_protocol:
            self._feed_protocol(deadline)

    def _begin_frame(self, header_bytes: int, size: int, key: bytes) -> None:
        is_whole = self._unread[0] == frames.WHOLE_BINARY and self._fragments_opcode is None
        if not (is_whole and size <= self._max_bytes and bool(key) != self._is_client):
            self._owed_to_protocol, self._is_control = header_bytes + size, frames.is_control(self._unread[0])
            return
        del self._unread[:header_bytes]
        begun = self._take(size)
        if len(begun) == size and not key:
            self._messages.append(memoryview(begun))
            return
        self._body = frames.Body(size, key, begun)

    def _fill(self, body: frames.Body, deadline: float) -> None:
        while body.unfilled:
            self._limit_wait(deadline)
            count = self._socket.recv_into(body.unfilled[:_PIECE_BYTES]) or _closed_abruptly()
            self._count(count)
            body.advance(count)
        self._messages.append(body.data)
        self._body = None

    def _feed_protocol(self, deadline: float) -> None:
        while self._owed_to_protocol and self._protocol.state is State.OPEN:
            if not self._unread:
                self._read_some(deadline)
            piece = self._take(self._owed_to_protocol)
            self._owed_to_protocol -= len(piece)
            if not self._is_control:
                self._count(2 * len(piece))  # The library keeps a copy.
            self._protocol.receive_data(piece)
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and not frames.is_control(event.opcode):
                self._add_fragment(event)
        self.flush(deadline)

    def _count(self, size: int) -> None:
        self._message_deadline = min(self._message_deadline, time.monotonic() + self._spend(size))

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

    def _read_some(self, deadline: float) -> None:
        self._limit_wait(deadline)
        self._unread += self._socket.recv(_READ_BYTES) or _closed_abruptly()

    def _limit_wait(self, deadline: float) -> None:
        if (deadline := min(deadline, self._message_deadline)) != NEVER:
            if (remaining_s := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(remaining_s)
        elif self._socket.gettimeout() is not None:
            self._socket.settimeout(None)


def _closed_abruptly() -> NoReturn:
    raise ConnectionError("closed without a word")
