"""Demonstrations as a preset's policy would see and answer them, so that fine-tuning and scoring agree."""

from dataclasses import dataclass, replace

import numpy as np

from robotrial.actions.conventions import Conventions, resolve_conventions
from robotrial.actions.presets import Preset
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from robotrial.core.spec import Spec


@dataclass(frozen=True)
class Translation:
    """Resizing and normalising are left to the trainer, and a state is recorded even if it is not shown."""

    conventions: Conventions

    @classmethod
    def of(cls, preset: Preset, env: Spec) -> "Translation":
        spec = replace(preset.spec, image_size=env.image_size, state=preset.spec.state or env.state)
        conventions = resolve_conventions(
            env, preset=replace(preset, spec=spec, crop=1, normalize_state=False)
        )
        is_plain = not preset.acts_on_state and preset.action_scale == 1
        if not (is_plain and spec.action.names == env.action.names):
            raise ConfigError(
                f"{preset.name} changes actions in more than the gripper, which collect cannot undo. "
                "Leave out --preset."
            )
        return cls(conventions)

    @property
    def spec(self) -> Spec:
        return self.conventions.spec

    def __call__(self, observation: Observation, action: np.ndarray) -> tuple[Observation, np.ndarray]:
        action = action.copy()
        for ours, theirs in zip(self.conventions.env.action.grippers, self.spec.action.grippers, strict=True):
            closedness = (action[ours.column] - ours.open) / (ours.closed - ours.open)
            action[theirs.column] = theirs.open + closedness * (theirs.closed - theirs.open)
        return self.conventions.prepare(observation), action
