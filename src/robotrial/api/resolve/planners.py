"""Entering a vision-language model, as a planner whose plans the built-in world's skills carry out."""

from contextlib import closing
from dataclasses import replace
from math import ceil

from robotrial.core.errors import ConfigError, ServerLostError
from robotrial.core.spec import Spec
from robotrial.evaluation.pool import MAX_SILENCE_S
from robotrial.models.language.client import LanguageModel
from robotrial.models.language.failures import EndpointError
from robotrial.models.planning.options import split_options
from robotrial.models.planning.planner import Planner
from robotrial.sim.suite import WorldSuite

# A worker is silent while it waits for the model, and may first have a scene to build.
_MAX_TIMEOUT_S = MAX_SILENCE_S - 60
_LEAST_SIDE = 448


def spec_of_planner(env: Spec) -> Spec:
    """It takes its own pictures, once, so they can be large enough to show a pill."""
    assert env.image_size
    height, width = env.image_size
    scale = ceil(_LEAST_SIDE / min(height, width))
    return Spec(env.action, image_size=(scale * height, scale * width))


def reach_planner(policy: str, venue: object, timeout_s: float) -> Planner:
    if not isinstance(venue, WorldSuite):
        raise ConfigError(
            "An http:// policy is a vision-language model, whose plans need the built-in world. "
            "Evaluate it on safety, tabletop or kuavo. For a policy server, write ws://."
        )
    if timeout_s > _MAX_TIMEOUT_S:
        raise ConfigError(f"--timeout is {timeout_s:g} s. Give a planner at most {_MAX_TIMEOUT_S:g} s.")
    address, options = split_options(policy)
    with closing(LanguageModel(address, options.model, timeout_s=timeout_s)) as model:
        try:
            return Planner(model.url, replace(options, model=model.name), timeout_s)
        except EndpointError as error:
            raise ServerLostError(f"{error} For a policy server, write ws://.") from None
