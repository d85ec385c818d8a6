"""An OBJ's materials and textures. obj2mjcf turns each material into MuJoCo's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
from obj2mjcf.material import Material
from PIL import Image

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited
from robotrial.sim.assets.imported import MAX_FILE_BYTES
from robotrial.sim.assets.meshes import numbers
from robotrial.sim.importing.model import PLAIN, Look, Mesh

MAX_TEXTURE_PIXELS = 1024
"""On a side. A larger one is shrunk."""

_KEYS = {key.lower(): key for key in ("Kd", "Ks", "d", "Tr", "Ns")}
_NO_MATERIAL = ("", "None", "(null)")
_OPTION = re.compile(r"-(\w+)((?: +(?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz]))+) +")


def read_text(file: Path) -> str:
    """With plain spaces and line ends."""
    text = read_limited(file, MAX_FILE_BYTES).decode("utf-8-sig", errors="surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")


class Library:
    """The materials of the files that an OBJ's `mtllib` lines name."""

    def __init__(self, obj: Path, lines: Sequence[str]) -> None:
        names = [name for line in lines for name in re.split(r"(?i)(?<=\.mtl) +", line) if name]
        self._files = [_find(obj, name, "material file") for name in dict.fromkeys(names)]
        self._materials: dict[str, tuple[Path, dict[str, str]]] = {}
        self._pictures: dict[Path, Image.Image] = {}
        for file in self._files:
            fields: dict[str, str] = {}
            for line in read_text(file).split("\n"):
                key, _, rest = line.strip().partition(" ")
                if key.lower() == "newmtl":
                    self._materials[rest.strip()] = file, (fields := {})
                else:
                    fields[key.lower()] = rest.strip()

    def dress(self, mesh: Mesh, name: str) -> tuple[Mesh, Look]:
        """The mesh with its places in the material's picture, and the material."""
        if name not in self._materials:
            if self._files and name not in _NO_MATERIAL:
                raise ConfigError(
                    f"{self._files[0]} has no material {name!r}, which the OBJ uses. Export both again."
                )
            return replace(mesh, uv=None), PLAIN
        file, fields = self._materials[name]
        material = _material(file, name, fields)
        if not (texture := fields.get("map_kd")):
            return replace(mesh, uv=None), Look(material)
        if mesh.uv is None:
            raise ConfigError(
                f"{file} gives {name!r} a texture, but its faces have no texture coordinates. "
                "Export the OBJ with UVs."
            )
        uv, texture = _mapped(mesh.uv, texture)
        if (path := _find(file, texture, "texture")) not in self._pictures:
            self._pictures[path] = _picture(path)
        # Exporters leave a dull Kd beside a texture, which their own viewers ignore.
        material["rgba"] = f"1 1 1 {material['rgba'].split()[-1]}"
        return replace(mesh, uv=uv * (1, -1) + (0, 1)), Look(material, self._pictures[path])


def _material(file: Path, name: str, fields: dict[str, str]) -> dict[str, str]:
    given = {}
    for key in _KEYS.keys() & fields.keys():
        try:
            values = np.array(fields[key].partition("#")[0].split(), float)
        except ValueError:
            values = np.empty(0)
        if not (values.size and np.isfinite(values).all()):
            raise ConfigError(f"{file} gives {name!r} `{_KEYS[key]} {fields[key]}`. Give numbers there.")
        given[_KEYS[key]] = numbers(np.resize(values, 3 if key[0] == "k" else 1))
    material = Material(name, **given)
    rgba = np.array(material.mjcf_rgba().split(), float).clip(0, 1)
    # Some exporters write `d 0` or `Tr 1` for what is opaque, and nobody imports what cannot be seen.
    rgba[3] = rgba[3] or 1
    return {
        "rgba": numbers(rgba),
        "specular": material.mjcf_specular(),
        "shininess": material.mjcf_shininess(),
    }


def _mapped(uv: np.ndarray, line: str) -> tuple[np.ndarray, str]:
    """`uv` after the options of a `map_Kd` line, and the file's name that follows them."""
    options = {"s": np.ones(2), "o": np.zeros(2)}
    while option := _OPTION.match(line):
        if option[1] in options:
            values = re.findall(r"[-+]?\d*\.?\d+(?:e[-+]?\d+)?", option[2])[:2]
            options[option[1]][: len(values)] = np.array(values, float)
        line = line[option.end() :]
    return uv * options["s"] + options["o"], line


def _find(referrer: Path, name: str, noun: str) -> Path:
    """As written, in any letter case and with either slash; or else beside the file that names it."""
    written = PureWindowsPath(name.strip('"'))
    for parts in (Path(written.as_posix()).parts, [written.name]):
        path = referrer.parent
        try:
            for part in parts:
                if not (path / part).exists():
                    part = next(each.name for each in path.iterdir() if each.name.lower() == part.lower())  # noqa: PLW2901
                path /= part
        except (OSError, StopIteration, ValueError):
            continue
        if path.is_file():
            return path
    raise ConfigError(f"{referrer} names the {noun} {name}, which is missing. Put it in {referrer.parent}.")


def _picture(file: Path) -> Image.Image:
    try:
        with Image.open(file) as image:
            image.draft("RGB", (MAX_TEXTURE_PIXELS, MAX_TEXTURE_PIXELS))
            picture = image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ConfigError(f"The texture {file} cannot be read: {error}. Save it as a PNG or JPEG.") from None
    picture.thumbnail((MAX_TEXTURE_PIXELS, MAX_TEXTURE_PIXELS))
    return picture
