"""The expert's demonstrations as bags, with no ROS and no waiting.

A take is played without pictures. Only one that is kept is played again, and recorded at the vendor's rates.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np

from robotrial.core.episode import Episode
from robotrial.core.policy import Observation
from robotrial.demonstrations.takes import Sample, Shoot
from robotrial.kuavo import topics
from robotrial.kuavo.messages import SIDES
from robotrial.kuavo.node import packing
from robotrial.kuavo.node.bags import BagWriter
from robotrial.kuavo.node.cameras import Photographer
from robotrial.kuavo.node.motion import STATE_HZ, Tracer
from robotrial.sim.env import WorldEnv
from robotrial.sim.suite import WorldSuite

_MARGIN_S = Fraction(1, 3)
"""Before the first command and after the last step: the ten frames that `sample_drop` cuts from each end."""


@dataclass(frozen=True)
class BagStudio:
    suite: WorldSuite
    folder: Path
    camera_hz: int

    def path(self, sample: Sample) -> Path:
        return self.folder / f"{sample.task}_expert_seed{self.suite.seed}_{sample.number:06d}.bag"

    def shoot(self, disturbance: float) -> Shoot[Path]:
        return Shoot(replace(self.suite, image_size=(1, 1), depth=False), disturbance, self.open_film)

    def open_film(self, _: WorldEnv, sample: Sample) -> AbstractContextManager["_Film"]:
        return nullcontext(_Film(self, sample))


@dataclass
class _Film:
    """The commands in the bag are the expert's own, and never the jostled ones that were played."""

    studio: BagStudio
    sample: Sample
    commands: list[np.ndarray] = field(default_factory=list)

    def add(self, observation: Observation, action: np.ndarray) -> None:
        self.commands.append(action)

    def keep(self, episode: Episode) -> Path:
        with closing(BagWriter(self.studio.path(self.sample), self.studio.suite.depth)) as bag:
            for message in self._messages(episode, bag.topics):
                bag.write(*message)
            bag.keep()
        return bag.path

    def _messages(self, episode: Episode, wanted: frozenset[str]) -> Iterator[tuple[str, int, bytes]]:
        assert episode.trajectory
        env, played = self.studio.suite.make_env(self.sample.task), episode.trajectory.actions
        env.restore(episode.trajectory.snapshots[0])
        tracer, photographer, camera_hz = Tracer(env), Photographer(env), self.studio.camera_hz
        tracer.stand()
        control_hz, margin_s = round(1 / env.world.step_s), Fraction(round(_MARGIN_S * camera_hz), camera_hz)
        end_s, zero_ns = Fraction(len(played), control_hz) + margin_s, time.time_ns()

        def ticks(hz: int, start_s: Fraction, kind: str) -> Iterator[tuple[float, str]]:
            return ((tick / hz, kind) for tick in range(ceil(start_s * hz), ceil(end_s * hz)))

        steps = ticks(control_hz, Fraction(0), "a step")  # Sorts ahead of what shows it.
        for time_s, kind in sorted(
            [*steps, *ticks(STATE_HZ, -margin_s, "states"), *ticks(camera_hz, -margin_s, "pictures")]
        ):
            stamp_ns, step = zero_ns + round(time_s * 1e9), round(time_s * control_hz)
            if kind == "states":
                messages = tracer.motion.states(time_s, stamp_ns, wanted)
            elif kind == "pictures":
                messages = photographer.pictures(tracer.motion, time_s, stamp_ns, wanted)
            else:
                tracer.step(played[min(step, len(played) - 1)], time_s)
                messages = _commands(env, self.commands[step], stamp_ns) if step < len(played) else iter(())
            yield from ((topic, stamp_ns, data) for topic, data in messages)


def _commands(env: WorldEnv, action: np.ndarray, stamp_ns: int) -> Iterator[tuple[str, bytes]]:
    robot = env.world.robot
    driven = dict(zip(robot.arms, action.reshape(len(robot.arms), -1), strict=True))
    orders = np.array([driven.get(side, np.append(*robot.all_arms[side].commanded)) for side in SIDES])
    yield topics.ARM_COMMAND, packing.arm_command(stamp_ns, orders[:, :-1])
    yield packing.GRIPPER.command.name, packing.gripper(stamp_ns, orders[:, -1], packing.GRIPPER.command)
