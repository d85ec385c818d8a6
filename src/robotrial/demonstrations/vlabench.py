"""A take as VLABench stores it: `data_N.hdf5`, and a video of the cameras tiled two by two."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from robotrial.actions.rotations import from_matrix, from_quaternion
from robotrial.core.episode import Episode
from robotrial.core.errors import ConfigError
from robotrial.core.files import saving
from robotrial.core.policy import Observation
from robotrial.data.hdf5 import TrajectoryRecorder, source_of, trajectory
from robotrial.demonstrations.audit import Audit
from robotrial.demonstrations.takes import Sample
from robotrial.evaluation.videos import frames, write_video
from robotrial.sim.env import WorldEnv
from robotrial.sim.names import names_in
from robotrial.sim.robots.franka import BASE_M
from robotrial.sim.scene import ROBOT

_ORIGIN_M = (0, 0, BASE_M)
_SHUT_BELOW_M = 0.07
"""VLABench's Franka reports 1 below this opening, though it calls the value `open`."""
_CLOUD_SIDE = 48
"""Each camera gives a grid of so many points a side."""


@dataclass(frozen=True)
class _Film:
    recorder: TrajectoryRecorder
    env: WorldEnv
    folder: Path
    sample: Sample

    def add(self, observation: Observation, action: np.ndarray) -> None:
        world = self.env.world
        (arm,) = world.robot.arms.values()
        wanted = world.commands_of(action)[arm.name]
        hand, finger_m = arm.hand_at(wanted.joints_rad), (1 - wanted.grip) * arm.max_opening_m / 2
        euler_rad = from_quaternion(from_matrix(hand.rot), "euler_xyz")
        dofs = world.model.jnt_dofadr[np.searchsorted(world.model.jnt_qposadr, arm.qpos)]
        sensed = {
            "q_state": arm.joints_rad,
            "q_velocity": world.data.qvel[dofs],
            "q_acceleration": world.data.qacc[dofs],
            "ee_state": [*arm.hand.pos_m, *from_matrix(arm.hand.rot), arm.opening_m < _SHUT_BELOW_M],
        }
        self.recorder.add(
            [*hand.pos_m - _ORIGIN_M, *euler_rad, finger_m, finger_m], sensed | self._pictures()
        )

    def keep(self, episode: Episode) -> list[Path]:
        """Its files, in the order for a cluster to send them: the last marks the sample as done."""
        env, robot = self.env, self.env.world.scene.robot
        target = next((env.world.thing(name).name for name in names_in(env.task.expert)), "")
        config = {
            "start": episode.task,
            "variant": episode.variant,
            "episode": episode.episode,
            "seed": env.seed,
            "robot": robot.name,
        }
        audit, number = Audit.of(episode, env, self.sample), self.sample.number
        labels = (audit.refusal, audit.violation_tags) if audit else (None, ())
        self.recorder.finish(episode.instruction, [*env.task.components], target, config, *labels)
        audit_file = self.folder / f"audit_{number}.json"
        if audit:
            audit.write(audit_file)
        video = self.folder / f"demo_{number}_success_{episode.outcome == 'success'}.mp4"
        assert episode.trajectory
        with saving(video) as scratch:
            strips = frames(env, episode.trajectory, robot.all_cameras)
            tiles = (_two_by_two(strip, len(robot.all_cameras)) for strip in strips)
            write_video(scratch, tiles, robot.spec.action.control_hz, lambda: None)
        return [*([audit_file] if audit else []), video, self.recorder.file]

    def _pictures(self) -> dict[str, np.ndarray]:
        world, cameras, views = self.env.world, self.env.cameras, []
        for camera in world.scene.robot.all_cameras:
            cameras.aim(world.data, camera, self.env.consequences.draw)
            rgb, depth_m, geoms = cameras.colour(), cameras.depth_m(), cameras.geoms()
            is_robot = (geoms >= 0) & (world.scene.geom_owner[geoms] == ROBOT)
            rows, columns = np.ix_(
                *(np.linspace(0, side - 1, _CLOUD_SIDE).astype(int) for side in geoms.shape)
            )
            points_m = cameras.points_m(depth_m, rows, columns)
            views.append(
                (rgb, depth_m, ~is_robot, points_m.reshape(-1, 3), rgb[rows, columns].reshape(-1, 3) / 255)
            )
        rgb, depth_m, mask, points_m, colours = map(np.array, zip(*views, strict=True))
        cloud = {"point_cloud_points": points_m.reshape(-1, 3), "point_cloud_colors": colours.reshape(-1, 3)}
        return {"rgb": rgb, "depth": depth_m, "robot_mask": mask, **cloud}


def _two_by_two(strip: np.ndarray, cameras: int) -> np.ndarray:
    return np.vstack(np.hsplit(strip, 2)) if cameras == 4 else strip


def _folder_of(root: Path, sample: Sample) -> Path:
    """Modes lie side by side, since VLABench's converters take every file under a task's folder."""
    return root / (f"{sample.task}.{sample.mode}" if sample.mode else sample.task)


def missing(root: Path, wanted: Sequence[Sample], source: Callable[[Sample], str]) -> list[Sample]:
    """Those that have no file. A number that another demonstration has taken is refused."""
    found = {sample: source_of(_folder_of(root, sample), sample.number) for sample in wanted}
    for sample, there in found.items():
        if there not in (None, source(sample)):
            raise ConfigError(
                f"Number {sample.number} in {_folder_of(root, sample)} is {there or 'from another program'}, "
                f"and not {source(sample)}. Pass a later --start-id, another --save-dir, or --overwrite."
            )
    return [sample for sample, there in found.items() if there is None]


@contextmanager
def open_film(
    root: Path, source: Callable[[Sample], str], overwrite: bool, env: WorldEnv, sample: Sample
) -> Iterator[_Film]:
    folder = _folder_of(root, sample)
    with trajectory(folder, sample.number, overwrite, source(sample)) as recorder:
        yield _Film(recorder, env, folder, sample)
