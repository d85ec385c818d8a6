"""Where a server listens, and who may connect."""

import hmac
import ipaddress
import socket
import ssl
from http import HTTPStatus
from pathlib import Path

from websockets.datastructures import Headers

from robotrial.core.errors import ConfigError
from robotrial.wire import address

MAX_CONNECTIONS = 512


class Endpoint:
    """Raises ConfigError at once, before any model is loaded, if it could not or should not listen.

    Beyond loopback it needs an `api_key`, or `is_open`. Port 0 picks a free one. `tls_cert` is a PEM file,
    which may hold the key too.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        api_key: str | None = None,
        *,
        is_open: bool = False,
        tls_cert: Path | None = None,
        tls_key: Path | None = None,
        max_connections: int = MAX_CONNECTIONS,
    ) -> None:
        if not 0 <= port <= 65535:
            raise ConfigError(f"The port is {port}, but must be from 0 to 65535.")
        self.max_connections = max_connections
        self._place = f"{host}, port {port}"
        self._authorization = address.authorization(api_key).encode() if api_key else None
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise ConfigError(f"--host {host!r} is not an address. Give one such as 127.0.0.1.") from None
        # The address that is judged is the one that is bound. IPv4 comes first, as peers' clients expect.
        found.sort(key=lambda each: each[0] != socket.AF_INET)
        self._family, self._address = found[0][0], found[0][4]
        if not (ipaddress.ip_address(self._address[0]).is_loopback or api_key or is_open):
            raise ConfigError(
                f"On {host}, anyone who can reach this machine could use the model. Set "
                f"{address.API_KEY_VARIABLE} to a key that clients must present, or pass --open."
            )
        self.tls = _tls_context(tls_cert, tls_key) if tls_cert or tls_key else None

    def listen(self) -> socket.socket:
        try:
            return socket.create_server(self._address, family=self._family, backlog=socket.SOMAXCONN)
        except OSError as error:
            raise ConfigError(f"Cannot listen on {self._place}: {error.strerror}. Choose another.") from None

    def refusal(self, headers: Headers) -> tuple[HTTPStatus, str] | None:
        if "Origin" in headers:  # Any web page can open a socket to loopback.
            return HTTPStatus.FORBIDDEN, "Browsers may not connect.\n"
        presented = ",".join(headers.get_all("Authorization")).encode(errors="replace")
        if self._authorization and not hmac.compare_digest(presented, self._authorization):
            return HTTPStatus.UNAUTHORIZED, "This server needs its API key.\n"
        return None


def _tls_context(cert: Path | None, key: Path | None) -> ssl.SSLContext:
    if cert is None:
        raise ConfigError("--tls-key needs --tls-cert.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # StarVLA's and openpi's clients read and write on two threads, and a ticket can make them lose a request.
    context.num_tickets = 0
    try:
        # With no password given, OpenSSL would wait for one on the terminal.
        context.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise ConfigError(
            f"Cannot use the certificate {cert} with the key in {key or cert} ({error.strerror}). "
            "Give PEM files that match, with no passphrase."
        ) from None
    return context
