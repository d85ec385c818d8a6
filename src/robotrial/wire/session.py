"""One client's conversation with our server, in whichever dialect it speaks."""

import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from robotrial.core.errors import PolicyError, RobotrialError
from robotrial.core.policy import Reply
from robotrial.wire import codec
from robotrial.wire.address import NamedDialect
from robotrial.wire.dialects import openpi, starvla, vla_eval
from robotrial.wire.dialects.chunks import ACTION_KEYS, write_remarks, write_replies
from robotrial.wire.dialects.requests import RequestedObservation, RequestError
from robotrial.wire.gate import Gate
from robotrial.wire.greeting import OUR_KEY
from robotrial.wire.offer import Offer
from robotrial.wire.runner import Client, PolicyRunner

MAX_ERROR_CHARACTERS = 400

_STARVLA_REPLY_TYPES = {
    "infer": "inference_result",
    "predict_action": "inference_result",
    "ping": "ping",
    "reset": "reset",
}
_NO_STATISTICS = (
    "This client needs 'actions', but the model gives only 'normalized_actions'. "
    "Start the server with --checkpoint, so that it has the statistics to un-normalise them."
)
# One that starts at a root, or ends in an extension. A key such as observation/image is neither.
_PATH = re.compile(
    r"""(?<![\w./\\-])(?:[A-Za-z]:[\\/]|[~.]*/|\\\\)[^\s'",)]+|[\w.-]+(?:[\\/]+[\w.-]+)+\.[A-Za-z]\w*"""
)

logger = logging.getLogger(__name__)


