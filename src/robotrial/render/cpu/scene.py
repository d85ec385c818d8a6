"""Reading an `MjvScene`, on any version of MuJoCo, and refusing what cannot be drawn."""

import ctypes
from functools import cache

import mujoco
import numpy as np

from robotrial.core.errors import ConfigError

GEOM = np.dtype(
    [
        *((name, np.int32) for name in ("type", "dataid", "matid", "texcoord", "texid", "texuniform")),
        ("texrepeat", np.float32, 2),
        ("size", np.float32, 3),
        *((name, np.int32) for name in ("objtype", "category", "segid")),
        ("pos", np.float32, 3),
        ("mat", np.float32, (3, 3)),
        ("rgba", np.float32, 4),
        *((name, np.float32) for name in ("emission", "specular", "shininess", "reflectance", "modelrbound")),
        ("label", np.uint8),  # Its first character.
        ("castshadow", np.uint8),
    ],
    align=True,
)
LIGHT = np.dtype(
    [
        *((name, np.float32, 3) for name in ("pos", "dir", "attenuation", "ambient", "diffuse", "specular")),
        *((name, np.float32) for name in ("cutoff", "exponent", "cos_cutoff")),
        *((name, np.uint8) for name in ("directional", "castshadow")),
        ("type", np.int32),
    ],
    align=True,
)
_MAX_LIGHTS = 8  # OpenGL has no more.
# Past these OpenGL keeps whichever value it was given last.
_MAX_SHININESS, _MAX_EXPONENT = 1, 128
_SPOT, _DIRECTIONAL = 0, 1  # mjtLightType


def cannot_draw(what: str) -> ConfigError:
    return ConfigError(
        f"The CPU renderer cannot draw {what}. Use `--renderer gl` (in Python, `mujoco.Renderer`)."
    )


@cache
def _layout(structs: str, wanted: np.dtype) -> np.dtype:
    """Where this MuJoCo keeps those of the `wanted` fields that it has, found by setting each in turn."""
    scene = mujoco.MjvScene(mujoco.MjModel.from_xml_string("<mujoco/>"), maxgeom=3)
    first, probe = getattr(scene, structs)[:2]
    stride = probe.pos.ctypes.data - first.pos.ctypes.data
    offsets = {}
    for name in filter(lambda name: hasattr(type(probe), name), wanted.names or ()):
        if wanted[name].shape:
            offsets[name] = getattr(probe, name).ctypes.data - first.pos.ctypes.data
            continue
        states = []
        for value in {"label": ("a", "b")}.get(name, (0, 0.1 if wanted[name].kind == "f" else 1)):
            setattr(probe, name, value)
            states.append(np.frombuffer(ctypes.string_at(first.pos.ctypes.data, 2 * stride), np.uint8))
        offsets[name] = int(np.argmax(states[0] != states[1]))
    start = min(offsets.values())
    formats = [wanted[name] for name in offsets]
    relative = [offset - start for offset in offsets.values()]
    return np.dtype({"names": list(offsets), "formats": formats, "offsets": relative, "itemsize": stride})


class _Structs:
    """Copies an array of MuJoCo's structs at once. Reading them field by field takes longer than drawing."""

    def __init__(self, scene: mujoco.MjvScene, name: str, dtype: np.dtype) -> None:
        structs, layout = getattr(scene, name), _layout(name, dtype)
        assert layout.fields
        self.fields = list(layout.fields)
        self._scene = scene  # Owns the memory.
        self._source = np.zeros(0, layout)
        if structs:
            start = structs[0].pos.ctypes.data - layout.fields["pos"][1]
            memory = (ctypes.c_byte * (layout.itemsize * len(structs))).from_address(start)
            self._source = np.ctypeslib.as_array(memory).view(layout)
        self.copy = np.zeros(len(structs), dtype)
        self._target = self.copy[self.fields]

    def read(self, count: int) -> np.ndarray:
        self._target[:count] = self._source[:count]
        return self.copy[:count]


class SceneReader:
    def __init__(self, scene: mujoco.MjvScene) -> None:
        self._scene = scene
        self._geoms, self._lights = _Structs(scene, "geoms", GEOM), _Structs(scene, "lights", LIGHT)
        # What a geom means on the versions that lack these fields.
        self._geoms.copy["texid"], self._geoms.copy["castshadow"] = -1, 1
        flags = mujoco.mjtRndFlag.__members__
        self._refused = {
            int(flags[name]): name for name in ("mjRND_WIREFRAME", "mjRND_DEPTH") if name in flags
        }

    def geoms(self) -> np.ndarray:
        """(N,) GEOM, valid until the next call."""
        scene = self._scene
        for flag, name in self._refused.items():
            if scene.flags[flag]:
                raise cannot_draw(f"a scene with the flag {name}")
        for setting in ("stereo", "enabletransform", "framewidth"):
            if int(getattr(scene, setting)):
                raise cannot_draw(f"a scene with `{setting}` set")
        geoms = self._geoms.read(scene.ngeom)
        if np.count_nonzero(geoms["label"]):
            raise cannot_draw("labels")
        if np.count_nonzero(geoms["shininess"] > _MAX_SHININESS):
            raise cannot_draw(f"a material whose shininess is above {_MAX_SHININESS}")
        return geoms

    def lights(self) -> np.ndarray:
        """(L,) LIGHT. As in OpenGL, point and image lights give no light."""
        lights = self._lights.read(min(self._scene.nlight, _MAX_LIGHTS))
        if np.count_nonzero(lights["exponent"] > _MAX_EXPONENT):
            raise cannot_draw(f"a light whose exponent is above {_MAX_EXPONENT}")
        lights["cos_cutoff"] = np.cos(np.radians(lights["cutoff"], dtype=float))
        if "type" in self._lights.fields:
            lights["directional"] = lights["type"] == _DIRECTIONAL
            return lights[(lights["type"] == _SPOT) | (lights["type"] == _DIRECTIONAL)]
        return lights
