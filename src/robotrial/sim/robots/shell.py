"""What is seen and felt of a robot, as MJCF: its skins, its few collision geoms and its cameras."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element, tostring

import numpy as np

from robotrial.sim.assets.meshes import skins
from robotrial.sim.assets.paints import Paint, gloss
from robotrial.sim.assets.shapes import Shape, lathe
from robotrial.sim.mjcf import COLLISION_GROUP, Mjcf
from robotrial.sim.robots.design import BASE, Vector, numbers
from robotrial.sim.robots.physics import HARD, RUBBER

WHITE, GREY, DARK = gloss("#f4f4f2"), gloss("#a4a9b0"), gloss("#2a2b30")

THINGS, FIRST_ARM, SECOND_ARM = 1, 2, 4
"""Bits of `contype`. A hand and forearm meet things, the other arm and the trunk, but never each other."""


class Shell:
    """Collects the meshes of one robot."""

    def __init__(self) -> None:
        self._assets, self._files = Element("asset"), dict[str, bytes]()

    def skin(self, painted: Mapping[Paint, Iterable[Shape]]) -> str:
        """The visual geoms of one body."""
        geoms = ""
        for skin in skins([(paint, shape) for paint, shapes in painted.items() for shape in shapes]):
            geom = skin.geom(f"{BASE}_skin_{len(self._assets)}", self._assets, self._files)
            geoms += tostring(geom, encoding="unicode")
        return geoms

    def mjcf(self, base: str, drives: str) -> Mjcf:
        """`base` is the content of the body that stands at the origin."""
        assets = tostring(self._assets, encoding="unicode")
        world = f'<worldbody><body name="{BASE}">{base}</body></worldbody>'
        return Mjcf(f'<mujoco><compiler angle="radian"/>{assets}{world}{drives}</mujoco>', self._files)


@dataclass(frozen=True)
class Solid:
    """Writes collision geoms that count as `kind` and meet the kinds in `meets`."""

    kind: int
    meets: int

    def capsule(self, radius_m: float, start_m: Vector, end_m: Vector) -> str:
        return self._geom(f'type="capsule" fromto="{numbers(start_m, end_m)}" size="{radius_m}"', HARD)

    def box(self, low_m: Vector, high_m: Vector, surface: str = HARD) -> str:
        centre_m, half_m = np.add(low_m, high_m) / 2, np.subtract(high_m, low_m) / 2
        return self._geom(f'type="box" pos="{numbers(centre_m)}" size="{numbers(half_m)}"', surface)

    def pad(self, low_m: Vector, high_m: Vector) -> str:
        return self.box(low_m, high_m, RUBBER)

    def _geom(self, shape: str, surface: str) -> str:
        masks = f'contype="{self.kind}" conaffinity="{self.meets}"'
        return f'<geom {shape} {surface} {masks} group="{COLLISION_GROUP}"/>'


def camera(name: str, pos_m: Vector, towards_m: Vector, up: Vector, fovy_deg: float) -> str:
    ahead = np.subtract(towards_m, pos_m)
    right = np.cross(ahead, up)
    axes = numbers(right, np.cross(right, ahead))
    return f'<camera name="{name}" pos="{numbers(pos_m)}" xyaxes="{axes}" fovy="{fovy_deg}"/>'


def hub(radius_m: float, start_m: Vector, end_m: Vector) -> Shape:
    """A motor's housing: a cylinder that is rounded off at `end_m`."""
    span_m = np.subtract(end_m, start_m)
    length_m, round_m = float(np.linalg.norm(span_m)), 0.4 * radius_m
    shoulder = [
        (radius_m - round_m * inset, length_m - round_m * drop)
        for inset, drop in ((0, 1), (0.3, 0.3), (1, 0))
    ]
    return lathe([(0, 0), (radius_m, 0), *shoulder, (0, length_m)], 14).facing(span_m).at(*start_m)
