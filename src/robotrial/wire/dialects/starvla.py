"""StarVLA's messages, in all three generations, as a client writes them and as a server reads them.

An example is `{image: [views], lang, state?}`, and we put auxiliary `metadata` beside those, where StarVLA's
models pass over it. Between our own client and server an example also names its stream, step and cameras.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, StreamId
from robotrial.wire.dialects.chunks import RefusalError
from robotrial.wire.dialects.requests import (
    MAX_EXAMPLES,
    MAX_VIEWS,
    RequestedObservation,
    RequestError,
    check_finite,
    read_metadata,
    read_state,
    read_view,
)
from robotrial.wire.greeting import OUR_KEY

SAMPLING_OPTIONS: Mapping[str, Any] = {"do_sample": False, "use_ddim": True, "num_ddim_steps": 10}
"""What StarVLA's own clients ask of the model."""

_MAX_STREAM_CHARACTERS = 1000
_ROUTING_KEYS = ("type", "request_id")
_OPTION_KEYS = ("unnorm_key", "cfg_scale", *SAMPLING_OPTIONS)


class _Context(msgspec.Struct):
    """The part of an Observation for which StarVLA's example has no place."""

    stream: str
    step: int
    cameras: list[str]
    depth_m: dict[str, Any]


def write_example(observation: Observation) -> dict[str, Any]:
    """The example that a StarVLA model takes. Its state is (1, S) float32."""
    example: dict[str, Any] = {"image": list(observation.images.values()), "lang": observation.instruction}
    if observation.state is not None:
        example["state"] = np.asarray(observation.state, np.float32)[None]
    if observation.metadata:
        example["metadata"] = observation.metadata
    return example


def write_our_example(observation: Observation) -> dict[str, Any]:
    """An example from which `read_request` restores the whole observation."""
    context = _Context(
        observation.stream, int(observation.step), list(observation.images), dict(observation.depth_m)
    )
    example = write_example(observation) | {OUR_KEY: msgspec.structs.asdict(context)}
    if observation.state is not None:
        example["state"] = observation.state
    return example


def is_request(message: Mapping[str, Any]) -> bool:
    if "examples" in message or "batch_images" in message or "payload" in message:
        return True
    return "prompt" not in message and ("lang" in message or "type" in message or "reset" in message)


def is_bare_example(message: Mapping[str, Any]) -> bool:
    """Whether this is the `{image, lang}` of StarVLA's guide, which none of StarVLA's servers accepts."""
    return "examples" not in message and ("image" in message or "lang" in message)


def as_batch(message: Mapping[str, Any]) -> dict[str, Any]:
    """The flat request, which is the one form that every server of generations 2 and 3 takes."""
    flat = dict(message)
    if "payload" in flat:
        if not isinstance(payload := flat.pop("payload"), Mapping):
            raise RequestError(f"'payload' must be a map, not {type(payload).__name__}.")
        flat.update(payload)
    if not is_bare_example(flat):
        return flat
    outer = {key: flat.pop(key) for key in (*_ROUTING_KEYS, *_OPTION_KEYS) if key in flat}
    return {"examples": [flat]} | outer


def as_generation_1(request: Mapping[str, Any]) -> dict[str, Any]:
    """A flat request in generation 1's form, which has a list for each input and no place for metadata."""
    payload = {key: value for key, value in request.items() if key not in ("examples", *_ROUTING_KEYS)}
    if "examples" in request:
        examples = [_checked(example, index) for index, example in enumerate(request["examples"])]
        inputs = {
            "batch_images": [example["image"] for example in examples],
            "instructions": [example["lang"] for example in examples],
        }
        if all(example.get("state") is not None for example in examples):
            inputs["state"] = [example["state"] for example in examples]
        payload = inputs | payload
    return {"payload": payload, "type": "infer"} | {
        key: request[key] for key in _ROUTING_KEYS if key in request
    }


def error_in(envelope: Mapping[str, Any]) -> str | None:
    if envelope.get("ok") is not False:
        return None
    error = envelope.get("error")
    return str(error.get("message") if isinstance(error, dict) else error)


