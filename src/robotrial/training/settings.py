"""A training job's settings: Kuavo's YAML and `key=value` overrides, with LeRobot's spellings accepted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from yaml import ScalarNode

from robotrial.core.errors import ConfigError
from robotrial.core.hydra_yaml import HydraConfig
from robotrial.core.spec import MAX_IMAGE_SIDE
from robotrial.core.typed_yaml import YamlReader, is_null

COMPACT = "compact"
WITHOUT_EFFECT = {
    "num_workers": "samples come from a cache, and need no workers",
    "ema_power": "weights are not averaged, as in Kuavo's own trainer",
    "gpu_ids": "choose one GPU with training.device, or several with `accelerate launch --gpu_ids`",
    "use_wandb": "curves go into the run folder",
    "wandb": "curves go into the run folder",
    "checkpoint_save_freq_steps": "the state is saved after each epoch, and every ten minutes",
}
"""Kuavo's `training` keys that are accepted and change nothing, with the reason."""

_SPELLINGS = {
    "policy": "policy_name",
    "policy.type": "policy_name",
    "policy.path": "policy.pretrained_path",
    "policy.device": "training.device",
    "dataset": "dataset.root",
    "root": "dataset.root",
    "repoid": "dataset.repo_id",
    "rename_map": "dataset.rename_map",
    "output_dir": "training.output_directory",
    "steps": "training.max_training_step",
    **{name: f"training.{name}" for name in ("batch_size", "seed", "resume", "log_freq", "num_workers")},
}
_METHOD_OF_A_POLICY = re.compile(r"(act|diffusion|pi05|pi0)([_-].*)?", re.IGNORECASE)
_FOLDER_NAME = re.compile(r'(?!\.+$)[^\\/:*?"<>|\x00-\x1f]{1,200}')


@dataclass(frozen=True)
class Transform:
    weight: float = 1.0
    type: str = "Identity"
    kwargs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Augmentation:
    """Each sample's colour pictures get `max_num_transforms` of `tfs`, drawn by weight."""

    enable: bool = False
    max_num_transforms: int = 3
    random_order: bool = False
    tfs: dict[str, Transform] = field(default_factory=dict)


@dataclass(frozen=True)
class DatasetChoice:
    """`held_out` is a share of the episodes. `include_harmful` names the harms that may be learned."""

    root: str | None = None
    repo_id: str | None = None
    episodes: tuple[int, ...] | None = None
    held_out: float = 0.05
    include_harmful: tuple[str, ...] = ()
    cameras: tuple[str, ...] | None = None
    use_depth: bool | None = None
    image_size: tuple[int, int] | None = None
    rename_map: dict[str, str] = field(default_factory=dict)
    cache_gb: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.held_out < 1:
            raise ConfigError(
                f"held_out is {self.held_out}. Give a share of the episodes, from 0 to below 1."
            )
        if self.image_size and not 1 <= min(self.image_size) <= max(self.image_size) <= MAX_IMAGE_SIDE:
            raise ConfigError(f"image_size is {self.image_size}. Give sides from 1 to {MAX_IMAGE_SIDE}.")


@dataclass(frozen=True)
class Training:
    """Training ends at the first of its three limits. A `batch_size` is for each process."""

    output_directory: str | None = None
    seed: int = 0
    device: str | None = None
    max_epoch: int | None = None
    max_training_step: int | None = None
    max_minutes: float | None = None
    batch_size: int | None = None
    accumulation_steps: int = 1
    drop_last: bool = False
    scheduler_name: str | None = None
    scheduler_warmup_steps: int | None = None
    RGB_Augmenter: Augmentation = field(default_factory=Augmentation)
    save_freq_epoch: int = 10
    log_freq: int = 10
    resume: bool = False
    resume_timestamp: str | None = None
    eval_on: str | None = None
    eval_episodes: int = 20
    eval_max_steps: int | None = None
    eval_seed: int = 1000
    num_workers: int | None = None
    ema_power: float | None = None
    gpu_ids: Any = None
    use_wandb: bool | None = None
    wandb: Any = None
    checkpoint_save_freq_steps: int | None = None

    def __post_init__(self) -> None:
        from_zero = ("seed", "eval_seed", "scheduler_warmup_steps", "num_workers", "ema_power")
        for name, value in vars(self).items():
            if type(value) in (int, float) and (value < 0 if name in from_zero else value <= 0):
                raise ConfigError(
                    f"{name} is {value}. Give {'0 or more' if name in from_zero else 'more than 0'}."
                )


@dataclass(frozen=True)
class Settings:
    """`policy` holds the model's own fields. As `read_settings` returns them, every name is filled in."""

    task: str = ""
    method: str = ""
    timestamp: str | None = None
    policy_name: str = ""
    policy: dict[str, Any] = field(default_factory=dict)
    dataset: DatasetChoice = field(default_factory=DatasetChoice)
    training: Training = field(default_factory=Training)
    root: str | None = None
    repoid: str | None = None
    pretrained_path: str | None = None

    @property
    def runs_folder(self) -> Path:
        folder = self.training.output_directory or Path("outputs", "train", self.task, self.method)
        return Path(folder).expanduser().absolute()

    def without_effect(self) -> list[str]:
        return [
            f"training.{name} has no effect: {reason}."
            for name, reason in WITHOUT_EFFECT.items()
            if getattr(self.training, name)
        ]


def read_settings(file: Path | None = None, overrides: Sequence[str] = ()) -> Settings:
    config = HydraConfig(file, [*_bare_policy(file), *map(_respelled, overrides)])
    given = config.load(Settings)
    dataset = replace(
        given.dataset, root=given.dataset.root or given.root, repo_id=given.dataset.repo_id or given.repoid
    )
    if not (source := dataset.root or dataset.repo_id):
        raise ConfigError("There is nothing to train on. Pass --dataset with a LeRobot dataset's folder.")
    policy = ({"pretrained_path": given.pretrained_path} if given.pretrained_path else {}) | given.policy
    # `--method act` alone must not fill a folder called act with another kind of policy.
    implied = _METHOD_OF_A_POLICY.fullmatch(given.method)
    typed = policy.pop("type", None)
    policy_name = str(given.policy_name or typed or (implied[1] if implied else COMPACT)).lower()
    settings = replace(
        given,
        task=given.task or Path(source).expanduser().resolve().name,
        method=given.method or policy_name,
        policy_name=policy_name,
        policy=policy,
        dataset=dataset,
        root=None,
        repoid=None,
        pretrained_path=None,
    )
    for name in ("task", "method", "timestamp"):
        if (value := getattr(settings, name)) is not None and not _FOLDER_NAME.fullmatch(value):
            with config.blame(name):
                raise ConfigError(f"{value!r:.80} cannot name a folder. Use letters, digits, _ and -.")
    return settings


def _respelled(override: str) -> str:
    """`--policy.type=act`, as LeRobot writes it, and `policy=act` both become `policy_name=act`."""
    key, equals, value = override.removeprefix("--").partition("=")
    return _SPELLINGS.get(key, key) + equals + value


def _bare_policy(file: Path | None) -> list[str]:
    """The overrides that make room for `policy.*`, in a file that says `policy: act`."""
    reader = file and YamlReader(file)
    node = reader.entries(reader.root, "").get("policy") if reader else None
    if isinstance(node, ScalarNode):
        return ["~policy"] + ([] if is_null(node) else [f"policy_name={node.value}"])
    return []
