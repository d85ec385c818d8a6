"""A user's model, which has StarVLA's `predict_action(examples, **options)`, as a Policy."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.core.spec import Spec
from robotrial.wire.dialects import starvla
from robotrial.wire.dialects.chunks import ACTION_KEYS, read_replies
from robotrial.wire.dialects.requests import RequestedObservation


class ModelPolicy:
    """A model that defines `reset()` has state, so each open stream has an instance to itself.

    Instances come from `make_another`, and are reset and used again; without it, one stream runs at a time.
    `max_batch` is then 1, since retrying part of a failed batch would show an instance the same step twice.
    """

    def __init__(self, model: Any, make_another: Callable[[], Any] | None = None) -> None:
        self._name = type(model).__name__
        self.spec: Spec | None = getattr(model, "spec", None)
        if not isinstance(self.spec, Spec | None):
            raise ConfigError(f"{self._name}.spec must be a robotrial Spec, not {type(self.spec).__name__}.")
        self.action_chunk_size = getattr(model, "action_chunk_size", None)
        if not isinstance(self.action_chunk_size, Integral | None):
            raise ConfigError(f"{self._name}.action_chunk_size must be a whole number of steps.")
        self.can_alert = bool(getattr(model, "can_alert", False))
        self.stateful = callable(getattr(model, "reset", None))
        if self.stateful and not _accepts(model.reset):
            raise ConfigError(
                f"{self._name}.reset must work with no arguments: it is called between episodes."
            )
        if not _accepts(model.predict_action, []):
            raise ConfigError(
                f"{self._name}.predict_action must take a list of examples, and then only options."
            )
        self.max_batch = 1 if self.stateful else None
        self.max_streams = 1 if self.stateful and make_another is None else None
        parameters = list(inspect.signature(model.predict_action).parameters.values())
        takes_any_option = any(each.kind is each.VAR_KEYWORD for each in parameters)
        self._option_names = None if takes_any_option else {each.name for each in parameters[1:]}
        self._make_another = make_another
        self._spare = [model]
        self._in_use: dict[StreamId, Any] = {}

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        """Observations that came with options must all have the same, as the server's batches do."""
        if self.stateful:
            return [self._predict(self._instance(each.stream), [each])[0] for each in observations]
        return self._predict(self._spare[0], observations) if observations else []

    def reset(self, stream: StreamId) -> None:
        if stream in self._in_use:
            self._spare.append(self._in_use.pop(stream))

    def _instance(self, stream: StreamId) -> Any:
        if stream not in self._in_use:
            if not self._spare:
                if self._make_another is None:
                    raise PolicyError(
                        f"This {self._name} has state and is busy with another episode. "
                        "Give its class instead of an instance, so that each episode can have its own."
                    )
                self._spare.append(_call(self._name, self._make_another))
            # Resetting on the way out charges a failure to the episode that it would have spoilt.
            _call(f"{self._name}.reset", self._spare[-1].reset)
            self._in_use[stream] = self._spare.pop()
        return self._in_use[stream]

    def _predict(self, model: Any, observations: Sequence[Observation]) -> list[Reply]:
        examples = [_example(observation) for observation in observations]
        options = _options(observations[0])
        if self._option_names is not None:
            options = {name: value for name, value in options.items() if name in self._option_names}
        output = _call(f"{self._name}.predict_action", lambda: model.predict_action(examples, **options))
        if isinstance(output, Mapping):
            output = {
                key: _without_tensors(value) if key in ACTION_KEYS else value for key, value in output.items()
            }
        return read_replies(output, len(examples))


def _accepts(function: Callable[..., Any], *arguments: Any) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


def _call(name: str, function: Callable[[], Any]) -> Any:
    try:
        return function()
    except Exception as error:
        raise PolicyError(f"{name} raised {type(error).__name__}: {error}") from error


def _example(observation: Observation) -> dict[str, Any]:
    extras = observation.extras if isinstance(observation, RequestedObservation) else {}
    depth = {"depth": list(observation.depth_m.values())} if observation.depth_m else {}
    return starvla.write_example(observation) | depth | dict(extras)


def _options(observation: Observation) -> Mapping[str, Any]:
    """The client's options; with no client, those that ours would have sent."""
    return observation.options if isinstance(observation, RequestedObservation) else starvla.SAMPLING_OPTIONS


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    if hasattr(value, "detach"):  # torch: perhaps on a GPU, with gradients, or in bfloat16
        return value.detach().cpu().float().numpy()
    if hasattr(value, "__array__"):
        array = value.__array__()
        return array.astype("float32") if array.dtype.type.__name__ == "bfloat16" else array
    return value
