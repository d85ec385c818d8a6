"""The one client for language models, with or without sight."""

import base64
import hashlib
import io
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from PIL import Image

from robotrial.core.errors import ConfigError
from robotrial.core.files import replacing, storage_errors
from robotrial.models.language.endpoint import Endpoint, is_openai, split_address
from robotrial.models.language.failures import CutOffError, EndpointError, RefusedError

Prompt = str | Sequence[str | np.ndarray]
"""A text, or texts and (H, W, 3) uint8 RGB pictures in the order in which the model is to meet them."""

T = TypeVar("T")


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model]


class LanguageModel:
    """A chat model at `http://host:port/v1`, named by `model`, by `#name` in the address, or by the endpoint.

    Nothing is sent until it is asked. Answers are greedy where the model allows it. With a `cache` folder,
    a question that has been answered is never sent again; faults of the endpoint are not kept.
    """

    def __init__(
        self, address: str, model: str | None = None, *, timeout_s: float = 60.0, cache: Path | None = None
    ) -> None:
        self.url, named = split_address(address)
        if model and named and model != named:
            raise ConfigError(f"The model is named twice, as {named!r} and {model!r}. Keep one.")
        if not 0 < timeout_s < math.inf:
            raise ConfigError(f"The language model's time limit is {timeout_s} s. Give a positive number.")
        self._named, self._cache = model or named, cache
        self._endpoint = Endpoint(self.url, timeout_s)

    @cached_property
    def name(self) -> str:
        if self._named:
            return self._named
        body = self._endpoint.fetch("/models")
        names = [model.id for model in self._decode(body, _Models, "list of models").data]
        if len(names) != 1:
            offer = f"{len(names)} models, such as {', '.join(names[:8])}" if names else "no list of models"
            raise ConfigError(f"{self.url} offers {offer}. Name one, as in {self.url}#MODEL.")
        return names[0]

    def ask(self, prompt: Prompt, *, system: str | None = None, max_tokens: int = 512) -> str:
        """The model's whole answer. Raises a LanguageModelError if there is none."""
        messages: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []
        content = prompt if isinstance(prompt, str) else [_content_part(part) for part in prompt]
        request = {"model": self.name, "messages": [*messages, {"role": "user", "content": content}]}
        # OpenAI's reasoning models take neither max_tokens nor a temperature; other servers need both.
        if is_openai(self.url):
            choice = self._recall({**request, "max_completion_tokens": max_tokens})
        else:
            choice = self._recall({**request, "max_tokens": max_tokens, "temperature": 0})
        text = choice.message.content or ""
        if choice.message.refusal or choice.finish_reason == "content_filter":
            words = choice.message.refusal or text or "The endpoint's content filter stopped the answer."
            raise RefusedError(f"The model refused: {words[:200]}", words)
        if choice.finish_reason == "length":
            raise CutOffError(f"The model's answer was cut off at {max_tokens} tokens.", text)
        return text

    def close(self) -> None:
        self._endpoint.close()

    def _recall(self, request: dict[str, Any]) -> _Choice:
        if self._cache is None:
            return self._complete(request)
        digest = hashlib.sha256(json.dumps([self.url, request], sort_keys=True).encode()).hexdigest()
        file = self._cache / f"{digest}.json"
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(file.read_bytes(), type=_Choice)
        choice = self._complete(request)
        with storage_errors(file), replacing(file) as scratch:
            scratch.write_bytes(msgspec.json.encode(choice))
        return choice

    def _complete(self, request: dict[str, Any]) -> _Choice:
        body = self._endpoint.fetch("/chat/completions", request)
        choices = self._decode(body, _Completion, "chat completion").choices
        if not choices:
            raise EndpointError(f"The reply from {self.url} holds no answer.")
        return choices[0]

    def _decode(self, body: bytes, kind: type[T], what: str) -> T:
        try:
            return msgspec.json.decode(self._endpoint.without_key(body.decode(errors="replace")), type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            raise EndpointError(
                f"The reply from {self.url} is no {what} ({error}). Check that it is OpenAI-compatible."
            ) from None


def _content_part(part: str | np.ndarray) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    png = io.BytesIO()
    Image.fromarray(part).save(png, "PNG", compress_level=1)
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
