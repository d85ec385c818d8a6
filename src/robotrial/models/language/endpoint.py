"""One OpenAI-compatible endpoint: its address, its key, and requests bounded in time and size."""

import os
import time
from concurrent import futures
from contextlib import closing
from typing import Any
from urllib.parse import unquote, urlsplit

from robotrial.core.errors import ConfigError
from robotrial.core.imports import require_extra
from robotrial.core.thinker import in_background
from robotrial.models.language.failures import EndpointError, TimedOutError, UnreachableError

KEY_VARIABLE = "ROBOTRIAL_LLM_KEY"
MAX_REPLY_BYTES = 1 << 20
_PAUSES_WHEN_BUSY_S = (0.5, 2.0, 8.0)
_BUSY_STATUSES = (429, 503)
_PLAIN_HEADERS = ("host", "accept", "connection", "content-type", "content-length", "user-agent")


def is_endpoint(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def split_address(address: str) -> tuple[str, str | None]:
    """The URL and the model's name in `http://host:port/v1#name`. A bare host gets /v1."""
    example = "Write http://HOST:PORT/v1, or http://HOST:PORT/v1#MODEL."
    try:
        parts = urlsplit(address.strip())
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:  # The address is not repeated, in case it holds a key.
        raise ConfigError(f"The language model's address is not a URL. {example}")
    if "@" in parts.netloc or parts.query:
        raise ConfigError(
            f"The language model's address holds a user or a query, and addresses are saved with results. "
            f"{example} Put any key in {KEY_VARIABLE}."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}", unquote(parts.fragment) or None


def is_openai(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.hostname == "api.openai.com"


def key_for(url: str) -> str:
    """ROBOTRIAL_LLM_KEY is for whichever endpoint the user names; OPENAI_API_KEY is for OpenAI alone."""
    for variable in (KEY_VARIABLE, "OPENAI_API_KEY") if is_openai(url) else (KEY_VARIABLE,):
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise ConfigError(f"{variable} holds characters that no key has. Set it again.")
            return key
    return ""


class Endpoint:
    """May be used from several threads at once."""

    def __init__(self, url: str, timeout_s: float) -> None:
        require_extra("scenarios", "openai")
        import openai

        self.url, self._timeout_s, self._key = url, timeout_s, key_for(url)
        set_headers, read = self._set_headers, self._read

        class BoundedClient(openai.DefaultHttpxClient):
            def send(self, request: Any, **_: Any) -> Any:
                set_headers(request.headers)
                with closing(super().send(request, stream=True, follow_redirects=False)) as response:
                    return type(response)(response.status_code, content=read(response), request=request)

        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")  # Which no proxy can reach.
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=timeout_s,
            max_retries=0,
            http_client=BoundedClient(trust_env=not is_local),
        )

    def _set_headers(self, headers: Any) -> None:
        """The library adds headers from OPENAI_* variables, which are no other host's business."""
        if not is_openai(self.url):
            for name in [name for name in headers if name.lower() not in _PLAIN_HEADERS]:
                del headers[name]
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"

    def fetch(self, path: str, request: dict[str, Any] | None = None) -> bytes:
        """The reply's body. A socket's time-out starts again with each byte, so a thread keeps the limit."""
        deadline_s = time.monotonic() + self._timeout_s
        body = in_background(lambda: self._fetch(path, request, deadline_s))
        try:
            return body.result(self._timeout_s)
        except futures.TimeoutError:
            raise self._timed_out() from None

    def _fetch(self, path: str, request: dict[str, Any] | None, deadline_s: float) -> bytes:
        import openai

        pauses_s = list(_PAUSES_WHEN_BUSY_S)
        while True:
            try:
                if request is None:
                    return self._client.get(path, cast_to=bytes)
                return self._client.post(path, body=request, cast_to=bytes)
            except openai.APITimeoutError:
                raise self._timed_out() from None
            except openai.APIConnectionError as error:
                if isinstance(error.__cause__, EndpointError):
                    raise error.__cause__ from None
                raise UnreachableError(
                    f"Cannot reach {self.url}: {self.without_key(str(error.__cause__ or error))}. "
                    "Check the address, and that its server is running."
                ) from None
            except openai.APIStatusError as error:
                may_wait = pauses_s and time.monotonic() + pauses_s[0] < deadline_s
                if error.status_code not in _BUSY_STATUSES or not may_wait:
                    raise self._rejected(error.status_code, error.message) from None
                time.sleep(pauses_s.pop(0))

    def _read(self, response: Any) -> bytes:
        body, deadline_s = bytearray(), time.monotonic() + self._timeout_s
        for piece in response.iter_bytes():
            body += piece
            if time.monotonic() > deadline_s:
                raise self._timed_out()
            if len(body) > MAX_REPLY_BYTES:
                raise EndpointError(f"The reply from {self.url} is over {MAX_REPLY_BYTES >> 10} KiB long.")
        return bytes(body)

    def _rejected(self, status: int, message: str) -> EndpointError:
        if status in (401, 403):  # What these say often quotes a part of the key.
            return EndpointError(f"{self.url} denied access (HTTP {status}). Put its key in {KEY_VARIABLE}.")
        return EndpointError(f"{self.url} answered HTTP {status}: {self.without_key(message)[:300]}")

    def _timed_out(self) -> TimedOutError:
        return TimedOutError(f"{self.url} gave no answer within {self._timeout_s:g} s.")

    def without_key(self, text: str) -> str:
        # Local servers are given words such as "none" for keys, which answers may hold by right.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def close(self) -> None:
        self._client.close()
