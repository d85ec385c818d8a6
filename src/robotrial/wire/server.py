"""The listening side: the life of the server, and the handshake of each connection, which has a thread."""

import itertools
import logging
import math
import selectors
import signal
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http import HTTPStatus

import numpy as np
from websockets.exceptions import InvalidHandshake
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from robotrial.core.policy import Policy, Reply
from robotrial.wire import address, codec
from robotrial.wire.connection import Connection, send_promptly
from robotrial.wire.conversation import Conversation, Service
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.gate import Screen
from robotrial.wire.memory import Allowance, NoRoomError, SharedMemory
from robotrial.wire.metrics import Metrics
from robotrial.wire.offer import Offer
from robotrial.wire.runner import MAX_BATCH, PolicyRunner
from robotrial.wire.warm_up import warm_up

MAX_HANDSHAKES = 256
HANDSHAKE_TIMEOUT_S = 10.0

_LINGER_S = 1.0
_HEALTH_PAGES = {"/healthz": ("OK\n", "text/plain"), "/health": ('{"status": "ok"}\n', "application/json")}

logger = logging.getLogger(__name__)

# The library reports every port probe with a traceback.
_library_logger = logger.getChild("websockets")
_library_logger.setLevel(logging.CRITICAL)


class PolicyServer:
    """Serves `policy` to StarVLA's, openpi's and vla-eval's clients and to ours, by default on loopback.

    As a context manager it runs on background threads, at `url`. On leaving, requests that have arrived get
    `stop_wait_s` to be answered. With a `screen`, the policy sees only what that has allowed.
    """

    url: str

    def __init__(
        self,
        policy: Policy,
        endpoint: Endpoint | None = None,
        offer: Offer | None = None,
        *,
        max_batch: int = MAX_BATCH,
        warms_up: bool = False,
        stop_wait_s: float = 1.0,
        screen: Screen | None = None,
    ) -> None:
        self._policy, self._max_batch, self._screen = policy, max_batch, screen
        self._endpoint, self._offer = endpoint or Endpoint(), offer or Offer(policy.spec)
        self._warms_up, self._stop_wait_s = warms_up, stop_wait_s
        self._metrics = Metrics()
        self._metrics.connections.set_function(lambda: len(self._admitted))
        self._memory = SharedMemory()
        self._client_numbers = itertools.count()
        self._lock = threading.Lock()
        self._shaking_hands: dict[Connection, threading.Thread] = {}
        self._admitted: dict[Connection, threading.Thread] = {}

    def __enter__(self) -> "PolicyServer":
        _keep_freed_memory()
        with ExitStack() as stack:
            runner = PolicyRunner(self._policy, self._metrics, self._max_batch)
            stack.callback(runner.stop, _LINGER_S)
            sample = warm_up(runner, self._offer) if self._warms_up else None
            greeting = codec.encode_parts(self._offer.greeting(self._policy, self._chunk_steps(sample)))
            self._service = Service(runner, self._offer, greeting, self._metrics, self._screen)
            listener = stack.enter_context(self._endpoint.listen())
            host, port = listener.getsockname()[:2]
            self.url = address.format_url(host, port, "wss" if self._endpoint.tls else "ws")
            self._stop_signal, stop_listener = map(stack.enter_context, socket.socketpair())
            self._acceptor = threading.Thread(
                target=self._accept_all,
                args=(listener, stop_listener),
                name="robotrial-listener",
                daemon=True,
            )
            self._acceptor.start()
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._resources:
            self._service.is_stopping = True
            self._stop_signal.close()
            self._acceptor.join()
            with self._lock:
                threads = self._shaking_hands | self._admitted
            deadline = time.monotonic() + self._stop_wait_s
            try:
                for connection in threads:
                    connection.stop_receiving()
                for thread in threads.values():
                    thread.join(max(deadline - time.monotonic(), 0))
            finally:
                self._service.has_stopped = True
                for connection in threads:
                    connection.abort()

    def serve_forever(
        self, on_ready: Callable[[str], None] | None = None, idle_timeout_s: float = math.inf
    ) -> None:
        """Serve until Ctrl-C, SIGTERM or `idle_timeout_s` without a request.

        `on_ready` is given the address once clients can connect.
        """
        with ExitStack() as handlers, suppress(KeyboardInterrupt):
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    handlers.callback(
                        signal.signal, number, signal.signal(number, signal.default_int_handler)
                    )
            with self:
                if on_ready:
                    on_ready(self.url)
                while self._service.idle_s < idle_timeout_s:
                    time.sleep(0.2)
                logger.warning("Stopping after %g s without a request (--idle_timeout).", idle_timeout_s)

    def _chunk_steps(self, sample: Reply | None) -> int | None:
        """Also warns of any clients that the policy cannot serve."""
        steps = getattr(self._policy, "action_chunk_size", None) or self._offer.training.chunk_rows
        if sample and sample.normalized_actions is not None:
            steps = steps or len(sample.normalized_actions)
            if sample.actions is None and not self._offer.keys:
                logger.warning(
                    "The model gives only normalized_actions. Without its statistics (--checkpoint), "
                    "openpi's, vla-eval's and StarVLA's generation 3 clients cannot be served."
                )
        elif sample and sample.actions is not None:
            steps = steps or len(sample.actions)
        if self._warms_up and not steps:
            logger.warning("StarVLA's generation 3 clients need the model to have an action_chunk_size.")
        return steps

    def _accept_all(self, listener: socket.socket, stop_listener: socket.socket) -> None:
        listener.setblocking(False)
        with listener, selectors.DefaultSelector() as selector:
            for each in (listener, stop_listener):
                selector.register(each, selectors.EVENT_READ)
            while selector.select() and not self._service.is_stopping:
                try:
                    self._start(listener.accept()[0])
                except (BlockingIOError, ConnectionError, ssl.SSLError):
                    pass
                except (OSError, RuntimeError) as error:  # Out of files or threads, until a client leaves.
                    logger.warning("Cannot accept a connection: %s", error)
                    time.sleep(0.1)

    def _start(self, sock: socket.socket) -> None:
        # We send no pings, which a client that is building a scene would miss. The system finds dead ones.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        send_promptly(sock)
        if self._endpoint.tls:  # Its handshake happens at the first read, on the connection's own thread.
            sock = self._endpoint.tls.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        protocol = ServerProtocol(max_size=codec.MAX_FRAME_BYTES, logger=_library_logger)
        allowance = Allowance(self._memory)
        connection = Connection(sock, protocol, codec.MAX_FRAME_BYTES, allowance.receive)
        name = f"client-{next(self._client_numbers)}"
        thread = threading.Thread(
            target=self._serve, args=(connection, protocol, allowance, name), name=name, daemon=True
        )
        with self._lock:
            # The slowest makes way, so none can block the door.
            if len(self._shaking_hands) >= MAX_HANDSHAKES:
                oldest = next(iter(self._shaking_hands))
                del self._shaking_hands[oldest]
                oldest.abort()
            thread.start()
            self._shaking_hands[connection] = thread

    def _serve(
        self, connection: Connection, protocol: ServerProtocol, allowance: Allowance, name: str
    ) -> None:
        try:
            with suppress(OSError, InvalidHandshake):
                deadline = time.monotonic() + HANDSHAKE_TIMEOUT_S
                request = connection.receive_http(deadline)
                assert isinstance(request, Request)
                response = self._respond(connection, protocol, request)
                protocol.send_response(response)
                connection.flush(deadline)
                if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
                    Conversation(self._service, connection, allowance, name).run()
        except NoRoomError as error:
            logger.warning("Closed %s: %s", name, error)
            protocol.fail(CloseCode.TRY_AGAIN_LATER, str(error))
        finally:
            allowance.release()
            connection.close(CloseCode.GOING_AWAY, _LINGER_S)
            with self._lock:
                self._shaking_hands.pop(connection, None)
                self._admitted.pop(connection, None)

    def _respond(self, connection: Connection, protocol: ServerProtocol, request: Request) -> Response:
        path, is_upgrade = request.path.partition("?")[0], "Upgrade" in request.headers
        if path in _HEALTH_PAGES and not is_upgrade:
            return _page(protocol, *_HEALTH_PAGES[path])
        if refusal := self._endpoint.refusal(request.headers):
            return self._refuse(protocol, *refusal)
        if not is_upgrade:
            if path == "/metrics":
                return _page(protocol, self._metrics.text(), "text/plain; version=0.0.4; charset=utf-8")
            return protocol.reject(HTTPStatus.NOT_FOUND, "This is a policy server. Connect by WebSocket.\n")
        with self._lock:
            if len(self._admitted) >= self._endpoint.max_connections or connection not in self._shaking_hands:
                return self._refuse(protocol, HTTPStatus.SERVICE_UNAVAILABLE, "Too many connections.\n")
            self._admitted[connection] = self._shaking_hands.pop(connection)
        return protocol.accept(request)

    def _refuse(self, protocol: ServerProtocol, status: HTTPStatus, text: str) -> Response:
        self._metrics.refusals(str(status.value)).inc()
        return protocol.reject(status, text)


def _page(protocol: ServerProtocol, text: str, content_type: str) -> Response:
    response = protocol.reject(HTTPStatus.OK, text)
    del response.headers["Content-Type"]
    response.headers["Content-Type"] = content_type
    return response


def _keep_freed_memory() -> None:
    """Free one large block, untouched. glibc then stops handing smaller ones back to the system.

    Otherwise each request's pictures land on fresh pages, which costs more than all the rest of a round trip.
    See M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(16 * 2**20, np.uint8)
