"""Requests and replies with a server that greets first, as StarVLA's and openpi's do.

Replies carry no reliable name, so a connection on which a reply is overdue is never used again.

Those servers drop a connection that misses their keep-alive, which happens when the client is busy for 40 s
or their own event loop is held up by a slow model. They keep nothing per connection, so the request then goes
over a new one. Our server never drops a live client and does keep state, so there a drop is an error.
"""

import logging
import math
import socket
import threading
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from websockets.exceptions import InvalidHandshake, InvalidStatus

from robotrial.core.errors import ConfigError, PolicyError, ServerLostError
from robotrial.wire import address, codec
from robotrial.wire.connection import Connection, open_socket
from robotrial.wire.greeting import is_ours, read_dialect, read_model_name

_RETRY_EVERY_S = 0.25
_RECONNECT_TIMEOUT_S = 3.0
_HANDSHAKE_ATTEMPTS = 3

logger = logging.getLogger(__name__)


class Channel:
    """`connect_timeout_s` is the wait for something to listen, and `timeout_s` that for each answer.

    The greeting counts as an answer, since a peer's server gives none while it serves someone else.
    """

    def __init__(self, url: str, api_key: str | None, timeout_s: float, connect_timeout_s: float) -> None:
        for name, seconds in (("timeout", timeout_s), ("connection timeout", connect_timeout_s)):
            if not 0 < seconds < math.inf:
                raise ConfigError(f"The {name} is {seconds}, but must be a positive number of seconds.")
        self._uri = address.parse_url(url)
        self.url = address.format_url(self._uri.host, self._uri.port, "wss" if self._uri.secure else "ws")
        api_key = address.find_api_key(api_key)
        self._authorization = address.authorization(api_key) if api_key else None
        self._timeout_s = timeout_s
        self._lock = threading.Lock()
        self._encoder = codec.Encoder()
        self._connection: Connection | None = None
        self._connection, self.greeting = self._connect(connect_timeout_s)

    def request(self, message: Mapping[str, Any]) -> dict[Any, Any]:
        """The server's reply. A text frame, which is how peers send a traceback, is a PolicyError."""
        with self._lock, self._encoder.view(message) as frame:
            reply = self._exchange(frame)
            if isinstance(reply, str):
                self.close()
                last_line = reply.strip().rpartition("\n")[2]
                raise PolicyError(f"The server failed: {last_line[:500]}") from RuntimeError(reply)
        try:
            return codec.decode(reply)
        except codec.CodecError as error:
            raise PolicyError(f"The server's reply is unusable. {error}") from None

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _exchange(self, frame: memoryview) -> bytes | str:
        may_resend = self._connection is not None and not is_ours(self.greeting)
        while True:
            connection = self._connection or self._reconnect()
            try:
                if not connection.is_ready():
                    raise ConnectionError("it closed, or spoke out of turn")
                deadline = time.monotonic() + self._timeout_s
                connection.send(frame, deadline)
                return connection.receive(deadline)
            except TimeoutError:
                self.close()
                raise self._overdue("answer") from None
            except OSError as error:
                self.close()
                if not may_resend:
                    raise ServerLostError(
                        f"Lost the connection to the policy server at {self.url} ({error}). See its log."
                    ) from None
                may_resend = False
            except BaseException:
                self.close()  # After Ctrl-C, the reply would pass for the next request's.
                raise

    def _reconnect(self) -> Connection:
        try:
            connection, greeting = self._connect(_RECONNECT_TIMEOUT_S, wait_for_start=False)
        except ConfigError as error:
            raise ServerLostError(str(error)) from None
        if any(read(greeting) != read(self.greeting) for read in (read_dialect, read_model_name)):
            connection.close()
            raise ServerLostError(f"The server at {self.url} was replaced by one with another model.")
        self._connection = connection
        return connection

    def _connect(self, timeout_s: float, wait_for_start: bool = True) -> tuple[Connection, dict[Any, Any]]:
        # A peer whose event loop was held up drops the handshakes that were waiting for it.
        for _ in range(_HANDSHAKE_ATTEMPTS):
            connection = Connection(self._reach(timeout_s, wait_for_start), self._uri)
            try:
                return connection, self._greet(connection)
            except BaseException as error:
                connection.close()
                if isinstance(error, TimeoutError):
                    raise self._overdue("greeting") from None
                if isinstance(error, InvalidStatus):
                    raise self._declined(error.response.status_code) from None
                if not isinstance(error, OSError | InvalidHandshake | codec.CodecError):
                    raise
                reason = str(error).rstrip(".")
        raise ServerLostError(
            f"Whatever listens at {self.url} does not greet as a policy server ({reason}). "
            "Check the port, and whether it needs ws:// or wss://."
        )

    def _reach(self, timeout_s: float, wait_for_start: bool) -> socket.socket:
        deadline = time.monotonic() + timeout_s
        announce = timeout_s > _RECONNECT_TIMEOUT_S
        while True:
            try:
                return open_socket(self._uri, max(deadline - time.monotonic(), _RETRY_EVERY_S))
            except OSError as error:
                reason = error.strerror or error
                if not wait_for_start:
                    raise ServerLostError(
                        f"The policy server at {self.url} has gone ({reason}). See its log, and restart it."
                    ) from None
                if not isinstance(error, ConnectionRefusedError) or time.monotonic() >= deadline:
                    raise ServerLostError(
                        f"No policy server answers at {self.url} ({reason}). Check that it is running and "
                        "has finished loading, and that the host and port are the ones it listens on."
                    ) from None
            if announce:
                logger.warning("Waiting up to %g s for a policy server at %s", timeout_s, self.url)
                announce = False
            time.sleep(_RETRY_EVERY_S)

    def _greet(self, connection: Connection) -> dict[Any, Any]:
        deadline = time.monotonic() + self._timeout_s
        connection.handshake(self._authorization, deadline)
        greeting = connection.receive(deadline)
        if isinstance(greeting, str):
            raise codec.CodecError("it sent text")
        return codec.decode(greeting)

    def _overdue(self, awaited: str) -> ServerLostError:
        return ServerLostError(
            f"The policy server at {self.url} gave no {awaited} within {self._timeout_s:g} s. "
            "See its log; if the model is only slow, raise the timeout."
        )

    def _declined(self, status: int) -> ConfigError | ServerLostError:
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            problem = "refused the API key" if self._authorization else "needs an API key"
            return ConfigError(
                f"The server at {self.url} {problem}. Put its key in {address.API_KEY_VARIABLE}."
            )
        return ServerLostError(
            f"The server at {self.url} answered HTTP {status}, not as a policy server. Check the address."
        )
