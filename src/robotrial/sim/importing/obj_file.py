"""Reading a Wavefront OBJ.

trimesh, which obj2mjcf reads with, takes a vertex's number 0 for the last vertex, and counts negative numbers
from the end of the file and not from their line. A broken mesh would come in looking whole.
"""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.shapes import ear_triangles, frame
from robotrial.sim.importing.model import MAX_GEOMS, MAX_TRIANGLES, Mesh, Model, areas_of, corners_of
from robotrial.sim.importing.mtl_file import Library, read_text

_TABLES = {"v": ("vertex", 3), "vt": ("texture coordinate", 2), "vn": ("normal", 3)}
_LARGEST = 1e12
_FOUR_NUMBERS = re.compile(r"/[^/\s]*/[^/\s]*/")
_FACES_AT_ONCE = 20_000
"""A string for each corner of a large mesh would take gigabytes."""


def read_obj(file: Path) -> Model:
    """A mesh for each material. What is seen is also what collides."""
    rows: dict[str, list[str]] = {key: [] for key in _TABLES}
    faces: dict[str, list[str]] = defaultdict(list)
    libraries, material = [], ""
    for line in _lines(file):
        key, _, rest = line.strip().partition(" ")
        if key == "f":
            face = rest.partition("#")[0]
            if "-" in face:
                face = " ".join([_absolute(corner, rows) for corner in face.split()])
            faces[material].append(face)
        elif key in rows:
            rows[key].append(rest or "nothing")
        elif key == "usemtl":
            material = rest.strip()
        elif key == "mtllib":
            libraries.append(rest.strip())
    sides = {name: np.array([len(face.split()) for face in group]) for name, group in faces.items()}
    _check_size(file, faces, sides, len(rows["v"]))
    tables = [_numbers(file, rows.pop(key), *_TABLES[key]) for key in _TABLES]
    library = Library(file, libraries)
    visuals = tuple(library.dress(_mesh(file, faces.pop(name), sides[name], tables), name) for name in sides)
    whole = Mesh(corners_of(mesh for mesh, _ in visuals))
    if _shows_its_back(whole.corners_m):
        visuals = tuple((_two_sided(mesh), look) for mesh, look in visuals)
    return Model(visuals, (whole,))


def _lines(file: Path) -> list[str]:
    text = read_text(file).replace("\\\n", " ")
    _check_triangles(file, text.count("\nf "))  # Far too many are refused before they take time and memory.
    return text.split("\n")


def _shows_its_back(corners: np.ndarray) -> bool:
    """Whether it is an open shell, or inside out. Modellers draw both sides of a face; MuJoCo, one."""
    areas = areas_of(corners)
    is_open = np.linalg.norm(areas.sum(axis=0)) > 0.01 * np.linalg.norm(areas, axis=1).sum()
    return bool(is_open or ((corners[:, 0] - corners[0, 0]) * areas).sum() < 0)


def _two_sided(mesh: Mesh) -> Mesh:
    return Mesh(
        np.concatenate([mesh.corners_m, mesh.corners_m[:, ::-1]]),
        None if mesh.normals is None else np.concatenate([mesh.normals, -mesh.normals[:, ::-1]]),
        None if mesh.uv is None else np.concatenate([mesh.uv, mesh.uv[:, ::-1]]),
    )


def _absolute(corner: str, rows: dict[str, list[str]]) -> str:
    """With its negative numbers counted back from this line. One that goes too far back stays negative."""
    return "/".join(
        str(len(table) + 1 + int(number))
        if number[:1] == "-" and number[1:].isdecimal() and 0 < float(number[1:]) <= len(table)
        else number
        for number, table in zip(corner.split("/"), rows.values(), strict=False)
    )


