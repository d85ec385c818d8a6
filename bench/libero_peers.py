"""Play the benchmark's actions through another project's LIBERO loop, and print its CPU ms a step.

    python bench/libero_peers.py PEER SUITE TASK EPISODES

Each peer is built first and timed afterwards, resets and settling included. None pays for a socket.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from wandering import STEPS, played_actions

SIDE = 256
CAMERAS = ("agentview", "robot0_eye_in_hand")

Play = Callable[[int], None]


def _libero_suite(name: str):
    from libero.libero import benchmark

    return benchmark.get_benchmark_dict()[name]()


def stock(suite_name: str, index: int, draw_every: int | None = None) -> Play:
    """The loop of StarVLA's and openpi's clients. With `draw_every`, it draws only the frames used."""
    from libero.libero import get_libero_path
    from libero.libero.envs import OffScreenRenderEnv

    suite = _libero_suite(suite_name)
    task, starts = suite.get_task(index), suite.get_task_init_states(index)
    env = OffScreenRenderEnv(
        bddl_file_name=str(Path(get_libero_path("bddl_files"), task.problem_folder, task.bddl_file)),
        camera_heights=SIDE,
        camera_widths=SIDE,
        use_camera_obs=draw_every is None,
    )
    env.seed(7)

    def play(episode: int) -> None:
        env.reset()
        env.set_init_state(starts[episode])
        for _ in range(10):
            env.step([0, 0, 0, 0, 0, 0, -1])
        for step, action in enumerate(played_actions(episode)):
            if draw_every and step % draw_every == 0:
                for camera in CAMERAS:
                    env.sim.render(SIDE, SIDE, camera_name=camera)
            env.step(action)

    return play


def vla_eval(suite_name: str, index: int) -> Play:
    """vla-eval's benchmark class, and the message that it packs at every step."""
    from vla_eval.benchmarks.libero.benchmark import LIBEROBenchmark
    from vla_eval.protocol.messages import Message, MessageType, pack_message
    from vla_eval.recording import NullEpisodeRecorder

    benchmark = LIBEROBenchmark(suite_name, send_wrist_image=True)
    benchmark._recorder = NullEpisodeRecorder()
    task = benchmark.get_tasks()[index]
    benchmark.reset(task)

    def play(episode: int) -> None:
        seen = benchmark.reset({**task, "episode_idx": episode})
        for action in played_actions(episode):
            pack_message(Message(MessageType.OBSERVATION, benchmark.make_obs(seen, task)))
            seen = benchmark.step({"actions": action}).obs

    return play


def lerobot(suite_name: str, index: int) -> Play:
    """LeRobot's Gymnasium environment, handed the stored starts, which it cannot read in their form here."""
    from lerobot.sim.integrations.libero import LiberoEnv

    suite = _libero_suite(suite_name)
    env = LiberoEnv(suite, index, suite_name, init_states=False)
    env.reset()
    env.init_states, env._init_states = True, np.asarray(suite.get_task_init_states(index))

    def play(episode: int) -> None:
        env.init_state_id = episode
        env.reset(seed=7)
        for action in played_actions(episode):
            env.step(action)

    return play


PEERS = {
    "stock": stock,
    "on-demand-8": partial(stock, draw_every=8),
    "on-demand-1": partial(stock, draw_every=1),
    "vla-eval": vla_eval,
    "lerobot": lerobot,
}

if __name__ == "__main__":
    peer, suite_name, index, episodes = sys.argv[1:]
    play = PEERS[peer](suite_name, int(index))
    start_s = time.process_time()
    for episode in range(int(episodes)):
        play(episode)
    print(1e3 * (time.process_time() - start_s) / (int(episodes) * STEPS))
