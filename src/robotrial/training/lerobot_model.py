"""Any LeRobot policy as a Trainable: its own model, processors, optimiser and schedule."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import torch

from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming
from robotrial.data.names import ACTION, STATE
from robotrial.data.samples import Batch, Samples
from robotrial.data.schema import Schema
from robotrial.models.checkpoints import is_depth_key
from robotrial.models.lerobot.building import (
    load_policy,
    make_config,
    make_policy,
    policy_classes,
    read_config,
)
from robotrial.models.lerobot.kuavo import KUAVO_TYPES
from robotrial.models.lerobot.players import Model
from robotrial.models.lerobot.tensors import as_tensors
from robotrial.training.augmentation import Augmenter
from robotrial.training.data import TrainingData, View, choose_pictures
from robotrial.training.lerobot_config import read_policy
from robotrial.training.pretrained import find_pretrained, map_cameras
from robotrial.training.settings import Settings
from robotrial.training.statistics import column_statistics
from robotrial.training.trainable import Schedule, Trainable

_PICTURE_STATISTICS = {
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),  # ImageNet's, as in LeRobot's trainer.
    **dict.fromkeys(("min", "q01", "q10"), (0, 0, 0)),
    **dict.fromkeys(("max", "q99", "q90"), (1, 1, 1)),
}
_MAX_CHUNKS_FOR_STATISTICS = 20_000


class LeRobotModel(Trainable):
    default_epochs, default_batch_size = 500, 32  # Kuavo's.

    def __init__(self, settings: Settings, schema: Schema, device: str) -> None:
        super().__init__(settings, schema, device)
        name, choice = settings.policy_name, read_policy(settings)
        if name in KUAVO_TYPES:
            raise ConfigError(f"{name} is trained by Kuavo's own script. Use policy={name[7:]} here.")
        self.notes += choice.notes
        config_class, self._policy_class = policy_classes(name)
        revision = choice.values.get("pretrained_revision")
        self._weights = find_pretrained(choice.pretrained, revision) if choice.pretrained else None
        base = self._base_values(config_class)
        modes = base.get("normalization_mapping", {}) | choice.values["normalization_mapping"]
        values = (
            base | choice.values | {"normalization_mapping": modes, "device": device, "push_to_hub": False}
        )
        features = base.get("input_features") or {}
        slots = [key for key, each in features.items() if each["type"] == "VISUAL" and "empty_" not in key]
        pictures = self._choose_pictures(choice.use_depth, slots)
        self._slots = self._choose_slots(pictures, slots)
        size = self._choose_size(pictures, values.get("image_resolution"))
        self._config = config = make_config(config_class, values | self._features(size), "policy")
        if hasattr(config, "action_feature_names"):
            config.action_feature_names = list(schema.features[ACTION].names or ()) or None
        with blaming(f"LeRobot's {name} cannot learn from these features"):
            config.validate_features()
        histories = ("reward", "image_observation", "state_observation")
        if needed := [each for each in histories if getattr(config, f"{each}_delta_indices", None)]:
            raise ConfigError(f"This {name} has {needed[0]}_delta_indices, which only `lerobot-train` feeds.")
        self.view = View(
            pictures,
            action_steps=config.action_delta_indices or (0,),
            image_size=size,
            observation_steps=config.observation_delta_indices,
            drop_last_frames=getattr(config, "drop_n_last_frames", 0),
        )
        self.max_gradient_norm = config.get_optimizer_preset().grad_clip_norm
        self._augment = Augmenter(settings.training.RGB_Augmenter)
        self._schedule_preset = self._choose_schedule()

    def _base_values(self, config_class: Any) -> dict[str, Any]:
        if self._weights is None:
            if self.settings.policy_name not in ("act", "diffusion"):
                self.notes.append("There is no policy.pretrained_path, so the policy starts from scratch.")
            default = next(
                (each for each in fields(config_class) if each.name == "normalization_mapping"), None
            )
            modes = default.default_factory() if default and callable(default.default_factory) else {}
            return {"normalization_mapping": {kind: mode.value for kind, mode in modes.items()}}
        values = read_config(self._weights)
        if values["type"] != self.settings.policy_name:
            raise ConfigError(f"{self._weights} holds a {values['type']}, not a {self.settings.policy_name}.")
        if "text_tokenizer_name" in values and (self._weights / "tokenizer").is_dir():
            values["text_tokenizer_name"] = str(self._weights / "tokenizer")
        self.notes.append(f"Fine-tuning the weights in {self._weights}.")
        return values

    def _choose_pictures(self, use_depth: bool, slots: list[str]) -> tuple[str, ...]:
        if slots and self.settings.dataset.use_depth is None:
            if use_depth and not any(map(is_depth_key, slots)):
                self.notes.append("use_depth has no effect: the pretrained weights have no slot for depth.")
            use_depth = any(map(is_depth_key, slots))
        pictures = choose_pictures(self.schema, self.settings.dataset.cameras, use_depth)
        if use_depth:
            has_depth = pictures != choose_pictures(self.schema, self.settings.dataset.cameras, False)
            self.notes.append(
                "Depth is shown as further pictures, in grey, and has no backbone of its own."
                if has_depth
                else "use_depth has no effect: the dataset has no depth."
            )
        return pictures

    def _choose_slots(self, pictures: tuple[str, ...], slots: list[str]) -> dict[str, str]:
        """The model's key for each picture. A slot that none takes is left out: it would only be masked."""
        given = self.settings.dataset.rename_map
        if not slots:
            if given:
                raise ConfigError("dataset.rename_map is for the cameras of pretrained weights. Remove it.")
            return {key: key for key in pictures}
        chosen = map_cameras(pictures, slots, given)
        if renamed := [f"{key} as {slot}" for key, slot in chosen.items() if key != slot]:
            self.notes.append(f"The weights are shown {', '.join(renamed)}. dataset.rename_map changes that.")
        return chosen

    def _choose_size(self, pictures: tuple[str, ...], resolution: Any) -> tuple[int, int] | None:
        sizes = {self.schema.features[key].size for key in pictures}
        if self.settings.dataset.image_size or not sizes:
            return self.settings.dataset.image_size
        if len(sizes) > 1:
            raise ConfigError(f"The cameras have the sizes {sorted(sizes)}. Give one as dataset.image_size.")
        height, width = sizes.pop()
        # Pixels that the model would throw away need not be cached.
        scale = 1.0
        if self.settings.policy_name in ("pi0", "pi05", "pi0_fast"):
            scale = min(scale, min(resolution or (224,)) / max(height, width))
        return round(height * scale), round(width * scale)

    def _features(self, size: tuple[int, int] | None) -> dict[str, Any]:
        features = self.schema.features
        inputs = {STATE: {"type": "STATE", "shape": features[STATE].shape}} if STATE in features else {}
        inputs |= {slot: {"type": "VISUAL", "shape": (3, *(size or ()))} for slot in self._slots.values()}
        outputs = {ACTION: {"type": "ACTION", "shape": features[ACTION].shape}}
        return {"input_features": inputs, "output_features": outputs}

    def _choose_schedule(self) -> Any:
        """As in Kuavo's trainer, `training.scheduler_*` is for a policy that has no schedule of its own."""
        from lerobot.optim.schedulers import DiffuserSchedulerConfig

        training, preset = self.settings.training, self._config.get_scheduler_preset()
        if training.scheduler_name is None and training.scheduler_warmup_steps is None:
            return preset
        if preset is not None:
            self.notes.append("training.scheduler_* has no effect: this policy's own are policy.scheduler_*.")
            return preset
        preset = DiffuserSchedulerConfig(
            name=training.scheduler_name or "cosine", num_warmup_steps=training.scheduler_warmup_steps or 0
        )
        with blaming("training.scheduler_name cannot be used"):
            preset.build(torch.optim.SGD([torch.zeros(1)]), 1)
        return preset

    def build(self, data: TrainingData) -> Any:
        from lerobot.policies.factory import make_pre_post_processors

        config, statistics = self._config, self._statistics(data.learned)
        with blaming(f"LeRobot could not build the processors of {config.type}"):
            preprocessor, postprocessor = make_pre_post_processors(config, dataset_stats=statistics)
        if renamed := {key: slot for key, slot in self._slots.items() if key != slot}:
            next(step for step in preprocessor.steps if hasattr(step, "rename_map")).rename_map = renamed
        if self._weights:
            policy = load_policy(self._policy_class, config, self._weights, dataset_stats=statistics)
        else:
            policy = make_policy(self._policy_class, config, dataset_stats=statistics)
        self._model = Model(policy, preprocessor, postprocessor, self.view.pictures)
        return policy

    def _statistics(self, frames: Samples) -> dict[str, dict[str, Any]]:
        values = {key: frames.values[key] for key in (STATE, ACTION) if key in self.schema.features}
        if getattr(self._config, "use_relative_actions", False):
            values[ACTION] = self._relative_actions(values[STATE], values[ACTION], frames.remaining)
        statistics = {key: column_statistics(columns) for key, columns in values.items()}
        picture = {
            name: np.array(each, np.float32)[:, None, None] for name, each in _PICTURE_STATISTICS.items()
        }
        statistics |= dict.fromkeys(self._slots.values(), picture)
        return {
            key: {name: torch.tensor(each) for name, each in found.items()}
            for key, found in statistics.items()
        }

    def _relative_actions(self, states: np.ndarray, actions: np.ndarray, remaining: np.ndarray) -> np.ndarray:
        """The rows of chunks, as LeRobot's processor turns them into offsets from each chunk's state."""
        from lerobot.processor import RelativeActionsProcessorStep, TransitionKey

        config = self._config
        starts = np.arange(len(states))[:: 1 + len(states) // _MAX_CHUNKS_FOR_STATISTICS, None]
        offsets = np.array(self.view.action_steps)
        is_real = offsets <= remaining[starts]
        step = RelativeActionsProcessorStep(True, config.relative_exclude_joints, config.action_feature_names)
        transition = {
            TransitionKey.OBSERVATION: {STATE: torch.from_numpy(states[starts[:, 0]])},
            TransitionKey.ACTION: torch.from_numpy(actions[starts + offsets * is_real]),
        }
        return step(transition)[TransitionKey.ACTION].numpy()[is_real]

    def optimizer(self) -> Any:
        optimizer = self._config.get_optimizer_preset().build(self._model.policy.get_optim_params())
        if not isinstance(optimizer, torch.optim.Optimizer):
            raise ConfigError(f"{self._config.type} has several optimisers, which only `lerobot-train` runs.")
        self._groups = [
            {key: each[key] for key in each.keys() - {"params"}} for each in optimizer.param_groups
        ]
        return optimizer

    def schedule(self, total_steps: int) -> Schedule:
        rates = [group["lr"] for group in self._groups]
        if self._schedule_preset is None:
            return lambda step: rates
        stand_in = torch.optim.SGD([{**group, "params": [torch.zeros(1)]} for group in self._groups])
        factors = self._schedule_preset.build(stand_in, total_steps).lr_lambdas
        return lambda step: [rate * factor(step) for rate, factor in zip(rates, factors, strict=True)]

    def loss(self, batch: Batch) -> Any:
        tensors = as_tensors(batch, self.view.pictures, self.device)
        for key in self.view.pictures:
            if not is_depth_key(key):
                self._augment(tensors[key])
        device_type = torch.device(self.device).type
        with torch.autocast(device_type, torch.bfloat16, self._config.use_amp and device_type == "cuda"):
            return self._model.policy(self._model.preprocessor(tensors))[0]

    def predict(self, batch: Batch) -> np.ndarray:
        model, steps = self._model, self.view.observation_steps
        seen = {key: batch[key] for key in (*self.view.pictures, STATE) if key in batch}
        tensors, task = as_tensors(seen, self.view.pictures, self.device), {"task": batch["task"]}
        if steps is None or list(steps) == [0] or not hasattr(model.policy, "_queues"):
            model.policy.reset()
            return model.finish(model.chunk(model.preprocessor(tensors | task)))
        history = [{key: each[:, age] for key, each in tensors.items()} | task for age in range(len(steps))]
        return model.finish(model.chunk_after([model.preprocessor(each) for each in history]))

    def save(self, folder: Path) -> None:
        self._model.policy.save_pretrained(folder)
        self.save_in_run(folder)

    def save_in_run(self, run: Path) -> None:
        """Kuavo's deployment looks for the processors here, and LeRobot beside the weights."""
        self._model.preprocessor.save_pretrained(run)
        self._model.postprocessor.save_pretrained(run)
