"""Where a server is, and the key that opens it. No message here repeats a key or a password."""

import os
import re
from dataclasses import replace
from typing import Literal, cast, get_args

from websockets.exceptions import InvalidURI
from websockets.uri import WebSocketURI, parse_uri

from robotrial.core.errors import ConfigError, unknown_name

API_KEY_VARIABLE = "ROBOTRIAL_API_KEY"

NamedDialect = Literal["starvla", "openpi", "vla-eval"]

# Peers' scripts often give the address a server listens on, which Windows cannot connect to.
_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def format_url(host: str, port: int | None, scheme: str = "ws") -> str:
    bare_ipv6 = host.count(":") > 1 and not host.startswith("[")
    return f"{scheme}://{f'[{host}]' if bare_ipv6 else host}{'' if port is None else f':{port}'}"


def split_servers(text: str) -> list[str]:
    """The addresses between commas. Any other text, and a comma inside an address, stays as it is."""
    if "://" not in text:
        return [text]
    return re.split(r"\s*,\s*(?=[\w+-]+://)", text.strip().removesuffix(","))


def split_dialect(url: str) -> tuple[NamedDialect | None, str]:
    """The dialect that an address such as vla-eval+ws://host:8000 names, and the rest of it."""
    name, plus, _ = url.partition("://")[0].partition("+")
    if not plus or "://" not in url:
        return None, url
    if (dialect := name.strip().lower()) not in get_args(NamedDialect):
        raise unknown_name("dialect", dialect, get_args(NamedDialect))
    return cast(NamedDialect, dialect), url.partition("+")[2]


def parse_url(url: str) -> WebSocketURI:
    if "@" in url:
        raise ConfigError(f"A server's address cannot hold a password. Put its key in {API_KEY_VARIABLE}.")
    plain = split_dialect(url)[1].strip()
    try:
        uri = parse_uri(plain)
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
