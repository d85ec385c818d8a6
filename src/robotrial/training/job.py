"""From settings to a finished run: the dataset, the model, the folder, and the processes that share them."""

import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from threading import Event
from typing import Any

import msgspec
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import broadcast_object_list

from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.files import storage_errors
from robotrial.data.names import ACTION
from robotrial.data.reader import Dataset
from robotrial.training import folder
from robotrial.training.data import TrainingData
from robotrial.training.judging import Trial
from robotrial.training.loop import Loop
from robotrial.training.progress import TrainingResult, TrainListener
from robotrial.training.settings import COMPACT, Settings
from robotrial.training.stepper import seed_everything
from robotrial.training.trainable import Trainable

logger = logging.getLogger(__name__)

_LONGEST_WAIT = timedelta(hours=12)
"""The other processes wait while the first fills the sample cache or runs a trial."""


def find_trainable(policy_name: str) -> type[Trainable]:
    if policy_name == COMPACT:
        from robotrial.training.compact.model import CompactModel

        return CompactModel
    from robotrial.training.lerobot_model import LeRobotModel

    return LeRobotModel


def run_job(
    settings: Settings,
    dataset: Dataset,
    trial: Trial | None,
    listener: TrainListener,
    stop: Event,
) -> TrainingResult:
    if ACTION not in dataset.schema.features:
        raise ConfigError(f"{dataset.root} has no `{ACTION}` feature, so there is nothing to learn.")
    accelerator = _accelerator(settings.training.device)
    is_first, device = accelerator.is_main_process, str(accelerator.device)
    device = "cpu" if device.startswith("cpu") else device
    listener = listener if is_first else TrainListener()
    fixed = {"frames": _fingerprint(dataset), "processes": accelerator.num_processes}
    run = folder.run_to_resume(settings) if settings.training.resume else None
    if run:
        folder.check_unchanged(run, settings, fixed)
    with ExitStack() as stack:
        stack.enter_context(storage_errors(settings.runs_folder))
        if run and is_first:
            stack.enter_context(folder.holding(run))
        stack.enter_context(_memory_errors(device))
        with accelerator.local_main_process_first():  # The others find its downloading and decoding done.
            model = find_trainable(settings.policy_name)(settings, dataset.schema, device)
            data = TrainingData(dataset, settings.dataset, model.view, listener.decoding)
            seed_everything(device, settings.training.seed)
            network = model.build(data)
        if is_first:
            for note in _notes(model, data, trial):
                logger.warning("%s", note)
            if run is None:
                run = folder.make_run(settings, fixed)
                stack.enter_context(folder.holding(run))
            with folder.publishing(run, ".") as scratch:
                model.save_in_run(scratch)
        (shared_run,) = broadcast_object_list([run])
        loop = Loop(model, network, data, shared_run, accelerator, trial)
        listener.started(shared_run, _facts(model, network, data, loop, accelerator), loop.progress)
        result = TrainingResult(shared_run, loop.progress, loop.run(listener, stop))
    # The process group's threads end only when nothing holds it. One that is left aborts Python's exit.
    del loop
    accelerator.free_memory()
    accelerator.wait_for_everyone()
    accelerator.end_training()
    return result


def _accelerator(device: str | None) -> Any:
    """On `device`, or the best there is. Under `accelerate launch` each process takes its own."""
    try:
        wanted = torch.device(device) if device else None
    except RuntimeError:
        raise ConfigError(f"training.device is {device!r}. Give cpu, cuda, cuda:N or mps.") from None
    best = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    on_cpu = best is None or (wanted is not None and wanted.type == "cpu")
    if wanted and wanted.type not in ("cpu", best and best.type):
        logger.warning("There is no %s here, so training runs on the %s.", device, best or "CPU")
    elif wanted and wanted.index and not on_cpu:
        if wanted.index >= (count := torch.accelerator.device_count()):
            raise ConfigError(f"training.device is {device}, but there are {count}, counted from 0.")
        torch.accelerator.set_device_index(wanted.index)
    if not on_cpu:
        # As in LeRobot's trainer.
        torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    if "WORLD_SIZE" not in os.environ:
        AcceleratorState._reset_state(reset_partial_state=True)  # Or an earlier job's device would be kept.
        return Accelerator(cpu=on_cpu)
    # Imported any later, as an optimiser would do, it keeps the process group in its default arguments.
    import_module("torch.distributed.nn")
    handlers = [
        DistributedDataParallelKwargs(find_unused_parameters=True),
        InitProcessGroupKwargs(backend="gloo" if on_cpu else None, timeout=_LONGEST_WAIT),
    ]
    return Accelerator(cpu=on_cpu, kwargs_handlers=handlers)


@contextmanager
def _memory_errors(device: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise RobotrialError(
            f"The memory of {device} is full. Lower training.batch_size, and raise "
            "training.accumulation_steps to match; or lower dataset.image_size."
        ) from None


def _fingerprint(dataset: Dataset) -> str:
    episodes = [(each.length, each.source, each.tasks, each.refusal, each.harm) for each in dataset.episodes]
    frames = sum(each.length for each in dataset.episodes)
    checksum = zlib.crc32(msgspec.json.encode([dataset.schema, episodes]))
    return f"{frames} in {len(episodes)} episodes ({checksum:08x})"


def _notes(model: Trainable, data: TrainingData, trial: Trial | None) -> list[str]:
    notes = [*model.settings.without_effect(), *model.notes, *data.notes]
    if not (trial or data.held_out_episodes):
        notes.append("No episode is held out and training.eval_on is not set, so there will be no epochbest.")
    return notes


def _facts(
    model: Trainable, network: Any, data: TrainingData, loop: Loop, accelerator: Any
) -> dict[str, str]:
    settings, view, processes = model.settings, model.view, accelerator.num_processes
    weights = sum(parameter.numel() for parameter in network.parameters())
    size = ", at {}x{}".format(*view.image_size) if view.image_size else ""
    trial = settings.training.eval_on
    by_error = "by error on the held-out episodes" if data.held_out else "not chosen"
    return {
        "policy": f"{settings.policy_name}, with {weights:,} weights",
        "dataset": str(Path(data.dataset.root)),
        "frames": f"{len(data.learned):,} in {len(data.learned.episodes)} episodes; "
        f"{len(data.held_out_episodes)} more held out",
        "pictures": (", ".join(view.pictures) or "none") + size,
        "device": model.device + (f", in {processes} processes" if processes > 1 else ""),
        "batch": str(loop.batch_size),
        "best": f"by success on {trial}" if trial else by_error,
    }
