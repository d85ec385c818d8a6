"""Kuavo's `RGB_Augmenter`. Its own four transforms are here; any other is LeRobot's or torchvision's.

Each sample draws for itself, and the steps of its history share the draw.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from robotrial.core.imports import blaming
from robotrial.training.settings import Augmentation, Transform

Change = Callable[[Any], Any]
"""Of one sample's (T, 3, H, W) pictures, from 0 to 1. The result is new."""


def _mask(mask_size: Sequence[float] = (0.1, 0.1)) -> Change:
    def change(pictures: Any) -> Any:
        sides = pictures.shape[-2:]
        height, width = (int(share * side) for share, side in zip(mask_size, sides, strict=True))
        top, left = (
            int(torch.randint(sides[0] - height + 1, ())),
            int(torch.randint(sides[1] - width + 1, ())),
        )
        return _blanked(pictures, slice(top, top + height), slice(left, left + width))

    return change


def _border_cut(cut_ratio: float = 0.1) -> Change:
    def change(pictures: Any) -> Any:
        axis, is_far = divmod(int(torch.randint(4, ())), 2)
        side = pictures.shape[axis - 2]
        strip = slice(side - int(side * cut_ratio), side) if is_far else slice(int(side * cut_ratio))
        return _blanked(pictures, *((slice(None), strip) if axis else (strip, slice(None))))

    return change


def _blanked(pictures: Any, rows: slice, columns: slice) -> Any:
    pictures = pictures.clone()
    pictures[..., rows, columns] = 0
    return pictures


def _noise(mean: float = 0.0, std: float = 0.1) -> Change:
    """On the scale of 0 to 1. LeRobot's transform of this name counts to 255."""
    return lambda pictures: (pictures + mean + std * torch.randn_like(pictures)).clamp(0, 1)


def _gamma(gamma: Sequence[float] = (0.8, 1.2)) -> Change:
    return lambda pictures: pictures ** torch.empty(()).uniform_(*gamma).item()


_KUAVO: dict[str, Callable[..., Change]] = {
    "RandomMask": _mask,
    "RandomBorderCutout": _border_cut,
    "GaussianNoise": _noise,
    "GammaCorrection": _gamma,
}


class Augmenter:
    def __init__(self, settings: Augmentation) -> None:
        used = {name: each for name, each in settings.tfs.items() if settings.enable and each.weight > 0}
        self._changes = [_make_change(name, each) for name, each in used.items()]
        self._weights = torch.tensor([float(each.weight) for each in used.values()])
        self._count, self._in_order = min(settings.max_num_transforms, len(used)), not settings.random_order

    def __call__(self, pictures: Any) -> Any:
        """(B, [T,] 3, H, W) floats from 0 to 1, which are changed in place."""
        for sample in pictures if self._count > 0 else ():
            frames = sample.view(-1, *sample.shape[-3:])
            chosen = torch.multinomial(self._weights, self._count).tolist()
            for index in sorted(chosen) if self._in_order else chosen:
                frames.copy_(self._changes[index](frames))
        return pictures


def _make_change(name: str, transform: Transform) -> Change:
    """It is tried once, so that a bad one stops the job before it starts."""
    with blaming(f"training.RGB_Augmenter.tfs.{name} cannot be used"):
        if transform.type in _KUAVO:
            change = _KUAVO[transform.type](**transform.kwargs)
        else:
            from lerobot.transforms import ImageTransformConfig, make_batched_transform_from_config

            batched = make_batched_transform_from_config(ImageTransformConfig(**vars(transform)))
            change = lambda pictures: batched(pictures[None])[0]  # noqa: E731
        trial = torch.full((1, 3, 64, 64), 0.5)
        trial.copy_(change(trial))
    return change
