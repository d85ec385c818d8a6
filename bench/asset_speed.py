"""Time `robotrial asset add` beside plain obj2mjcf, each as the command that a user types.

    python bench/asset_speed.py [mug] [TRIANGLES ...] [FILE.obj ...]

obj2mjcf only converts and compiles. Ours also finds sites, runs its checks and draws a preview.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from commands import ROBOTRIAL, measure

from robotrial.sim.assets.shapes import lathe, spline, tube

OBJ2MJCF = [sys.executable, "-c", "from obj2mjcf.cli import main; main()"]


def write_mug(file: Path) -> None:
    """Of a few hundred triangles."""
    cup = lathe([(0, 0), (0.032, 0), (0.032, 0.09), (0.028, 0.09), (0.028, 0.006), (0, 0.006)], 32)
    path = [(0.031, 0, 0.02), (0.052, 0, 0.026), (0.061, 0, 0.05), (0.052, 0, 0.073), (0.031, 0, 0.074)]
    _write(file, np.concatenate([cup.corners_m, tube(spline(path), 0.005).corners_m]))


def write_vase(file: Path, triangles: int) -> None:
    """A rippled vase of about so many triangles, as a scan would give."""
    steps = round((triangles / 128) ** 0.5)
    outside = np.array([(0.025, 0), (0.04, 0.03), (0.03, 0.08), (0.02, 0.11), (0.028, 0.14)])
    inside = (outside[::-1] - (0.004, 0)).clip((0, 0.006))
    vase = lathe([(0, 0), *spline(outside, steps), *spline(inside, steps), (0, 0.006)], 8 * steps)
    _write(file, vase.warped(lambda x, y, z: (x * (1 + 0.02 * np.sin(300 * z + 200 * y)), y, z)).corners_m)


def _write(file: Path, corners_m: np.ndarray) -> None:
    trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners_m), validate=True).export(file)


def report(name: str, command: list) -> None:
    cost = measure(command)
    print(f"  {name:10} {cost.wall_s:.1f} s, {cost.cpu_s:.1f} s of CPU, {cost.peak_mb:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", default=["mug", "200000"])
    for name in parser.parse_args().meshes:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "mesh.obj")
            if name == "mug":
                write_mug(file)
            elif name.isdecimal():
                write_vase(file, int(name))
            else:
                trimesh.load_mesh(name).export(file, include_texture=False)
            print(name)
            report("robotrial", [*ROBOTRIAL, "asset", "add", file, "--name=timed", f"--folder={folder}"])
            pieces = Path(folder, "timed", "model.xml").read_text(encoding="utf-8").count('group="3"')
            shutil.rmtree(Path(folder, "timed"))
            report(
                "obj2mjcf", [*OBJ2MJCF, "--obj-dir", folder, "--decompose", "--save-mjcf", "--compile-model"]
            )
            print(f"  convex pieces: {pieces}, and {len([*Path(folder).glob('mesh/*collision*')])}")


if __name__ == "__main__":
    main()
