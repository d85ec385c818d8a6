"""Which observations a model can be shown in one call."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from robotrial.wire import codec
from robotrial.wire.dialects.requests import RequestedObservation


def form_of(observation: RequestedObservation) -> Hashable:
    """Equal for observations that can share a call: they have the same options, keys, shapes and types."""
    return (
        frozenset((key, type(value), _frozen(value)) for key, value in observation.options.items()),
        tuple((view.shape, view.dtype) for view in observation.images.values()),
        _layout(observation.state),
        _layout(observation.depth_m),
        _layout(observation.extras),
        bool(observation.metadata),
    )


def _frozen(value: Any) -> Hashable:
    return codec.encode({"": value}) if isinstance(value, (list, dict, np.ndarray)) else value


def _layout(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype
    if isinstance(value, dict):
        return frozenset((key, _layout(item)) for key, item in value.items()) if value else None
    return tuple(map(_layout, value)) if isinstance(value, list) else type(value).__name__
