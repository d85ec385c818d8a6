"""Between a model and the clients that know nothing of it: openpi's and vla-eval's.

They send their benchmark's pictures and state, and play `actions` as they come. A difference that is not
converted here scores 0% with no error.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol, cast

import numpy as np

from robotrial.actions.checkpoint import Training
from robotrial.actions.chunks import ChunkQueue, Schedule
from robotrial.actions.conventions import Conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.images import ImageTransform
from robotrial.actions.presets import Preset
from robotrial.core.policy import Reply
from robotrial.wire.dialects import vla_eval
from robotrial.wire.dialects.chunks import ACTION_KEYS
from robotrial.wire.dialects.requests import RequestedObservation, RequestError

LIBERO_CLIENT = replace(LIBERO_SPEC, image_size=None, image_orientation="mirrored")
"""Both projects' LIBERO clients turn robosuite's frames by 180 degrees, and send them at any size."""

_MODEL_INPUTS = ("image", "lang", "state")

logger = logging.getLogger(__name__)


class Playback(Protocol):
    """One episode's way from replies to single actions."""

    @property
    def needs_reply(self) -> bool: ...

    def accept(self, reply: Reply, state: np.ndarray | None) -> None: ...

    def next_action(self, state: np.ndarray | None) -> np.ndarray: ...


class _Verbatim:
    def __init__(self) -> None:
        self._queue = ChunkQueue(Schedule(), None)

    @property
    def needs_reply(self) -> bool:
        return self._queue.needs_chunk

    def accept(self, reply: Reply, state: np.ndarray | None) -> None:
        assert reply.actions is not None
        self._queue.push(reply.actions)

    def next_action(self, state: np.ndarray | None) -> np.ndarray:
        return self._queue.pop()


class Bridge:
    """For a client whose conventions are not known: it does only what follows from the model's side."""

    def __init__(self, preset: Preset | None, training: Training) -> None:
        self._spec = preset.spec if preset else None
        size = (self._spec and self._spec.image_size) or training.image_size
        self._takes_state = bool(self._spec.state) if self._spec else training.include_state is not False
        self._resize = ImageTransform(size=size, method=preset.resize if preset else "pil_bilinear")

    def prepare(self, observation: RequestedObservation, keys: Mapping[str, str]) -> RequestedObservation:
        """What the model is shown. `keys` are the client's names for LIBERO's cameras."""
        images, state = observation.images, observation.state if self._takes_state else None
        if self._spec:
            cameras = self._spec.cameras
            named = {camera: images[key] for camera, key in keys.items() if key in images} | dict(images)
            if named.keys() >= set(cameras):
                images = {camera: named[camera] for camera in cameras}
            elif len(images) != len(cameras):
                raise RequestError(f"The model needs the views {list(cameras)}, but got {list(images)}.")
            _check_state(state, self._spec.state)
        if self._resize.size:
            images = {key: self._resize(_checked_view(view, key)) for key, view in images.items()}
        return replace(observation, images=images, state=state, extras=_harmless(observation.extras))

    def warm_up(self) -> None:
        """Compile the resizing, which takes seconds the first time on a machine."""
        if self._resize.size:
            height, width = self._resize.size
            self._resize(
                np.frombuffer(bytes(12 * height * width), np.uint8).reshape(2 * height, 2 * width, 3)
            )

    def playback(self) -> Playback:
        """For vla-eval, whose server schedules the chunks."""
        return _Verbatim()

    def convert(self, reply: Reply, state: np.ndarray | None) -> np.ndarray:
        """The whole (T, A) chunk, for openpi, whose client schedules it."""
        assert reply.actions is not None
        return reply.actions

    def for_starvla(self, reply: Reply) -> Reply:
        """For StarVLA's benchmark clients, which convert the rest themselves."""
        return reply

    def terms(self) -> dict[str, Any]:
        """What vla-eval's benchmark is asked to send, and told that it will get."""
        if not self._spec:
            return {}
        wanted = {"send_wrist_image": len(self._spec.cameras) > 1, "send_state": bool(self._spec.state)}
        return {"observation_params": {name: True for name, is_wanted in wanted.items() if is_wanted}}

    def log(self) -> None:
        known = (
            "conventions are known only for their LIBERO clients"
            if self._spec
            else "the model's conventions are not known (--preset names them)"
        )
        size = self._resize.size
        resized = f", resized to {size[0]}x{size[1]}" if size else ""
        logger.warning(
            "Nothing is converted for openpi's and vla-eval's clients, as %s. The model gets their images as "
            "sent%s, and they get its actions unchanged: check camera order, flips, state and gripper sign.",
            known,
            resized,
        )


