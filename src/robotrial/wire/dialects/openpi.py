"""openpi's messages: one bare observation in, one bare map out."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Observation, Reply
from robotrial.wire.dialects.chunks import read_chunk

_LIBERO_IMAGE_KEYS = {"agentview": "observation/image", "robot0_eye_in_hand": "observation/wrist_image"}


def write_request(observation: Observation) -> dict[str, Any]:
    """What openpi's LIBERO client sends. There is no metadata: the server may feed any key to its model."""
    if unknown := [camera for camera in observation.images if camera not in _LIBERO_IMAGE_KEYS]:
        raise ConfigError(
            f"An openpi server has no key for the cameras {unknown}. It takes {list(_LIBERO_IMAGE_KEYS)}."
        )
    request: dict[str, Any] = {_LIBERO_IMAGE_KEYS[name]: image for name, image in observation.images.items()}
    if observation.state is not None:
        request["observation/state"] = np.asarray(observation.state, np.float64)
    return request | {"prompt": observation.instruction}


def read_reply(message: Mapping[str, Any]) -> Reply:
    if "actions" not in message:
        raise PolicyError(f"The server's reply has no 'actions'. Its keys are {list(message)[:20]}.")
    return Reply(actions=read_chunk(message["actions"], "actions"))
