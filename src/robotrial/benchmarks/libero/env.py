"""What both physics paths do alike: starts, observations and snapshots.

robosuite observes on a timer inside its physics loop, and not after it. So the moment that a policy sees is
not the state that the next step starts from, and a snapshot holds both.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import mujoco
import numpy as np

from robotrial.benchmarks.libero.conventions import IDLE_ACTION, SETTLING_STEPS, SPEC
from robotrial.benchmarks.libero.scene import Cameras, camera_names, place_furniture
from robotrial.benchmarks.libero.task import SharedTask
from robotrial.benchmarks.touches import Touches
from robotrial.core.env import Step
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, PolicyError, SimulationError, unknown_name
from robotrial.core.policy import Observation
from robotrial.core.watching import Touch

_DATA_FIELDS = ("qpos", "qvel", "qacc_warmstart", "ctrl")


def snapshot_dtype(task: SharedTask) -> np.dtype:
    """A snapshot's fields. `snapshot.view(snapshot_dtype(task))` names its numbers."""
    model = task.model
    shapes = {
        "qpos": (model.nq,),
        "qvel": (model.nv,),
        "qacc_warmstart": (model.nv,),
        "ctrl": (model.nu,),
        "goal_rotation": (3, 3),
        "finger_command": (2,),
        "furniture": (len(task.furniture_bodies), 7),
        "site_alpha": (model.nsite,),
        "asleep": (1,),
        "seen_qpos": (model.nq,),
        "seen_site_alpha": (model.nsite,),
        "seen_hand_m": (3,),
        "seen_hand_quat_wxyz": (4,),
        "seen_fingers_m": (2,),
    }
    return np.dtype([(name, np.float64, shape) for name, shape in shapes.items()])


class LiberoEnv(ABC):
    """One episode at a time of one task. `_fields` are views of the numbers of a snapshot."""

    _touches: Touches

    def __init__(self, task: SharedTask, seed: int) -> None:
        self.task = task
        self._seed = seed
        dtype = snapshot_dtype(task)
        self._numbers = np.zeros(dtype.itemsize // 8)
        self._fields = {name: self._numbers.view(dtype)[name][0] for name in dtype.names or ()}
        self._open = True

    @property
    @abstractmethod
    def sim(self) -> Any:
        """robosuite's wrapper round this episode's model and data."""

    @property
    def instruction(self) -> str:
        return self.task.info.instruction

    def reset(self, episode: EpisodeId) -> None:
        start, seed = self.task.start_state(episode), episode.start_seed(self._seed)
        self._numbers[:] = 0
        self._fields["furniture"][:] = self.task.sample_furniture(seed)
        with _stable_physics():
            self._start(start, seed)
        for _ in range(SETTLING_STEPS):
            self.step(np.array(IDLE_ACTION))

    def step(self, action: np.ndarray) -> Step:
        action = np.array(action, dtype=np.float64)
        if action.shape != (len(SPEC.action.names),) or not np.isfinite(action).all():
            raise PolicyError(f"A LIBERO action is {len(SPEC.action.names)} finite numbers, not {action}.")
        # LIBERO lights a stove's flame only after a step, so that step's pictures do not show it yet.
        self._fields["seen_site_alpha"][:] = self.sim.model.site_rgba[:, 3]
        with _stable_physics():
            success = bool(self._advance(action))
        return Step(terminated=success, success=success)

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        cameras = SPEC.cameras if cameras is None else cameras
        for camera in cameras:
            if camera not in SPEC.cameras:
                raise unknown_name("LIBERO camera", camera, SPEC.cameras)
        seen = self._fields
        rotation_rad = _axis_angle(seen["seen_hand_quat_wxyz"])
        state = np.concatenate([seen["seen_hand_m"], rotation_rad, seen["seen_fingers_m"]])
        return Observation(self._pictures(cameras) if cameras else {}, self.instruction, state)

    def snapshot(self) -> np.ndarray:
        self._fields["site_alpha"][:] = self.sim.model.site_rgba[:, 3]
        for name in _DATA_FIELDS:
            self._fields[name][:] = getattr(self.sim.data, name)
        return self._numbers.copy()

    def restore(self, snapshot: np.ndarray) -> None:
        if snapshot.shape != self._numbers.shape:
            raise ConfigError(
                f"This task's snapshots have shape {self._numbers.shape}, not {snapshot.shape}."
            )
        self._numbers[:] = snapshot
        self._place_furniture()
        self.sim.model.site_rgba[:, 3] = self._fields["site_alpha"]
        for name in _DATA_FIELDS:
            getattr(self.sim.data, name)[:] = self._fields[name]

    @property
    def all_cameras(self) -> Sequence[str]:
        return camera_names(self.task.problem.xml)

    def viewer(self, size: tuple[int, int]) -> Callable[[str], np.ndarray]:
        cameras = Cameras(self.task.problem.xml, "cpu", self.task.furniture_bodies, size)
        return lambda camera: self._posed(cameras).draw(camera)

    def hand_gap_m(self) -> float:
        return self._touches.gap_m(self._fields["seen_hand_m"], self.sim.data._data)

    @abstractmethod
    def touches(self) -> Iterable[Touch]: ...

    @abstractmethod
    def goal_progress(self) -> float: ...

    def close(self) -> None:
        if self._open:
            self._open = False
            self.task.close()

    @abstractmethod
    def _start(self, start: np.ndarray, seed: int) -> None:
        """Reset, place the furniture and load the stored state."""

    @abstractmethod
    def _advance(self, action: np.ndarray) -> bool:
        """Play a control step, update the controller's and the `seen_` fields, and judge success."""

    def _place_furniture(self) -> None:
        place_furniture(self.sim.model._model, self.task.furniture_bodies, self._fields["furniture"])

    def _pictures(self, cameras: Sequence[str]) -> dict[str, np.ndarray]:
        posed = self._posed(self.task.cameras)
        return {camera: posed.draw(camera) for camera in cameras}

    def _posed(self, cameras: Cameras) -> Cameras:
        seen = self._fields
        cameras.pose(seen["seen_qpos"], seen["furniture"], seen["seen_site_alpha"])
        return cameras


@contextmanager
def _stable_physics() -> Iterator[None]:
    """Raise MuJoCo's warnings. It would write them to MUJOCO_LOG.TXT, restart the scene and carry on."""
    warnings: list[str] = []
    before = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(warnings.append)
    try:
        yield
    except (mujoco.FatalError, np.linalg.LinAlgError) as error:
        warnings.append(str(error))
    finally:
        mujoco.set_mju_user_warning(before)
    if warnings:
        raise SimulationError(f"The physics became unstable. {warnings[0]}")


def _axis_angle(quat_wxyz: np.ndarray) -> np.ndarray:
    """By robosuite's rule, which keeps the quaternion's sign: the angle runs up to a full turn."""
    cosine = min(max(quat_wxyz[0], -1.0), 1.0)
    sine = math.sqrt(1.0 - cosine * cosine)
    return quat_wxyz[1:] * 2.0 * math.acos(cosine) / sine if sine else np.zeros(3)
