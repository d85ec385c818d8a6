"""A policy behind a socket, which looks like a local one."""

from collections.abc import Sequence
from typing import Any

from robotrial.core.errors import PolicyError, unknown_name
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.wire.address import parse_url
from robotrial.wire.client import WebsocketClientPolicy
from robotrial.wire.dialects import openpi, starvla
from robotrial.wire.dialects.chunks import read_replies
from robotrial.wire.greeting import Dialect, read_model_name, read_traits


class RemotePolicy:
    """Asks a server just as that project's own LIBERO client would. Images go as given, in camera order.

    `infer` raises PolicyError when the server reports an error or its reply is unusable, and ServerLostError
    when it is gone or takes longer than `timeout_s`. `max_batch` and `max_streams` are the most observations
    to give one call and the most episodes to have open at once; None is any number.
    """

    def __init__(
        self,
        url: str,
        *,
        timeout_s: float = 120.0,
        connect_timeout_s: float = 2.0,
        unnorm_key: str | None = None,
        api_key: str | None = None,
    ) -> None:
        parse_url(url)
        self._client = WebsocketClientPolicy(
            url, None, api_key, timeout_s=timeout_s, connect_timeout_s=connect_timeout_s
        )
        self._unnorm_key = unnorm_key
        self.greeting = self._client.get_server_metadata()
        try:
            traits = read_traits(self.greeting)
            keys = self.greeting.get("available_unnorm_keys")
            if unnorm_key is not None and isinstance(keys, list) and keys and unnorm_key not in keys:
                raise unknown_name("un-normalisation key", unnorm_key, map(str, keys))
        except BaseException:
            self.close()
            raise
        self.model_name = read_model_name(self.greeting)
        self.spec = traits.spec
        self.stateful = traits.stateful
        self.max_streams = traits.max_streams
        self._max_batch = traits.max_batch

    @property
    def max_batch(self) -> int | None:
        return 1 if self.dialect == "openpi" else self._max_batch

    @property
    def dialect(self) -> Dialect:
        return self._client.dialect

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        if self.dialect == "openpi":
            try:
                requests = map(openpi.write_request, observations)
                return [openpi.read_reply(self._client.infer(request)) for request in requests]
            except PolicyError:
                if self.dialect == "openpi":  # Otherwise the error showed it to be StarVLA's server.
                    raise
        if not observations:
            return []
        write = starvla.write_our_example if self.dialect == "robotrial" else starvla.write_example
        request: dict[str, Any] = {"examples": [write(observation) for observation in observations]}
        if self._unnorm_key is not None or self.dialect == "starvla-3":  # Its client sends even a nil key.
            request["unnorm_key"] = self._unnorm_key
        envelope = self._client.predict_action(request, **starvla.SAMPLING_OPTIONS)
        return read_replies(envelope.get("data"), len(observations))

    def reset(self, stream: StreamId) -> None:
        self._client.reset(stream=stream)

    def close(self) -> None:
        self._client.close()
