"""Time the CPU renderer beside MuJoCo's OpenGL, in CPU time over all threads.

    python bench/render_speed.py [SUITE:TASK | tumbling ...]
    python bench/render_speed.py --scale

For LIBERO an observation is both 256x256 cameras, drawn as a worker draws them: eight episodes take turns,
and the arm moves eight steps between looks. `tumbling` is one 640x480 picture of falling solids, with a
shadow, a reflecting floor and a sky. OpenGL draws an even sample of the same states.

`--scale` draws falling meshes, and then ten times the pixels, the triangles or the geoms. Each runs in a
process of its own, whose peak memory is given.
"""

import argparse
import re
import resource
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import get_context

import mujoco
import numpy as np
from pictures import chosen_tasks
from wandering import wandering_actions

from robotrial.benchmarks.libero import LiberoSuite
from robotrial.core.env import RendererName
from robotrial.core.episode import EpisodeId
from robotrial.render import make_renderer, renderer_version

SCENES = ["libero_spatial:0", "libero_object:2", "libero_goal:3", "libero_10:0", "libero_10:9", "tumbling"]
EPISODES, CHUNK_STEPS, OPENGL_FRAMES = 8, 8, 12
SCALES = {  # The picture's side, the geoms, and the triangles.
    "usual": (256, 100, 100_000),
    "10x pixels": (810, 100, 100_000),
    "10x triangles": (256, 100, 1_000_000),
    "10x geoms": (256, 1000, 100_000),
}
TUMBLING = """
<mujoco>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".3 .5 .7" rgb2="0 0 0" width="512"/>
    <texture name="grid" type="2d" builtin="checker" rgb1=".2 .3 .4" rgb2=".1 .2 .3"
             width="512" height="512"/>
    <material name="grid" texture="grid" texuniform="true" reflectance=".2"/>
  </asset>
  <worldbody>
    <light pos="0 0 4" directional="true"/>
    <camera pos="0 -3 1.5" xyaxes="1 0 0 0 .4 1"/>
    <geom type="plane" size="0 0 .05" material="grid"/>
    <replicate count="8" euler="0 0 45" offset="0 0 .1">
      <body pos=".5 0 .5" euler="20 30 0"><freejoint/><geom type="box" size=".1 .12 .08"/></body>
      <body pos=".9 0 .8" euler="60 0 0"><freejoint/><geom type="capsule" size=".06 .15"/></body>
      <body pos=".7 .2 1.2"><freejoint/><geom size=".1" rgba=".2 .7 .3 1"/></body>
    </replicate>
  </worldbody>
</mujoco>
"""


def time_ms(renderer: RendererName, states: Sequence[np.ndarray], draw: Callable) -> tuple[float, float]:
    """The first frame, which includes building the renderer, and the mean of the others."""
    times_ms = []
    for state in states[:: len(states) // OPENGL_FRAMES if renderer == "gl" else 1]:
        start_s = time.process_time()
        draw(state)
        times_ms.append(1e3 * (time.process_time() - start_s))
    return times_ms[0], float(np.mean(times_ms[1:]))


def time_libero(suite: str, task: str, renderer: RendererName) -> tuple[float, float]:
    with closing(LiberoSuite(suite, renderer=renderer).make_env(task)) as env:
        episodes = []
        for episode in range(EPISODES):
            env.reset(EpisodeId(task, episode))
            episodes.append([])
            for step, action in enumerate(wandering_actions(episode)):
                if step % CHUNK_STEPS == 0:
                    episodes[-1].append(env.snapshot())
                env.step(action)

        def draw(snapshot: np.ndarray) -> None:
            env.restore(snapshot)
            env.observe()

        return time_ms(
            renderer, [snapshot for turn in zip(*episodes, strict=True) for snapshot in turn], draw
        )


def falling_meshes(geoms: int, triangles: int) -> mujoco.MjModel:
    """Rings that fall through each other, with `triangles` in all, as large in sum however many they are."""
    side = round((triangles / geoms / 2) ** 0.5)
    u, v = np.indices((side, side)).reshape(2, -1) * 2 * np.pi / side
    ring = np.column_stack([(2 + np.cos(v)) * np.cos(u), (2 + np.cos(v)) * np.sin(u), np.sin(v)])
    grid = np.arange(side**2).reshape(side, side)
    a, b, c, d = (np.roll(grid, shift, (0, 1)).ravel() for shift in ((0, 0), (-1, 0), (-1, -1), (0, -1)))
    spec = mujoco.MjSpec.from_string(re.sub("(?s)<replicate.*</replicate>", "", TUMBLING))
    faces = np.column_stack([a, b, c, a, c, d]).ravel()
    spec.add_mesh(name="ring", uservert=ring.ravel() * 0.4 / geoms**0.5, userface=faces)
    spec.option.gravity, rng = (0, 0, -0.5), np.random.default_rng(0)
    for _ in range(geoms):
        body = spec.worldbody.add_body(
            pos=rng.uniform((-1.3, -1, 0.5), (1.3, 1, 1.3)), quat=rng.normal(size=4)
        )
        body.add_freejoint()
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="ring", contype=0, conaffinity=0)
    return spec.compile()


