"""Where a server is, and the key that opens it. No message here repeats a key or a password."""

import os
from dataclasses import replace

from websockets.exceptions import InvalidURI
from websockets.uri import WebSocketURI, parse_uri

from robotrial.core.errors import ConfigError

API_KEY_VARIABLE = "ROBOTRIAL_API_KEY"

# Peers' scripts often give the address a server listens on, which Windows cannot connect to.
_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def format_url(host: str, port: int | None, scheme: str = "ws") -> str:
    bare_ipv6 = host.count(":") > 1 and not host.startswith("[")
    return f"{scheme}://{f'[{host}]' if bare_ipv6 else host}{'' if port is None else f':{port}'}"


def parse_url(url: str) -> WebSocketURI:
    if "@" in url:
        raise ConfigError(f"A server's address cannot hold a password. Put its key in {API_KEY_VARIABLE}.")
    try:
        uri = parse_uri(url.strip())
        uri.host.encode("idna")
    except (InvalidURI, ValueError) as error:
        reason = error.msg if isinstance(error, InvalidURI) else error
        raise ConfigError(
            f"{url.partition('?')[0]!r} is not a server's address ({reason}). "
            "Write it as ws://HOST:PORT, such as ws://127.0.0.1:10093."
        ) from None
    return replace(uri, host=_LOOPBACK_FOR_WILDCARD.get(uri.host, uri.host))


def find_api_key(api_key: str | None) -> str | None:
    """The given key, or else the environment's."""
    return api_key or os.environ.get(API_KEY_VARIABLE) or None


def authorization(api_key: str) -> str:
    """The Authorization header, as StarVLA's and openpi's clients write it."""
    key = api_key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ConfigError("The API key must be one line of printable ASCII characters.")
    return f"Api-Key {key}"
