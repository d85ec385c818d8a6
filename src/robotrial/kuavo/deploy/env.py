"""A Kuavo on ROS as an environment, simulated or real. It observes with the code that `convert` uses."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from robotrial.core.env import Log, Step
from robotrial.core.episode import EpisodeId, Event, Trajectory
from robotrial.core.policy import Observation
from robotrial.core.spec import Spec
from robotrial.kuavo import pictures
from robotrial.kuavo.deploy.config import DEPTH_KEYS, EnvSection
from robotrial.kuavo.deploy.robot import Robot
from robotrial.kuavo.deploy.simulator import Simulator
from robotrial.kuavo.ros.graph import Received


def picture_keys(spec: Spec) -> list[str]:
    return [*spec.cameras, *(DEPTH_KEYS[camera] for camera in spec.depth_cameras)]


class RosEnv:
    """`spec` has the cameras to show, and their size. With no `simulator`, nothing judges an episode.

    Only if it `is_filmed` are an episode's pictures kept, as they came, for `frames`.
    """

    def __init__(
        self,
        robot: Robot,
        simulator: Simulator | None,
        config: EnvSection,
        spec: Spec,
        instruction: str,
        is_filmed: bool,
    ) -> None:
        self._robot, self._simulator, self._config, self._spec = robot, simulator, config, spec
        self.instruction, self.is_judged = instruction, simulator is not None
        self.watch, self.was_paused, self.hold = robot.watch, robot.was_paused, robot.hold
        self._is_filmed = is_filmed
        self._forget()

    def reset(self, episode: EpisodeId) -> None:
        self._forget()
        robot = self._robot
        if self._simulator:
            robot.release()
            self._simulator.build(episode.number)
            robot.take_over()
        if self._config.is_real:
            robot.open_hands()
        if self._simulator:
            self._simulator.start()
        robot.begin()
        self._began_s = self._ended_s = time.monotonic()
        self._counts = self._picture_counts()

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        self._looked_at_s = time.monotonic()
        sensors, spec, size = self._robot.sensors, self._spec, self._spec.image_size
        assert size
        sensors.check()
        chosen, images, depths_m = sensors.choose(), {}, {}
        for camera in spec.cameras if cameras is None else cameras:
            images[camera] = sensors.feeds[camera].read(chosen[camera], partial(pictures.colour, size=size))
            if camera in spec.depth_cameras:
                key = DEPTH_KEYS[camera]
                depths_m[camera] = sensors.feeds[key].read(chosen[key], partial(pictures.depth_m, size=size))
        return Observation(images, self.instruction, self._robot.state(chosen), depths_m)

    def step(self, action: np.ndarray) -> Step:
        robot, step, events = self._robot, len(self._actions), []
        frame, state = [robot.sensors.feeds[camera].newest for camera in self._spec.cameras], robot.state()
        looked_at_s, self._looked_at_s = self._looked_at_s, 0.0
        if ramp_ticks := robot.move(action, step):
            events.append(Event("ramp", step, f"the target was far, and was neared over {ramp_ticks} ticks"))
        elif looked_at_s and robot.sent_at_s > looked_at_s:
            self._responses_s.append(robot.sent_at_s - looked_at_s)
        self._actions.append(action)
        if self._is_filmed:
            self._frames.append(frame)
        self._states.append(state)
        self._commands.append(robot.guard.last.copy())
        self._ended_s, self._last_counts = time.monotonic(), self._picture_counts()
        success = self._simulator is not None and self._simulator.has_succeeded()
        return Step(success, success, tuple(events))

    def log(self) -> Log:
        nothing = np.zeros(0)
        trajectory = Trajectory(
            np.array(self._actions), nothing, nothing, np.array(self._states), np.array(self._commands)
        )
        if not self._actions:
            return Log(trajectory, (), {})
        guard = self._robot.guard
        measures: dict[str, float] = {
            "clipped_steps": guard.clipped_steps,
            "missed_ticks": self._robot.missed_ticks,
        }
        if self._responses_s:
            median_ms, slow_ms = 1000 * np.quantile(self._responses_s, (0.5, 0.99))
            measures |= {
                "response_ms": round(median_ms.item(), 2),
                "response_p99_ms": round(slow_ms.item(), 2),
            }
        if self._spec.cameras:
            fewest = (self._last_counts - self._counts).min().item()
            measures["camera_hz"] = round(fewest / (self._ended_s - self._began_s), 1)
        return Log(trajectory, guard.events(), measures)

    def frames(self) -> Iterator[np.ndarray]:
        colour = partial(pictures.colour, size=self._config.image_size[::-1])
        feeds = [self._robot.sensors.feeds[camera] for camera in self._spec.cameras]
        for frame in self._frames:
            yield np.hstack(
                [feed.read(received, colour) for feed, received in zip(feeds, frame, strict=True)]
            )

    def close(self) -> None:
        self._robot.release()

    def _forget(self) -> None:
        self._actions: list[np.ndarray] = []
        self._states: list[np.ndarray] = []
        self._commands: list[np.ndarray] = []
        self._frames: list[list[Received]] = []
        self._responses_s: list[float] = []
        self._looked_at_s = 0.0

    def _picture_counts(self) -> np.ndarray:
        return np.array([self._robot.sensors.feeds[key].count for key in picture_keys(self._spec)])
