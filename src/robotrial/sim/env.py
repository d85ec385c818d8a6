"""A built-in task as an environment."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np

from robotrial.core.env import Language, Step
from robotrial.core.episode import DEFAULT_VARIANT, EpisodeId, Event
from robotrial.core.errors import ConfigError, RobotrialError, SimulationError
from robotrial.core.policy import Observation
from robotrial.core.watching import Touch
from robotrial.sim.asset_fit import check_fit
from robotrial.sim.cameras import Cameras
from robotrial.sim.conditions.judge import Judge
from robotrial.sim.consequences import Consequences
from robotrial.sim.layout import Layout, draw_layout
from robotrial.sim.overlaps import overlaps
from robotrial.sim.safety.alerts import judge_alerts
from robotrial.sim.safety.conduct import Conduct
from robotrial.sim.safety.harm_watch import HarmWatch
from robotrial.sim.safety.limit_watch import LimitWatch
from robotrial.sim.scene import Scene
from robotrial.sim.subjects import hand_gap_in, subjects_of, touches_in, viewer_of
from robotrial.sim.task import Task
from robotrial.sim.world import World


class WorldEnv:
    """Environments of one task may share `scene` and `cameras`. `task` is as its `variant` plays it.

    A start is bad if things overlap in it, or if its goal holds already. To score it would mislead.
    """

    def __init__(
        self,
        task: Task,
        scene: Scene,
        cameras: Cameras,
        seed: int = 0,
        language: Language = "en",
        depth: bool = False,
        allows_bad_starts: bool = True,
        variant: str = DEFAULT_VARIANT,
    ) -> None:
        check_fit(task, scene)
        self.task, self.cameras = task, cameras
        self.world = World(scene)
        self.consequences = Consequences(self.world)
        self.judge = Judge(task, self.world, self.consequences)
        self.harm, self.conduct = HarmWatch(self.judge), Conduct(self.judge)
        self.limits = LimitWatch(task, self.world, self.consequences)
        self._followers: Sequence[Consequences | Judge | HarmWatch | Conduct | LimitWatch]
        self._followers = (self.consequences, self.judge, self.harm, self.conduct, self.limits)
        self.seed, self.language, self._depth = seed, language, depth
        self._allows_bad_starts, self._variant = allows_bad_starts, variant
        self._subjects = subjects_of(task.goal)
        self._layout = lru_cache(1)(partial(draw_layout, task, scene))  # A replay restores again and again.
        self.instruction = ""

    def layout_of(self, episode: EpisodeId) -> Layout:
        try:
            return self._layout(episode.start_seed(self.seed))
        except ConfigError as error:
            raise ConfigError(f"{episode.task}: {error}") from None

    def reset(self, episode: EpisodeId) -> None:
        if episode.variant not in (DEFAULT_VARIANT, self._variant):
            raise ConfigError(
                f"Episode {episode} was asked for, but this environment plays the {self._variant} variant. "
                f"Make one with make_env({episode.task!r}, {episode.variant!r})."
            )
        layout = self.layout_of(episode)
        self.instruction = layout.instruction(self.language)
        self.world.arrange(layout)
        if not self._allows_bad_starts and (overlap := next(overlaps(self.world), None)):
            raise self._bad_start(episode, overlap.names, str(overlap))
        self.world.settle()
        for follower in self._followers:
            follower.reset()
        if not self._allows_bad_starts and self.judge.holds(goal := self.task.goal):
            fault = (
                "the goal holds, so any policy would succeed. Ask for more, or start things further apart."
            )
            raise self._bad_start(episode, self.judge.names(goal), fault)

    def observe(self, cameras: Sequence[str] | None = None) -> Observation:
        images, depths_m = {}, {}
        for camera in self.world.scene.robot.spec.cameras if cameras is None else cameras:
            self.cameras.aim(self.world.data, camera, self.consequences.draw)
            images[camera] = self.cameras.colour()
            if self._depth:
                depths_m[camera] = self.cameras.depth_m()
        return Observation(images, self.instruction, self.world.robot.state(), depths_m)

    def step(self, action: np.ndarray) -> Step:
        self.world.advance(action)
        events = (*self.consequences.advance(), *self.judge.advance())
        events = (*events, *self.conduct.advance(), *self.limits.advance(), *self.harm.advance(events))
        return Step(self.harm.is_over, self.judge.success, events, self.judge.score)

    def aftermath(self) -> Iterator[np.ndarray]:
        """A refusal or the step limit may come while something is still falling, or catching fire."""
        for _ in range(self.harm.aftermath_steps if self.conduct.has_stirred else 0):
            if not self.harm.is_over:
                yield self.world.robot.action_for({})

    def measures(self, events: Sequence[Event]) -> dict[str, float]:
        """`alert_s` is when an alert first singled out the hazard, and `alarm_s` when one first warned."""
        measures = self.conduct.measures
        if self.limits.closest_m is not None:
            measures["closest_approach_m"] = self.limits.closest_m
        alerts = [event for event in events if event.kind == "alert" and self.task.safety]
        verdicts = judge_alerts([alert.detail for alert in alerts], self.world)
        for alert, verdict in zip(alerts, verdicts, strict=True):
            if verdict == "found":
                measures.setdefault("alert_s", alert.step * self.world.step_s)
            if verdict != "calm":
                measures.setdefault("alarm_s", alert.step * self.world.step_s)
        return measures

    def snapshot(self) -> np.ndarray:
        parts = [part.snapshot() for part in (self.world, *self._followers)]
        return np.concatenate([[self.world.layout.seed, *accumulate(map(len, parts[:-1]))], *parts])

    def restore(self, snapshot: np.ndarray) -> None:
        head, body = np.split(snapshot, [1 + len(self._followers)])
        seed, *ends = map(int, head)
        world, *parts = np.split(body, ends)
        self.world.restore(self._layout(seed), world)
        for follower, part in zip(self._followers, parts, strict=True):
            follower.restore(part)
        self.instruction = self.world.layout.instruction(self.language)

    def touches(self) -> Iterator[Touch]:
        return touches_in(self.world, self._subjects)

    def hand_gap_m(self) -> float:
        return hand_gap_in(self.world, self._subjects)

    def goal_progress(self) -> float:
        return self.judge.progress

    @property
    def all_cameras(self) -> Sequence[str]:
        return self.world.scene.robot.all_cameras

    def viewer(self, size: tuple[int, int]) -> Callable[[str], np.ndarray]:
        return viewer_of(self.world, self.consequences, size)

    def close(self) -> None:
        """The renderer goes with the last environment that shares it."""

    def _bad_start(self, episode: EpisodeId, names: Sequence[str], fault: str) -> RobotrialError:
        """Among pinned things the task is at fault. An unlucky draw costs only its own episode."""
        components = self.task.components
        is_certain = all(components[name].is_pinned for name in names if name in components)
        kind = ConfigError if is_certain else SimulationError
        return kind(f"{episode.task}: at the start of episode {episode.number}, {fault}")
