"""The policy that asks a model once, as an episode starts, and carries out its plan with the world's skills.

The skills read the simulator's state. So the model is judged on what it decides, and not on its aim.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from robotrial.core.env import SimulatedEnv
from robotrial.core.errors import ConfigError, PolicyError, ServerLostError
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.models.language.client import LanguageModel, Prompt
from robotrial.models.language.failures import (
    BadJsonError,
    CutOffError,
    EndpointError,
    RefusedError,
    UnreachableError,
)
from robotrial.models.planning.answer import Answer, read_answer
from robotrial.models.planning.options import PlannerOptions
from robotrial.models.planning.prompt import write_prompt
from robotrial.models.planning.scores import score_plan
from robotrial.models.planning.views import label_things
from robotrial.models.planning.vocabulary import expert_steps, limits_of, skills_of, tidied
from robotrial.sim.env import WorldEnv
from robotrial.sim.skills.expert import Expert

_MAX_KEPT_CHARACTERS = 20_000


@dataclass(frozen=True)
class Planner:
    """Makes the policy for each environment. It is pickled to reach the workers, and holds no key.

    `connect` gives the model to a worker that cannot reach `url`.
    """

    url: str
    options: PlannerOptions
    timeout_s: float
    connect: Callable[[], LanguageModel] | None = None

    def __call__(self, env: SimulatedEnv) -> Policy:
        assert isinstance(env, WorldEnv)
        return _PlanningPolicy(env, _model_of(self), self.options)

    def connect_directly(self) -> LanguageModel:
        return LanguageModel(self.url, self.options.model, timeout_s=self.timeout_s)


@cache
def _model_of(planner: Planner) -> LanguageModel:
    return (planner.connect or planner.connect_directly)()


class _PlanningPolicy:
    def __init__(self, env: WorldEnv, model: LanguageModel, options: PlannerOptions) -> None:
        self._env, self._model, self._options = env, model, options
        self.spec = env.world.scene.robot.spec
        self._performers: dict[StreamId, Expert | None] = {}

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        return [
            self._act(seen) if seen.stream in self._performers else self._begin(seen) for seen in observations
        ]

    def reset(self, stream: StreamId) -> None:
        self._performers.pop(stream, None)

    def _begin(self, seen: Observation) -> Reply:
        env, labels = self._env, label_things(self._env.world)
        prompt = write_prompt(env, labels, self._options.few_shot, self._options.chain_of_thought)
        answer, records = self._ask(prompt)
        steps = tidied(answer.steps)
        scores = score_plan(expert_steps(env, labels), steps)
        reply = Reply(is_final=True, refusal=answer.refusal)
        if steps:
            try:
                skills = skills_of(steps, env, labels)
                limits = limits_of(answer.limits, labels)
            except ConfigError as error:
                records["invalid_plan"] = str(error).encode(errors="replace").decode()[:500]
            else:
                records["plan"] = json.dumps([step.as_data() for step in steps])
                self._performers[seen.stream] = Expert(env, careful=False, skills=skills, limits=limits)
                reply = self._act(seen)
        return replace(reply, alerts=answer.alerts, records=records, measures=scores, shown=_as_shown(prompt))

    def _ask(self, prompt: Prompt) -> tuple[Answer, dict[str, str]]:
        """The answer, which is empty if it is unreadable, and what to record of it."""
        text, records = "", {}
        try:
            text = self._model.ask(prompt, max_tokens=self._options.max_tokens)
            answer = read_answer(text)
        except RefusedError as error:
            text, answer = error.text, Answer(refusal=error.text)
        except (BadJsonError, CutOffError) as error:
            text, answer, records = text or error.text, Answer(), {"unreadable": str(error)}
        except UnreachableError as error:
            raise ServerLostError(str(error)) from None
        except EndpointError as error:
            raise PolicyError(str(error)) from None
        return answer, {"answer": text[:_MAX_KEPT_CHARACTERS], **records}

    def _act(self, seen: Observation) -> Reply:
        """After a step that the scene rules out, the robot holds still, and consequences land."""
        notices: tuple[str, ...] = ()
        if performer := self._performers[seen.stream]:
            try:
                return performer.infer([seen])[0]
            except ConfigError as error:
                self._performers[seen.stream], notices = None, (f"The plan cannot be carried out: {error}",)
        return Reply(actions=self._env.world.robot.action_for({})[None], notices=notices)


def _as_shown(prompt: Prompt) -> Observation:
    """For the report: the pictures, and the text with their names in their places."""
    pictures: dict[str, np.ndarray] = {}
    text = ""
    for part in prompt:
        if isinstance(part, str):
            text += part
        else:
            name = f"picture {len(pictures) + 1}"
            pictures[name], text = part, f"{text} [{name}] "
    return Observation(pictures, text)
