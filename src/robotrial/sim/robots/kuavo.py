"""The upper body of Leju's Kuavo 4 Pro with two Robotiq 2F-85 grippers, on legs that stand still."""

from functools import cache
from math import radians, tan

from robotrial.sim.assets.paints import gloss
from robotrial.sim.assets.shapes import Shape, box, cylinder, loft, oblong, rod, tube
from robotrial.sim.mjcf import Mjcf
from robotrial.sim.robots.control import JointControl
from robotrial.sim.robots.design import FINGERTIP_M, ArmDesign, Hand, Link, Vector, X, Y, Z
from robotrial.sim.robots.robot import RobotModel
from robotrial.sim.robots.shell import (
    DARK,
    FIRST_ARM,
    GREY,
    SECOND_ARM,
    THINGS,
    WHITE,
    Shell,
    Solid,
    camera,
    hub,
)
from robotrial.sim.robots.specs import kuavo_spec

_TORSO_M = 0.82
_SPEED_RAD_S = 3.0
_HEAD_INIT_RAD = (0, 0.209)
_TRUNK = Solid(0, THINGS | FIRST_ARM | SECOND_ARM)
_BLUE = gloss("#2f8fe0")


def _arm(name: str, side: int) -> ArmDesign:
    """The right arm, whose `side` is -1, mirrors the left."""

    def link(
        number: int,
        offset_m: Vector,
        axis: Vector,
        left_deg: tuple[int, int],
        torque_nm: float,
        rotor_kg_m2: float,
        mass_kg: float,
        centre_z_m: float = 0,
    ) -> Link:
        low_rad, high_rad = sorted(radians(angle) * (1 if axis == Y else side) for angle in left_deg)
        figures = _SPEED_RAD_S, torque_nm, rotor_kg_m2, mass_kg
        return Link(
            f"zarm_{name[0]}{number}", offset_m, axis, (low_rad, high_rad), *figures, (0, 0, centre_z_m)
        )

    links = (
        link(1, (-0.0175, side * 0.2927, _TORSO_M + 0.4245), Y, (-180, 90), 100, 0.5, 0.962),
        link(2, (0, 0, 0), X, (-20, 120), 50, 0.4, 0.570),
        link(3, (0, 0, 0), Z, (-90, 90), 39, 0.25, 1.650, -0.16),
        link(4, (0.02, 0, -0.2837), Y, (-150, 0), 50, 0.25, 0.429, -0.06),
        link(5, (-0.02, 0, -0.127), Z, (-90, 90), 12, 0.1, 0.610, -0.04),
        link(6, (0, 0, -0.1065), X, (-75, 40), 12, 0.1, 0.331),
        link(7, (0, 0, -0.021), Y, (-40, 40), 12, 0.1, 0.641, -0.02),
    )
    hand = Hand(
        (0, 0, -0.149), ((0, side, 0), (side, 0, 0)), opening_m=0.085, force_n=80, speed_m_s=0.1, mass_kg=0.9
    )
    return ArmDesign(name, links, hand, tuple(map(radians, (30, 0, 0, -130, -90 * side, -40 * side, 0))))


LEFT, RIGHT = _arm("left", 1), _arm("right", -1)
_NECK = Link(
    "zhead_1", (-0.0185, 0, _TORSO_M + 0.6014), Z, (radians(-90), radians(90)), _SPEED_RAD_S, 1.5, 0.02, 0.35
)
_HEAD = Link(
    "zhead_2", (0, 0, 0), Y, (radians(-30), radians(30)), _SPEED_RAD_S, 12, 0.05, 0.865, (0, 0, 0.09)
)


