"""The map that a server sends first: ours, and what a client can tell from anyone's."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any, Literal

import msgspec

from robotrial.core.errors import ConfigError
from robotrial.core.policy import Policy
from robotrial.core.spec import Spec
from robotrial.wire.address import NamedDialect

OUR_KEY = "robotrial"
"""Holds whatever we add to a peer's format, in the greeting and in each example."""

FORMAT = 1

OPENPI_BRIDGE = "starvla_openpi_server"
"""The `env` of StarVLA's server for openpi's models: it takes openpi's request and answers in an envelope."""

Dialect = Literal["robotrial", "starvla", "starvla-1", "starvla-2", "starvla-3", "openpi", "vla-eval"]
"""StarVLA's generations 1 and 2 greet alike, so they are plain "starvla" until the first reply."""


class Traits(msgspec.Struct, frozen=True):
    """What our server says of its policy. The defaults describe a peer's server.

    A `stateful` policy that `can_repeat` takes a step that it is shown again in place of the first showing.
    """

    format: int = FORMAT
    name: str | None = None
    spec: Spec | None = None
    preset: str | None = None
    stateful: bool = False
    max_batch: int | None = None
    max_streams: int | None = None
    can_repeat: bool = False
    can_alert: bool = False

    @property
    def shares_calls(self) -> bool:
        """Retrying part of a failed batch shows the policy the same step twice."""
        return self.can_repeat or not self.stateful


def traits_of(policy: Policy) -> Traits:
    """Beyond `spec` these attributes are optional, and a policy that does not say is taken to have state."""
    return Traits(
        spec=policy.spec,
        stateful=getattr(policy, "stateful", True),
        max_batch=getattr(policy, "max_batch", None),
        max_streams=getattr(policy, "max_streams", None),
        can_repeat=getattr(policy, "can_repeat", False),
        can_alert=bool(getattr(policy, "can_alert", False)),
    )


def is_ours(greeting: Mapping[str, Any]) -> bool:
    return isinstance(greeting.get(OUR_KEY), dict)


def read_traits(greeting: Mapping[str, Any]) -> Traits:
    if not is_ours(greeting):
        return Traits()
    remedy = "Run the same version of robotrial on both sides."
    if (found := greeting[OUR_KEY].get("format")) != FORMAT:
        raise ConfigError(f"The server speaks format {found}, and this client format {FORMAT}. {remedy}")
    try:
        return msgspec.convert(greeting[OUR_KEY], Traits)
    except msgspec.ValidationError as error:
        raise ConfigError(f"The server's greeting cannot be read: {error}. {remedy}") from None


def declares_alerts(greeting: Mapping[str, Any]) -> bool:
    """A server says `can_alert` in its traits, its metadata, or the capabilities of its hello."""
    capabilities = greeting["payload"].get("capabilities") if _is_hello(greeting) else None
    places = greeting.get(OUR_KEY), greeting, capabilities
    return any(isinstance(each, dict) and each.get("can_alert") is True for each in places)


def read_model_name(greeting: Mapping[str, Any]) -> str | None:
    """What tells one served model from another, wherever its files are kept."""
    if is_ours(greeting):
        return greeting[OUR_KEY].get("name")
    if _is_hello(greeting):
        return str(greeting["payload"].get("model_server"))
    path = greeting.get("ckpt_path") or greeting.get("checkpoint")
    if not isinstance(path, str):
        return None
    # RUN/checkpoints/FILE. A Windows path splits at either kind of slash.
    return "/".join(PureWindowsPath(path).parts[-3:]).lstrip("\\/")


def read_dialect(greeting: Mapping[str, Any], named: NamedDialect | None = None) -> Dialect:
    if named in ("openpi", "vla-eval"):
        return named
    if named is None and is_ours(greeting):
        return "robotrial"
    if "action_chunk_size" in greeting:
        return "starvla-3"
    if named or greeting.get("env") == "simpler_env":
        return "starvla"
    return "vla-eval" if _is_hello(greeting) else "openpi"


def _is_hello(greeting: Mapping[str, Any]) -> bool:
    return isinstance(greeting.get("payload"), dict) and str(greeting.get("type")) == "hello"
