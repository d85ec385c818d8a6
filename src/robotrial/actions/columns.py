"""From one side's named values to the other's: picked, reordered, or worked out from their names."""

import re

import numpy as np

from robotrial.actions.rotations import Rotation, find_rotations, from_quaternion, to_quaternion

_WAVES = {"sin": np.sin, "cos": np.cos}
_WAVE_NAME = re.compile(r"(sin|cos)\((.+)\)")


class ColumnMap:
    """Makes each `target` value from the `source` value of that name.

    `sin(name)` and `cos(name)` are made from `name`, and a rotation from the same one in another format.
    `missing` lists the names that cannot be made.
    """

    def __init__(self, source: tuple[str, ...], target: tuple[str, ...]) -> None:
        offered = find_rotations(source)
        self.rotations: list[tuple[Rotation, Rotation]] = [
            (offered[prefix], wanted)
            for prefix, wanted in find_rotations(target).items()
            if prefix in offered and not set(target[wanted.columns]) <= set(source)
        ]
        converted = {name for _, wanted in self.rotations for name in target[wanted.columns]}
        self.missing: list[str] = []
        self._picks = np.zeros(len(target), np.intp)
        self._waves: dict[np.ufunc, list[int]] = {}
        for column, name in enumerate(target):
            if name in source:
                self._picks[column] = source.index(name)
            elif (wave := _WAVE_NAME.fullmatch(name)) and wave[2] in source:
                self._picks[column] = source.index(wave[2])
                self._waves.setdefault(_WAVES[wave[1]], []).append(column)
            elif name not in converted:
                self.missing.append(name)
        self.only_picks = not (self.rotations or self._waves)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """A new array of the target's values, from floats that are the source's."""
        made = values[self._picks]
        if self.only_picks:
            return made
        for wave, columns in self._waves.items():
            made[columns] = wave(made[columns])
        for given, wanted in self.rotations:
            quat_wxyz = to_quaternion(values[given.columns], given.format)
            made[wanted.columns] = from_quaternion(quat_wxyz, wanted.format)
        return made
