"""Which of a dataset's pictures a LeRobot policy is shown: under what keys, and at what size."""

from collections.abc import Mapping
from typing import Any

from robotrial.core.errors import ConfigError
from robotrial.data.schema import Schema
from robotrial.models.checkpoints import is_depth_key
from robotrial.training.data import choose_pictures
from robotrial.training.pretrained import map_cameras
from robotrial.training.settings import Settings


class Pictures:
    """`slots` has the model's key for each of `keys`. `pretrained` are the weights' own input features."""

    def __init__(
        self,
        settings: Settings,
        schema: Schema,
        pretrained: Mapping[str, Any],
        use_depth: bool,
        resolution: Any,
    ) -> None:
        self._choice, self._schema, self.notes = settings.dataset, schema, list[str]()
        slots = [key for key, each in pretrained.items() if each["type"] == "VISUAL" and "empty_" not in key]
        self.keys = self._choose_pictures(use_depth, slots)
        self.slots = self._choose_slots(self.keys, slots)
        self.size = self._choose_size(settings.policy_name, resolution)

    def _choose_pictures(self, use_depth: bool, slots: list[str]) -> tuple[str, ...]:
        if slots and self._choice.use_depth is None:
            if use_depth and not any(map(is_depth_key, slots)):
                self.notes.append("use_depth has no effect: the pretrained weights have no slot for depth.")
            use_depth = any(map(is_depth_key, slots))
        pictures = choose_pictures(self._schema, self._choice.cameras, use_depth)
        if use_depth:
            has_depth = pictures != choose_pictures(self._schema, self._choice.cameras, False)
            self.notes.append(
                "Depth is shown as further pictures, in grey, and has no backbone of its own."
                if has_depth
                else "use_depth has no effect: the dataset has no depth."
            )
        return pictures

    def _choose_slots(self, pictures: tuple[str, ...], slots: list[str]) -> dict[str, str]:
        """The model's key for each picture. A slot that none takes is left out: it would only be masked."""
        given = self._choice.rename_map
        if not slots:
            if given:
                raise ConfigError("dataset.rename_map is for the cameras of pretrained weights. Remove it.")
            return {key: key for key in pictures}
        chosen = map_cameras(pictures, slots, given)
        if renamed := [f"{key} as {slot}" for key, slot in chosen.items() if key != slot]:
            self.notes.append(f"The weights are shown {', '.join(renamed)}. dataset.rename_map changes that.")
        return chosen

    def _choose_size(self, policy_name: str, resolution: Any) -> tuple[int, int] | None:
        sizes = {self._schema.features[key].size for key in self.keys}
        if self._choice.image_size or not sizes:
            return self._choice.image_size
        if len(sizes) > 1:
            raise ConfigError(f"The cameras have the sizes {sorted(sizes)}. Give one as dataset.image_size.")
        height, width = sizes.pop()
        # Pixels that the model would throw away need not be cached.
        scale = 1.0
        if policy_name in ("pi0", "pi05", "pi0_fast"):
            scale = min(scale, min(resolution or (224,)) / max(height, width))
        return round(height * scale), round(width * scale)
