"""Runs beside vla-eval from PyPI: its runner against the address it is given, or else its server."""

import json
import sys

import anyio
import numpy as np
from vla_eval import specs
from vla_eval.benchmarks.base import StepResult
from vla_eval.benchmarks.libero.benchmark import LIBEROBenchmark
from vla_eval.connection import Connection
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve_async
from vla_eval.runners.sync_runner import SyncEpisodeRunner


class StillLibero(LIBEROBenchmark):
    """vla-eval's own observations and specs, with no simulator behind them."""

    def reset(self, task):
        self.played = []
        levels = {"agentview_image": 10, "robot0_eye_in_hand_image": 20}
        self.frames = {name: np.full((256, 256, 3), level, np.uint8) for name, level in levels.items()}
        return self.frames

    def step(self, action):
        self.played.append(action["actions"].tolist())
        return StepResult(obs=self.frames, reward=0, done=len(self.played) == 5, info={})


async def play(url):
    async with Connection(url) as connection:
        info = connection.server_info
        benchmark, actions = StillLibero(**info["observation_params"]), []
        ours = [
            {key: specs.DimSpec.from_dict(value) for key, value in info[name].items()}
            for name in ("action_spec", "observation_spec")
        ]
        mismatches = specs.check_specs(
            ours[0], benchmark.get_action_spec(), ours[1], benchmark.get_observation_spec()
        )
        for _ in range(2):
            await SyncEpisodeRunner().run_episode(benchmark, {"name": "go"}, connection, max_steps=9)
            actions.append(benchmark.played)
        await connection.start_episode({"task": {}})
        try:
            await connection.act({"task_description": "go"})
        except RuntimeError as error:
            print(json.dumps({"actions": actions, "mismatches": mismatches, "error": str(error)}))


class Model(PredictModelServer):
    """Each row tells its place in the chunk, the step at which that was made, and what was sent."""

    def get_observation_params(self):
        return {"send_wrist_image": True}

    def predict(self, obs, ctx):
        if not obs["task_description"]:
            raise ValueError("empty instruction")
        sent = [len(obs["images"]), obs["images"]["wrist"].shape[0], "states" in obs]
        return {"actions": [[row, ctx.step, *sent, 0, -0.3] for row in range(3)]}


async def listen():
    async with anyio.create_task_group() as tasks:
        print(await tasks.start(serve_async, Model(chunk_size=3), "127.0.0.1", 0), flush=True)


anyio.run(play, sys.argv[1]) if len(sys.argv) > 1 else anyio.run(listen)
