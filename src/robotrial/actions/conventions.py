"""Settling, before the first step, all that stands between an environment and a policy.

A wrong convention raises no error by itself: it scores 0%. So every difference between the two sides is
either converted here or refused, and every choice is reported with its origin.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from robotrial.actions.checkpoint import Checkpoint
from robotrial.actions.columns import ColumnMap
from robotrial.actions.evidence import CHOOSE_OWN_STATISTICS, Evidence, UnsettledError
from robotrial.actions.images import ImageTransform
from robotrial.actions.matching import contradictions, grippers_by_name, unconvertible
from robotrial.actions.normalization import MODE_FIELDS, Normalization, Normalizer, NormMode
from robotrial.actions.player import Player, RealtimePlayer
from robotrial.actions.presets import Preset, PresetSource, preset_names
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from robotrial.core.spec import Spec

_SENDS_ONLY_NORMALIZED = ("starvla-1", "starvla-2")


@dataclass(frozen=True, eq=False)
class Conventions:
    """The settled steps. `preset` has no name if it was made from a spec; `origins` are words, by choice."""

    env: Spec
    preset: Preset
    unnorm_key: str | None
    action_normalizer: Normalizer | None
    state_normalizer: Normalizer | None
    origins: Mapping[str, str]
    server_unnormalizes: bool

    @property
    def spec(self) -> Spec:
        """The policy's side. Its `cameras` are the ones to draw."""
        return self.preset.spec

    @property
    def request_options(self) -> dict[str, Any]:
        """What a RemotePolicy must be told, where it is set."""
        options = {"unnorm_key": self.unnorm_key, "request_keys": self.preset.request_keys}
        return {name: value for name, value in options.items() if value}

    def prepare(self, observation: Observation) -> Observation:
        """What the policy is shown, from an observation that has at least its cameras."""
        transform, cameras, state = self._image_transform, self.spec.cameras, None
        if self.spec.state and observation.state is not None:
            state = self._state_columns(observation.state)
            if self.state_normalizer is not None:
                state = self.state_normalizer.normalize(state).astype(np.float32)
        sources = dict(zip(cameras, self.preset.camera_order or cameras, strict=True))
        depths = {name: sources[name] for name in self.spec.depth_cameras}
        if missing := [name for name in depths.values() if name not in observation.depth_m]:
            raise ConfigError(f"The policy needs depth from {', '.join(missing)}, and none was given.")
        return replace(
            observation,
            images={name: transform(observation.images[source]) for name, source in sources.items()},
            depth_m={name: transform.depth(observation.depth_m[source]) for name, source in depths.items()},
            state=state,
        )

    def player(self) -> Player:
        """A new player, for one episode."""
        return Player(self.preset, self.env, self.action_normalizer)

    def realtime_player(self) -> RealtimePlayer:
        """As `player`, for a robot that does not wait for the policy."""
        return RealtimePlayer(self.preset, self.env, self.action_normalizer)

    def settings(self) -> dict[str, Any]:
        """All that changes results, as plain JSON values."""
        preset, actions, state = self.preset, self.action_normalizer, self.state_normalizer
        controller = preset.controller
        settings = {
            "preset": preset.name or None,
            "spec": preset.spec,
            "images": self._image_transform if preset.spec.cameras else None,
            "camera_order": preset.camera_order or None,
            "unnorm_key": self.unnorm_key,
            "normalization": actions and actions.normalization,
            "action_statistics": actions and actions.statistics,
            "state_statistics": state and state.statistics,
            "absolute": preset.absolute,
            "relative": preset.relative,
            "schedule": preset.schedule,
            "ensemble": preset.ensemble,
            "action_scale": preset.action_scale,
            "gripper": preset.gripper,
            "controller": controller and {**vars(controller), "source": controller.name},
            "clip": preset.clip,
            "request_keys": preset.request_keys,
        }
        return msgspec.json.decode(msgspec.json.encode(settings))

    def describe(self) -> dict[str, str]:
        """A short sentence for each topic, with where the choice came from."""
        preset, spec, origins = self.preset, self.spec, self.origins
        state = ", ".join(spec.state) + ("; normalised as the actions are" if self.state_normalizer else "")
        images = f"{', '.join(spec.cameras)}: {self._image_transform.describe()}{origins['images']}"
        policy_grippers, steered = grippers_by_name(spec.action), preset.steered(self.env)
        rotations = ColumnMap(spec.action.names, steered.names).rotations
        topics = {
            "preset": f"{preset.name or 'none'} ({origins['preset']})",
            "images": images if spec.cameras else "none",
            "cameras": preset.camera_order and f"their places are filled by {', '.join(preset.camera_order)}",
            "depth": ", ".join(spec.depth_cameras),
            "state": state or "none" + origins.get("state", ""),
            "actions": self._describe_normalization(),
            "statistics": self.unnorm_key and f"{self.unnorm_key} ({origins['key']})",
            "targets": "; ".join(step.describe() for step in (preset.absolute, preset.relative) if step),
            "order": spec.action.names != steered.names and f"played as {', '.join(steered.names)}",
            "rotation": "; ".join({f"{old.format} becomes {new.format}": 0 for old, new in rotations}),
            "scale": preset.action_scale != 1 and f"changes are multiplied by {preset.action_scale:g}",
            "chunks": preset.schedule.describe() + origins["rows"],
            "ensemble": preset.ensemble and preset.ensemble.describe(),
            "gripper": "; ".join(
                dict.fromkeys(
                    preset.gripper.describe(policy_grippers[name], gripper)
                    for name, gripper in grippers_by_name(steered).items()
                )
            ),
            "controller": preset.controller and f"{preset.controller.name} has the last word on each action",
            "limits": preset.clip and "values are clipped to [{:g}, {:g}]".format(*preset.clip),
        }
        return {topic: sentence for topic, sentence in topics.items() if sentence}

    def _describe_normalization(self) -> str:
        if self.action_normalizer is None or self.server_unnormalizes:
            return "the policy's `actions` are not rescaled"
        normalization = self.action_normalizer.normalization
        rule = {
            "starvla_client": "StarVLA's client",
            "starvla_server": "StarVLA's server",
            "openpi": "openpi",
        }
        return (
            f"`normalized_actions` are un-normalised by {normalization.mode} (from {self.origins['mode']}), "
            f"as {rule[normalization.rule]} does; `actions`, if sent, are used instead and not rescaled"
        )

    @cached_property
    def _image_transform(self) -> ImageTransform:
        preset, size = self.preset, self.spec.image_size
        if size == self.env.image_size and preset.crop == 1:
            size = None
        orientations = self.env.image_orientation, self.spec.image_orientation
        return ImageTransform(*orientations, size, preset.resize, preset.crop, preset.color_order == "bgr")

    @cached_property
    def _state_columns(self) -> ColumnMap:
        return ColumnMap(self.env.state, self.spec.state)


