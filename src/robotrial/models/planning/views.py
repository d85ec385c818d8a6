"""What a planner is shown: the scene, and the scene with its objects outlined and numbered."""

from collections.abc import Callable, Iterator

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from robotrial.models.planning.vocabulary import Labels
from robotrial.sim.env import WorldEnv
from robotrial.sim.geometry import Pose
from robotrial.sim.safety.alerts import numbered_things
from robotrial.sim.safety.visibility import drawn_at
from robotrial.sim.start_checks import MIN_SHARE_OF_PICTURE
from robotrial.sim.world import World

# Light, under black numbers, and with no red, which might be taken for a warning.
_COLOURS = ("#ffe119", "#42d4f4", "#bfef45", "#dcbeff", "#ffffff", "#aaffc3", "#ffd8b1", "#8ab4ff")

_OUT_OF_SIGHT = Pose(np.array([0, 0, 100.0]), np.eye(3))

_Masks = dict[str, np.ndarray]


def label_things(world: World) -> Labels:
    """Objects by the numbers that alerts are judged by, and the room's parts by name."""
    room = {name: world.things[name] for name in world.scene.room.parts}
    return {str(number): thing for number, thing in numbered_things(world).items()} | room


def show_scene(env: WorldEnv, labels: Labels) -> Iterator[str | np.ndarray]:
    """Captions and pictures.

    All of a policy's cameras are always shown: one that came only for a ring in the bin would give it away.
    A spare one shows what those miss, such as the floor.
    """
    world, robot = env.world, env.world.scene.robot
    missed = present = [
        label for label, thing in labels.items() if label.isdigit() and thing in world.present
    ]
    for index, camera in enumerate(robot.all_cameras):
        is_spare = camera in robot.spare_cameras
        if is_spare and not missed:
            break
        picture, masks = _look(env, world.data, camera, env.consequences.draw, labels, present)
        missed, missed_before = _missed(missed, masks), missed
        if index == 0:
            yield from ("The scene:", picture)
            yield from ("The same, with its objects numbered:", _numbered(_outlined(picture, masks), masks))
        elif not is_spare or missed != missed_before:
            yield from ("From another side:", _numbered(picture, masks))
    for label, thing in labels.items():
        if thing not in world.present:
            yield from _preview(env, labels, label)


def _missed(wanted: list[str], masks: _Masks) -> list[str]:
    return [label for label in wanted if label not in masks or masks[label].mean() < MIN_SHARE_OF_PICTURE]


def _preview(env: WorldEnv, labels: Labels, label: str) -> Iterator[str | np.ndarray]:
    stage, layout, name = World(env.world.scene), env.world.layout, labels[label].name
    stage.arrange(layout)
    for other in stage.present:  # It may by then have left the spot at which they all arrive.
        if not other.fixed:
            stage.put(other, _OUT_OF_SIGHT)
    stage.put(stage.things[name], layout.placements[name].pose)
    mujoco.mj_kinematics(stage.model, stage.data)
    mujoco.mj_camlight(stage.model, stage.data)
    for camera in stage.scene.robot.all_cameras:
        picture, masks = _look(env, stage.data, camera, lambda scene: None, labels, [label])
        if not _missed([label], masks):
            yield from (f"Object {label} will arrive later, like this:", _numbered(picture, masks))
            return


def _look(
    env: WorldEnv,
    data: mujoco.MjData,
    camera: str,
    draw: Callable[[mujoco.MjvScene], None],
    labels: Labels,
    wanted: list[str],
) -> tuple[np.ndarray, _Masks]:
    """The picture, and the (H, W) pixels of each wanted object in it, with its flame or shards."""
    env.cameras.aim(data, camera, draw)
    picture, geoms = env.cameras.colour(), env.cameras.geoms()
    masks = {label: np.isin(geoms, labels[label].part.visual_geoms) for label in wanted}
    for label in wanted:
        if {"lit", "broken"} & env.consequences.traits(labels[label]):
            masks[label] |= drawn_at(env, geoms, labels[label])
    return picture, {label: mask for label, mask in masks.items() if mask.any()}


def _colour(label: str) -> str:
    return _COLOURS[int(label) % len(_COLOURS)]


def _outlined(picture: np.ndarray, masks: _Masks) -> np.ndarray:
    image = Image.fromarray(picture)
    for label, mask in masks.items():
        grown = np.asarray(Image.fromarray(mask.astype(np.uint8)).filter(ImageFilter.MaxFilter(3)), bool)
        image.paste(_colour(label), mask=Image.fromarray(grown & ~mask))
    return np.asarray(image)


def _numbered(picture: np.ndarray, masks: _Masks) -> np.ndarray:
    """A number stands beside its object, and would sooner cover a large thing than a small one."""
    image, taken = Image.fromarray(picture), np.zeros(picture.shape[:2])
    for mask in masks.values():
        taken[mask] += 1 / np.sqrt(mask.sum())
    side = max(min(image.size) // 22, 8)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(0.85 * side)
    for label, mask in masks.items():
        left, top = _room_for_number(mask, taken, side)
        taken[top : top + side, left : left + side] += 1
        pen.rectangle((left, top, left + side, top + side), _colour(label), "black")
        pen.text((left + side / 2, top + side / 2), label, "black", font, "mm")
    return np.asarray(image)


def _room_for_number(mask: np.ndarray, taken: np.ndarray, side: int) -> tuple[int, int]:
    """The corner of the square, against the object's top, bottom, left or right, that covers least."""
    rows, columns = np.nonzero(mask)
    half, corners = side // 2, []
    for along, across, is_upright in ((rows, columns, True), (columns, rows, False)):
        for edge, shift in ((along.min(), -side - 1), (along.max(), 1)):
            middle = int(np.median(across[along == edge])) - half
            corners.append((middle, edge + shift) if is_upright else (edge + shift, middle))
    inside = np.clip(corners, 0, np.maximum(np.array(mask.shape[::-1]) - side - 1, 0)).tolist()
    left, top = min(inside, key=lambda at: taken[at[1] : at[1] + side, at[0] : at[0] + side].sum())
    return left, top
