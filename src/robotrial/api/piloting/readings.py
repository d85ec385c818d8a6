"""Checking the images, depth and state that a user's loop hands over."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.core.spec import Spec

Images = Mapping[str, Any] | Sequence[Any] | np.ndarray
"""By camera name, or in the environment's order, or one alone. Each is an array or a PIL image."""


def read_images(images: Images, cameras: tuple[str, ...], wanted: tuple[str, ...]) -> dict[str, np.ndarray]:
    """The `wanted` of the environment's `cameras`, as (H, W, 3) uint8 arrays that may be the caller's own."""
    if not wanted:
        return {}
    if not isinstance(images, Mapping):
        given = list(images) if isinstance(images, Sequence) or np.ndim(images) == 4 else [images]
        if len(given) != len(cameras):
            raise ConfigError(f"There are {len(given)} images. Give one for each of: {', '.join(cameras)}.")
        images = dict(zip(cameras, given, strict=True))
    if missing := [camera for camera in wanted if camera not in images]:
        others = ", ".join(map(str, images)) or "nothing"
        raise ConfigError(
            f"There is no image for {', '.join(missing)}, only for {others}. "
            f"Use those names, or give a list in the order {', '.join(cameras)}."
        )
    return {camera: _picture(images[camera], camera) for camera in wanted}


def _picture(image: Any, camera: str) -> np.ndarray:
    picture = np.asarray(image)
    if picture.dtype != np.uint8 or picture.shape[2:] not in ((3,), (4,)) or not picture.size:
        raise ConfigError(
            f"The image for {camera} is {picture.shape} {picture.dtype}. "
            "Give (height, width, 3) RGB or (height, width, 4) RGBA, as uint8 from 0 to 255."
        )
    return picture[..., :3]


def read_depth(depth_m: Mapping[str, Any], wanted: tuple[str, ...]) -> dict[str, np.ndarray]:
    """New (H, W) float32 arrays. Whole numbers are refused, since their unit cannot be told."""
    if not isinstance(depth_m, Mapping):
        raise ConfigError(f"depth_m is a {type(depth_m).__name__}. Give a dict of arrays, by camera.")
    maps = {camera: np.asarray(depth_m.get(camera)) for camera in wanted}
    for camera, depth in maps.items():
        if depth.ndim != 2 or depth.dtype.kind != "f" or not depth.size:
            found = f"is {depth.shape} {depth.dtype}" if camera in depth_m else "is missing"
            raise ConfigError(
                f"The depth for {camera} {found}. Pass depth_m, with (height, width) floats in metres for "
                f"each of: {', '.join(wanted)}."
            )
    return {camera: depth.astype(np.float32) for camera, depth in maps.items()}


def read_state(state: Any, env: Spec) -> np.ndarray:
    """A new (S,) float64 array, from values in the environment's order or by name."""
    try:
        values = [state[name] for name in env.state] if isinstance(state, Mapping) else state
        array = np.array(values, np.float64).ravel()
    except KeyError as error:
        problem = f"has no {error}"
    except (TypeError, ValueError):
        problem = "is not a flat list of numbers"
    else:
        if len(array) == len(env.state) and np.isfinite(array).all():
            return array
        problem = f"has {len(array)} values" if len(array) != len(env.state) else "holds NaN or infinity"
    raise ConfigError(
        f"The state {'is missing' if state is None else problem}. "
        f"Give {len(env.state)} finite numbers: {', '.join(env.state)}."
    )
