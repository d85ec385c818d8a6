"""What a request is once it has been read, in any dialect, and the checks on its parts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robotrial.core.errors import RobotrialError
from robotrial.core.policy import Observation
from robotrial.core.spec import MAX_IMAGE_SIDE

MAX_EXAMPLES = 256
MAX_VIEWS = 64

_FLOAT32_MAX = np.finfo(np.float32).max


class RequestError(RobotrialError, ValueError):
    """A request that cannot be shown to the policy."""


@dataclass(frozen=True, eq=False)
class RequestedObservation(Observation):
    """An observation from a socket, with its request's options and its example's other keys, untouched."""

    options: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, Any] = field(default_factory=dict)


def read_view(view: Any, key: str) -> np.ndarray:
    if not isinstance(view, np.ndarray) or view.ndim not in (2, 3) or view.dtype.kind not in "uif":
        raise RequestError(f"Each view in {key!r} must be an (H, W, 3) array of numbers.")
    if not view.size or max(view.shape) > MAX_IMAGE_SIDE:
        raise RequestError(
            f"A view in {key!r} has shape {view.shape}, but a side must have 1 to {MAX_IMAGE_SIDE} pixels."
        )
    _check_finite(view, key)
    return view


def read_state(state: Any) -> np.ndarray | None:
    """A flat array."""
    if state is None:
        return None
    try:
        array = state if isinstance(state, np.ndarray) else np.asarray(state, np.float64)
    except (TypeError, ValueError):
        array = None
    if array is None or array.dtype.kind not in "biuf":
        raise RequestError("'state' must be an array of numbers.")
    if array.dtype.kind == "f" and not np.abs(array).max(initial=0) <= _FLOAT32_MAX:
        raise RequestError("'state' holds NaN, infinity or a number too large for float32.")
    return array.reshape(-1)


def read_metadata(metadata: Any) -> dict[str, Any]:
    if metadata is not None and not isinstance(metadata, dict):
        raise RequestError("'metadata' must be a map.")
    return metadata or {}


def check_finite(inputs: Mapping[str, Any]) -> None:
    for key, value in inputs.items():
        if not isinstance(value, (str, int)):
            _check_finite(value, key)


def _check_finite(value: Any, key: str) -> None:
    if isinstance(value, (np.ndarray, np.generic)):
        is_finite = value.dtype.kind != "f" or np.isfinite(value).all()
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            _check_finite(item, key)
        return
    else:
        is_finite = not isinstance(value, float) or math.isfinite(value)
    if not is_finite:
        raise RequestError(f"{key!r:.80} holds NaN or infinity.")
