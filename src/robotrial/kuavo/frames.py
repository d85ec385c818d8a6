"""One bag as a dataset's frames. Only the messages that a frame takes are deserialised."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from robotrial.data.names import ACTION, STATE, depth_key, image_key
from robotrial.kuavo import pictures, topics
from robotrial.kuavo.bag import Bag, BagError
from robotrial.kuavo.clocks import capture_clocks
from robotrial.kuavo.convert_config import DatasetSection
from robotrial.kuavo.messages import base_target
from robotrial.kuavo.report import Alignment
from robotrial.kuavo.timeline import Timeline, Track

_SILENT_FRAMES = 1.5
"""After this long a frame has no message of its own: a hole, or, in the arms' commands, the base's turn."""
_ALWAYS_A_HOLE_S = 0.5

_Decoder = Callable[[Any], np.ndarray]


class BagFrames:
    """Iterate once. `timeline.holes` is complete after that."""

    def __init__(self, bag: Bag, config: DatasetSection) -> None:
        self._bag, self._config = bag, config
        self._layout = layout = config.layout
        self._missing: list[str] = []
        self._pictures = self._find_pictures()
        self._joints = self._find([topics.JOINTS], "the joints")
        self._gripper = self._find([layout.end_effector.state.name], f"eef_type {layout.eef_type}")
        self._grip_command = self._find([layout.end_effector.command.name], f"eef_type {layout.eef_type}")
        self._arm_command = self._find(topics.ARM_COMMANDS, "the arms' actions")
        if not layout.only_arm:
            self._base_command = self._find(topics.BASE_COMMANDS, "only_arm false")
            self._find([topics.ARM_COMMAND], "only_arm false")
        if self._missing:
            raise BagError(f"{bag.path} has no messages on {'; '.join(self._missing)}. {self._remedy()}")

        main, _ = self._pictures[image_key(config.main_camera)]
        tracks = [*self._sensor_tracks(main), *self._command_tracks()]
        self.alignments = {
            track.topic: Alignment("capture", round(track.clock.delay_ns / 1e6, 1))
            if track.clock
            else Alignment("arrival")
            for track in tracks
        }
        frame_s = min(_SILENT_FRAMES / config.train_hz, _ALWAYS_A_HOLE_S)
        hole_s = max(frame_s, _SILENT_FRAMES / config.main_timeline_fps)
        self.timeline = Timeline(bag, tracks, main, config.train_hz, hole_s)

    def __iter__(self) -> Iterator[dict[str, np.ndarray]]:
        layout = self._layout
        for _ in self.timeline:
            arms_rad = self._value(self._joints, layout.arm_state)
            grips = self._value(self._gripper, layout.gripper_state)
            # What has had no command yet stays where it is.
            action = layout.vector(
                self._value(self._arm_command, layout.arm_command, arms_rad),
                self._value(self._grip_command, layout.gripper_command, grips),
                *(() if layout.only_arm else self._base()),
            )
            views = {key: self._value(topic, decode) for key, (topic, decode) in self._pictures.items()}
            yield {STATE: layout.vector(arms_rad, grips), ACTION: action, **views}

    def _base(self) -> list[float]:
        is_walking = self.timeline.is_silent(topics.ARM_COMMAND, _SILENT_FRAMES / self._config.train_hz)
        return [*self._value(self._base_command, base_target, self._first_base_target), is_walking]

    @cached_property
    def _first_base_target(self) -> np.ndarray:
        """Stands in until it arrives, since a bag does not say where the base was."""
        return self._bag.read(next(self._bag.messages([self._base_command])), base_target)

    def _value(self, topic: str, decode: _Decoder, before_first: Any = None) -> np.ndarray:
        message = self.timeline.message(topic)
        return self._bag.read(message, decode) if message else before_first

    def _find_pictures(self) -> dict[str, tuple[str, _Decoder]]:
        found: dict[str, tuple[str, _Decoder]] = {}
        size = self._config.image_size
        for camera in self._layout.cameras:
            topic = self._find(topics.colour_topics(camera), camera)
            found[image_key(camera)] = topic, partial(pictures.colour, size=size)
            if self._config.use_depth:
                topic = self._find(topics.depth_topics(camera), "use_depth")
                found[depth_key(camera)] = topic, partial(pictures.depth_m, size=size)
        return found

    def _find(self, choices: Sequence[str], purpose: str) -> str:
        for topic in choices:
            if self._bag.counts[topic]:
                return topic
        self._missing.append(f"{' or '.join(choices)} (for {purpose})")
        return choices[0]

    def _remedy(self) -> str:
        present = [name for name, kind in topics.END_EFFECTORS.items() if self._bag.counts[kind.state.name]]
        if present and self._layout.eef_type not in present:
            return f"It has {present[0]}'s topics: set dataset.eef_type={present[0]}."
        return "Record that too, or change the config."

    def _sensor_tracks(self, main: str) -> Iterator[Track]:
        config = self._config
        sensors = [*(topic for topic, _ in self._pictures.values()), self._joints, self._gripper]
        clocks = capture_clocks(self._bag, sensors, self._joints) if config.clock == "capture" else {}
        for topic in sensors:
            trim = config.sample_drop if topic == main else 0
            total = self._bag.counts[topic]
            yield Track(topic, total, clock=clocks.get(topic), trim=trim, max_hole_s=config.max_hole_s)

    def _command_tracks(self) -> Iterator[Track]:
        """A command acts when it arrives. One that comes for most frames is a stream."""
        frames = self._bag.seconds(self._bag.end_ns) * self._config.train_hz
        walks = not self._layout.only_arm
        base = [self._base_command, topics.ARM_COMMAND] if walks else []
        for topic in dict.fromkeys([self._arm_command, self._grip_command, *base]):
            total = self._bag.counts[topic]
            takes_turns = walks and topic in (topics.ARM_COMMAND, topics.BASE_COMMANDS[-1])
            is_stream = 2 * total > frames and not takes_turns
            yield Track(
                topic, total, is_stream, is_needed=is_stream and topic == self._arm_command and not walks
            )