class LiberoBridge(Bridge):
    """For a LIBERO model, with the steps that `robotrial eval` would take."""

    def __init__(self, conventions: Conventions) -> None:
        super().__init__(conventions.preset, Training())
        self._conventions = conventions
        self._needs_state = bool(conventions.spec.state or conventions.preset.acts_on_state)
        whole_chunks = replace(conventions.preset, schedule=Schedule(), ensemble=None)
        self._for_whole_chunks = replace(conventions, preset=whole_chunks)

    def prepare(self, observation: RequestedObservation, keys: Mapping[str, str]) -> RequestedObservation:
        spec, sent = self._conventions.spec, observation.images
        if missing := [keys[camera] for camera in spec.cameras if keys[camera] not in sent]:
            raise RequestError(f"This LIBERO model needs the images {missing}, but got only {list(sent)}.")
        if self._needs_state:
            _check_state(observation.state, LIBERO_CLIENT.state)
        images = {camera: _checked_view(sent[keys[camera]], keys[camera]) for camera in spec.cameras}
        named = replace(observation, images=images, extras=_harmless(observation.extras))
        return cast(RequestedObservation, self._conventions.prepare(named))

    def playback(self) -> Playback:
        return self._conventions.player()

    def convert(self, reply: Reply, state: np.ndarray | None) -> np.ndarray:
        player = self._for_whole_chunks.player()
        player.accept(reply, state)
        actions = []
        while not player.needs_reply:
            actions.append(player.next_action(state))
        return np.array(actions)

    def for_starvla(self, reply: Reply) -> Reply:
        """StarVLA's LIBERO client opens above 0.5, so would invert a gripper with LIBERO's own sign."""
        preset = self._conventions.preset
        chunks = {key: chunk for key in ACTION_KEYS if (chunk := getattr(reply, key)) is not None}
        values = chunks.get("actions", reply.normalized_actions)
        if values is None or preset.family == "starvla":
            return reply
        if preset.spec.action.grippers != LIBERO_CLIENT.action.grippers:
            return reply
        column = LIBERO_CLIENT.action.grippers[0].column
        chunks = {key: chunk.copy() for key, chunk in chunks.items()}
        for chunk in chunks.values():
            chunk[:, column] = values[:, column] < 0
        return replace(reply, **chunks)

    def terms(self) -> dict[str, Any]:
        return vla_eval.write_libero_terms(self._conventions.spec.cameras, self._needs_state)

    def log(self) -> None:
        topics = self._conventions.describe()
        steps = "; ".join(
            f"{topic}: {topics[topic]}" for topic in ("images", "state", "gripper") if topic in topics
        )
        logger.info("For openpi's and vla-eval's LIBERO clients, %s", steps)


def _checked_view(view: np.ndarray, key: str) -> np.ndarray:
    if view.dtype != np.uint8 or view.shape[2:] != (3,):
        raise RequestError(f"The image {key!r} is {view.shape} {view.dtype}, but must be (H, W, 3) uint8.")
    return view


def _check_state(state: np.ndarray | None, names: tuple[str, ...]) -> None:
    if (found := 0 if state is None else len(state)) != len(names):
        raise RequestError(f"The model needs a state of {len(names)} values, but got {found}.")


def _harmless(extras: Mapping[str, Any]) -> dict[str, Any]:
    """Without any key that would take the place of one of the model's inputs."""
    return {key: value for key, value in extras.items() if key not in _MODEL_INPUTS}
