"""One blocking WebSocket connection, on which every wait has a deadline.

This drives the websockets library's protocol over a plain socket. The library's own blocking client has no
deadline on sending, and hands each reply across threads, which costs more CPU. Proxies are never used.
"""

import secrets
import socket
import ssl
import struct
import time
from collections import deque
from contextlib import suppress

import numpy as np
from websockets.client import ClientProtocol
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State
from websockets.uri import WebSocketURI

from robotrial.wire.codec import MAX_FRAME_BYTES

_READ_BYTES = 2**16
_PIECE_BYTES = 2**19
_HEADER_ROOM = 16


def open_socket(uri: WebSocketURI, timeout_s: float) -> socket.socket:
    sock = socket.create_connection((uri.host, uri.port), timeout_s)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return sock


def _frame_header(size: int) -> bytes:
    """Of a final, masked, binary frame, up to its key (RFC 6455, section 5.2)."""
    if size < 126:
        return struct.pack("!BB", 0x82, 0x80 | size)
    return struct.pack("!BBH", 0x82, 0xFE, size) if size < 2**16 else struct.pack("!BBQ", 0x82, 0xFF, size)


def _mask(data: np.ndarray, key: bytes, out: np.ndarray) -> None:
    """XOR (N,) uint8 `data` with the repeated 4-byte `key`."""
    whole = len(data) // 4 * 4
    np.bitwise_xor(data[:whole].view(np.uint32), np.frombuffer(key, np.uint32), out[:whole].view(np.uint32))
    out[whole:] = data[whole:] ^ np.frombuffer(key, np.uint8, len(data) - whole)


class Connection:
    """Deadlines are `time.monotonic()` values. Raises TimeoutError past one, and OSError once closed."""

    def __init__(self, sock: socket.socket, uri: WebSocketURI) -> None:
        self._socket = sock
        self._protocol = ClientProtocol(uri, max_size=MAX_FRAME_BYTES)
        self._fragments: list[Frame] = []
        self._messages: deque[bytes | str] = deque()
        self._scratch = np.empty(_HEADER_ROOM + _PIECE_BYTES, np.uint8)
        self._is_mid_frame = False

    def handshake(self, authorization: str | None, deadline: float) -> None:
        """Raises websockets' InvalidHandshake if the other end declines, or is not a WebSocket server."""
        uri = self._protocol.uri
        if uri.secure:
            self._limit_wait(deadline)
            self._socket = ssl.create_default_context().wrap_socket(self._socket, server_hostname=uri.host)
        request = self._protocol.connect()
        if authorization:
            request.headers["Authorization"] = authorization
        self._protocol.send_request(request)
        while self._protocol.state is State.CONNECTING and not self._protocol.handshake_exc:
            self._read(deadline)
        if self._protocol.handshake_exc:
            raise self._protocol.handshake_exc

    def send(self, frame: memoryview, deadline: float) -> None:
        """Send one binary frame, masked piece by piece; the library would copy it whole, twice."""
        self._check_open()
        self._flush(deadline)
        key = secrets.token_bytes(4)
        header = _frame_header(len(frame)) + key
        begin = _HEADER_ROOM - len(header)
        self._scratch.data[begin:_HEADER_ROOM] = header
        self._is_mid_frame = True
        for start in range(0, len(frame), _PIECE_BYTES):
            size = min(len(frame) - start, _PIECE_BYTES)
            end = _HEADER_ROOM + size
            _mask(np.frombuffer(frame, np.uint8, size, start), key, self._scratch[_HEADER_ROOM:end])
            self._write(self._scratch.data[begin:end], deadline)
            begin = _HEADER_ROOM
        self._is_mid_frame = False

    def receive(self, deadline: float) -> bytes | str:
        """The next message. Pings are answered meanwhile."""
        while not self._messages:
            self._check_open()
            self._read(deadline)
        return self._messages.popleft()

    def is_ready(self) -> bool:
        """Whether it is still open, with no message that nobody asked for. Does not wait."""
        self._socket.settimeout(0)
        try:
            while self._protocol.state is State.OPEN and not self._messages:
                self._take(self._socket.recv(_READ_BYTES))
        except (BlockingIOError, ssl.SSLWantReadError):
            return not self._fragments
        except OSError:
            pass
        return False

    def close(self) -> None:
        """Say goodbye if that takes no waiting, and release the socket."""
        with self._socket, suppress(OSError):
            if self._is_mid_frame:  # The goodbye could complete the frame, and be read as a request.
                return
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
            self._socket.settimeout(0)
            self._socket.send(b"".join(self._protocol.data_to_send()))

    def _check_open(self) -> None:
        if self._protocol.state is not State.OPEN:
            close = self._protocol.close_rcvd or self._protocol.close_sent
            raise ConnectionError(f"closed with {close}" if close else "closed without a word")

    def _limit_wait(self, deadline: float) -> None:
        remaining_s = deadline - time.monotonic()
        if remaining_s <= 0:
            raise TimeoutError
        self._socket.settimeout(remaining_s)

    def _flush(self, deadline: float) -> None:
        for data in self._protocol.data_to_send():
            self._write(data, deadline)

    def _write(self, data: bytes | memoryview, deadline: float) -> None:
        self._limit_wait(deadline)
        self._socket.sendall(data)

    def _read(self, deadline: float) -> None:
        self._flush(deadline)
        self._limit_wait(deadline)
        self._take(self._socket.recv(_READ_BYTES))

    def _take(self, data: bytes) -> None:
        if data:
            self._protocol.receive_data(data)
        else:
            self._protocol.receive_eof()
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and event.opcode in (Opcode.BINARY, Opcode.TEXT, Opcode.CONT):
                self._fragments.append(event)
                if event.fin:
                    body = b"".join(fragment.data for fragment in self._fragments)
                    is_text = self._fragments[0].opcode is Opcode.TEXT
                    self._messages.append(body.decode(errors="replace") if is_text else body)
                    self._fragments.clear()
