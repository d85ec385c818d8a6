"""The Franka Emika Panda with its hand, from the maker's figures, on a pedestal as high as the table."""

from dataclasses import replace
from functools import cache, partial
from math import pi, sqrt
from typing import NamedTuple

from robotrial.actions.environments import LIBERO_SPEC
from robotrial.sim.assets.shapes import Shape, box, cylinder, loft, oblong, rod, spline, tube
from robotrial.sim.mjcf import Mjcf
from robotrial.sim.robots.control import HandControl, JointControl, LiberoControl
from robotrial.sim.robots.design import FINGERTIP_M, ArmDesign, Hand, Link, Vector, X, Y, Z
from robotrial.sim.robots.robot import RobotModel
from robotrial.sim.robots.shell import DARK, FIRST_ARM, GREY, THINGS, WHITE, Shell, Solid, camera, hub
from robotrial.sim.robots.specs import FRANKA_JOINTS_SPEC, FRANKA_SPEC

BASE_M = 0.78
_TURN_RAD, _DIAGONAL = (-2.8973, 2.8973), sqrt(0.5)
_TRUNK, _ELBOW, _FOREARM = Solid(0, THINGS | FIRST_ARM), Solid(0, THINGS), Solid(FIRST_ARM, THINGS)

ARM = ArmDesign(
    "arm",
    (
        # Offset, axis, range, speed, torque, rotor, mass and centre of mass.
        Link("panda1", (0, 0, BASE_M + 0.333), Z, _TURN_RAD, 2.175, 87, 0.6, 4.97, (0, 0, -0.05)),
        Link("panda2", (0, 0, 0), Y, (-1.7628, 1.7628), 2.175, 87, 0.7, 0.65, (0, 0, 0.03)),
        Link("panda3", (0, 0, 0.316), Z, _TURN_RAD, 2.175, 87, 0.5, 3.23, (0.03, 0.04, -0.07)),
        Link(
            "panda4",
            (0.0825, 0, 0),
            (0, -1, 0),
            (-3.0718, -0.0698),
            2.175,
            87,
            0.5,
            3.59,
            (-0.05, -0.03, 0.1),
        ),
        Link("panda5", (-0.0825, 0, 0.384), Z, _TURN_RAD, 2.61, 12, 0.15, 1.23, (0, 0.04, -0.04)),
        Link("panda6", (0, 0, 0), (0, -1, 0), (-0.0175, 3.7525), 2.61, 12, 0.15, 1.67, (0.06, 0, -0.01)),
        Link("panda7", (0.088, 0, 0), (0, 0, -1), _TURN_RAD, 2.61, 12, 0.1, 0.74, (0, 0, -0.06)),
    ),
    Hand(
        offset_m=(0, 0, -0.2104),
        xy_axes=((_DIAGONAL, _DIAGONAL, 0), (_DIAGONAL, -_DIAGONAL, 0)),
        opening_m=0.08,
        force_n=70,
        speed_m_s=0.1,
        mass_kg=0.73,
    ),
    ready_rad=(0, -0.45, 0, -2.45, 0, 2.0, pi / 4),
)


class _Eye(NamedTuple):
    """A camera that a policy sees through."""

    name: str
    pos_m: Vector
    towards_m: Vector
    up: Vector
    fovy_deg: float


_FRONT = _Eye("front", (1.35, 0, 1.4), (0.5, 0, 0.92), Z, 50)
_WRIST = _Eye("wrist", (0.056, 0, -0.076), (0.01, 0, 0.09), X, 75)
# Where LIBERO's are, from the robot's base and its table top, and from the pinch point.
_LIBERO_FRONT = _Eye("agentview", (1.3186, 0, 1.4904), (0.5406, 0, 0.8621), Z, 45)
_LIBERO_WRIST = _Eye("robot0_eye_in_hand", (0.05, 0, -0.097), (0.05, 0, 0), X, 75)


@cache
def _build(front: _Eye = _FRONT, wrist: _Eye = _WRIST) -> Mjcf:
    shell = Shell()
    cameras = (
        camera(*front)
        + camera("left", (1.15, 1.75, 1.85), (0.5, 0, 0.6), Z, 55)
        + camera("right", (1.15, -1.75, 1.85), (0.5, 0, 0.6), Z, 55)
    )
    body = _stand(shell) + ARM.bodies(_links(shell), _palm(shell, wrist), _finger(shell))
    return shell.mjcf(cameras + body, ARM.drives())


def _stand(shell: Shell) -> str:
    levels = ((0.22, 0.18, 0.012), (0.21, 0.17, 0.05), (0.17, 0.135, 0.1), (0.12, 0.118, 0.138))
    foot = loft([oblong(x, y, 0.055, BASE_M + z) - (x / 2 - 0.06, 0, 0) for x, y, z in levels])
    plates = box(0.3, 0.3, 0.02).at(-0.03, z=BASE_M - 0.02), box(0.3, 0.3, 0.02).at(-0.03)
    seen = {
        WHITE: [foot],
        GREY: [box(0.24, 0.24, BASE_M - 0.04).at(-0.03, z=0.02)],
        DARK: [*plates, box(0.225, 0.185, 0.012).at(-0.05, z=BASE_M)],
    }
    column = _TRUNK.capsule(0.07, (0, 0, BASE_M), (0, 0, BASE_M + 0.22))
    return shell.skin(seen) + _TRUNK.box((-0.18, -0.15, 0), (0.12, 0.15, BASE_M)) + column


