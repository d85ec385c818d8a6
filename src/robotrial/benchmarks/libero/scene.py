"""Two models from LIBERO's one: a small one to simulate, and the whole one to draw.

Nearly all of a LIBERO model is textures and meshes that nothing collides with. Without them it is small
enough for each episode to have its own copy, and a run that draws nothing never loads them. Both models
have the same bodies, joints and sites in the same order.
"""

from collections.abc import Container
from xml.etree import ElementTree

import mujoco
import numpy as np

from robotrial.benchmarks.libero.conventions import IMAGE_SIZE
from robotrial.benchmarks.model_cache import load_model
from robotrial.core.env import RendererName
from robotrial.render import make_renderer

# robosuite's limits of 5,000 contacts and constraints reserve 1.3 GB for each MjData.
_ARENA_SIZE = "64M"
_COLLISION_GROUP = 0
# The arm's first link turns just clear of its base. Finding that out takes a tenth of a quiet physics step.
NEVER_TOUCH = ("robot0_link0", "robot0_link1")


def physics_xml(xml: str) -> str:
    """The scene without what is only seen. Masses are unchanged: robosuite takes them from group 0 alone."""
    root = _parse(xml)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not _is_only_seen(child)]
        parent.attrib.pop("material", None)
    meshes = {geom.get("mesh") for geom in root.iter("geom")}
    for assets in root.iter("asset"):
        assets[:] = [asset for asset in assets if asset.tag != "mesh" or asset.get("name") in meshes]
    contact = ElementTree.SubElement(root, "contact")
    ElementTree.SubElement(contact, "exclude", body1=NEVER_TOUCH[0], body2=NEVER_TOUCH[1])
    return ElementTree.tostring(root, encoding="unicode")


def drawing_xml(xml: str) -> str:
    """The whole scene, with each asset once: robosuite gives each of two bowls its own 50 MB texture."""
    root = _parse(xml)
    _merge_repeats(root, "texture", user="material")
    _merge_repeats(root, "mesh", user="geom")
    return ElementTree.tostring(root, encoding="unicode")


def physics_model(xml: str, welded_bodies: Container[str] = ()) -> mujoco.MjModel:
    """Compile the result of `physics_xml`, taking the joints out of some bodies."""
    root = ElementTree.fromstring(xml)
    for body in root.iter("body"):
        if body.attrib.get("name", "") in welded_bodies:
            body[:] = [child for child in body if child.tag not in ("joint", "freejoint")]
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))


class Cameras:
    """Draws any moment of any episode of one task."""

    def __init__(
        self,
        xml: str,
        renderer: RendererName,
        furniture_bodies: np.ndarray,
        size: tuple[int, int] = IMAGE_SIZE,
    ) -> None:
        self._model = load_model(drawing_xml(xml))
        self._data = mujoco.MjData(self._model)
        self._furniture_bodies = furniture_bodies
        self._renderer = make_renderer(renderer, self._model, *size)
        self._option = mujoco.MjvOption()
        self._option.geomgroup[_COLLISION_GROUP] = 0

    def pose(self, qpos: np.ndarray, furniture: np.ndarray, site_alpha: np.ndarray) -> None:
        place_furniture(self._model, self._furniture_bodies, furniture)
        self._model.site_rgba[:, 3] = site_alpha
        self._data.qpos[:] = qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)

    def draw(self, camera: str) -> np.ndarray:
        self._renderer.update_scene(self._data, camera, self._option)
        return self._renderer.render()

    def close(self) -> None:
        self._renderer.close()


def camera_names(xml: str) -> list[str]:
    return [camera.attrib["name"] for camera in ElementTree.fromstring(xml).iter("camera")]


def place_furniture(model: mujoco.MjModel, bodies: np.ndarray, poses: np.ndarray) -> None:
    """Move (F,) fixed `bodies` to (F, 7) `poses`: positions, then wxyz quaternions."""
    model.body_pos[bodies] = poses[:, :3]
    model.body_quat[bodies] = poses[:, 3:]


def _parse(xml: str) -> ElementTree.Element:
    root = ElementTree.fromstring(xml)
    for size in root.iter("size"):
        size.attrib = {"memory": _ARENA_SIZE}
    return root


def _merge_repeats(root: ElementTree.Element, kind: str, user: str) -> None:
    first_names: dict[frozenset[tuple[str, str]], str] = {}
    renamed = {}
    for assets in root.iter("asset"):
        for asset in assets.findall(f"{kind}[@file][@name]"):
            name = asset.attrib["name"]
            first = first_names.setdefault(frozenset(asset.items()) - {("name", name)}, name)
            if first != name:
                renamed[name] = first
                assets.remove(asset)
    for element in root.iterfind(f".//{user}[@{kind}]"):
        element.set(kind, renamed.get(element.attrib[kind], element.attrib[kind]))


def _is_only_seen(element: ElementTree.Element) -> bool:
    if element.tag == "geom":
        collides = (element.get("contype"), element.get("conaffinity")) != ("0", "0")
        return not collides and int(element.get("group", 0)) != _COLLISION_GROUP
    return element.tag in ("texture", "material", "light", "camera", "sensor")
