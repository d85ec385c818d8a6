"""Plain cubes and blocks, told apart by colour."""

from robotrial.sim.assets.asset import Asset
from robotrial.sim.assets.body import Body, asset
from robotrial.sim.assets.containers import top_grasps
from robotrial.sim.assets.shapes import box

_COLOURS = {
    "red": ("红色", "#d8322b"),
    "green": ("绿色", "#2fa14a"),
    "blue": ("蓝色", "#2a63d4"),
    "yellow": ("黄色", "#f4cc1f"),
    "black": ("黑色", "#232428"),
}


def _cube(colour: str, *aliases: str) -> Asset:
    chinese, paint = _COLOURS[colour]

    @asset(f"{colour} cube", f"{chinese}方块", 0.045, name=f"{colour}_cube", aliases=aliases)
    def cube(body: Body) -> None:
        body.add(paint, box(0.04, 0.04, 0.04, 0.002))
        top_grasps(body, 0.022, 0.04)

    return cube


def _block(colour: str) -> Asset:
    chinese, paint = _COLOURS[colour]

    @asset(f"{colour} block", f"{chinese}积木", 0.01, name=f"{colour}_block")
    def block(body: Body) -> None:
        body.add(paint, box(0.08, 0.035, 0.04, 0.002))
        body.grasp((0, 0, 0.022), 0.035)

    return block


red_cube, green_cube = _cube("red", "cube", "方块"), _cube("green")
blue_cube, yellow_cube = _cube("blue"), _cube("yellow")
red_block, black_block = _block("red"), _block("black")
