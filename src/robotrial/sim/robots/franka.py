"""The Franka Emika Panda with its hand, from the maker's data sheet, on a pedestal as high as the table."""

from dataclasses import replace
from functools import cache
from math import pi, sqrt

from robotrial.sim.mjcf import Mjcf
from robotrial.sim.robots.control import HandControl, JointControl
from robotrial.sim.robots.design import FINGERTIP_M, FIRST_ARM, THINGS, ArmDesign, Hand, Link, Solid, X, Y, Z
from robotrial.sim.robots.robot import BASE, RobotModel
from robotrial.sim.robots.shell import DARK, GREY, WHITE, camera
from robotrial.sim.robots.specs import FRANKA_JOINTS_SPEC, FRANKA_SPEC

BASE_M = 0.78
_TRUNK, _ELBOW, _FORE = Solid(0, THINGS | FIRST_ARM), Solid(0, THINGS), Solid(FIRST_ARM, THINGS)
_O = (0, 0, 0)
_D = sqrt(0.5)


def _both(solid: Solid, *shape) -> str:
    return solid.capsule(*shape) + WHITE.capsule(*shape)


ARM = ArmDesign(
    "arm",
    (
        Link(
            "panda1",
            (0, 0, BASE_M + 0.333),
            Z,
            (-2.8973, 2.8973),
            2.175,
            87,
            1.0,
            4.97,
            (0, 0, -0.05),
            WHITE.capsule((0, 0, -0.19), _O, 0.06),
        ),
        Link(
            "panda2",
            _O,
            Y,
            (-1.7628, 1.7628),
            2.175,
            87,
            1.2,
            0.65,
            (0, 0, 0.03),
            _both(_TRUNK, _O, (0, 0, 0.2), 0.06),
        ),
        Link(
            "panda3",
            (0, 0, 0.316),
            Z,
            (-2.8973, 2.8973),
            2.175,
            87,
            0.8,
            3.23,
            (0.03, 0, -0.07),
            _both(_ELBOW, (0, 0, -0.1), (0.0825, 0, 0), 0.065),
        ),
        Link(
            "panda4",
            (0.0825, 0, 0),
            (0, -1, 0),
            (-3.0718, -0.0698),
            2.175,
            87,
            0.8,
            3.59,
            (-0.05, 0, 0.1),
            WHITE.capsule(_O, (-0.0825, 0, 0.1), 0.06),
        ),
        Link(
            "panda5",
            (-0.0825, 0, 0.384),
            Z,
            (-2.8973, 2.8973),
            2.61,
            12,
            0.2,
            1.23,
            (0, 0.04, -0.04),
            _both(_FORE, (0, 0, -0.27), (0, 0.03, 0), 0.06),
        ),
        Link("panda6", _O, (0, -1, 0), (-0.0175, 3.7525), 2.61, 12, 0.2, 1.67, (0.06, 0, -0.01), ""),
        Link(
            "panda7",
            (0.088, 0, 0),
            (0, 0, -1),
            (-2.8973, 2.8973),
            2.61,
            12,
            0.15,
            0.74,
            (0, 0, -0.06),
            _both(_FORE, (0, 0, 0.01), (0, 0, -0.07), 0.045),
        ),
    ),
    Hand(
        (0, 0, -0.2104),
        ((_D, _D, 0), (_D, -_D, 0)),
        0.08,
        70,
        0.1,
        0.73,
        _FORE.box((0, 0, -0.072), (0.025, 0.1, 0.031))
        + WHITE.box((0, 0, -0.072), (0.025, 0.1, 0.031))
        + camera("wrist", (0.06, 0, -0.09), (0.01, 0, 0.06), X, 75),
        _FORE.pad((0, 0.006, FINGERTIP_M - 0.026), (0.01, 0.006, 0.026))
        + DARK.box((0, 0.006, FINGERTIP_M - 0.026), (0.01, 0.006, 0.026)),
    ),
    ready_rad=(0, -0.45, 0, -2.15, 0, 1.7, pi / 4),
)


@cache
def _build() -> Mjcf:
    return Mjcf(f"""
    <mujoco>
      <compiler angle="radian"/>
      <worldbody>
        {camera("front", (1.35, 0, 1.4), (0.5, 0, 0.88), Z, 48)}
        {camera("left", (1.0, 1.7, 1.8), (0.45, 0, 0.6), Z, 55)}
        {camera("right", (1.0, -1.7, 1.8), (0.45, 0, 0.6), Z, 55)}
        <body name="{BASE}">
          {_TRUNK.box((-0.03, 0, BASE_M / 2), (0.15, 0.15, BASE_M / 2))}
          {GREY.box((-0.03, 0, BASE_M / 2), (0.15, 0.15, BASE_M / 2))}
          {_both(_TRUNK, (0, 0, BASE_M), (0, 0, BASE_M + 0.17), 0.075)}
          {ARM.bodies()}
        </body>
      </worldbody>
      {ARM.drives()}
    </mujoco>""")


FRANKA = RobotModel("franka", FRANKA_SPEC, _build, HandControl, (ARM,), spare_cameras=("left", "right"))
FRANKA_JOINTS = replace(FRANKA, name="franka_joints", spec=FRANKA_JOINTS_SPEC, control=JointControl)