@cache
def _build() -> Mjcf:
    shell = Shell()
    cameras = (
        camera("front", (1.7, 0, 1.65), (0.3, 0, 1.0), Z, 50)
        + camera("left", (1.3, 1.7, 1.9), (0.3, 0, 0.8), Z, 55)
        + camera("right", (1.3, -1.7, 1.9), (0.3, 0, 0.8), Z, 55)
    )
    skins, arms = _arm_skins(shell), ""
    for arm, solid in ((LEFT, Solid(FIRST_ARM, THINGS | SECOND_ARM)), (RIGHT, Solid(SECOND_ARM, THINGS))):
        *links, palm, finger = (skin + felt for skin, felt in zip(skins, _arm_solids(solid), strict=True))
        eye = camera(f"wrist_cam_{arm.name[0]}", (0.05, 0, -0.149), (0.05, 0, 0), X, 60)
        arms += arm.bodies(links, palm + eye, finger)
    drives = f"{LEFT.drives()}{RIGHT.drives()}<actuator>{_NECK.servo}{_HEAD.servo}</actuator>"
    return shell.mjcf(cameras + _trunk(shell) + arms + _NECK.xml(_HEAD.xml(_head(shell))), drives)


def _column(*levels: tuple[float, float, float], roundness: float = 0.35) -> Shape:
    """Through rounded rectangles, each given by its depth, its width and its height."""
    return loft([oblong(x, y, roundness * min(x, y), z) for x, y, z in levels])


def _trunk(shell: Shell) -> str:
    chest = _column(
        (0.16, 0.2, 0.95), (0.2, 0.27, 1.05), (0.23, 0.35, 1.2), (0.21, 0.36, 1.3), (0.13, 0.26, 1.345)
    )
    hips = _column((0.12, 0.12, 0.75), (0.19, 0.28, 0.82), (0.18, 0.26, 0.9))
    thigh = _column((0.1, 0.09, 0.45), (0.14, 0.12, 0.62), (0.14, 0.12, 0.74), (0.1, 0.1, 0.8))
    shin = _column((0.06, 0.06, 0.08), (0.11, 0.1, 0.3), (0.09, 0.085, 0.39))
    knee, foot = rod(0.05, (0, -0.05, 0.42), (0, 0.05, 0.42)), box(0.23, 0.1, 0.05, 0.02).at(0.025)
    ankle = cylinder(0.028, 0.05, 10).at(z=0.04)
    white, dark = (
        [leg for part in parts for leg in part.at(y=0.095).paired()]
        for parts in ((thigh, shin), (knee, ankle, foot))
    )
    shoulders = rod(0.05, (0, -0.25, _TORSO_M + 0.4245), (0, 0.25, _TORSO_M + 0.4245), 14)
    dark += [_column((0.14, 0.17, 0.89), (0.14, 0.17, 0.96)), shoulders, cylinder(0.035, 0.1, 10).at(z=1.34)]
    dark.append(_column((0.03, 0.1, 1.12), (0.04, 0.19, 1.2), (0.03, 0.2, 1.27)).at(0.098))
    seen = {WHITE: [chest, hips, *white], DARK: dark, _BLUE: [box(0.004, 0.09, 0.008).at(0.117, z=1.21)]}
    return (
        shell.skin({paint: [shape.at(-0.0175) for shape in shapes] for paint, shapes in seen.items()})
        + _TRUNK.box((-0.13, -0.165, 1.05), (0.095, 0.165, 1.34))
        + _TRUNK.box((-0.11, -0.14, 0), (0.075, 0.14, 1.05))
    )


def _head(shell: Shell) -> str:
    levels = (
        (0.08, 0.07, 0),
        (0.15, 0.13, 0.035),
        (0.18, 0.16, 0.1),
        (0.17, 0.15, 0.16),
        (0.12, 0.11, 0.195),
        (0.04, 0.04, 0.207),
    )
    face = _column(
        (0.06, 0.07, 0.025), (0.11, 0.125, 0.07), (0.115, 0.135, 0.13), (0.08, 0.11, 0.17), roundness=0.45
    )
    ears, eyes = (
        rod(0.032, (0, -0.084, 0.1), (0, 0.084, 0.1), 12),
        box(0.004, 0.022, 0.008).at(0.097, 0.024, 0.135).paired(),
    )
    return (
        shell.skin({WHITE: [_column(*levels, roundness=0.45)], DARK: [face.at(0.042), ears], _BLUE: eyes})
        + _TRUNK.capsule(0.085, (0, 0, 0.08), (0, 0, 0.12))
        + camera("head_cam_h", (0.1, 0, 0.12), (1.1, 0, 0.12 - tan(radians(30))), Z, 70)
    )