def resolve_conventions(
    env: Spec | None,
    *,
    preset: PresetSource | None = None,
    policy: Spec | None = None,
    greeting: Mapping[str, Any] | None = None,
    dialect: str | None = None,
    checkpoint: Path | Checkpoint | None = None,
    unnorm_key: str | None = None,
    norm_mode: str | None = None,
) -> Conventions:
    """Settle the steps between `env` and a policy, or raise ConfigError saying what is missing or differs.

    `policy` is the spec that the policy declares, if any. `greeting` and `dialect` are None for a local one.
    With no `env` it is the preset's `environment`, or else the policy's own side, with images of any size.
    """
    if dialect == "starvla":  # Generation 1 or 2: they greet alike, and their conventions are the same.
        dialect = "starvla-2"
    evidence = Evidence(greeting, dialect, checkpoint)
    chosen, preset_origin = evidence.choose_preset(preset, policy, env)
    env = env or replace(chosen.environment or chosen.spec, image_size=None)
    _refuse_mismatches(chosen, policy, env, evidence)
    if chosen.overrule and policy and contradictions(policy, chosen):
        preset_origin += "; it overrules the policy's own spec"
    key, key_origin = evidence.choose_key(unnorm_key, chosen)
    mode, mode_origin = evidence.choose_mode(norm_mode, chosen)
    origins = {"preset": preset_origin, "key": key_origin, "mode": mode_origin, "images": "", "rows": ""}
    normalization = replace(chosen.normalization, mode=mode)

    if chosen.name in preset_names() and evidence.mixture:
        normalization = replace(normalization, threshold=evidence.mixture.normalization.threshold)
    if (
        chosen.spec.state
        and not (policy or chosen.normalize_state)
        and evidence.training.include_state is False
    ):
        # Some models write any state that they are given into their prompt.
        chosen = replace(chosen, spec=replace(chosen.spec, state=()))
        origins["state"] = " (include_state is false in the checkpoint's config.yaml)"

    if dialect in chosen.resize_by_dialect:
        chosen = replace(chosen, resize=chosen.resize_by_dialect[dialect])
        origins["images"] = " (as this server's own client does)"
    if chosen.family == "starvla" and chosen.schedule.rows is None and evidence.training.chunk_rows:
        schedule = replace(chosen.schedule, rows=evidence.training.chunk_rows, allow_shorter=True)
        chosen = replace(chosen, schedule=schedule)
        origins["rows"] = f" (from {evidence.rows_origin})"
    is_settled = evidence.server_unnormalizes
    if norm_mode is not None and (evidence.checkpoint is None or (is_settled and not chosen.normalize_state)):
        raise ConfigError(
            "--norm-mode applies only to normalised actions, with the statistics from --checkpoint. "
            "Leave it out if the server un-normalises, as openpi's and generation 3 of StarVLA's do, "
            "and as `robotrial serve` does when it has the statistics."
        )
    normalizers = _normalizers(chosen, normalization, key, evidence)
    sent_key = None if dialect in CHOOSE_OWN_STATISTICS else key
    return Conventions(env, chosen, sent_key, *normalizers, origins, is_settled)