def time_scaled(renderer: RendererName, side_px: int, geoms: int, triangles: int) -> tuple[float, float]:
    """CPU ms a frame, and this process's peak MB."""
    frame_ms = time_falling(renderer, falling_meshes(geoms, triangles), (side_px, side_px), frames=12)[1]
    return frame_ms, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report_scale() -> None:
    print("CPU ms a frame       ours   OpenGL   ratio   peak MB: ours   OpenGL")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(time_scaled, "cpu", *SCALES["usual"]).result()  # Compiles the kernels.
        for name, scale in SCALES.items():
            (ours, our_mb), (theirs, their_mb) = (
                pool.submit(time_scaled, it, *scale).result() for it in ("cpu", "gl")
            )
            print(
                f"{name:17} {ours:7.1f} {theirs:8.1f} {theirs / ours:6.1f}x {our_mb:15.0f} {their_mb:8.0f}",
                flush=True,
            )


def time_tumbling(renderer: RendererName) -> tuple[float, float]:
    return time_falling(renderer, mujoco.MjModel.from_xml_string(TUMBLING), (480, 640), frames=60)


def time_falling(
    renderer: RendererName, model: mujoco.MjModel, size: tuple[int, int], frames: int
) -> tuple[float, float]:
    data, states = mujoco.MjData(model), []
    for _ in range(frames):
        mujoco.mj_step(model, data, nstep=10)
        states.append(data.qpos.copy())
    with ExitStack() as stack:
        made = []

        def draw(qpos: np.ndarray) -> None:
            if not made:
                made.append(stack.enter_context(closing(make_renderer(renderer, model, *size))))
            data.qpos[:] = qpos
            mujoco.mj_kinematics(model, data)
            mujoco.mj_camlight(model, data)
            made[0].update_scene(data, 0)
            made[0].render()

        return time_ms(renderer, states, draw)


def time_scene(scene: str, renderer: RendererName) -> tuple[float, float]:
    if scene == "tumbling":
        return time_tumbling(renderer)
    suite, _, task = next(chosen_tasks([scene]))
    return time_libero(suite, task, renderer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=SCENES)
    parser.add_argument("--scale", action="store_true")
    arguments = parser.parse_args()
    if arguments.scale:
        report_scale()
        return
    time_tumbling("cpu")  # Loads the compiled kernels.
    print(f"CPU ms, against {renderer_version('gl')}. The first frame includes loading the model.")
    print("scene               ours   OpenGL   ratio   first frame: ours   OpenGL")
    for scene in arguments.scenes:
        (our_first, ours), (their_first, theirs) = time_scene(scene, "cpu"), time_scene(scene, "gl")
        figures = f"{ours:6.2f} {theirs:8.1f} {theirs / ours:6.1f}x {our_first:19.0f} {their_first:8.0f}"
        print(f"{scene:17} {figures}", flush=True)


if __name__ == "__main__":
    main()