def _arm_skins(shell: Shell) -> list[str]:
    """Of each link, the palm and a finger. Both arms wear the same."""
    shoulder = hub(0.062, (0, 0, 0), (0, 0.058, 0)).paired()
    upper = tube(
        [(0, 0, -0.075), (0.003, 0, -0.14), (0.012, 0, -0.22), (0.018, 0, -0.26)],
        (0.046, 0.05, 0.044, 0.036),
        14,
    )
    elbow = hub(0.041, (0, 0, 0), (0, 0.044, 0)).paired()
    sleeve = tube([(-0.005, 0, -0.03), (-0.016, 0, -0.07), (-0.02, 0, -0.124)], (0.036, 0.042, 0.04), 14)
    palm = _column((0.064, 0.07, -0.125), (0.04, 0.08, -0.105), (0.03, 0.088, -0.075), (0.026, 0.07, -0.06))
    lens = box(0.03, 0.04, 0.02, 0.003).at(0.046, z=-0.171)
    knuckle = tube([(0, -0.008, -0.088), (0, 0.014, -0.058), (0, 0.008, -0.026)], 0.008, 6).scaled(x=1.6)
    bone, pad = (
        box(0.02, 0.008, 0.048).at(y=0.008, z=FINGERTIP_M - 0.048),
        box(0.022, 0.004, 0.0375).at(y=0.002, z=FINGERTIP_M - 0.0375),
    )
    return [
        shell.skin({WHITE: shoulder}),
        "",
        shell.skin({WHITE: [upper], DARK: [rod(0.04, (0, 0, -0.03), (0, 0, -0.08), 14)]}),
        shell.skin({WHITE: [sleeve], DARK: elbow}),
        shell.skin(
            {
                WHITE: [hub(0.038, (0, 0, -0.005), (0, 0, -0.085))],
                DARK: [
                    cylinder(0.036, 0.01, 14).at(z=-0.006),
                    rod(0.026, (-0.03, 0, -0.1065), (0.03, 0, -0.1065), 12),
                ],
            }
        ),
        "",
        "",
        shell.skin(
            {
                DARK: [palm, lens],
                GREY: [cylinder(0.034, 0.03, 14).at(z=-0.154)],
                _BLUE: [cylinder(0.036, 0.004, 14).at(z=-0.129)],
            }
        ),
        shell.skin({DARK: [knuckle, bone], GREY: [pad]}),
    ]


def _arm_solids(solid: Solid) -> list[str]:
    """In the order of `_arm_skins`."""
    return [
        "",
        "",
        solid.capsule(0.05, (0, 0, 0), (0.018, 0, -0.275)),
        "",
        solid.capsule(0.04, (0, 0, 0.09), (0, 0, -0.12)),
        "",
        "",
        solid.box((-0.024, -0.044, -0.14), (0.024, 0.044, -0.06))
        + solid.capsule(0.014, (0.047, -0.008, -0.162), (0.047, 0.008, -0.162)),
        solid.pad((-0.011, 0, -0.06), (0.011, 0.012, FINGERTIP_M)),
    ]


def _model(name: str, arms: tuple[ArmDesign, ...], idle_arms: tuple[ArmDesign, ...] = ()) -> RobotModel:
    spec = kuavo_spec([arm.name for arm in arms])
    head_rad = dict(zip((_NECK.joint, _HEAD.joint), _HEAD_INIT_RAD, strict=True))
    return RobotModel(name, spec, _build, JointControl, arms, idle_arms, head_rad, ("front", "left", "right"))


KUAVO = _model("kuavo", (LEFT, RIGHT))
KUAVO_LEFT = _model("kuavo_left", (LEFT,), (RIGHT,))
KUAVO_RIGHT = _model("kuavo_right", (RIGHT,), (LEFT,))
