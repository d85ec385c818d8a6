"""An object under construction: what is seen, what collides, its sites and its moving parts."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from robotrial.sim.assets.asset import Asset, Property
from robotrial.sim.assets.meshes import hull, numbers, skins
from robotrial.sim.assets.paints import Paint, Picture
from robotrial.sim.assets.shapes import DOWN, UP, Shape, Vector, Y, frame
from robotrial.sim.geometry import Pose, quaternion
from robotrial.sim.mjcf import COLLISION_GROUP, SITE_GROUP, Mjcf
from robotrial.sim.robots.physics import TIMESTEP_S

CONTACT = {"friction": "0.7 0.005 0.001", "solref": f"{2 * TIMESTEP_S} 1", "solimp": "0.95 0.99 0.001"}
"""As stiff as the world's time step allows."""


class Body:
    """Everything is given in the object's frame, on moving parts too.

    Its mass is spread over what collides. `top`, `bottom` and `place` default to the middle of its faces.
    """

    def __init__(self, mass_kg: float, name: str = "root") -> None:
        self._name, self._mass_kg = name, mass_kg
        self._painted: list[tuple[Paint, Shape]] = []
        self._solids: list[tuple[Shape, float]] = []
        self._sites: dict[str, dict[str, str]] = {}
        self._children: list[tuple[Body, dict[str, str]]] = []

    def show(self, paint: Paint | Picture | str, *shapes: Shape) -> None:
        """Seen, but not felt. A bare colour or picture is matt."""
        self._painted += [(paint if isinstance(paint, Paint) else Paint(paint), shape) for shape in shapes]

    def collide(self, *shapes: Shape, density: float = 1) -> None:
        """Felt, but not seen. `density` is relative to the body's other shapes."""
        self._solids += [(shape, density * _volume_m3(shape)) for shape in shapes]

    def add(self, paint: Paint | Picture | str, *shapes: Shape) -> None:
        """Both seen and felt."""
        self.show(paint, *shapes)
        self.collide(*shapes)

    def site(self, name: str, pos_m: Vector, z: Vector = UP, y: Vector | None = None) -> None:
        self._sites[name] = placing(Pose(np.asarray(pos_m), frame(z, y))) | {"size": "0.002"}

    def zone(self, name: str, shape: Shape) -> None:
        """A site that fills a box, sphere or cylinder."""
        self._sites[name] = _primitive(shape)

    def grasp(self, pos_m: Vector, width_m: float, approach: Vector = DOWN, closing: Vector = Y) -> None:
        """The next best grasp."""
        name = f"grasp_{sum(name.startswith('grasp_') for name in self._sites)}"
        self.site(name, pos_m, approach, closing)
        self._sites[name]["size"] = numbers([width_m / 2])

    def moving(
        self,
        name: str,
        kind: Literal["hinge", "slide"],
        axis: Vector,
        mass_kg: float,
        pos_m: Vector = (0, 0, 0),
        **joint: float | Sequence[float],
    ) -> "Body":
        """A part on the joint `name`, which takes MuJoCo's attributes. A hinge's `range` is in degrees."""
        attributes = {key: numbers(np.asarray(value)) for key, value in joint.items()}
        attributes |= {"name": name, "type": kind, "axis": numbers(axis), "pos": numbers(pos_m)}
        self._children.append((child := Body(mass_kg, name), attributes))
        self._mass_kg -= mass_kg
        return child

    def mjcf(self, *extras: Element) -> Mjcf:
        """`extras` go in the world's body."""
        if self._solids:
            bodies = [self, *(child for child, _ in self._children)]
            top_m = (0, 0, max(shape.corners_m[..., 2].max() for body in bodies for shape, _ in body._solids))
            for name, pos_m in {"bottom": (0, 0, 0), "top": top_m, "place": top_m}.items():
                if not any(name in body._sites for body in bodies):
                    self.site(name, pos_m)
        document, files = Element("mujoco"), dict[str, bytes]()
        assets, world, contact = (SubElement(document, tag) for tag in ("asset", "worldbody", "contact"))
        world.extend(extras)
        root = self._write(world, assets, files)
        for child, joint in self._children:
            SubElement(child._write(root, assets, files), "joint", joint)
            # MuJoCo excuses a child from its parent only if the parent can move.
            SubElement(contact, "exclude", body1=self._name, body2=child._name)
        return Mjcf(tostring(document, encoding="unicode"), files)

    def _write(self, parent: Element, assets: Element, files: dict[str, bytes]) -> Element:
        body = SubElement(parent, "body", name=self._name)
        for index, skin in enumerate(skins(self._painted)):
            body.append(skin.geom(f"{self._name}_skin_{index}", assets, files))
        if not self._solids:  # MuJoCo would look for the centre of the visual geoms' mass.
            SubElement(body, "inertial", pos="0 0 0", mass=str(self._mass_kg), diaginertia="1 1 1")
        total = sum(weight for _, weight in self._solids)
        for index, (shape, weight) in enumerate(self._solids):
            mass = numbers([self._mass_kg * weight / total])
            geom = SubElement(body, "geom", CONTACT, mass=mass, group=str(COLLISION_GROUP))
            if shape.primitive:
                geom.attrib |= _primitive(shape)
            else:
                SubElement(assets, "mesh", hull(shape), name=(name := f"{self._name}_hull_{index}"))
                geom.attrib |= {"type": "mesh", "mesh": name}
            if geom.get("type") in ("sphere", "capsule"):
                geom.set("condim", "6")  # Without rolling friction, it would never come to rest.
        for name, attributes in self._sites.items():
            SubElement(body, "site", attributes, name=name, group=str(SITE_GROUP))
        return body


def asset(
    english: str,
    chinese: str,
    mass_kg: float,
    *properties: Property,
    name: str | None = None,
    aliases: Iterable[str] = (),
    contents: str | None = None,
    fixed: bool = False,
    round: bool = False,
) -> Callable[[Callable[[Body], None]], Asset]:
    """Turns a function that fills in a body into an asset, by default of the function's name."""

    def define(make: Callable[[Body], None]) -> Asset:
        @cache
        def build() -> Mjcf:
            make(body := Body(mass_kg))
            return body.mjcf()

        traits = frozenset(properties), tuple(aliases), contents, fixed, round
        return Asset(name or make.__name__, english, chinese, build, *traits)

    return define


def placing(pose: Pose) -> dict[str, str]:
    return {"pos": numbers(pose.pos_m.round(7)), "quat": numbers(quaternion(pose.rot).round(7))}


def _primitive(shape: Shape) -> dict[str, str]:
    if shape.primitive is None:
        raise ValueError("A zone is a box, sphere or cylinder that has not been scaled or warped.")
    kind, size_m, pose = shape.primitive
    return {"type": kind, "size": numbers(size_m)} | placing(pose)


def _volume_m3(shape: Shape) -> float:
    corners_m = shape.corners_m - shape.corners_m.mean(axis=(0, 1))
    return abs(np.linalg.det(corners_m).sum()) / 6
