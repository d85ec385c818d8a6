"""Choosing the preset, the statistics' key and the mode from what is known, with where each came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from robotrial.actions.checkpoint import Checkpoint, Training, read_checkpoint
from robotrial.actions.matching import contradictions, unconvertible
from robotrial.actions.mixtures import find_mixture
from robotrial.actions.normalization import MODE_FIELDS, Normalization, Normalizer, NormMode
from robotrial.actions.presets import Preset, PresetSource, get_preset, preset_names
from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.spec import Spec

CHOOSE_OWN_STATISTICS = ("openpi", "vla-eval")
_MODE_NAMES: dict[str, NormMode] = {**{mode: mode for mode in MODE_FIELDS}, "quantile": "q99"}
_GENERATION = re.compile(r"-\d$")
_Positive = Annotated[int, msgspec.Meta(ge=1)]


class UnsettledError(ConfigError):
    """Nothing tells which value an `option` needs. Only the doctor may go on from the `guess`."""

    def __init__(self, message: str, option: str, guess: str | None) -> None:
        super().__init__(message)
        self.option, self.guess = option, guess


@dataclass(frozen=True)
class _Greeting:
    """The part of a generation 3 StarVLA greeting that bears on conventions."""

    action_chunk_size: _Positive | None = None
    available_unnorm_keys: tuple[str, ...] | None = None
    default_unnorm_key: str | None = None
    training_data_mix: str | None = None
    training_obs_image_size: tuple[_Positive, _Positive] | None = None


class Evidence:
    """What the server and the checkpoint say. Each choice is returned with its origin, in words."""

    def __init__(
        self, greeting: Mapping[str, Any] | None, dialect: str | None, checkpoint: Path | Checkpoint | None
    ) -> None:
        self.dialect = dialect
        # Our own server belongs to no family: it serves any model.
        self.family = _GENERATION.sub("", dialect) if dialect and dialect != "robotrial" else None
        self.checkpoint = (
            checkpoint if isinstance(checkpoint, Checkpoint | None) else read_checkpoint(Path(checkpoint))
        )
        try:
            # The others' greetings are free-form, so their keys mean nothing here.
            told = greeting if greeting and self.family in (None, "starvla") else {}
            known = {key: told[key] for key in _Greeting.__dataclass_fields__ if key in told}
            self._greeting = msgspec.convert(msgspec.to_builtins(known, enc_hook=_plain), _Greeting)
        except (msgspec.ValidationError, TypeError) as error:
            raise ConfigError(f"The server's greeting is unusable: {error}. Check its config.yaml.") from None
        ours = told.get("robotrial")
        served_preset = ours.get("preset") if isinstance(ours, Mapping) else None
        # Only a built-in's name is taken from a socket: a file of the user's can name code.
        self._served_preset = served_preset if served_preset in preset_names() else None

        saved = self.checkpoint.training if self.checkpoint else Training()
        served_mix = self._greeting.training_data_mix
        if served_mix and saved.data_mix and served_mix != saved.data_mix:
            raise ConfigError(
                f"The server's model was trained on data_mix {served_mix!r}, but --checkpoint on "
                f"{saved.data_mix!r}. Pass the checkpoint that is being served."
            )
        self.training = replace(
            saved,
            data_mix=served_mix or saved.data_mix,
            image_size=self._greeting.training_obs_image_size or saved.image_size,
            chunk_rows=self._greeting.action_chunk_size or saved.chunk_rows,
        )
        self.mixture = find_mixture(self.training)
        self.rows_origin = _teller(self._greeting.action_chunk_size)
        self.size_origin = _teller(self._greeting.training_obs_image_size)
        self.mix_origin = f"data_mix {self.training.data_mix!r} in {_teller(served_mix)}"

    @property
    def server_unnormalizes(self) -> bool:
        """Whether replies hold `actions`, whatever the client knows of the statistics."""
        if self.dialect == "robotrial":
            return bool(self._greeting.available_unnorm_keys)
        return self.dialect in (*CHOOSE_OWN_STATISTICS, "starvla-3")

    def choose_preset(
        self, named: PresetSource | None, declared: Spec | None, env: Spec | None
    ) -> tuple[Preset, str]:
        if named is not None:
            return get_preset(named), "from --preset"
        if self._served_preset and declared is not None:
            served = get_preset(self._served_preset)
            sized = replace(served.spec, image_size=declared.image_size)
            if not contradictions(declared, replace(served, spec=sized)):
                normalize_state = served.normalize_state and bool(declared.state)
                served = replace(served, spec=declared, normalize_state=normalize_state)
                return served, "from the server's greeting"
        if self.mixture and self.mixture.preset:
            implied = get_preset(self.mixture.preset)
            if declared is None and self.training.image_size:
                implied = replace(implied, spec=replace(implied.spec, image_size=self.training.image_size))
            if declared is None or not contradictions(declared, implied):
                return implied, f"from {self.mix_origin}"
        if declared is not None:
            normalization = self.mixture.normalization if self.mixture else Normalization()
            if self.checkpoint and self.checkpoint.family == "openpi":
                normalization = Normalization("openpi")
            # The mode is left for `choose_mode`, which says where it came from.
            return Preset(
                "", declared, normalization=replace(normalization, mode=None)
            ), "the policy declares its own spec"
        if env is not None and self.dialect is None and self.checkpoint is None:
            return Preset("", env), (
                "the policy declares nothing, so it is shown the environment's own observations "
                "and its `actions` are played as they are"
            )
        teller = "The server" if self.dialect else "The checkpoint" if self.checkpoint else "The policy"
        choices = self.mixture.presets if self.mixture else ()
        is_strange = self.training.data_mix and not choices
        mix = f", and no preset is known for {self.mix_origin}" if is_strange else ""
        choices = choices or tuple(self.fitting_presets(env))
        raise UnsettledError(
            f"{teller} does not say which cameras, flips and gripper sign the model expects{mix}. "
            f"Pass --preset with one of: {', '.join(choices)}; or a YAML file of your own.",
            "preset",
            next((name for name in choices if env and not unconvertible(get_preset(name), env)), None),
        )

    def fitting_presets(self, env: Spec | None) -> list[str]:
        """The built-in presets worth offering for this kind of server and this environment."""
        fitting = [
            preset.name
            for preset in map(get_preset, preset_names())
            if self.family in (None, preset.family) and not (env and unconvertible(preset, env))
        ]
        return fitting or list(preset_names())

    @property
    def offered_keys(self) -> dict[str, tuple[str, ...]]:
        """The datasets that have statistics, by who has them."""
        offers = {
            "the server": self._greeting.available_unnorm_keys or (),
            "the checkpoint": tuple(self.checkpoint.datasets) if self.checkpoint else (),
        }
        return {owner: keys for owner, keys in offers.items() if keys}

    def choose_key(self, named: str | None, preset: Preset | None = None) -> tuple[str | None, str]:
        """The dataset whose statistics apply. It must be known to both the server and the checkpoint."""
        offers = self.offered_keys
        key, origin = named, "--unnorm-key"
        if key is None and preset and any(preset.unnorm_key in keys for keys in offers.values()):
            key, origin = preset.unnorm_key, "the preset's"
        if key is None:
            key, origin = self._greeting.default_unnorm_key, "the server's default"
        for owner, keys in offers.items():
            if key is None and len(keys) > 1:
                raise UnsettledError(
                    f"There are statistics for several datasets in {owner}. "
                    f"Pass --unnorm-key with one of: {', '.join(keys)}.",
                    "unnorm_key",
                    next((it for it in keys if all(it in known for known in offers.values())), None),
                )
            if key is None:
                key, origin = keys[0], f"the only one in {owner}"
            if key not in keys:
                raise ConfigError(
                    f"The key {key!r} ({origin}) has no statistics in {owner}. "
                    f"Pass --unnorm-key with one of: {', '.join(keys)}."
                )
        if named is not None and not offers and self.family in CHOOSE_OWN_STATISTICS:
            raise ConfigError(f"{self.family} servers choose their own statistics. Leave out --unnorm-key.")
        return key, origin

    def choose_mode(self, named: str | None, preset: Preset) -> tuple[NormMode | None, str]:
        if named is not None:
            mode = _MODE_NAMES.get(named.lower().replace("-", "_"))
            if mode is None:
                raise unknown_name("normalisation mode", named, MODE_FIELDS)
            return mode, "--norm-mode"
        mode, trained = preset.normalization.mode, self.mixture and self.mixture.normalization.mode
        if not trained or (mode and preset.overrule):
            return mode, "the preset"
        if mode not in (None, trained) and preset.name not in preset_names():
            raise ConfigError(
                f"{preset.name} has normalization.mode {mode}, but {self.mix_origin} is trained with "
                f"{trained}. Change the file, or settle it with --norm-mode."
            )
        return trained, self.mix_origin

    def served_normalizer(self, preset: Preset, key: str, mode: NormMode, width: int) -> Normalizer:
        """What a server does with the checkpoint: StarVLA's rule, unless the model is of openpi's kind."""
        assert self.checkpoint
        statistics = self.checkpoint.statistics(key, "action", mode, width)
        normalization = self.mixture.normalization if self.mixture else preset.normalization
        if statistics.mask and not self.mixture:
            # StarVLA's server knows these columns by the robot's type. Failing that, the mask tells.
            raw = {column for column, is_scaled in enumerate(statistics.mask[:width]) if not is_scaled}
            normalization = replace(normalization, raw_columns=tuple(raw | {*normalization.raw_columns}))
        is_openpis = "openpi" in (self.checkpoint.family, normalization.rule, preset.normalization.rule)
        normalization = replace(normalization, mode=mode, rule="openpi" if is_openpis else "starvla_server")
        return Normalizer(normalization, statistics, width, as_float32=True)


def _teller(greeted: object) -> str:
    return "the server's greeting" if greeted else "the checkpoint's config.yaml"


def _plain(value: Any) -> Any:
    """A greeting may hold NumPy's scalars and arrays."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()
