"""openpi's messages: one bare observation in, one bare map out."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.wire.dialects.chunks import read_lone_reply, with_model_time
from robotrial.wire.dialects.requests import (
    MAX_VIEWS,
    RequestedObservation,
    RequestError,
    check_finite,
    read_metadata,
    read_state,
    read_view,
)
from robotrial.wire.dialects.starvla import SAMPLING_OPTIONS

LIBERO_CAMERA_KEYS = {"agentview": "observation/image", "robot0_eye_in_hand": "observation/wrist_image"}

_DEFAULT_KEYS = LIBERO_CAMERA_KEYS | {"state": "observation/state", "instruction": "prompt"}
# Of its LIBERO, ALOHA and DROID clients.
_STATE_KEYS = (
    ("observation/state",),
    ("state",),
    ("observation/joint_position", "observation/gripper_position"),
)


def write_request(observation: Observation, keys: Mapping[str, str] | None = None) -> dict[str, Any]:
    """There is no metadata: the server may feed any key to its model.

    `keys` give the server's key for a camera, "state" or "instruction", where it is not LIBERO's.
    """
    keys = {**_DEFAULT_KEYS, **(keys or {})}
    if unknown := [camera for camera in observation.images if camera not in keys]:
        raise ConfigError(
            f"An openpi server has no key for the cameras {unknown}. Name them in the preset's request_keys."
        )
    request: dict[str, Any] = {keys[name]: image for name, image in observation.images.items()}
    if observation.state is not None:
        request[keys["state"]] = np.asarray(observation.state, np.float64)
    return request | {keys["instruction"]: observation.instruction}


def read_reply(message: Mapping[str, Any]) -> Reply:
    return with_model_time([read_lone_reply(message, message.get("actions"))], message)[0]


def read_request(message: Mapping[str, Any], stream: StreamId, step: int) -> RequestedObservation:
    """Its images are named by their keys, in the order sent."""
    rest = dict(message)
    if not isinstance(instruction := rest.pop("prompt", None), str):
        raise RequestError(
            "The request needs 'prompt', a string, if it is openpi's, or 'examples' if it is StarVLA's."
        )
    metadata = read_metadata(rest.pop("metadata", None))
    views = rest.pop("images") if isinstance(rest.get("images"), dict) else {}
    views |= {key: rest.pop(key) for key, value in list(rest.items()) if _is_picture(key, value)}
    if len(views) > MAX_VIEWS:
        raise RequestError(f"The request has {len(views)} images, but the limit is {MAX_VIEWS}.")
    state_keys = next((keys for keys in _STATE_KEYS if all(key in rest for key in keys)), ())
    parts = [part for key in state_keys if (part := read_state(rest.pop(key))) is not None]
    check_finite(rest)
    return RequestedObservation(
        images={key: _as_rgb(read_view(view, key)) for key, view in views.items()},
        instruction=instruction,
        state=np.concatenate(parts) if parts else None,
        stream=stream,
        step=step,
        metadata=metadata,
        options=SAMPLING_OPTIONS,
        extras=rest,
    )


def _is_picture(key: Any, value: Any) -> bool:
    if not isinstance(value, np.ndarray) or value.ndim != 3 or 3 not in (value.shape[0], value.shape[2]):
        return False
    return value.dtype == np.uint8 or "image" in str(key)


def _as_rgb(view: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8, as openpi's own servers make it: its clients may send floats, and channels first."""
    if view.dtype.kind == "f":
        view = (view.clip(0, 1) * 255).astype(np.uint8)
    if view.ndim == 3 and view.shape[0] == 3 and view.shape[2] != 3:
        view = np.ascontiguousarray(view.transpose(1, 2, 0))
    return view