class Session:
    """Gives each frame the one answer that its dialect expects. After an error the connection can go on.

    A peer's client may know of no refusal, so it never gets actions in the same reply as one.
    """

    def __init__(self, runner: PolicyRunner, offer: Offer, client: Client, gate: Gate | None = None) -> None:
        self._runner, self._offer, self._client, self._gate = runner, offer, client, gate
        # Until a client shows its dialect, errors go as openpi's: as text, at which StarVLA's raises too.
        self.dialect: NamedDialect = "openpi"
        self.has_failed = False
        self._has_asked = False
        self._begin_episode({})

    def answer(
        self, frame: memoryview | str, spend: Callable[[int], None] = lambda size: None
    ) -> codec.Parts | str | None:
        message: dict[Any, Any] = {}
        self.has_failed = False
        try:
            if isinstance(frame, str):
                raise RequestError("Send msgpack in a binary frame, not text.")
            message = codec.decode(frame, spend)
            if vla_eval.is_message(message):
                self.dialect = "vla-eval"
            elif starvla.is_request(message):
                self.dialect = "starvla"
            elif "prompt" in message:
                self.dialect = "openpi"
            if self.dialect == "starvla":
                return codec.encode_parts(self._answer_starvla(message))
            if self.dialect == "openpi":
                return codec.encode_parts(self._answer_openpi(message))
            reply = self._answer_vla_eval(message)
            return None if reply is None else codec.encode_parts(reply, text_keys=True)
        except RobotrialError as error:
            if not isinstance(error, PolicyError):
                logger.warning("Refused a request from %s: %.1000r", self._client.name, str(error))
            return self._error(message, _shortened(str(error)))
        except ConnectionError:
            raise
        except Exception:
            logger.exception("Could not answer %s", self._client.name)
            return self._error(message, "The server could not answer this request. See its log.")

    def _error(self, message: Mapping[str, Any], text: str) -> codec.Parts | str:
        self.has_failed = True
        if self.dialect == "starvla":
            kind = _STARVLA_REPLY_TYPES.get(_starvla_type(message), "unknown")
            return codec.encode_parts(
                starvla.write_envelope(kind, _request_id(message), error={"message": text})
            )
        if self.dialect == "vla-eval":
            return codec.encode_parts(vla_eval.write_message("error", {"error": text}, _seq(message)))
        return text

    def _begin_episode(self, metadata: dict[str, Any]) -> None:
        self._step = 0
        self._episode_metadata = metadata
        self._playback = self._offer.bridge.playback()
        if self._gate:
            self._gate.forget()

    def _infer(
        self, observations: Sequence[RequestedObservation], key: str | None, marks_episodes: bool
    ) -> list[Reply]:
        self._has_asked = True
        if logger.isEnabledFor(logging.DEBUG):
            for each in observations:
                logger.debug(
                    "%s (%s): %.200r %.500r", self._client.name, self.dialect, each.instruction, each.metadata
                )
        refusals = (
            self._gate.refusals(observations, marks_episodes) if self._gate else [None] * len(observations)
        )
        allowed = [each for each, refusal in zip(observations, refusals, strict=True) if refusal is None]
        replies = iter(self._runner.infer(self._client, allowed) if allowed else ())
        return [
            self._offer.with_actions(next(replies), key) if refusal is None else Reply(refusal=refusal)
            for refusal in refusals
        ]

    def _answer_starvla(self, message: Mapping[str, Any]) -> dict[str, Any]:
        asked, body = _starvla_type(message), {}
        if asked not in _STARVLA_REPLY_TYPES:
            raise RequestError(f"Unsupported message type {asked!r:.80}. Use infer, ping or reset.")
        if asked == "reset":
            stream = message.get("stream")
            if not isinstance(stream, str | None):
                raise RequestError("'stream' must be a string.")
            if stream is None:
                self._begin_episode({})
            elif self._gate:
                self._gate.forget(stream)
            self._runner.reset(self._client, stream)
        elif asked != "ping":
            body = self._infer_starvla(starvla.as_batch(message))
            if starvla.is_bare_example(message):  # StarVLA's guide reads the actions from the top.
                body |= body["data"]
        return starvla.write_envelope(_STARVLA_REPLY_TYPES[asked], _request_id(message), **body)

    def _infer_starvla(self, request: dict[str, Any]) -> dict[str, Any]:
        is_generation_1 = "batch_images" in request
        # Generations 2 and 3 ask alike, but only one that leaves un-normalising to us sends a nil key.
        is_generation_3 = not is_generation_1 and request.get("unnorm_key", "") is None
        key = None
        if self._offer.keys:  # The key is then ours and not the model's, so different ones can share a call.
            key = self._offer.choose_key(request.pop("unnorm_key", None), is_needed=is_generation_3)
        observations = starvla.read_request(request, self._client.name, self._step)
        is_ours = not is_generation_1 and all(OUR_KEY in each for each in request["examples"])
        started_at_s = time.perf_counter()
        replies = self._infer(observations, key, marks_episodes=is_ours)
        timing = {"infer_ms": 1000 * (time.perf_counter() - started_at_s)}
        self._step += 1
        # StarVLA's benchmark clients, unlike a user's own, all send its sampling options.
        if not is_ours and request.keys() >= starvla.SAMPLING_OPTIONS.keys():
            replies = [self._offer.bridge.for_starvla(reply) for reply in replies]
        body = {"data": write_replies(replies)}
        if is_ours:
            return {**body, "server_timing": timing}
        if refused := [reply for reply in replies if reply.refusal is not None]:
            remarks = {name: column for name, column in body["data"].items() if name not in ACTION_KEYS}
            return {"data": remarks, "error": {"message": _refused(refused[0])}}
        for reply in replies:
            if is_generation_3:
                _check_actions(reply)
            if is_generation_1 and reply.normalized_actions is None:
                raise PolicyError(
                    "This model gives no 'normalized_actions'. Use a client that reads 'actions'."
                )
        if not is_generation_1 and "unnorm_key" in request and "actions" not in body["data"]:
            # The data stay, in case it is a generation 2 client, which reads them and never looks at `ok`.
            self.has_failed = True
            body["error"] = {"message": f"{_NO_STATISTICS} Or send no 'unnorm_key', and un-normalise them."}
        return body

    def _infer_actions(self, observation: RequestedObservation, camera_keys: Mapping[str, str]) -> Reply:
        key = self._offer.choose_key(None, is_needed=True)
        prepared = self._offer.bridge.prepare(observation, camera_keys)
        (reply,) = self._infer([prepared], key, marks_episodes=self.dialect == "vla-eval")
        if reply.refusal is None:
            _check_actions(reply)
        return replace(reply, normalized_actions=None)

    def _answer_openpi(self, message: Mapping[str, Any]) -> dict[str, Any]:
        started_at_s = time.perf_counter()
        observation = openpi.read_request(message, f"{self._client.name}/0", self._step)
        reply = self._infer_actions(observation, openpi.LIBERO_CAMERA_KEYS)
        self._step += 1
        if reply.refusal is not None:
            return write_remarks(reply)
        timing = {"infer_ms": 1000 * (time.perf_counter() - started_at_s)}
        actions = self._offer.bridge.convert(reply, observation.state)
        return {"actions": actions, "policy_timing": timing, "server_timing": timing} | write_remarks(reply)

    def _answer_vla_eval(self, message: Mapping[str, Any]) -> dict[str, Any] | None:
        kind, payload = str(message.get("type")), message.get("payload")
        if not vla_eval.is_message(message) or not isinstance(payload, dict):
            raise RequestError("A frame needs 'type', 'seq', 'timestamp' and 'payload', a map.")
        if kind in ("episode_start", "episode_end"):
            # Only the task is kept: `recording` names a file for the server to write.
            self._begin_episode({"task": payload["task"]} if "task" in payload else {})
            if self._has_asked:  # This gets no reply, so otherwise a client could queue them without end.
                self._runner.forget(self._client)
                self._has_asked = False
        elif kind == "observation":
            stream = f"{self._client.name}/0"
            observation = vla_eval.read_observation(payload, stream, self._step, self._episode_metadata)
            remarks: dict[str, Any] = {}
            if self._playback.needs_reply:
                reply = self._infer_actions(observation, vla_eval.LIBERO_CAMERA_KEYS)
                remarks = write_remarks(reply)
                if reply.refusal is not None:  # Some benchmarks make up an action when a reply has none.
                    return vla_eval.write_message(
                        "error", {"error": _refused(reply)} | remarks, _seq(message)
                    )
                self._playback.accept(reply, observation.state)
            self._step += 1
            action = self._playback.next_action(observation.state).astype(np.float32)
            return vla_eval.write_message("action", {"actions": action} | remarks, _seq(message))
        elif kind not in ("hello", "error"):  # The greeting has answered the hello already.
            raise RequestError(f"Unsupported message type {kind!r:.80}.")
        return None


def _refused(reply: Reply) -> str:
    return f"The policy refused: {reply.refusal}"[:MAX_ERROR_CHARACTERS]


def _check_actions(reply: Reply) -> None:
    if reply.actions is None:
        raise PolicyError(_NO_STATISTICS)


def _starvla_type(message: Mapping[str, Any]) -> str:
    """Generation 1 asks for a reset with a flag."""
    kind = "reset" if message.get("reset") is True else message.get("type", "infer")
    return kind if isinstance(kind, str) else type(kind).__name__


def _request_id(message: Mapping[str, Any]) -> Any:
    request_id = message.get("request_id", "default")
    return request_id if isinstance(request_id, str | int | float | np.number | None) else "default"


def _seq(message: Mapping[str, Any]) -> int:
    seq = message.get("seq")
    return seq if isinstance(seq, int) else 0


def _shortened(text: str) -> str:
    """Its first line, without the server's paths, which a model's own message may hold."""
    line = text[: 2 * MAX_ERROR_CHARACTERS].partition("\n")[0]
    return _PATH.sub("<path>", line)[:MAX_ERROR_CHARACTERS]
