"""Any LeRobot policy as a Trainable: its own model, processors, optimiser and schedule."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import torch

from robotrial.core.errors import ConfigError
from robotrial.core.imports import blaming
from robotrial.data.names import ACTION, STATE
from robotrial.data.samples import Batch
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
from robotrial.training.data import TrainingData, View
from robotrial.training.lerobot_config import read_policy
from robotrial.training.lerobot_pictures import Pictures
from robotrial.training.lerobot_statistics import statistics_of
from robotrial.training.pretrained import find_pretrained
from robotrial.training.settings import Settings
from robotrial.training.trainable import Schedule, Trainable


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
        pretrained, resolution = base.get("input_features") or {}, values.get("image_resolution")
        pictures = Pictures(settings, schema, pretrained, choice.use_depth, resolution)
        self._slots, size = pictures.slots, pictures.size
        self.notes += pictures.notes
        self._config = config = make_config(config_class, values | self._features(size), "policy")
        if hasattr(config, "action_feature_names"):
            config.action_feature_names = list(schema.features[ACTION].names or ()) or None
        with blaming(f"LeRobot's {name} cannot learn from these features"):
            config.validate_features()
        histories = ("reward", "image_observation", "state_observation")
        if needed := [each for each in histories if getattr(config, f"{each}_delta_indices", None)]:
            raise ConfigError(f"This {name} has {needed[0]}_delta_indices, which only `lerobot-train` feeds.")
        self.view = View(
            pictures.keys,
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

        config, statistics = self._config, statistics_of(data.learned, self._config, self._slots.values())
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

    def optimizer(self) -> Any:
        preset = self._config.get_optimizer_preset()
        if getattr(preset, "fused", False) is None:
            preset.fused = True  # The same update, in a quarter of the time.
        optimizer = preset.build(self._model.policy.get_optim_params())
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
