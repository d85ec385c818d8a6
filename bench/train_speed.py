"""Training steps a second, beside a plain loop over LeRobot's loader, with the same policy and dataset.

    python bench/train_speed.py [--policy diffusion] [--size 480 640] [--batch-size 32] [--device cuda]

LeRobot's side is the inner loop of `lerobot-train`, with its defaults. Start-up, our cache's filling and the
first steps are left out. Needs the `train` extra and lerobot[dataset].
"""

import argparse
import os
from itertools import chain, islice, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import perf_counter

import numpy as np
import torch
from data_speed import render, write

import robotrial
from robotrial.models.triton import load_triton_safely

WARM_STEPS = 3


class Clock(robotrial.TrainListener):
    def __init__(self, device: str, steps: int) -> None:
        self._device, self._steps, self._times_s, self.stop = torch.device(device), steps, [], Event()

    def stepped(self, progress: object = None) -> None:
        is_last = len(self._times_s) + 1 == WARM_STEPS + self._steps
        if self._device.type != "cpu" and (is_last or len(self._times_s) < WARM_STEPS):
            torch.accelerator.synchronize()
        self._times_s.append(perf_counter())
        if is_last:
            self.stop.set()

    @property
    def steps_per_s(self) -> float:
        return self._steps / (self._times_s[-1] - self._times_s[WARM_STEPS - 1])


def ours(root: Path, args: argparse.Namespace) -> float:
    clock = Clock(args.device, args.steps)
    overrides = [f"batch_size={args.batch_size}", f"training.device={args.device}", "dataset.held_out=0"]
    overrides.append("policy.pretrained_backbone_weights=null")
    place = {"output_dir": root.with_name("runs"), "listener": clock, "stop": clock.stop}
    robotrial.train(root, policy=args.policy, overrides=overrides, **place)
    return clock.steps_per_s


def lerobot(root: Path, args: argparse.Namespace) -> float:
    from lerobot.datasets.factory import resolve_delta_timestamps
    from lerobot.datasets.lerobot_dataset import LeRobotDataset, LeRobotDatasetMetadata
    from lerobot.policies.factory import make_policy, make_policy_config, make_pre_post_processors

    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    config = make_policy_config(args.policy, device=args.device, pretrained_backbone_weights=None)
    meta = LeRobotDatasetMetadata("local/bench", root)
    windows = resolve_delta_timestamps(config, meta)
    dataset = LeRobotDataset("local/bench", root, delta_timestamps=windows, return_uint8=True)
    policy, preset = make_policy(config, meta).train(), config.get_optimizer_preset()
    preprocessor, _ = make_pre_post_processors(config, dataset_stats=meta.stats)
    optimizer = preset.build(policy.get_optim_params())
    loading = {
        "num_workers": args.workers,
        "prefetch_factor": 4,
        "persistent_workers": True,
        "pin_memory": args.device != "cpu",
    }
    loader = torch.utils.data.DataLoader(dataset, args.batch_size, shuffle=True, **loading)
    clock = Clock(args.device, args.steps)
    for batch in islice(chain.from_iterable(repeat(loader)), WARM_STEPS + args.steps):
        batch.update({key: batch[key].to(args.device, non_blocking=True) / 255 for key in meta.camera_keys})
        policy(preprocessor(batch))[0].backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), preset.grad_clip_norm)
        optimizer.step()
        optimizer.zero_grad()
        clock.stepped()
    return clock.steps_per_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--policy", choices=("act", "diffusion"), default="act")
    parser.add_argument("--size", type=int, nargs=2, default=(96, 128), help="of each of three cameras")
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--workers", type=int, default=4, help="of LeRobot's loader")
    args = parser.parse_args()

    with TemporaryDirectory() as scratch:
        pictures = render("kuavo:sim_task2", tuple(args.size))
        load_triton_safely()
        os.environ["ROBOTRIAL_CACHE"] = scratch
        # One epoch holds every step, so none of ours ends with a save.
        frames = (WARM_STEPS + args.steps + 1) * args.batch_size
        write(root := Path(scratch, "data"), pictures, 1 + int(np.ceil(1.1 * frames / len(pictures))))
        theirs, our = lerobot(root, args), ours(root, args)
    print(f"{args.policy}: {our:.2f} steps a second, against LeRobot's {theirs:.2f}: {our / theirs:.2f}x")


if __name__ == "__main__":
    main()
