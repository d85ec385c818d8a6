"""A policy behind a socket, which looks like a local one."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from robotrial.core.errors import PolicyError, unknown_name
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.wire.address import parse_url, split_dialect
from robotrial.wire.client import WebsocketClientPolicy
from robotrial.wire.dialects import openpi, starvla, vla_eval
from robotrial.wire.dialects.chunks import RefusalError, read_replies, with_model_time
from robotrial.wire.greeting import Dialect, Traits, declares_alerts, read_model_name, read_traits


class RemotePolicy:
    """Asks a server just as that project's own LIBERO client would. Images go as given, in camera order.

    `infer` raises PolicyError when the server reports an error or its reply is unusable, and ServerLostError
    when it is gone or takes longer than `timeout_s`. `max_batch` and `max_streams` are the most observations
    to give one call and the most episodes to have open at once; None is any number.
    `request_keys` give an openpi server's key for a camera, "state" or "instruction".
    """

    def __init__(
        self,
        url: str,
        *,
        timeout_s: float = 120.0,
        connect_timeout_s: float = 2.0,
        unnorm_key: str | None = None,
        api_key: str | None = None,
        request_keys: Mapping[str, str] | None = None,
    ) -> None:
        query = parse_url(url).query
        connect = partial(
            WebsocketClientPolicy,
            port=None,
            api_key=api_key,
            timeout_s=timeout_s,
            connect_timeout_s=connect_timeout_s,
        )
        self._client = connect(url)
        self._unnorm_key, self._request_keys = unnorm_key, request_keys
        self.greeting = self._client.get_server_metadata()
        # A vla-eval server keeps one episode to a connection, so each open stream has a client to itself.
        self._connect_for_episode = partial(connect, f"vla-eval+{split_dialect(url)[1].strip()}")
        self._spare_clients = [self._client]
        self._episode_clients: dict[StreamId, WebsocketClientPolicy] = {}
        try:
            traits = read_traits(self.greeting) if self.dialect == "robotrial" else Traits()
            if self.dialect == "vla-eval":
                traits = Traits(stateful=True, max_batch=1)
                self._params = vla_eval.read_params(self.greeting, dict(parse_qsl(query, True)))
            keys = self.greeting.get("available_unnorm_keys")
            if unnorm_key is not None and isinstance(keys, list) and keys and unnorm_key not in keys:
                raise unknown_name("un-normalisation key", unnorm_key, map(str, keys))
        except BaseException:
            self.close()
            raise
        self.model_name = read_model_name(self.greeting)
        self.can_alert = declares_alerts(self.greeting)
        self.spec = traits.spec
        self.stateful = not traits.shares_calls
        self.max_streams = traits.max_streams
        self._max_batch = traits.max_batch

    @property
    def max_batch(self) -> int | None:
        return 1 if self.dialect == "openpi" else self._max_batch

    @property
    def dialect(self) -> Dialect:
        return self._client.dialect

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        if self.dialect == "vla-eval":
            return [self._act(observation) for observation in observations]
        if self.dialect == "openpi":
            try:
                requests = (openpi.write_request(each, self._request_keys) for each in observations)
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
        try:
            envelope = self._client.predict_action(request, **starvla.SAMPLING_OPTIONS)
        except RefusalError as refusal:
            return read_replies(refusal.fields, len(observations))
        return with_model_time(read_replies(envelope.get("data"), len(observations)), envelope)

    def reset(self, stream: StreamId) -> None:
        if self.dialect != "vla-eval":
            self._client.reset(stream=stream)
        elif client := self._episode_clients.pop(stream, None):
            client.reset()
            self._spare_clients.append(client)

    def close(self) -> None:
        for client in (*self._spare_clients, *self._episode_clients.values()):
            client.close()

    def _act(self, observation: Observation) -> Reply:
        if observation.stream not in self._episode_clients:
            client = self._spare_clients.pop() if self._spare_clients else self._connect_for_episode()
            self._episode_clients[observation.stream] = client
        payload = vla_eval.write_observation(observation, self._params)
        try:
            return vla_eval.read_reply(self._episode_clients[observation.stream].infer(payload))
        except RefusalError as refusal:
            return vla_eval.read_reply(refusal.fields)
