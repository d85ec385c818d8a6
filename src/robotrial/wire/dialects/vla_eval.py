"""vla-eval's messages: numbered frames, an episode to a connection, and one action for each observation."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.wire.dialects.chunks import RefusalError, read_lone_reply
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

LIBERO_CAMERA_KEYS = {"agentview": "agentview", "robot0_eye_in_hand": "wrist"}
LIBERO_PARAMS = ("send_wrist_image", "send_state", "quat_no_antipodal")
"""The `observation_params` that decide what its LIBERO benchmark sends. Each is false unless given."""

_VERSIONS = {"harness_version": "0.8.0", "protocol_version": 1}
_FIELDS = frozenset({"type", "payload", "seq", "timestamp"})
_LIBERO_ROTATION = slice(3, 6)
_LIBERO_ACTION_SPEC = {
    "position": {"name": "position", "dims": 3, "format": "delta_xyz", "range": [-1, 1]},
    "rotation": {"name": "rotation", "dims": 3, "format": "axis_angle", "range": [-3.15, 3.15]},
    "gripper": {"name": "gripper", "dims": 1, "format": "binary_close_positive", "range": [-1, 1]},
}


def is_message(message: Mapping[str, Any]) -> bool:
    return message.keys() >= _FIELDS


def write_message(kind: str, payload: Mapping[str, Any], seq: int) -> dict[str, Any]:
    return {"type": kind, "payload": payload, "seq": seq, "timestamp": time.time()}


def write_hello(**fields: Any) -> dict[str, Any]:
    """Either side's first frame."""
    return write_message("hello", _VERSIONS | fields, 1)


def write_libero_terms(cameras: tuple[str, ...], has_state: bool) -> dict[str, Any]:
    """The part of a server's hello that makes the LIBERO benchmark send what the model was trained on."""
    # Models learn from robosuite's rotations, which vla-eval changes unless it is asked not to.
    wanted = ("robot0_eye_in_hand" in cameras, has_state, has_state)
    inputs = {LIBERO_CAMERA_KEYS[name]: ("image", 0, "rgb_hwc_uint8") for name in cameras}
    inputs["language"] = ("language", 0, "language")
    if has_state:
        inputs["state"] = ("state", 8, "eef_pos3_axisangle3_gripper2")
    return {
        "observation_params": {name: True for name, on in zip(LIBERO_PARAMS, wanted, strict=True) if on},
        "action_spec": _LIBERO_ACTION_SPEC,
        "observation_spec": {
            key: {"name": name, "dims": dims, "format": kind} for key, (name, dims, kind) in inputs.items()
        },
    }


def read_params(hello: Mapping[str, Any], overrides: Mapping[str, str]) -> dict[str, Any]:
    """What a server asks of the benchmark, with the user's `overrides` of LIBERO_PARAMS."""
    payload = hello["payload"]
    asked = payload.get("observation_params") if isinstance(payload, dict) else None
    params = dict(asked) if isinstance(asked, dict) else {}
    for name, value in overrides.items():
        if name not in LIBERO_PARAMS or value.lower() not in ("true", "false"):
            raise ConfigError(
                f"A vla-eval address may set {', '.join(LIBERO_PARAMS)} to true or false, and nothing else."
            )
        params[name] = value.lower() == "true"
    if params.get("absolute_action"):
        raise ConfigError(
            "This vla-eval server asks for absolute_action, which robotrial does not play. "
            "Evaluate it with vla-eval."
        )
    return params


def write_episode_start(observation: Mapping[str, Any]) -> dict[str, Any]:
    return {"task": {"name": observation.get("task_description", "")}}


def write_observation(observation: Observation, params: Mapping[str, Any]) -> dict[str, Any]:
    """LIBERO's is what vla-eval's own benchmark would send, since its servers use every image they get."""
    images, state, state_key = dict(observation.images), observation.state, "state"
    if "agentview" in images and images.keys() <= LIBERO_CAMERA_KEYS.keys():
        images = {LIBERO_CAMERA_KEYS[name]: image for name, image in images.items()}
        if not params.get("send_wrist_image"):
            images.pop("wrist", None)
        state, state_key = state if params.get("send_state") else None, "states"
        if state is not None and not params.get("quat_no_antipodal"):
            state = _with_shorter_rotation(state)
    payload: dict[str, Any] = {"images": images, "task_description": observation.instruction}
    return payload if state is None else payload | {state_key: state}


def _with_shorter_rotation(state: np.ndarray) -> np.ndarray:
    """The same pose, with an axis-angle of at most half a turn."""
    state = np.array(state, np.float64)
    if (angle_rad := np.linalg.norm(state[_LIBERO_ROTATION])) > np.pi:
        state[_LIBERO_ROTATION] *= 1 - 2 * np.pi / angle_rad
    return state


def read_action(message: Mapping[str, Any]) -> dict[str, Any]:
    payload = message.get("payload")
    if not isinstance(payload, dict):
        raise PolicyError("The server's reply has no payload.")
    if str(message.get("type")) != "action":
        if payload.get("refusal"):
            raise RefusalError(f"The policy refused: {payload['refusal']!s:.1000}", payload)
        raise PolicyError(f"The server answered with an error: {payload.get('error')!s:.1000}")
    return payload


def read_reply(payload: Mapping[str, Any]) -> Reply:
    """A server that schedules chunks sends one row, and one that does not sends them all."""
    actions = payload.get("actions", payload.get("action"))
    is_chunk = isinstance(actions, np.ndarray) and actions.ndim > 1
    is_chunk |= isinstance(actions, list) and any(isinstance(row, (list, np.ndarray)) for row in actions)
    return read_lone_reply(payload, actions if is_chunk or actions is None else [actions])


def read_observation(
    payload: Mapping[str, Any], stream: StreamId, step: int, metadata: Mapping[str, Any]
) -> RequestedObservation:
    """Its images are named by their keys, in the order sent."""
    rest = dict(payload)
    views, instruction = rest.pop("images", {}), rest.pop("task_description", None)
    if not isinstance(views, dict) or len(views) > MAX_VIEWS or not isinstance(instruction, str):
        raise RequestError(
            f"An observation needs 'images', a map of at most {MAX_VIEWS}, and 'task_description', a string."
        )
    state = read_state(rest.pop("states", rest.pop("state", None)))
    metadata = {**metadata, "step": step, **read_metadata(rest.pop("metadata", None))}
    check_finite(rest)
    return RequestedObservation(
        images={key: read_view(view, key) for key, view in views.items()},
        instruction=instruction,
        state=state,
        stream=stream,
        step=step,
        metadata=metadata,
        options=SAMPLING_OPTIONS,
        extras=rest,
    )
