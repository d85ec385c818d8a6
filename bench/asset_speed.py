"""Time `robotrial asset add` beside plain obj2mjcf, each as the command that a user types.

    python bench/asset_speed.py [small] [large] [FILE.obj ...] [--timeout S]

obj2mjcf only converts and compiles. Ours also finds sites, runs its checks and draws a preview.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

from robotrial.sim.assets.shapes import lathe, spline, tube


def corners_m(name: str) -> np.ndarray:
    """A mug of a few hundred triangles, or a rippled vase as dense as a scan."""
    if name == "small":
        cup = lathe([(0, 0), (0.032, 0), (0.032, 0.09), (0.028, 0.09), (0.028, 0.006), (0, 0.006)], 32)
        path = [(0.031, 0, 0.02), (0.052, 0, 0.026), (0.061, 0, 0.05), (0.052, 0, 0.073), (0.031, 0, 0.074)]
        return np.concatenate([cup.corners_m, tube(spline(path), 0.005).corners_m])
    outside = np.array([(0.025, 0), (0.04, 0.03), (0.03, 0.08), (0.02, 0.11), (0.028, 0.14)])
    inside = (outside[::-1] - (0.004, 0)).clip((0, 0.006))
    vase = lathe([(0, 0), *spline(outside, 40), *spline(inside, 40), (0, 0.006)], 320)
    return vase.warped(lambda x, y, z: (x * (1 + 0.02 * np.sin(300 * z + 200 * y)), y, z)).corners_m


def timed(command: list[str], timeout_s: float) -> str:
    def cpu_s() -> float:
        return os.times().children_user + os.times().children_system

    started_s, cpu_before_s = time.perf_counter(), cpu_s()
    try:
        subprocess.run([sys.executable, *command], capture_output=True, check=True, timeout=timeout_s)
        state = "done"
    except subprocess.TimeoutExpired:
        state = "stopped unfinished"
    return (
        f"{state} after {time.perf_counter() - started_s:.1f} s, with {cpu_s() - cpu_before_s:.1f} s of CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", default=["small", "large"])
    parser.add_argument("--timeout", type=float, default=900)
    options = parser.parse_args()
    for name in options.meshes:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "mesh.obj")
            if name in ("small", "large"):
                mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners_m(name)), validate=True)
            else:
                mesh = trimesh.load_mesh(name)
            mesh.export(file, include_texture=False)
            print(f"{name}: {len(mesh.faces):,} triangles")
            ours = ["-m", "robotrial", "asset", "add", str(file), "--name=timed", f"--folder={folder}"]
            print("  robotrial:", timed(ours, options.timeout), flush=True)
            pieces = Path(folder, "timed", "model.xml").read_text(encoding="utf-8").count('group="3"')
            shutil.rmtree(Path(folder, "timed"))
            peer = ["-c", "from obj2mjcf.cli import main; main()", "--obj-dir", folder, "--decompose"]
            print("  obj2mjcf: ", timed([*peer, "--save-mjcf", "--compile-model"], options.timeout))
            print(f"  convex pieces: {pieces}, and {len([*Path(folder).glob('mesh/*collision*')])}")


if __name__ == "__main__":
    main()
