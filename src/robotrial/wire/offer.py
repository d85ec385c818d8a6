"""What a server knows of its model: its conventions, its statistics, and what it tells clients of them."""

import logging
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
import numpy as np

from robotrial.actions.checkpoint import Checkpoint
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.evidence import Evidence
from robotrial.actions.matching import unconvertible
from robotrial.actions.normalization import MODE_FIELDS, NormMode
from robotrial.actions.presets import Preset, PresetSource, preset_names
from robotrial.core.errors import ConfigError, PolicyError, unknown_name
from robotrial.core.policy import Policy, Reply
from robotrial.core.spec import Spec
from robotrial.wire.bridge import LIBERO_CLIENT, Bridge, LiberoBridge
from robotrial.wire.dialects import vla_eval
from robotrial.wire.dialects.chunks import check_finite_reply
from robotrial.wire.dialects.requests import RequestError
from robotrial.wire.greeting import OUR_KEY, traits_of

logger = logging.getLogger(__name__)


class Offer:
    """Needs no loaded model. `declared` is its own Spec, and `name` tells it from others."""

    def __init__(
        self,
        declared: Spec | None = None,
        *,
        name: str | None = None,
        preset: PresetSource | None = None,
        checkpoint: Checkpoint | None = None,
        unnorm_key: str | None = None,
        norm_mode: str | None = None,
    ) -> None:
        if checkpoint is None and (unnorm_key or norm_mode):
            raise ConfigError("--unnorm-key and --norm-mode need statistics. Pass --checkpoint too.")
        evidence = Evidence(None, None, checkpoint)
        self.name, self.training = name, evidence.training
        is_known = preset or declared or (evidence.mixture and evidence.mixture.preset)
        chosen = evidence.choose_preset(preset, declared, None)[0] if is_known else Preset("", LIBERO_CLIENT)
        self._mode = mode = _choose_mode(evidence, chosen, norm_mode)
        self._normalizer = (
            cache(lambda key, width: evidence.served_normalizer(chosen, key, mode, width)) if mode else None
        )
        self.keys = list(checkpoint.datasets) if checkpoint else []
        is_ambiguous = unnorm_key is None and len(self.keys) > 1 and chosen.unnorm_key not in self.keys
        self.default_key = None if is_ambiguous else evidence.choose_key(unnorm_key, chosen)[0]

        self.spec, self._preset_name = declared, ""
        self.bridge = Bridge(None, self.training)
        if is_known:
            # With no default key the bridge is never crossed, so any key serves to check the rest.
            key = self.keys[0] if is_ambiguous else self.default_key
            conventions = resolve_conventions(
                None,
                preset=preset,
                policy=declared,
                checkpoint=checkpoint,
                unnorm_key=key,
                norm_mode=norm_mode,
            )
            self.spec, self._preset_name = declared or conventions.spec, chosen.name
            # A whole chunk of targets cannot be made relative to states that are yet to come.
            if conventions.preset.relative or unconvertible(conventions.preset, LIBERO_CLIENT):
                self.bridge = Bridge(conventions.preset, self.training)
            else:
                self.bridge = LiberoBridge(replace(conventions, env=LIBERO_CLIENT))

    def greeting(self, policy: Policy, chunk_steps: int | None) -> dict[str, Any]:
        """One map for all: vla-eval's client reads it as the answer to its hello, the rest as metadata."""
        preset = self._preset_name or None
        traits = msgspec.structs.replace(traits_of(policy), name=self.name, spec=self.spec, preset=preset)
        hello = vla_eval.write_hello(
            model_server=self.name or OUR_KEY, capabilities={}, **self.bridge.terms()
        )
        starvla = {
            "env": "starvla_policy_server",
            "ckpt_path": self.name,
            **({"action_chunk_size": int(chunk_steps)} if chunk_steps else {}),
            "available_unnorm_keys": self.keys,
            "default_unnorm_key": self.default_key,
            "training_data_mix": self.training.data_mix,
            "training_obs_image_size": self.training.image_size,
            "eval_image_contract": "Send the views that the model was trained on, in that order.",
        }
        # StarVLA's `action_keys` and `state_keys` are names from its own source, and no client reads them.
        return hello | starvla | {OUR_KEY: msgspec.to_builtins(traits)}

    def choose_key(self, requested: Any, is_needed: bool) -> str | None:
        """The statistics for a request. A client that un-normalises for itself does not need any."""
        if not self.keys:
            return None
        if requested is None:
            if self.default_key is None and is_needed:
                raise RequestError(
                    f"There are statistics for several datasets: {', '.join(self.keys)}. "
                    "Send one as 'unnorm_key', or start the server with --unnorm-key."
                )
            return self.default_key
        if not isinstance(requested, str) or requested not in self.keys:
            raise RequestError(str(unknown_name("unnorm_key", f"{requested!s:.80}", self.keys)))
        return requested

    def with_actions(self, reply: Reply, key: str | None) -> Reply:
        """The reply, with float32 `actions` added if it lacks them and `key` names statistics."""
        values = reply.normalized_actions
        if self._normalizer is None or key is None or values is None or reply.actions is not None:
            return reply
        width = len(self.spec.action.names) if self.spec else values.shape[1]
        normalizer = self._normalizer(key, width)
        # Models of openpi's kind pad every robot's actions to one width.
        if values.shape[1] < width or (values.shape[1] > width and normalizer.normalization.rule != "openpi"):
            raise PolicyError(
                f"The policy's actions have {values.shape[1]} columns, but this robot has {width}."
            )
        with np.errstate(over="ignore"):
            reply = replace(reply, actions=normalizer.unnormalize(values[:, :width]))
        check_finite_reply(reply)
        return reply

    def log(self) -> None:
        """Say what is done to each request, and warn of what cannot be."""
        if self._preset_name:
            logger.info("Preset: %s", self._preset_name)
        if self._mode:
            key = self.default_key or f"each request's unnorm_key ({', '.join(self.keys)})"
            logger.info("Actions are un-normalised by %s, with the statistics of %s", self._mode, key)
        if self.keys and self.default_key is None:
            logger.warning("openpi's and vla-eval's clients name no statistics, so they need --unnorm-key.")
        else:
            self.bridge.log()


def _choose_mode(evidence: Evidence, preset: Preset, named: str | None) -> NormMode | None:
    """None without statistics."""
    if evidence.checkpoint is None:
        return None
    mode = evidence.choose_mode(named, preset)[0]
    if mode is None:
        raise ConfigError(
            "The checkpoint has statistics, but does not record how its actions were normalised. Pass "
            f"--norm-mode with one of: {', '.join(MODE_FIELDS)}; "
            f"or --preset with one of: {', '.join(preset_names())}."
        )
    return mode