def _links(shell: Shell) -> list[str]:
    def limb(radii_m: tuple[float, ...], *path_m: Vector) -> Shape:
        return tube(spline(path_m, 2), radii_m, 14)

    def motor(radius_m: float, x: float, near_y: float, far_y: float) -> tuple[Shape, Shape]:
        """Its housing, and the dark cap on the end."""
        cap = rod(0.55 * radius_m, (x, near_y, 0), (x, 1.015 * far_y, 0), 14)
        return hub(radius_m, (x, near_y, 0), (x, far_y, 0)), cap

    def link(limb: Shape, motor: tuple[Shape, Shape], seam: Shape) -> str:
        return shell.skin({WHITE: [limb, motor[0]], DARK: [motor[1], seam]})

    def ring(radius_m: float, z: float) -> Shape:
        return cylinder(radius_m, 0.012, 14).at(z=z - 0.006)

    def washer(radius_m: float) -> Shape:
        return rod(radius_m, (0, -0.006, 0), (0, 0.006, 0), 14)

    return [
        link(
            limb((0.058, 0.058, 0.052), (0, 0, -0.19), (0, -0.003, -0.14), (0, -0.045, -0.06), (0, -0.06, 0)),
            motor(0.06, 0, -0.004, -0.125),
            ring(0.0595, -0.193),
        ),
        link(
            limb((0.052, 0.058, 0.058), (0, 0.06, 0), (0, 0.045, 0.06), (0, 0.003, 0.14), (0, 0, 0.194)),
            motor(0.06, 0, 0.004, 0.125),
            washer(0.059),
        )
        + _TRUNK.capsule(0.06, (0, -0.065, 0), (0, 0.065, 0))
        + _TRUNK.capsule(0.06, (0, 0, 0), (0, 0, 0.2)),
        link(
            limb(
                (0.058, 0.056, 0.046),
                (0, 0, -0.12),
                (0.003, 0.002, -0.085),
                (0.04, 0.035, -0.03),
                (0.0825, 0.053, 0),
            ),
            motor(0.054, 0.0825, 0.004, 0.11),
            ring(0.0595, -0.121),
        )
        + _ELBOW.capsule(0.06, (0, 0, -0.1), (0.06, 0.03, -0.02)),
        link(
            limb(
                (0.046, 0.056, 0.056),
                (0, -0.053, 0),
                (-0.04, -0.035, 0.03),
                (-0.08, -0.002, 0.085),
                (-0.0825, 0, 0.123),
            ),
            motor(0.054, 0, -0.004, -0.11),
            washer(0.053),
        )
        + _ELBOW.capsule(0.056, (0, -0.055, 0), (0, 0.055, 0)),
        link(
            limb(
                (0.056, 0.052, 0.028, 0.03), (0, 0, -0.26), (0, 0.006, -0.21), (0, 0.068, -0.11), (0, 0.08, 0)
            ),
            motor(0.047, 0, 0.035, 0.118),
            ring(0.0575, -0.26),
        )
        + _FOREARM.capsule(0.055, (0, 0, -0.29), (0, 0.065, -0.01)),
        shell.skin(
            {
                WHITE: [
                    hub(0.046, (0, 0.03, 0), (0, -0.048, 0)),
                    rod(0.04, (0, -0.003, 0), (0.088, 0, 0), 14),
                    hub(0.044, (0.088, 0, -0.05), (0.088, 0, 0.075)),
                ],
                DARK: [washer(0.045).at(y=0.032), ring(0.043, -0.055).at(0.088)],
            }
        )
        + _FOREARM.capsule(0.047, (0, 0, 0), (0.088, 0, 0.025)),
        shell.skin(
            {
                WHITE: [hub(0.044, (0, 0, -0.06), (0, 0, -0.095))],
                GREY: [cylinder(0.0315, 0.014, 14).at(z=-0.108)],
            }
        )
        + _FOREARM.capsule(0.044, (0, 0, 0), (0, 0, -0.075)),
    ]


def _palm(shell: Shell, eye: _Eye) -> str:
    levels = ((0.045, 0.15, -0.1034), (0.058, 0.195, -0.092), (0.056, 0.204, -0.065), (0.04, 0.2, -0.047))
    palm = loft([oblong(x, y, 0.018, z) for x, y, z in levels])
    rail = box(0.024, 0.17, 0.003).at(z=-0.048)
    lens = box(0.04, 0.04, 0.022, 0.004).at(0.048, z=eye.pos_m[2] - 0.024)
    return (
        shell.skin({WHITE: [palm], DARK: [rail, lens]})
        + _FOREARM.box((-0.026, -0.1, -0.1034), (0.026, 0.1, -0.046))
        + _FOREARM.box((0.026, -0.02, -0.1), (0.068, 0.02, -0.078))
        + camera(*eye)
    )


def _finger(shell: Shell) -> str:
    levels = ((0.021, 0.022, -0.047), (0.02, 0.015, -0.025), (0.018, 0.008, FINGERTIP_M))
    bone = loft([oblong(x, y, 0.002, z, 1) - (0, -y / 2 - 0.002, 0) for x, y, z in levels])
    pad = box(0.019, 0.004, 0.022).at(y=0.002, z=FINGERTIP_M - 0.0215)
    return shell.skin({GREY: [bone], DARK: [pad]}) + _FOREARM.pad(
        (-0.01, 0, -0.046), (0.01, 0.012, FINGERTIP_M)
    )


FRANKA = RobotModel("franka", FRANKA_SPEC, _build, HandControl, (ARM,), spare_cameras=("left", "right"))
FRANKA_JOINTS = replace(FRANKA, name="franka_joints", spec=FRANKA_JOINTS_SPEC, control=JointControl)
FRANKA_LIBERO = replace(
    FRANKA,
    name="franka_libero",
    spec=LIBERO_SPEC,
    build=partial(_build, _LIBERO_FRONT, _LIBERO_WRIST),
    control=LiberoControl,
)
