"""The workers' side: episodes under different conventions share the loop, and the policy's batches."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from robotrial.actions.conventions import Conventions
from robotrial.core.env import RealTimeEnv, SimulatedEnv
from robotrial.core.episode import Episode, EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.core.watching import Approachable
from robotrial.evaluation.envs import EnvShelf
from robotrial.evaluation.interleave import Contest, Interleaver
from robotrial.evaluation.rollout import Rollout, overheard, rollout
from robotrial.evaluation.stages import STAGES
from robotrial.evaluation.worker import Parent

# A failure earns up to these, which leaves a success well ahead of the best of them.
_FOR_NEARNESS, _FOR_STAGE = 0.3, 0.45
_KEPT_OBSERVATIONS = 4


@dataclass(frozen=True, order=True)
class TrialId(EpisodeId):
    """Its start is that of the episode, whichever `entry` plays it."""

    entry: int = 0

    @property
    def stream(self) -> StreamId:
        return f"{super().stream}/{self.entry}"


@dataclass
class Trial:
    """`gaps_m` are from the hand to its object, at each request. Few trials keep what was said."""

    id: TrialId
    episode: Episode | None = None
    gaps_m: list[float] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    error: str | None = None

    @property
    def succeeded(self) -> bool:
        return self.episode is not None and self.episode.outcome == "success"

    @property
    def stage(self) -> str | None:
        return self.episode.stage if self.episode else None

    @property
    def merit(self) -> float:
        """1 for a success and 0 for an error. A failure earns by how near and how far it came."""
        if self.succeeded or self.error:
            return float(self.succeeded)
        nearness = 1 - min(self.gaps_m) / self.gaps_m[0] if self.gaps_m and self.gaps_m[0] else 0
        rank = [*STAGES].index(self.stage) if self.stage else 0
        return _FOR_NEARNESS * nearness + _FOR_STAGE * rank / (len(STAGES) - 1)


@dataclass(frozen=True)
class Heat:
    """A job for the workers. Episodes end after `share` of their step limit."""

    contest: Contest
    entries: Mapping[int, Conventions]
    share: float = 1.0
    keeps_talk: bool = False

    def __call__(self, shelf: EnvShelf, parent: Parent) -> None:
        _Marshal(self, shelf, parent).run()


class _Marshal(Interleaver):
    def __init__(self, heat: Heat, shelf: EnvShelf, parent: Parent) -> None:
        super().__init__(heat.contest, shelf, parent)
        self._heat = heat
        self._trials: dict[EpisodeId, Trial] = {}

    def _begin(self, env: SimulatedEnv, episode: EpisodeId) -> Rollout:
        assert isinstance(episode, TrialId)
        if isinstance(env, RealTimeEnv):
            raise ConfigError(
                f"{self._contest.suite.name} runs in real time, so it may be a robot, and the doctor tries "
                "conventions that are wrong. Give it a simulated suite."
            )
        limit = max(1, round(self._heat.share * self._max_steps[episode.task]))
        trial = self._trials[episode] = Trial(episode)
        approached, keeps_talk = env if isinstance(env, Approachable) else None, self._heat.keeps_talk

        def see(observation: Observation) -> None:
            if approached:
                trial.gaps_m.append(approached.hand_gap_m())
            if keeps_talk and len(trial.observations) < _KEPT_OBSERVATIONS:
                trial.observations.append(observation)

        steps = rollout(env, episode, self._heat.entries[episode.entry], limit)
        return overheard(steps, see, trial.replies.append) if keeps_talk else overheard(steps, see)

    def _result(self, asked: EpisodeId, episode: Episode) -> Trial:
        lightened = replace(episode, trajectory=None, shown=None)
        return replace(self._trials.pop(asked), episode=lightened, error=episode.error)
