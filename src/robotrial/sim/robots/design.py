"""An arm's dimensions, and the MJCF that follows from them.

Each joint is a position servo whose target is an integrator, so that one control sets a ramp for a whole
control step. Its gains follow from its rotor's inertia, which keeps explicit integration stable: implicit
damping is hidden from the contact solver, and would let held things slip whenever the arm speeds up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from robotrial.sim.robots.physics import TIMESTEP_S

Vector = tuple[float, float, float]

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
BASE = "robot"
"""The body that all of a robot hangs from."""
LAG_S = 0.035
"""How far a joint runs behind its target."""
FINGERTIP_M = 0.01
"""How far the fingers reach past the pinch point."""

_FINGER_ROTOR_KG = 2.0


@dataclass(frozen=True)
class Link:
    """A hinge and the body that it turns. Its frame is parallel to the world's at zero."""

    name: str
    offset_m: Vector
    axis: Vector
    range_rad: tuple[float, float]
    speed_rad_s: float
    torque_nm: float
    rotor_kg_m2: float
    mass_kg: float
    centre_m: Vector = (0, 0, 0)

    @property
    def joint(self) -> str:
        return f"{self.name}_joint"

    def xml(self, content: str) -> str:
        return f"""
        <body name="{self.name}_link" pos="{numbers(self.offset_m)}" gravcomp="1">
          <joint name="{self.joint}" axis="{numbers(self.axis)}" range="{numbers(self.range_rad)}"
            damping="0.2" armature="{self.rotor_kg_m2}"
            actuatorfrcrange="{-self.torque_nm} {self.torque_nm}"/>
          {_inertial(self.mass_kg, self.centre_m, 0.06)}{content}
        </body>"""

    @property
    def servo(self) -> str:
        return _servo(self.joint, self.rotor_kg_m2)


@dataclass(frozen=True)
class Hand:
    """Two fingers on coupled slides.

    `offset_m` and `xy_axes` place the hand's frame on the last link. Each finger presses with `force_n`.
    """

    offset_m: Vector
    xy_axes: tuple[Vector, Vector]
    opening_m: float
    force_n: float
    speed_m_s: float
    mass_kg: float


@dataclass(frozen=True)
class ArmDesign:
    """The first link's offset is from the world's origin."""

    name: str
    links: tuple[Link, ...]
    hand: Hand
    ready_rad: tuple[float, ...]

    @cached_property
    def chain(self) -> np.ndarray:
        """As `kinematics` takes it."""
        x_axis, y_axis = self.hand.xy_axes
        hand = [(*self.hand.offset_m, *x_axis, 0, 0), (*y_axis, *np.cross(x_axis, y_axis), 0, 0)]
        return np.array(
            [*((*link.offset_m, *link.axis, *link.range_rad) for link in self.links), *hand], float
        )

    @property
    def fingers(self) -> tuple[str, str]:
        """The names of their bodies and joints."""
        return f"{self.name}_finger_1", f"{self.name}_finger_2"

    def bodies(self, links: Sequence[str], palm: str, finger: str) -> str:
        """From the geoms of each. The palm, and the finger at +y when shut, are in the hand's frame."""
        hand = self.hand
        fingers = "".join(
            f"""
            <body name="{name}" quat="{quat}" gravcomp="1">
              <joint name="{name}" type="slide" axis="0 1 0" range="0 {hand.opening_m}"
                armature="{_FINGER_ROTOR_KG}" solimplimit="0.99 0.999 0.001"
                actuatorfrcrange="{-2 * hand.force_n} {2 * hand.force_n}"/>
              {_inertial(0.03, (0, 0.01, -0.02), 0.015)}{finger}
            </body>"""
            for name, quat in zip(self.fingers, ("1 0 0 0", "0 0 0 1"), strict=True)
        )
        xml = f"""
        <body name="{self.name}_hand" pos="{numbers(hand.offset_m)}"
          xyaxes="{numbers(*hand.xy_axes)}" gravcomp="1">
          {_inertial(hand.mass_kg - 0.06, (0, 0, -0.085), 0.04)}{palm}{fingers}
        </body>"""
        for link, geoms in reversed([*zip(self.links, links, strict=True)]):
            xml = link.xml(geoms + xml)
        return xml

    def drives(self) -> str:
        """A servo for each joint in turn, and then one for both fingers."""
        first, second = self.fingers
        servos = "".join(link.servo for link in self.links) + _servo(first, 2 * _FINGER_ROTOR_KG)
        return f"""
        <equality><joint joint1="{first}" joint2="{second}" solimp="0.999 0.999 0.001"/></equality>
        <actuator>{servos}</actuator>"""


def numbers(*vectors: tuple[float, ...] | np.ndarray) -> str:
    return " ".join(f"{value:.12g}" for vector in vectors for value in vector)


def _inertial(mass_kg: float, centre_m: Vector, gyration_m: float) -> str:
    moments = numbers((mass_kg * gyration_m**2,) * 3)
    return f'<inertial pos="{numbers(centre_m)}" mass="{mass_kg}" diaginertia="{moments}"/>'


def _servo(joint: str, rotor: float) -> str:
    damping = 1.2 * rotor / TIMESTEP_S
    stiffness = damping / LAG_S
    return (
        f'<general name="{joint}" joint="{joint}" dyntype="integrator" biastype="affine" '
        f'gainprm="{stiffness}" biasprm="0 {-stiffness} {-damping}"/>'
    )
