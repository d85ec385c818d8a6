"""Replies as a map of columns, which is both what a StarVLA model returns and what its server sends."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Reply

ACTION_KEYS = ("normalized_actions", "actions")


def read_chunk(value: Any, key: str) -> np.ndarray:
    """A new (T, A) float array. Its width and finiteness are for whoever plays it to judge."""
    try:
        chunk = np.array(value)
    except (ValueError, TypeError):
        raise PolicyError(f"The policy's {key!r} is not a rectangular array of numbers.") from None
    if chunk.dtype.kind not in "biuf":
        raise PolicyError(f"The policy's {key!r} holds {chunk.dtype.name}, not numbers.")
    if chunk.ndim != 2 or chunk.size == 0:
        raise PolicyError(
            f"The policy's {key!r} has shape {chunk.shape} for one example, not (steps, action width)."
        )
    return chunk if chunk.dtype.kind == "f" else chunk.astype(np.float32)


def check_finite_reply(reply: Reply) -> None:
    for key in ACTION_KEYS:
        chunk = getattr(reply, key)
        if chunk is not None and not np.isfinite(chunk).all():
            value = "NaN" if np.isnan(chunk).any() else "infinity"
            raise PolicyError(f"The policy's {key!r} hold {value}. Check the model's weights and precision.")


def read_replies(data: Any, count: int) -> list[Reply]:
    """One reply for each of `count` examples."""
    if not isinstance(data, Mapping):
        raise PolicyError(
            f"The policy gave {type(data).__name__}, not a dict with 'normalized_actions' or 'actions'."
        )
    replies = []
    columns = [_column(data, key, count) for key in (*ACTION_KEYS, "refusals", "alerts")]
    for normalized, actions, refusal, alerts in zip(*columns, strict=True):
        if normalized is None and actions is None and refusal is None:
            raise PolicyError(
                f"The policy gave neither 'normalized_actions' nor 'actions'. Its keys are {list(data)[:20]}."
            )
        if not isinstance(alerts, list | tuple | None):
            raise PolicyError("The policy's 'alerts' must hold a list of strings for each example.")
        replies.append(
            Reply(
                actions=None if actions is None else read_chunk(actions, "actions"),
                normalized_actions=None
                if normalized is None
                else read_chunk(normalized, "normalized_actions"),
                refusal=None if refusal is None else str(refusal),
                alerts=tuple(map(str, alerts or ())),
            )
        )
    return replies


def write_replies(replies: Sequence[Reply]) -> dict[str, Any]:
    """Chunks are one (B, T, A) array, or a list where their shapes differ or some are missing."""
    data: dict[str, Any] = {}
    for key in ACTION_KEYS:
        chunks = [getattr(reply, key) for reply in replies]
        shapes = {None if chunk is None else np.shape(chunk) for chunk in chunks}
        if shapes != {None}:
            data[key] = np.array(chunks) if len(shapes) == 1 else chunks
    if any(reply.refusal is not None for reply in replies):
        data["refusals"] = [reply.refusal for reply in replies]
    if any(reply.alerts for reply in replies):
        data["alerts"] = [reply.alerts for reply in replies]
    return data


def _column(data: Mapping[str, Any], key: str, count: int) -> Sequence[Any]:
    column = data.get(key)
    if column is None:
        return [None] * count
    if isinstance(column, np.ndarray):
        found, fits = f"shape {column.shape}", column.shape[:1] == (count,)
    elif isinstance(column, list | tuple):
        found, fits = f"length {len(column)}", len(column) == count
    else:
        found, fits = f"type {type(column).__name__}", False
    if not fits:
        layout = ": (examples, steps, action width)" if key in ACTION_KEYS else ""
        raise PolicyError(
            f"The policy's {key!r} has {found} for a batch of {count}, not one entry an example{layout}."
        )
    return list(column)
