"""The client that StarVLA's and openpi's users know, with deadlines and typed errors."""

from collections.abc import Mapping
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from robotrial.core.errors import ConfigError, PolicyError
from robotrial.wire.address import format_url, parse_url
from robotrial.wire.channel import Channel
from robotrial.wire.dialects import starvla, vla_eval
from robotrial.wire.dialects.chunks import ACTION_KEYS
from robotrial.wire.greeting import OPENPI_BRIDGE, Dialect

_STARVLA_PORT = 10093

_WHY_MISSING = {
    "normalized_actions": (
        "The reply has no 'normalized_actions': this server un-normalises them itself, as StarVLA's "
        "generation 3 does. Read 'actions', and do not un-normalise those again."
    ),
    "actions": (
        "The reply has no 'actions': this server gives only 'normalized_actions', as StarVLA's generations "
        "1 and 2 do. Un-normalise those with the checkpoint's statistics."
    ),
}


class MissingActionsError(KeyError):
    """The reply holds the other kind of actions."""

    def __str__(self) -> str:
        return str(self.args[0])


class _Result(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        if key in _WHY_MISSING and any(other in self for other in ACTION_KEYS):
            raise MissingActionsError(_WHY_MISSING[key])
        raise KeyError(key)


class WebsocketClientPolicy:
    """Talks to a StarVLA server of any generation, an openpi or vla-eval server, or ours.

    `host` may be a whole ws:// or wss:// address, and may name the dialect, as in vla-eval+ws://host:8000.
    The constructor waits `connect_timeout_s` for a server that is still loading, and each answer may take
    `timeout_s`. Calls raise PolicyError when the server reports an error,
    and ServerLostError when it is gone or overdue; after either, the next call tries afresh.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int | None = _STARVLA_PORT,
        api_key: str | None = None,
        *,
        timeout_s: float = 120.0,
        connect_timeout_s: float = 300.0,
    ) -> None:
        self._channel = Channel(_url(host, port), api_key, timeout_s, connect_timeout_s)
        self.dialect: Dialect = self._channel.dialect
        # vla-eval numbers its frames, of which the hello was the first.
        self._frame_numbers = count(2)
        self._episode_steps: int | None = None

    def get_server_metadata(self) -> dict[str, Any]:
        """The server's greeting."""
        return self._channel.greeting

    def predict_action(self, query_info: Mapping[str, Any], **options: Any) -> dict[str, Any]:
        """Ask a StarVLA server about one `{"image": [...], "lang": ...}`, or about `{"examples": [...]}`.

        Returns its envelope. The (B, T, A) `normalized_actions` or `actions` are under "data", and also at
        the top. An example's auxiliary values (episode, step, time) belong in a dict under "metadata".
        """
        if self.dialect == "vla-eval":
            raise ConfigError("A vla-eval server takes no examples. Call infer() with one observation.")
        request = starvla.as_batch(query_info) | options
        if "batch_images" in request or (self.dialect == "starvla-1" and "examples" in request):
            envelope = self._channel.request(starvla.as_generation_1(request))
        else:
            envelope = self._channel.request(request)
            if self.dialect in ("starvla", "openpi") and "examples" in request:
                envelope = self._settle_generation(request, envelope)
        return _result(envelope)

    def infer(self, obs: Mapping[str, Any]) -> dict[str, Any]:
        """Send an openpi or vla-eval server one observation as it is, and return its reply.

        openpi's `actions` are (T, A). vla-eval's are usually (A,), so it is asked at every step.
        """
        if self.dialect == "vla-eval":
            return self._act(obs)
        if "batch_images" in obs:  # Generation 1 of StarVLA's client has a method of this name too.
            return self.predict_action(obs)
        reply = self._channel.request(obs)
        is_starvla_error = starvla.error_in(reply) is not None and reply.get("type") == "inference_result"
        if (
            is_starvla_error
            and self.dialect == "openpi"
            and self._channel.greeting.get("env") != OPENPI_BRIDGE
        ):
            self.dialect = "starvla"  # A StarVLA server that was given no greeting looks like openpi's.
        return _result(reply)

    def reset(self, instruction: str | None = None, *, stream: str | None = None) -> None:
        """End an episode: our server forgets `stream`, or all of this client's.

        StarVLA's and openpi's servers have no reset. `instruction` is taken because generation 1 of StarVLA's
        client takes it.
        """
        if self.dialect == "robotrial":
            starvla.check_envelope(self._channel.request({"type": "reset", "stream": stream}))
        elif self._episode_steps is not None:
            steps, self._episode_steps = self._episode_steps, None
            self._channel.notify(self._numbered("episode_end", {"metrics": {}, "steps": steps}))

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> "WebsocketClientPolicy":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _numbered(self, kind: str, payload: Mapping[str, Any]) -> dict[str, Any]:
        return vla_eval.write_message(kind, payload, next(self._frame_numbers))

    def _act(self, obs: Mapping[str, Any]) -> dict[str, Any]:
        """One step of a vla-eval episode. The first starts it, and a lost connection ends it."""
        steps, self._episode_steps = self._episode_steps, None
        start = None if steps else self._numbered("episode_start", vla_eval.write_episode_start(obs))
        request = self._numbered("observation", obs)
        reply = self._channel.request(request, start)
        if reply.get("seq") != request["seq"]:
            self._channel.close()  # The answer to the observation is still on its way.
            vla_eval.read_action(reply)
            raise PolicyError("The server answered another frame than the one it was sent.")
        self._episode_steps = (steps or 0) + 1
        return vla_eval.read_action(reply)

    def _settle_generation(self, request: Mapping[str, Any], envelope: dict[str, Any]) -> dict[str, Any]:
        """Generation 1 gives itself away by missing its own key, before its model has seen anything."""
        error = starvla.error_in(envelope)
        if error is None:
            self.dialect = "starvla-2"
        elif "'batch_images'" in error:
            self.dialect = "starvla-1"
            return self._channel.request(starvla.as_generation_1(request))
        return envelope


def _result(reply: dict[str, Any]) -> dict[str, Any]:
    """The reply, with any actions that are in StarVLA's envelope brought to the top."""
    starvla.check_envelope(reply)
    data = reply.get("data")
    if not isinstance(data, dict):
        return reply
    actions = {key: data[key] for key in ACTION_KEYS if key in data}
    return _Result(reply | actions | {"data": _Result(data)})


def _url(host: str, port: int | None) -> str:
    if "://" not in host:
        host = format_url(host, None)
    parse_url(host)
    parts = urlsplit(host)
    if port is None or parts.port is not None:
        return host
    return parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
