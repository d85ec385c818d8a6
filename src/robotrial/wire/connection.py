"""One blocking WebSocket connection, on which every wait has a deadline.

This drives the websockets library's protocol over a plain socket. The library's own blocking client has no
deadline on sending, and hands each reply across threads, which costs more CPU. Proxies are never used.
"""

import socket
import ssl
import time
from collections import deque
from contextlib import suppress

from websockets.client import ClientProtocol
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State
from websockets.uri import WebSocketURI

from robotrial.wire.codec import MAX_FRAME_BYTES

_READ_BYTES = 2**16


def open_socket(uri: WebSocketURI, timeout_s: float) -> socket.socket:
    sock = socket.create_connection((uri.host, uri.port), timeout_s)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return sock


class Connection:
    """Deadlines are `time.monotonic()` values. Raises TimeoutError past one, and OSError once closed."""

    def __init__(self, sock: socket.socket, uri: WebSocketURI) -> None:
        self._socket = sock
        self._protocol = ClientProtocol(uri, max_size=MAX_FRAME_BYTES)
        self._fragments: list[Frame] = []
        self._messages: deque[bytes | str] = deque()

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

    def send(self, frame: bytes, deadline: float) -> None:
        self._check_open()
        self._protocol.send_binary(frame)
        self._flush(deadline)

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
