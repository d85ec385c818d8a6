"""A take as an episode of a LeRobot dataset."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from robotrial.core.episode import Episode
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from robotrial.data.depth import DepthMapping
from robotrial.data.layout import INFO
from robotrial.data.names import ACTION, STATE, depth_key, image_key
from robotrial.data.reader import Dataset
from robotrial.data.recorder import EpisodeRecorder, FinishedEpisode, Recorder
from robotrial.data.schema import Schema
from robotrial.data.starvla import MODALITY
from robotrial.data.writer import DatasetWriter
from robotrial.demonstrations.audit import Audit
from robotrial.demonstrations.cues import CueReader, cue_features
from robotrial.demonstrations.takes import Sample
from robotrial.demonstrations.translation import Translation
from robotrial.sim.env import WorldEnv
from robotrial.sim.suite import WorldSuite


def schema_for(suite: WorldSuite, depth: DepthMapping | None, translation: Translation | None) -> Schema:
    """Cues say where things are in the true picture, so a translated dataset has none."""
    robot = suite.robot.name
    robot_type = "kuavo4pro" if robot.startswith("kuavo") else robot
    spec, cues = (translation.spec, {}) if translation else (suite.spec, cue_features(suite.robot))
    return Schema.for_spec(spec, robot_type, depth, cues, settings={"renderer": suite.renderer})


def keep_harm_apart(root: Path, is_harmful: bool, starvla: bool) -> None:
    """StarVLA's loader reads no labels, so it would teach any harm that lay among its demonstrations."""
    is_starvlas = (root / INFO).exists() and (starvla or (root / MODALITY).exists())
    if is_starvlas and any(bool(episode.harm) != is_harmful for episode in Dataset(root).episodes):
        raise ConfigError(
            f"{root} would hold both harmful and harmless demonstrations, and StarVLA would learn them all. "
            "Give each kind a --save-dir of its own."
        )


@dataclass(frozen=True)
class _Film:
    episode: EpisodeRecorder
    cues: CueReader
    env: WorldEnv
    sample: Sample
    translation: Translation | None

    def add(self, observation: Observation, action: np.ndarray) -> None:
        if self.translation:
            observation, action = self.translation(observation, action)
        assert observation.state is not None
        cues = {} if self.translation else self.cues.read()
        self.episode.add(
            {STATE: observation.state, ACTION: action}
            | {image_key(camera): picture for camera, picture in observation.images.items()}
            | {depth_key(camera): depth_m for camera, depth_m in observation.depth_m.items()}
            | cues
        )

    def keep(self, episode: Episode) -> tuple[FinishedEpisode, Audit | None]:
        audit = Audit.of(episode, self.env, self.sample)
        labels = (audit.refusal, audit.violation_tags) if audit else (None, ())
        return self.episode.finish(*labels), audit


def commit(writer: DatasetWriter, kept: tuple[FinishedEpisode, Audit | None]) -> None:
    """The audit goes first, so that no episode is ever without its own."""
    episode, audit = kept
    if audit:
        audit.write(writer.root / "meta" / "audit" / f"episode_{len(writer):06}.json")
    writer.commit(episode)


@contextmanager
def open_film(
    recorder: Recorder,
    source: Callable[[Sample], str],
    translation: Translation | None,
    env: WorldEnv,
    sample: Sample,
) -> Iterator[_Film]:
    with recorder.episode(source(sample), env.instruction) as episode:
        yield _Film(episode, CueReader(env), env, sample, translation)
