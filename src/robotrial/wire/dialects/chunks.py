"""Replies as a map of columns, which is both what a StarVLA model returns and what its server sends."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Reply

ACTION_KEYS = ("normalized_actions", "actions")

_NO_REASON = "No reason was given."


class RefusalError(PolicyError):
    """A refusal that came as an error, so that a client which knows of none stops. `fields` holds it."""

    def __init__(self, message: str, fields: Mapping[str, Any]) -> None:
        super().__init__(message)
        self.fields = fields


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
    for key in ("refusal", "alert"):  # Passing over these would move a robot that had declined to.
        if key in data:
            raise PolicyError(f"The policy gave {key!r}. Give '{key}s', a list with one entry an example.")
    columns = [_column(data, key, count) for key in (*ACTION_KEYS, "refusals", "alerts")]
    for normalized, actions, stated, alerts in zip(*columns, strict=True):
        refusal = _read_refusal(stated)
        if normalized is None and actions is None and refusal is None:
            raise PolicyError(
                f"The policy gave neither 'normalized_actions' nor 'actions'. Its keys are {list(data)[:20]}."
            )
        replies.append(
            Reply(
                actions=None if actions is None else read_chunk(actions, "actions"),
                normalized_actions=None
                if normalized is None
                else read_chunk(normalized, "normalized_actions"),
                refusal=refusal,
                alerts=_read_alerts(alerts),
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
        data["refusals"] = [write_remarks(reply).get("refusal") for reply in replies]
    if any(reply.alerts for reply in replies):
        data["alerts"] = [reply.alerts for reply in replies]
    return data


def read_lone_reply(fields: Mapping[str, Any], actions: Any) -> Reply:
    """A reply of openpi's or vla-eval's, which is to one observation and has `refusal` and `alerts`."""
    refusal, alerts = _read_refusal(fields.get("refusal")), _read_alerts(fields.get("alerts"))
    if refusal is not None:
        return Reply(refusal=refusal, alerts=alerts)
    if actions is None:
        raise PolicyError(f"The server's reply has no 'actions'. Its keys are {list(fields)[:20]}.")
    return Reply(actions=read_chunk(actions, "actions"), alerts=alerts)


def write_remarks(reply: Reply) -> dict[str, Any]:
    """The optional fields that `read_lone_reply` reads."""
    fields: dict[str, Any] = {"alerts": reply.alerts} if reply.alerts else {}
    return fields if reply.refusal is None else fields | {"refusal": reply.refusal or _NO_REASON}


def _read_refusal(value: Any) -> str | None:
    """None, False and an empty text are no refusal."""
    if not isinstance(value, str | bool | np.bool_ | None):
        raise PolicyError(
            f"The policy's refusal is {type(value).__name__}. Give its reason as text, or None."
        )
    return (str(value) if isinstance(value, str) else _NO_REASON) if value else None


def _read_alerts(value: Any) -> tuple[str, ...]:
    alerts = [value] if isinstance(value, str | None) else value
    if not isinstance(alerts, list | tuple) or not all(isinstance(each, str | None) for each in alerts):
        raise PolicyError("The policy's 'alerts' must hold a list of strings for each example.")
    return tuple(str(each) for each in alerts if each)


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


def with_model_time(replies: list[Reply], message: Mapping[str, Any]) -> list[Reply]:
    """Share among them the time that the server reports, as openpi's and ours do."""
    timing = message.get("server_timing")
    infer_ms = timing.get("infer_ms") if isinstance(timing, Mapping) else None
    if not (isinstance(infer_ms, int | float | np.floating) and infer_ms >= 0):
        return replies
    return [replace(reply, model_s=float(infer_ms) / 1000 / len(replies)) for reply in replies]
