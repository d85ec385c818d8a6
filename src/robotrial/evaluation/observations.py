"""Keeping exactly what a policy was shown, as an `.npz` that grows on disk and not in memory."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np

from robotrial.core.files import storage_errors
from robotrial.core.policy import Observation
from robotrial.evaluation.rollout import Rollout, overheard


def keeping_observations(steps: Rollout, path: Path) -> Rollout:
    """`steps`, saving each observation under `STEP/state`, `STEP/images/CAMERA` and `STEP/depth_m/CAMERA`."""
    with storage_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        archive = ZipFile(path, "w")
    kept_step = -1

    def keep(observation: Observation) -> None:
        nonlocal kept_step
        if observation.step != kept_step:  # A pause has a step asked about again.
            with storage_errors(path):
                _add(archive, observation)
        kept_step = observation.step

    with archive:
        return (yield from overheard(steps, keep))


def _add(archive: ZipFile, observation: Observation) -> None:
    arrays = {} if observation.state is None else {"state": observation.state}
    arrays |= {f"images/{camera}": image for camera, image in observation.images.items()}
    arrays |= {f"depth_m/{camera}": depth_m for camera, depth_m in observation.depth_m.items()}
    for name, array in arrays.items():
        with archive.open(f"{observation.step:06}/{name}.npy", "w") as file:
            np.save(file, array)
