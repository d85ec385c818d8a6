"""What happens within a control step.

The world plays a whole step at once, and only so is it the world of `eval`. A twin plays the same step one
physics step at a time, and what it went through is then shown at any rate, from any thread.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from robotrial.core.env import Step
from robotrial.kuavo import topics
from robotrial.kuavo.layout import ARM_START
from robotrial.kuavo.messages import SIDES
from robotrial.kuavo.node import packing
from robotrial.sim.consequences.drawing import sketch
from robotrial.sim.consequences.sketch import Sketch
from robotrial.sim.env import WorldEnv
from robotrial.sim.scene import Scene
from robotrial.sim.world import World

STATE_HZ = 500
HEAD_JOINTS = ("zhead_1_joint", "zhead_2_joint")

_LEG_JOINTS = ARM_START["4pro"]
_TORQUE, _TARGET = 3, 4


@dataclass(frozen=True, eq=False)
class Motion:
    """S even moments from `began_s`, of which the last then stays.

    `qpos` is (S, Q) and `grips` (S, 2). `joints` is (S, 5, 28): angle, speed, acceleration, torque, target.
    """

    began_s: float
    moment_s: float
    qpos: np.ndarray
    joints: np.ndarray
    grips: np.ndarray
    mocap: tuple[np.ndarray, np.ndarray]
    sketch: Sketch

    def moment(self, time_s: float) -> float:
        return min(max((time_s - self.began_s) / self.moment_s, 0), len(self.qpos) - 1)

    def states(self, time_s: float, stamp_ns: int, wanted: Container[str]) -> Iterator[tuple[str, bytes]]:
        """A message for each of the robot's state topics that is `wanted`."""
        moment = self.moment(time_s)
        joints = _between(self.joints, moment)
        if topics.JOINTS in wanted:
            yield topics.JOINTS, packing.sensors(stamp_ns, joints[:_TARGET])
        if (gripper := packing.GRIPPER.state).name in wanted:
            yield gripper.name, packing.gripper(stamp_ns, _between(self.grips, moment), gripper)
        if packing.JOINT_COMMAND in wanted:
            yield packing.JOINT_COMMAND, packing.joint_command(stamp_ns, joints[_TARGET], joints[_TORQUE])


def _between(rows: np.ndarray, moment: float) -> np.ndarray:
    before, share = int(moment), moment % 1
    return rows[before] + share * (rows[before + 1] - rows[before]) if share else rows[before]


class _Twin(World):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        data = self.data
        self._watched = data.qpos, data.qvel, data.qacc, data.qfrc_actuator, data.act
        self._moments: list[np.ndarray] = []

    def follow(self, world: World) -> None:
        self.restore(world.layout, world.snapshot())
        self._moments = [np.concatenate(self._watched)]

    def move_robot(self, action: np.ndarray) -> None:
        self.robot.command(action)
        self._simulate(1)

    def trace(self) -> list[np.ndarray]:
        """Each of the watched arrays, with a row for each moment."""
        return np.split(np.array(self._moments), np.cumsum([*map(len, self._watched[:-1])]), axis=1)

    def _simulate(self, control_steps: int) -> None:
        self._moments = [np.concatenate(self._watched)]
        for _ in range(control_steps * self.scene.substeps):
            self.stepper.step(1)
            self._moments.append(np.concatenate(self._watched))
        super()._simulate(0)


class Tracer:
    """Moves `env`. `motion` is how it last moved."""

    motion: Motion

    def __init__(self, env: WorldEnv) -> None:
        self.env, self._twin, model = env, _Twin(env.world.scene), env.world.model
        self._arms = [env.world.robot.all_arms[side] for side in SIDES]
        names = [*(link.joint for arm in self._arms for link in arm.design.links), *HEAD_JOINTS]
        qpos, dofs = np.array([(model.joint(name).qposadr, model.joint(name).dofadr) for name in names]).T[0]
        self._columns = qpos, dofs, dofs, dofs, np.array([model.actuator(name).actadr[0] for name in names])

    def stand(self) -> None:
        self._twin.follow(self.env.world)
        self._keep(0)

    def step(self, action: np.ndarray, time_s: float) -> Step:
        self._twin.follow(self.env.world)
        step = self.env.step(action)
        self._twin.advance(action)
        self._keep(time_s)
        return step

    def move_robot(self, action: np.ndarray, time_s: float) -> None:
        """A step that the task's clock, belts and judge know nothing of."""
        self._twin.follow(world := self.env.world)
        self._twin.move_robot(action)
        world.restore(world.layout, self._twin.snapshot())
        self._keep(time_s)

    def _keep(self, began_s: float) -> None:
        trace, data = self._twin.trace(), self._twin.data
        qpos = trace[0]
        joints = np.stack([rows[:, columns] for rows, columns in zip(trace, self._columns, strict=True)], 1)
        openings = [qpos[:, arm.finger_qpos].sum(axis=1) / arm.max_opening_m for arm in self._arms]
        self.motion = Motion(
            began_s,
            self._twin.model.opt.timestep,
            qpos,
            np.pad(joints, [(0, 0), (0, 0), (_LEG_JOINTS, 0)]),
            (1 - np.transpose(openings)).clip(0, 1),
            (data.mocap_pos.copy(), data.mocap_quat.copy()),
            sketch(self.env.consequences.situation),
        )
