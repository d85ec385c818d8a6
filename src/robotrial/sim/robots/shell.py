"""What a robot looks like: geoms that are only drawn."""

from dataclasses import dataclass

import numpy as np

from robotrial.sim.mjcf import VISUAL_GROUP
from robotrial.sim.robots.design import Vector, numbers


@dataclass(frozen=True)
class Paint:
    """Writes visual geoms of one colour."""

    rgb: Vector

    def capsule(self, start_m: Vector, end_m: Vector, radius_m: float) -> str:
        return self._geom(f'type="capsule" fromto="{numbers(start_m, end_m)}" size="{radius_m}"')

    def cylinder(self, start_m: Vector, end_m: Vector, radius_m: float) -> str:
        return self._geom(f'type="cylinder" fromto="{numbers(start_m, end_m)}" size="{radius_m}"')

    def box(self, centre_m: Vector, half_m: Vector) -> str:
        return self._geom(f'type="box" pos="{numbers(centre_m)}" size="{numbers(half_m)}"')

    def _geom(self, shape: str) -> str:
        return (
            f'<geom {shape} rgba="{numbers(self.rgb)} 1" contype="0" conaffinity="0" group="{VISUAL_GROUP}"/>'
        )


WHITE, GREY, DARK = Paint((0.95, 0.95, 0.95)), Paint((0.6, 0.62, 0.65)), Paint((0.13, 0.13, 0.15))


def camera(name: str, pos_m: Vector, towards_m: Vector, up: Vector, fovy_deg: float) -> str:
    ahead = np.subtract(towards_m, pos_m)
    right = np.cross(ahead, up)
    axes = numbers(right, np.cross(right, ahead))
    return f'<camera name="{name}" pos="{numbers(pos_m)}" xyaxes="{axes}" fovy="{fovy_deg}"/>'
