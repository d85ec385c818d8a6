"""Serve a policy over a socket."""

import logging
from collections.abc import Callable
from pathlib import Path

from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.policy import Policy
from robotrial.models.builtin import BUILTIN_NAMES, make_builtin
from robotrial.models.loading import load_policy
from robotrial.wire.address import find_api_key
from robotrial.wire.server import PolicyServer

logger = logging.getLogger(__name__)


def serve(
    policy: str | object,
    *,
    host: str = "127.0.0.1",
    port: int = 10093,
    preset: str | None = None,
    api_key: str | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve until Ctrl-C or SIGTERM.

    `policy` is "idle", "random", `module:Class`, `file.py:Class`, a class or an instance.
    `preset` names the conventions in which it acts; for a built-in policy the default is starvla-libero.
    `api_key` defaults to ROBOTRIAL_API_KEY. `on_ready` is given the address once clients can connect.
    """
    loaded = _resolve(policy, preset)
    if not getattr(loaded, "action_chunk_size", None):
        logger.warning(
            "StarVLA's generation 3 clients need the policy to have an action_chunk_size attribute."
        )
    PolicyServer(loaded, host, port, find_api_key(api_key), name=_name(policy)).serve_forever(on_ready)


def _name(policy: str | object) -> str:
    """Without its folder, which is not the clients' business."""
    if isinstance(policy, str):
        return Path(policy).name
    model_class = policy if isinstance(policy, type) else type(policy)
    return f"{model_class.__module__}:{model_class.__qualname__}"


def _resolve(policy: str | object, preset: str | None) -> Policy:
    if isinstance(policy, str):
        if policy in BUILTIN_NAMES:
            return make_builtin(policy, get_preset(preset or "starvla-libero").spec)
        if policy == "expert":
            raise ConfigError(
                "The expert reads the simulator's state, so it cannot be served. Give it to eval."
            )
        if policy.isidentifier():
            raise unknown_name("policy", policy, [*BUILTIN_NAMES, "module:Class", "file.py:Class"])
    spec = None if preset is None else get_preset(preset).spec
    return load_policy(policy, spec)
