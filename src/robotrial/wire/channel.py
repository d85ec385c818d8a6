"""Requests and replies with any policy server.

Replies carry no reliable name, so a connection on which a reply is overdue is never used again.

StarVLA's and openpi's servers drop a connection that misses their keep-alive, which happens when the client
is busy for 40 s or their own event loop is held up by a slow model. They keep nothing per connection, so the
request then goes over a new one. Ours and vla-eval's never drop a live client and do keep state, so there a
drop is an error.
"""

import logging
import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from typing import Any

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidHandshake, InvalidStatus

from robotrial.core.errors import ConfigError, PolicyError, ServerLostError
from robotrial.wire import address, codec
from robotrial.wire.connection import Connection, send_promptly
from robotrial.wire.dialects import vla_eval
from robotrial.wire.greeting import Dialect, read_dialect, read_model_name

_RETRY_EVERY_S = 0.25
_RECONNECT_TIMEOUT_S = 3.0
_HANDSHAKE_ATTEMPTS = 3
_SILENCE_S = 1.0
_MAX_TIMEOUT_S = 86_400

logger = logging.getLogger(__name__)


class Channel:
    """`connect_timeout_s` is the wait for something to listen, and `timeout_s` that for each answer.

    The greeting counts as an answer, since a peer's server gives none while it serves someone else.
    """

    def __init__(self, url: str, api_key: str | None, timeout_s: float, connect_timeout_s: float) -> None:
        for name, seconds in (("timeout", timeout_s), ("connection timeout", connect_timeout_s)):
            if not 0 < seconds <= _MAX_TIMEOUT_S:
                raise ConfigError(f"The {name} is {seconds}, but must be above 0 s and at most a day.")
        self._named = address.split_dialect(url)[0]
        self._uri = address.parse_url(url)
        self.url = address.format_url(self._uri.host, self._uri.port, "wss" if self._uri.secure else "ws")
        api_key = address.find_api_key(api_key)
        self._authorization = address.authorization(api_key) if api_key else None
        self._timeout_s = timeout_s
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._speaks_first = None if self._named is None else self._named == "vla-eval"
        self._connection, self.greeting = self._connect(connect_timeout_s)
        self.dialect: Dialect = read_dialect(self.greeting, self._named)
        self._speaks_first = self.dialect == "vla-eval"
        self._encode = partial(codec.encode_parts, text_keys=self.dialect == "vla-eval")

    def request(self, message: Mapping[str, Any], preface: Mapping[str, Any] | None = None) -> dict[Any, Any]:
        """The server's reply. A text frame, which is how peers send a traceback, is a PolicyError.

        A `preface` goes just before the message, and gets no reply of its own.
        """
        frames = [self._encode(each) for each in (preface, message) if each is not None]
        with self._lock:
            reply = self._exchange(frames)
            if isinstance(reply, str):
                self.close()
                last_line = reply.strip().rpartition("\n")[2]
                raise PolicyError(f"The server failed: {last_line[:500]}") from RuntimeError(reply)
        try:
            return codec.decode(reply)
        except codec.CodecError as error:
            raise PolicyError(f"The server's reply is unusable. {error}") from None

    def notify(self, message: Mapping[str, Any]) -> None:
        """Send a message that gets no reply, and that means nothing once the connection has gone."""
        with self._lock:
            try:
                if self._connection:
                    self._connection.send(self._encode(message), time.monotonic() + self._timeout_s)
            except OSError:
                self.close()

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _exchange(self, frames: list[codec.Parts]) -> memoryview | str:
        may_resend = self._connection is not None and self.dialect not in ("robotrial", "vla-eval")
        while True:
            connection = self._connection or self._reconnect()
            try:
                deadline = time.monotonic() + self._timeout_s
                if not connection.poll(deadline) or connection.has_unread:
                    raise ConnectionError("it closed, or spoke out of turn")
                for frame in frames:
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
            try:
                return self._open(self._reach(timeout_s, wait_for_start))
            except (OSError, InvalidHandshake, codec.CodecError) as error:
                if isinstance(error, ServerLostError):
                    raise
                if isinstance(error, ssl.SSLCertVerificationError):
                    raise ConfigError(
                        f"The certificate of {self.url} is not trusted ({error.verify_message}). Use the "
                        "host name that is on it, and if it is self-signed, set SSL_CERT_FILE to a copy."
                    ) from None
                if isinstance(error, TimeoutError):
                    raise self._overdue("greeting") from None
                if isinstance(error, InvalidStatus):
                    raise self._declined(error.response.status_code) from None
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
                wait_s = max(deadline - time.monotonic(), _RETRY_EVERY_S)
                return socket.create_connection((self._uri.host, self._uri.port), wait_s)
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

    def _open(self, sock: socket.socket) -> tuple[Connection, dict[Any, Any]]:
        deadline = time.monotonic() + self._timeout_s
        with ExitStack() as on_failure:
            on_failure.enter_context(sock)
            send_promptly(sock)
            if self._uri.secure:
                sock.settimeout(self._timeout_s)
                sock = ssl.create_default_context().wrap_socket(sock, server_hostname=self._uri.host)
            protocol = ClientProtocol(self._uri, max_size=codec.MAX_FRAME_BYTES)
            connection = Connection(sock, protocol, codec.MAX_FRAME_BYTES)
            on_failure.callback(connection.close)
            request = protocol.connect()
            if self._authorization:
                request.headers["Authorization"] = self._authorization
            protocol.send_request(request)
            connection.flush(deadline)
            connection.receive_http(deadline)
            if protocol.handshake_exc:
                raise protocol.handshake_exc
            greeting = self._greet(connection, deadline)
            on_failure.pop_all()
        return connection, greeting

    def _greet(self, connection: Connection, deadline: float) -> dict[Any, Any]:
        """Listen first, since a hello makes openpi's server close. Only vla-eval's stays silent for long."""
        if self._speaks_first is None:
            try:
                return _read_greeting(connection, min(deadline, time.monotonic() + _SILENCE_S))
            except TimeoutError:
                pass
        elif not self._speaks_first:
            return _read_greeting(connection, deadline)
        connection.send(codec.encode_parts(vla_eval.write_hello()), deadline)
        greeting = _read_greeting(connection, deadline)
        if not vla_eval.is_message(greeting):
            if self._named:
                raise ConfigError(
                    f"The server at {self.url} is not vla-eval's. Write its address as {self.url}."
                )
            self._speaks_first = False  # It was only slow, and now has a hello to answer. Start afresh.
            raise ConnectionError("it was slow to greet")
        return greeting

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
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            return ServerLostError(
                f"The server at {self.url} takes no more connections. Raise its --max-connections."
            )
        return ServerLostError(
            f"The server at {self.url} answered HTTP {status}, not as a policy server. Check the address."
        )


def _read_greeting(connection: Connection, deadline: float) -> dict[Any, Any]:
    greeting = connection.receive(deadline)
    if isinstance(greeting, str):
        raise codec.CodecError("it sent text")
    return codec.decode(greeting)
