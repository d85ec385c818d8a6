"""One client's conversation with our server, in StarVLA's dialect."""

import asyncio
from collections.abc import Mapping
from typing import Any

from robotrial.core.errors import PolicyError, RobotrialError
from robotrial.wire import codec
from robotrial.wire.dialects import starvla
from robotrial.wire.dialects.chunks import write_replies
from robotrial.wire.greeting import OUR_KEY
from robotrial.wire.runner import PolicyRunner

MAX_ERROR_CHARACTERS = 400

_REPLY_TYPES = {
    "infer": "inference_result",
    "predict_action": "inference_result",
    "ping": "ping",
    "reset": "reset",
}


class StarVLASession:
    """Gives each frame exactly one answer. Whatever is wrong with it, the connection can go on."""

    def __init__(self, runner: PolicyRunner, name: str) -> None:
        self._runner = runner
        self._name = name
        self._requests_since_reset = 0

    async def answer(self, frame: bytes | str) -> bytes:
        kind, request_id = "unknown", "default"
        try:
            if isinstance(frame, str):
                raise starvla.RequestError("Send msgpack in a binary frame, not text.")
            message = codec.decode(frame)
            request_id = message.get("request_id", request_id)
            # Generation 1 asks for a reset with a flag.
            asked = "reset" if message.get("reset") is True else str(message.get("type", "infer"))
            if asked not in _REPLY_TYPES:
                raise starvla.RequestError(f"Unsupported message type {asked!r}. Use infer, ping or reset.")
            kind = _REPLY_TYPES[asked]
            body = {}
            if kind == "reset":
                await self._reset(message.get("stream"))
            elif kind == "inference_result":
                body = await self._infer(message)
            return codec.encode(starvla.write_envelope(kind, request_id, **body))
        except RobotrialError as error:
            short = {"message": str(error)[:MAX_ERROR_CHARACTERS]}
            return codec.encode(starvla.write_envelope(kind, request_id, error=short))

    def close(self) -> None:
        self._runner.reset(self._name)

    async def _infer(self, message: Mapping[str, Any]) -> dict[str, Any]:
        request = starvla.as_batch(message)
        observations = starvla.read_request(request, self._name, self._requests_since_reset)
        replies = await asyncio.wrap_future(self._runner.infer(self._name, observations))
        self._requests_since_reset += 1
        refusals = [reply.refusal for reply in replies if reply.refusal is not None]
        if refusals and not any(OUR_KEY in example for example in request.get("examples", ())):
            raise PolicyError(f"The policy refused: {refusals[0]}")  # StarVLA's clients know of no refusal.
        data = write_replies(replies)
        # StarVLA's guide reads the actions from the top of the reply.
        return {"data": data} | (data if starvla.is_bare_example(message) else {})

    async def _reset(self, stream: Any) -> None:
        if not isinstance(stream, str | None):
            raise starvla.RequestError("'stream' must be a string.")
        if stream is None:
            self._requests_since_reset = 0
        await asyncio.wrap_future(self._runner.reset(self._name, stream))