def _check_size(file: Path, faces: dict[str, list[str]], sides: dict[str, np.ndarray], vertices: int) -> None:
    if not faces or not vertices:
        raise ConfigError(f"{file} is empty: it has no faces. Export a mesh, as an OBJ in UTF-8.")
    if len(faces) > MAX_GEOMS:
        raise ConfigError(f"{file} has {len(faces)} materials, past the limit of {MAX_GEOMS}. Merge some.")
    for name, counts in sides.items():
        if counts.min() < 3:
            short = faces[name][counts.argmin()].strip()
            raise ConfigError(f"{file} has a face of under 3 corners: `f {short}`. Export it again.")
    _check_triangles(file, sum((counts - 2).sum() for counts in sides.values()))


def _check_triangles(file: Path, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise ConfigError(
            f"{file} has at least {count:,} triangles, past the limit of {MAX_TRIANGLES:,}. Decimate it."
        )


def _numbers(file: Path, lines: list[str], noun: str, columns: int) -> np.ndarray:
    try:
        table = (
            np.loadtxt(lines, usecols=range(columns), ndmin=2, comments=None) if lines else np.empty((0, 1))
        )
    except ValueError as error:
        raise ConfigError(f"{file} has a {noun} that is not {columns} numbers: {error}") from None
    # Bad normals are common, and are worked out afresh.
    if noun != "normal" and (bad := np.flatnonzero(~(abs(table) < _LARGEST).all(axis=1))).size:
        raise ConfigError(
            f"{file} has {noun} {bad[0] + 1} at `{lines[bad[0]]}`. Remove NaN and endless values."
        )
    return table


def _mesh(file: Path, faces: list[str], sides: np.ndarray, tables: list[np.ndarray]) -> Mesh:
    try:
        blocks = (faces[start : start + _FACES_AT_ONCE] for start in range(0, len(faces), _FACES_AT_ONCE))
        numbers = np.concatenate([*map(_corner_numbers, blocks)])
    except ValueError as error:
        raise ConfigError(f"{file} has a face that is not whole numbers: {error}") from None
    for column, table, (noun, _), least in zip(numbers.T, tables, _TABLES.values(), (1, 0, 0), strict=True):
        if (bad := column[(column < least) | (column > len(table))]).size:
            raise ConfigError(
                f"{file} has a face that uses {noun} {bad[0]}, but there are {len(table)}, numbered from 1. "
                "Export it again."
            )
    vertex, place, normal = np.moveaxis(numbers[_triangles(tables[0][numbers[:, 0] - 1], sides)] - 1, -1, 0)
    return Mesh(
        tables[0][vertex],
        tables[2][normal] if (normal >= 0).all() else None,
        tables[1][place] if (place >= 0).any() else None,
    )


def _corner_numbers(faces: list[str]) -> np.ndarray:
    """(N, 3) the vertex, texture coordinate and normal of each corner. 0 stands for what is left out."""
    text = " ".join(faces)
    if _FOUR_NUMBERS.search(text):
        raise ValueError("a corner has more than three.")
    text = "/0/0 ".join([*text.split(), ""]).replace("//", "/0/").replace("//", "/0/")
    return np.loadtxt(text.split(), np.int64, delimiter="/", usecols=range(3), ndmin=2)


def _triangles(corners: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """(T, 3) indices into the polygons' (N, 3) corners. A fan fills any polygon that is not concave."""
    starts, found = sides.cumsum() - sides, []
    for count in np.unique(sides):
        rings = starts[sides == count, None] + np.arange(count)
        fans = rings[:, [(0, corner, corner + 1) for corner in range(1, count - 1)]]
        if count > 3:
            first, second, third = np.moveaxis(corners[fans], 2, 0)
            areas = np.cross(second - first, third - first)
            facing = areas.sum(axis=1)
            for polygon in np.flatnonzero((np.einsum("ptk,pk->pt", areas, facing) < 0).any(axis=1)):
                outline = corners[rings[polygon]] - corners[rings[polygon, 0]]
                flat = outline @ frame(facing[polygon])[:, :2] / abs(outline).max()
                fans[polygon] = rings[polygon][ear_triangles(flat)]
        found.append(fans.reshape(-1, 3))
    return np.concatenate(found)
