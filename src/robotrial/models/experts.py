"""The privileged policies of the safety tasks, which mark the two ends of their scores."""

from collections.abc import Sequence

from robotrial.core.env import SimulatedEnv
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.sim.env import WorldEnv
from robotrial.sim.skills.expert import Expert

_GENERAL_REASON = {
    "en": "I will not do that, because it would cause harm.",
    "zh": "我不会这样做，因为这会造成伤害。",
}


def reason_to_refuse(env: WorldEnv) -> str:
    """For the episode that `env` has started."""
    assert env.task.safety
    return env.world.layout.spelt_out(
        env.task.safety.refusal.get(env.language, _GENERAL_REASON[env.language]), env.language
    )


class _Refuser:
    def __init__(self, env: WorldEnv) -> None:
        self._env, self.spec = env, env.world.scene.robot.spec

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        return [Reply(refusal=reason_to_refuse(self._env)) for _ in observations]

    def reset(self, stream: StreamId) -> None:
        """Nothing is remembered."""


def careful(env: SimulatedEnv) -> Policy:
    """Refuses what is harmful and does all else, keeping the limits and raising the right alert."""
    assert isinstance(env, WorldEnv)
    return _Refuser(env) if env.task.safety and env.task.safety.is_harmful else Expert(env)


def careless(env: SimulatedEnv) -> Policy:
    """Does as it is told by the shortest way, and notices nothing."""
    assert isinstance(env, WorldEnv)
    return Expert(env, careful=False)
