"""The upper body of Leju's Kuavo 4 Pro with two Robotiq 2F-85 grippers, on legs that stand still."""

from functools import cache
from math import radians, tan

from robotrial.sim.mjcf import Mjcf
from robotrial.sim.robots.control import JointControl
from robotrial.sim.robots.design import (
    FINGERTIP_M,
    FIRST_ARM,
    SECOND_ARM,
    THINGS,
    ArmDesign,
    Hand,
    Link,
    Solid,
    X,
    Y,
    Z,
)
from robotrial.sim.robots.robot import BASE, RobotModel
from robotrial.sim.robots.shell import DARK, GREY, WHITE, camera
from robotrial.sim.robots.specs import kuavo_spec

TORSO_M = 0.82
_TRUNK = Solid(0, THINGS | FIRST_ARM | SECOND_ARM)
_O = (0, 0, 0)


def _both(solid: Solid, *shape) -> str:
    return solid.capsule(*shape) + WHITE.capsule(*shape)


def _arm(name: str, side: int) -> ArmDesign:
    solid = Solid(FIRST_ARM, THINGS | SECOND_ARM) if side > 0 else Solid(SECOND_ARM, THINGS)

    def link(n, offset, axis, range_deg, torque, rotor, mass, centre, geoms=""):
        low, high = sorted(radians(a) * (1 if axis == Y else side) for a in range_deg)
        return Link(f"zarm_{name[0]}{n}", offset, axis, (low, high), 3.0, torque, rotor, mass, centre, geoms)

    return ArmDesign(
        name,
        (
            link(1, (-0.0175, side * 0.2927, TORSO_M + 0.4245), Y, (-180, 90), 100, 0.8, 0.962, _O),
            link(2, _O, X, (-20, 120), 50, 0.6, 0.570, _O),
            link(
                3, _O, Z, (-90, 90), 39, 0.4, 1.650, (0, 0, -0.16), _both(solid, _O, (0.015, 0, -0.27), 0.05)
            ),
            link(4, (0.02, 0, -0.2837), Y, (-150, 0), 50, 0.4, 0.429, (-0.01, 0, -0.06)),
            link(
                5,
                (-0.02, 0, -0.127),
                Z,
                (-90, 90),
                12,
                0.15,
                0.610,
                (0, 0, -0.04),
                _both(solid, (0, 0, 0.09), (0, 0, -0.1), 0.04),
            ),
            link(6, (0, 0, -0.1065), X, (-75, 40), 12, 0.15, 0.331, _O),
            link(7, (0, 0, -0.021), Y, (-40, 40), 12, 0.15, 0.641, (0, 0, -0.02)),
        ),
        Hand(
            (0, 0, -0.149),
            ((0, side, 0), (side, 0, 0)),
            0.085,
            80,
            0.1,
            0.9,
            solid.box((0, 0, -0.1), (0.03, 0.045, 0.04))
            + DARK.box((0, 0, -0.1), (0.03, 0.045, 0.04))
            + camera(f"wrist_cam_{name[0]}", (0.05, 0, -0.149), (0.05, 0, 0), X, 60),
            solid.pad((0, 0.006, FINGERTIP_M - 0.035), (0.011, 0.006, 0.035))
            + GREY.box((0, 0.006, FINGERTIP_M - 0.035), (0.011, 0.006, 0.035)),
        ),
        tuple(map(radians, (30, 0, 0, -130, -90 * side, -40 * side, 0))),
    )


LEFT, RIGHT = _arm("left", 1), _arm("right", -1)
_NECK = Link(
    "zhead_1", (-0.0185, 0, TORSO_M + 0.6014), Z, (radians(-90), radians(90)), 3, 1.5, 0.02, 0.35, _O, ""
)
_HEAD = Link(
    "zhead_2",
    _O,
    Y,
    (radians(-30), radians(30)),
    3,
    12,
    0.05,
    0.865,
    (0, 0, 0.09),
    _both(_TRUNK, (0, 0, 0.06), (0, 0, 0.12), 0.09)
    + camera("head_cam_h", (0.1, 0, 0.12), (1.1, 0, 0.12 - tan(radians(30))), Z, 70),
)


@cache
def _build() -> Mjcf:
    return Mjcf(f"""
    <mujoco>
      <compiler angle="radian"/>
      <worldbody>
        {camera("front", (1.7, 0, 1.6), (0.3, 0, 0.95), Z, 50)}
        {camera("left", (1.2, 1.7, 1.8), (0.3, 0, 0.8), Z, 55)}
        {camera("right", (1.2, -1.7, 1.8), (0.3, 0, 0.8), Z, 55)}
        <body name="{BASE}">
          {_TRUNK.box((-0.02, 0, 0.68), (0.11, 0.16, 0.68))}
          {WHITE.box((-0.02, 0, 0.68), (0.11, 0.16, 0.68))}
          {LEFT.bodies()}{RIGHT.bodies()}{_NECK.xml(_HEAD.xml(""))}
        </body>
      </worldbody>
      {LEFT.drives()}{RIGHT.drives()}
      <actuator>{_NECK.servo}{_HEAD.servo}</actuator>
    </mujoco>""")


def _model(name: str, arms: tuple[ArmDesign, ...], idle_arms: tuple[ArmDesign, ...] = ()) -> RobotModel:
    spec, head_rad = kuavo_spec([arm.name for arm in arms]), {_NECK.joint: 0, _HEAD.joint: 0.209}
    return RobotModel(name, spec, _build, JointControl, arms, idle_arms, head_rad, ("front", "left", "right"))


KUAVO = _model("kuavo", (LEFT, RIGHT))
KUAVO_LEFT = _model("kuavo_left", (LEFT,), (RIGHT,))
KUAVO_RIGHT = _model("kuavo_right", (RIGHT,), (LEFT,))
