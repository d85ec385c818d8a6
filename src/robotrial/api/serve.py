"""Serve a policy over a socket."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from robotrial.actions.checkpoint import read_checkpoint
from robotrial.actions.presets import get_preset
from robotrial.api.arguments import read_count, read_path
from robotrial.api.resolve.plugins import named_policy, policy_names
from robotrial.api.resolve.trained import load_trained, trained_in
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.policy import Policy
from robotrial.models.builtin import BUILTIN_NAMES, PRIVILEGED_NAMES, make_builtin
from robotrial.models.language.client import LanguageModel
from robotrial.models.language.failures import EndpointError
from robotrial.models.language.guard import Guard
from robotrial.models.loading import checkpoint_in, load_policy
from robotrial.models.starvla import StarVLAModel, load_starvla
from robotrial.models.weights import find_weights
from robotrial.wire.address import find_api_key
from robotrial.wire.endpoint import MAX_CONNECTIONS, Endpoint
from robotrial.wire.offer import Offer
from robotrial.wire.runner import MAX_BATCH
from robotrial.wire.server import PolicyServer

_DEFAULT_PRESET = "starvla-libero"
_STARVLA_IDLE_TIMEOUT_S = 1800
_STOP_WAIT_S = 10.0

logger = logging.getLogger(__name__)


def serve(
    policy: str | Path | object,
    *,
    host: str = "127.0.0.1",
    port: int = 10093,
    preset: str | None = None,
    checkpoint: str | Path | None = None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
    use_bf16: bool = False,
    config_overrides: Sequence[str] = (),
    device: str | None = None,
    idle_timeout_s: float | None = None,
    api_key: str | None = None,
    is_open: bool = False,
    tls_cert: str | Path | None = None,
    tls_key: str | Path | None = None,
    max_batch: int = MAX_BATCH,
    max_connections: int = MAX_CONNECTIONS,
    warm_up: bool = True,
    guard: str | None = None,
    guard_timeout_s: float = 30.0,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve until Ctrl-C or SIGTERM.

    `policy` is a checkpoint, a name such as random, `module:Class`, `file.py:Class`, a class or an instance.
    `preset` names the conventions in which it acts; for a built-in policy the default is starvla-libero.
    `checkpoint`, `unnorm_key` and `norm_mode` tell how to un-normalise its actions. `use_bf16`,
    `config_overrides` and `device` are for loading a checkpoint.
    `idle_timeout_s` without a request stops the server; 0 or less is never, which is the default unless
    `policy` is a StarVLA checkpoint. `api_key` defaults to ROBOTRIAL_API_KEY; a `host` beyond loopback needs
    one, or `is_open`. `on_ready` is given the address once clients can connect.
    `guard` is a vision-language model's `http://host:port/v1[#MODEL]`. The policy sees no instruction until
    that has passed it with its scene, within `guard_timeout_s`.
    """
    if isinstance(policy, str) and "://" in policy:
        raise ConfigError("POLICY is a model to load, not an address. --host and --port say where to listen.")
    policy, max_batch = named_policy(policy), read_count("--max-batch", max_batch)
    endpoint = Endpoint(
        host,
        read_count("--port", port, least=0),
        find_api_key(api_key),
        is_open=is_open,
        tls_cert=None if tls_cert is None else read_path("--tls-cert", tls_cert),
        tls_key=None if tls_key is None else read_path("--tls-key", tls_key),
        max_connections=read_count("--max-connections", max_connections),
    )
    endpoint.listen().close()  # A port that is taken should not wait for the model to load.
    guard_model = None if guard is None else LanguageModel(guard, timeout_s=guard_timeout_s)
    guard_name = guard_model and _name_of_guard(guard_model)
    checkpoint = None if checkpoint is None else read_path("--checkpoint", checkpoint)
    statistics = None if checkpoint is None else read_checkpoint(checkpoint, config_overrides)
    make_offer = partial(Offer, unnorm_key=unnorm_key, norm_mode=norm_mode)
    path = None
    loaded: Policy
    if folder := trained_in(policy):
        unused = {"checkpoint": checkpoint, "unnorm_key": unnorm_key, "norm_mode": norm_mode}
        if use_bf16:
            raise ConfigError(
                f"--use_bf16 is only for a StarVLA checkpoint: {folder} sets its own precision."
            )
        loaded = trained = load_trained(folder, None, preset, device, config_overrides, None, **unused)
        offer = Offer(loaded.spec, name=trained.name, preset=preset)
    elif path := checkpoint_in(policy):
        weights = find_weights(path)
        statistics = statistics or read_checkpoint(weights, config_overrides)
        offer = make_offer(preset=preset, checkpoint=statistics)
        model = load_starvla(weights, use_bf16=use_bf16, config_overrides=config_overrides, device=device)
        loaded, offer.name = load_policy(model), model.name
    elif use_bf16 or config_overrides or device:
        raise ConfigError("--use_bf16, --config_override and --device are only for a checkpoint.")
    elif isinstance(policy, str) and policy.isidentifier():
        loaded = _builtin(policy.lower(), preset)
        spec = loaded.spec
        if guard_model and spec:  # A built-in policy asks for no pictures.
            sighted = get_preset(preset or _DEFAULT_PRESET).spec
            spec = replace(sighted, action=spec.action, state=spec.state)
        offer = make_offer(spec, name=policy.lower(), checkpoint=statistics)
    else:
        if isinstance(policy, StarVLAModel):
            statistics = statistics or policy.checkpoint
        loaded = load_policy(policy)
        offer = make_offer(loaded.spec, name=_name(policy), preset=preset, checkpoint=statistics)
    screen = None
    if guard_model:
        if offer.spec and not offer.spec.cameras:
            raise ConfigError("The guard must see the scene, but the policy's spec has no cameras. Add one.")
        screen = Guard(guard_model, offer.spec.image_orientation if offer.spec else "upright").screen
        offer.name = f"{offer.name} guarded by {guard_name}"
    offer.log()
    if idle_timeout_s is None:
        idle_timeout_s = _STARVLA_IDLE_TIMEOUT_S if path else 0
    server = PolicyServer(
        loaded,
        endpoint,
        offer,
        max_batch=max_batch,
        warms_up=warm_up,
        stop_wait_s=_STOP_WAIT_S,
        screen=screen,
    )
    server.serve_forever(on_ready, idle_timeout_s if idle_timeout_s > 0 else math.inf)


def _name_of_guard(model: LanguageModel) -> str:
    try:
        return model.name
    except EndpointError as error:  # It may still be loading.
        logger.warning("No robot will move until the guard answers. %s", error)
        return "an unnamed model"


def _name(policy: object) -> str:
    """Without its folder, which is not the clients' business."""
    if isinstance(policy, StarVLAModel):
        return policy.name
    if isinstance(policy, str):
        return Path(policy).name
    model_class = policy if isinstance(policy, type) else type(policy)
    return f"{model_class.__module__}:{model_class.__qualname__}"


def _builtin(name: str, preset: str | None) -> Policy:
    if name in PRIVILEGED_NAMES:
        raise ConfigError("The expert reads the simulator's state, so it cannot be served. Give it to eval.")
    if name not in BUILTIN_NAMES:
        raise unknown_name(
            "policy",
            name,
            ["demo", *BUILTIN_NAMES, *policy_names(), "module:Class", "file.py:Class", "./checkpoint"],
        )
    return make_builtin(name, get_preset(preset or _DEFAULT_PRESET).spec)
