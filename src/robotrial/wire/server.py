"""The listening side: who may connect, and the life of the server and of each connection."""

import asyncio
import hmac
import itertools
import logging
import signal
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from robotrial.core.errors import ConfigError
from robotrial.core.policy import Policy
from robotrial.wire import address, codec
from robotrial.wire.greeting import make_greeting
from robotrial.wire.runner import PolicyRunner
from robotrial.wire.session import StarVLASession

_STOP_WAIT_S = 1.0

logger = logging.getLogger(__name__)

# The library reports every port probe with a traceback.
_library_logger = logger.getChild("websockets")
_library_logger.setLevel(logging.CRITICAL)


class PolicyServer:
    """Serves `policy` to StarVLA's clients and ours. Port 0 picks a free one.

    As a context manager it runs on background threads, at `url`. Clients must present any `api_key`.
    `name` tells them which model this is.
    """

    url: str

    def __init__(
        self,
        policy: Policy,
        host: str = "127.0.0.1",
        port: int = 0,
        api_key: str | None = None,
        *,
        name: str | None = None,
    ) -> None:
        self._policy = policy
        self._host = host
        self._port = port
        self._authorization = address.authorization(api_key).encode() if api_key else None
        self._greeting = codec.encode(make_greeting(policy, name))
        self._client_numbers = itertools.count()

    def __enter__(self) -> "PolicyServer":
        listener = self._listen()
        self.url = address.format_url(*listener.getsockname()[:2])
        self._runner = PolicyRunner(self._policy)
        self._stopping: Future[None] = Future()
        self._network = threading.Thread(
            target=lambda: asyncio.run(self._run(listener)), name="robotrial-network", daemon=True
        )
        self._network.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set_result(None)
        self._network.join(2 * _STOP_WAIT_S)
        self._runner.stop(_STOP_WAIT_S)

    def serve_forever(self, on_ready: Callable[[str], None] | None = None) -> None:
        """Serve until Ctrl-C or SIGTERM. `on_ready` is given the address once clients can connect."""
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
            stack.enter_context(self)
            if on_ready:
                on_ready(self.url)
            while self._network.is_alive():
                time.sleep(0.2)  # On Windows, Ctrl-C does not interrupt a join.

    def _listen(self) -> socket.socket:
        if not 0 <= self._port <= 65535:
            raise ConfigError(f"The port is {self._port}, but must be from 0 to 65535.")
        family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
        try:
            return socket.create_server((self._host, self._port), family=family)
        except OSError as error:
            raise ConfigError(
                f"Cannot listen on {self._host}, port {self._port}: {error.strerror}. Choose another."
            ) from None

    async def _run(self, listener: socket.socket) -> None:
        server = await serve(
            self._converse,
            sock=listener,
            process_request=self._admit,
            compression=None,
            max_size=codec.MAX_FRAME_BYTES,
            max_queue=1,
            # A client that is building a scene answers no ping; the system's keep-alive finds dead ones.
            ping_interval=None,
            close_timeout=_STOP_WAIT_S / 4,
            server_header=None,
            logger=_library_logger,
        )
        await asyncio.wrap_future(self._stopping)
        server.close()
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(server.wait_closed(), _STOP_WAIT_S)

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        if "Origin" in request.headers:  # Any web page can open a socket to loopback.
            return connection.respond(HTTPStatus.FORBIDDEN, "Browsers may not connect.\n")
        presented = ",".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if self._authorization and not hmac.compare_digest(presented, self._authorization):
            return connection.respond(HTTPStatus.UNAUTHORIZED, "This server needs its API key.\n")
        return None

    async def _converse(self, connection: ServerConnection) -> None:
        sock = connection.transport.get_extra_info("socket")
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        session = StarVLASession(self._runner, f"client-{next(self._client_numbers)}")
        answering = asyncio.create_task(self._answer_all(connection, session))
        try:
            await connection.wait_closed()
        finally:
            answering.cancel()  # A request that the policy has not begun is dropped with its client.
            session.close()

    async def _answer_all(self, connection: ServerConnection, session: StarVLASession) -> None:
        try:
            await connection.send(self._greeting)
            async for frame in connection:
                await connection.send(await session.answer(frame))
        except ConnectionClosed:
            pass
        except Exception:
            logger.exception("Could not answer a client")
            await connection.close(1011, "internal error")