def _refuse_mismatches(preset: Preset, declared: Spec | None, env: Spec, evidence: Evidence) -> None:
    found = unconvertible(preset, env)
    remedy = ""
    size, mixture = evidence.training.image_size, evidence.mixture
    shown_size = preset.spec.image_size or env.image_size
    if preset.spec.cameras and size and shown_size and size != shown_size:
        found.append(
            f"image_size: the policy would be shown {shown_size}, but {evidence.size_origin} says {size}"
        )
        if declared is None and mixture and mixture.preset:
            remedy = "Leave out --preset to follow how the model was trained."
    if declared is not None:
        if preset.name and not preset.overrule and (contradicted := contradictions(declared, preset)):
            found += contradicted
            remedy = "Leave out --preset: this policy declares its own conventions."
            if preset.name not in preset_names():
                remedy += " If it declares them wrongly, add `overrule: true` to the preset."
    else:
        if preset.family and evidence.family and preset.family != evidence.family:
            found.append(f"server: the preset is for {preset.family}, but the server is {evidence.family}'s")
        if preset.name in preset_names() and mixture and preset.name not in mixture.presets:
            needs = f"needs {' or '.join(mixture.presets)}" if mixture.presets else "has no preset"
            found.append(f"training data: {evidence.mix_origin} is from {mixture.origin}, and {needs}")
    if found:
        if not remedy and preset.name:
            remedy = (
                f"Check the model, or choose another --preset: {', '.join(evidence.fitting_presets(env))}."
            )
        remedy = remedy or "Use a policy that was made for this environment."
        subject = f"With preset {preset.name}, conventions" if preset.name else "Conventions"
        raise ConfigError("\n".join([f"{subject} do not match:", *(f"  {line}" for line in found), remedy]))


def _normalizers(
    preset: Preset, normalization: Normalization, key: str | None, evidence: Evidence
) -> tuple[Normalizer | None, Normalizer | None]:
    """For actions and for the state; None where none is needed."""
    checkpoint, dialect, mode = evidence.checkpoint, evidence.dialect, normalization.mode
    if checkpoint is None or key is None:
        if dialect in _SENDS_ONLY_NORMALIZED:
            reason = "StarVLA servers of generations 1 and 2 send normalised actions"
        elif preset.normalize_state:
            reason = f"Preset {preset.name} normalises the state"
        else:
            return None, None
        raise ConfigError(
            f"{reason}, so the training statistics are needed. "
            "Pass --checkpoint with the model's run folder, or its dataset_statistics.json."
        )
    is_final = dialect in CHOOSE_OWN_STATISTICS or (evidence.server_unnormalizes and mode is None)
    if is_final and not preset.normalize_state:
        return None, None
    width, state_width = len(preset.spec.action.names), len(preset.spec.state)
    if mode is None:
        raise UnsettledError(
            "A checkpoint does not record how its actions were normalised, and neither its data_mix nor the "
            f"preset tells. Pass --norm-mode with one of: {', '.join(MODE_FIELDS)}. "
            "(openpi uses mean_std for pi0 and q99 for its other models.)",
            "norm_mode",
            next((each for each in MODE_FIELDS if _has(checkpoint, key, each, width)), None),
        )
    if dialect in (None, "robotrial"):  # A model plays the same episodes whether or not it is served.
        actions = evidence.served_normalizer(preset, key, mode, width)
    else:
        actions = Normalizer(normalization, checkpoint.statistics(key, "action", mode, width), width)
    if not preset.normalize_state:
        return actions, None
    statistics = checkpoint.statistics(key, "state", mode, state_width)
    return actions, Normalizer(Normalization(actions.normalization.rule, mode), statistics, state_width)


def _has(checkpoint: Checkpoint, key: str, mode: NormMode, width: int) -> bool:
    try:
        checkpoint.statistics(key, "action", mode, width)
    except ConfigError:
        return False
    return True
