"""One made-up request before the first client's, which would otherwise pay for compiling and loading."""

import logging

import numpy as np

from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Reply
from robotrial.wire.dialects.requests import RequestedObservation
from robotrial.wire.dialects.starvla import SAMPLING_OPTIONS
from robotrial.wire.offer import Offer
from robotrial.wire.runner import Client, PolicyRunner

_GUESSED_CAMERAS = ("view_0", "view_1")
_GUESSED_SIZE = (224, 224)
_NAME = "warm-up"

logger = logging.getLogger(__name__)


def warm_up(runner: PolicyRunner, offer: Offer) -> Reply | None:
    """The policy's reply. A failure stops start-up, unless the inputs had to be guessed."""
    spec, client = offer.spec, Client(_NAME)
    size = (spec and spec.image_size) or offer.training.image_size or _GUESSED_SIZE
    grey = np.full((*size, 3), 128, np.uint8)
    grey.flags.writeable = False
    observation = RequestedObservation(
        images=dict.fromkeys(spec.cameras if spec else _GUESSED_CAMERAS, grey),
        instruction="pick up the object",
        state=np.zeros(len(spec.state)) if spec and spec.state else None,
        depth_m=dict.fromkeys(spec.depth_cameras if spec else (), np.ones(size, np.float32)),
        stream=_NAME,
        metadata={"warm_up": True, "task": _NAME, "episode": 0, "step": 0, "time_s": 0.0},
        options=SAMPLING_OPTIONS,
    )
    offer.bridge.warm_up()
    try:
        (reply,) = runner.infer(client, [observation])
    except PolicyError as error:
        if spec:
            raise ConfigError(
                f"The model failed on a made-up request in its own conventions: {error}\n"
                "If it would answer a real one, pass --no-warm-up."
            ) from None
        logger.warning("The model is not warmed up: it failed on guessed inputs. --preset names its own.")
        return None
    finally:
        runner.forget(client)
    return offer.with_actions(reply, offer.default_key)