def check_envelope(envelope: Mapping[str, Any]) -> None:
    if (message := error_in(envelope)) is not None:
        data = envelope.get("data")
        if isinstance(data, dict) and isinstance(data.get("refusals"), list) and all(data["refusals"]):
            raise RefusalError(message[:1000], data)
        raise PolicyError(f"The server answered with an error: {message[:1000]}")


def write_envelope(kind: str, request_id: Any, **body: Any) -> dict[str, Any]:
    """A server's reply. `body` is `data`, `error` or both."""
    ok = "error" not in body
    return {"status": "ok" if ok else "error", "ok": ok, "type": kind, "request_id": request_id} | body


def read_request(request: Mapping[str, Any], stream: StreamId, step: int) -> list[RequestedObservation]:
    """The observations in a flat request. Examples that name no stream get `stream`/index, and `step`.

    Any `metadata` beside the examples is added to that of each, and is no option.
    """
    options = {key: value for key, value in request.items() if key not in _ROUTING_KEYS}
    examples = (
        _pop_generation_1_examples(options) if "batch_images" in options else options.pop("examples", None)
    )
    if not isinstance(examples, list) or not examples:
        raise RequestError("A request needs 'examples': a list of maps, each with 'image' and 'lang'.")
    if len(examples) > MAX_EXAMPLES:
        raise RequestError(f"The request has {len(examples)} examples, but the limit is {MAX_EXAMPLES}.")
    metadata = read_metadata(options.pop("metadata", None))
    if not all(isinstance(name, str) for name in options):
        raise RequestError("The names of a request's options must be strings.")
    check_finite(options)
    return [
        _read_example(_checked(example, index), options, metadata, f"{stream}/{index}", step)
        for index, example in enumerate(examples)
    ]


def _pop_generation_1_examples(request: dict[str, Any]) -> list[dict[str, Any]]:
    columns = {"image": request.pop("batch_images"), "lang": request.pop("instructions", None)}
    if (states := request.pop("state", None)) is not None:
        columns["state"] = states
    try:
        # Bounded first, since an empty array can claim any length.
        rows = zip(*(column[: MAX_EXAMPLES + 1] for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]
    except (TypeError, ValueError, LookupError):
        raise RequestError(
            "'batch_images', 'instructions' and any 'state' must be lists of one length."
        ) from None


def _checked(example: Any, index: int) -> dict[str, Any]:
    """A copy of the example, with its views in a list."""
    if not isinstance(example, Mapping) or "image" not in example or not isinstance(example.get("lang"), str):
        raise RequestError(
            f"Example {index} must be a map with 'image', a list of arrays, and 'lang', a string."
        )
    views = example["image"]
    if not (isinstance(views, (list, tuple)) or (isinstance(views, np.ndarray) and views.ndim == 4)):
        views = [views]
    if len(views) > MAX_VIEWS:
        raise RequestError(f"Example {index} has {len(views)} views, but the limit is {MAX_VIEWS}.")
    return {**example, "image": list(views)}


def _read_example(
    example: dict[str, Any],
    options: Mapping[str, Any],
    metadata: dict[str, Any],
    stream: StreamId,
    step: int,
) -> RequestedObservation:
    views = [read_view(view, "image") for view in example.pop("image")]
    state = read_state(example.get("state"))
    if OUR_KEY in example:
        example.pop("state", None)
        try:
            context = msgspec.convert(example.pop(OUR_KEY), _Context)
        except msgspec.ValidationError as error:
            raise RequestError(f"{OUR_KEY!r} cannot be read: {error}.") from None
        if len(set(context.cameras)) != len(views) or len(context.cameras) != len(views):
            raise RequestError("Each view in 'image' needs a camera name of its own.")
        if len(context.stream) > _MAX_STREAM_CHARACTERS:
            raise RequestError(f"A stream's name may have {_MAX_STREAM_CHARACTERS} characters.")
        check_finite(context.depth_m)
    else:
        context = _Context(stream, step, [f"view_{index}" for index in range(len(views))], {})
    instruction, metadata = example.pop("lang"), metadata | read_metadata(example.pop("metadata", None))
    check_finite(example)
    return RequestedObservation(
        images=dict(zip(context.cameras, views, strict=True)),
        instruction=instruction,
        state=state,
        depth_m=context.depth_m,
        stream=context.stream,
        step=context.step,
        metadata=metadata,
        options=options,
        extras=example,
    )
