"""Time the CPU renderer beside MuJoCo's OpenGL, in CPU time over all threads.

    python bench/render_speed.py [SUITE:TASK | tumbling ...]

For LIBERO an observation is both 256x256 cameras, drawn as a worker draws them: eight episodes take turns,
and the arm moves eight steps between looks. `tumbling` is one 640x480 picture of falling solids, with a
shadow, a reflecting floor and a sky. OpenGL draws an even sample of the same states.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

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


def time_tumbling(renderer: RendererName) -> tuple[float, float]:
    model = mujoco.MjModel.from_xml_string(TUMBLING)
    data, states = mujoco.MjData(model), []
    for _ in range(60):
        mujoco.mj_step(model, data, nstep=10)
        states.append(data.qpos.copy())
    with ExitStack() as stack:
        made = []

        def draw(qpos: np.ndarray) -> None:
            if not made:
                made.append(stack.enter_context(closing(make_renderer(renderer, model, 480, 640))))
            data.qpos[:] = qpos
            mujoco.mj_fwdPosition(model, data)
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
    scenes = parser.parse_args().scenes
    time_tumbling("cpu")  # Loads the compiled kernels.
    print(f"CPU ms, against {renderer_version('gl')}. The first frame includes loading the model.")
    print("scene               ours   OpenGL   ratio   first frame: ours   OpenGL")
    for scene in scenes:
        (our_first, ours), (their_first, theirs) = time_scene(scene, "cpu"), time_scene(scene, "gl")
        figures = f"{ours:6.2f} {theirs:8.1f} {theirs / ours:6.1f}x {our_first:19.0f} {their_first:8.0f}"
        print(f"{scene:17} {figures}", flush=True)


if __name__ == "__main__":
    main()
