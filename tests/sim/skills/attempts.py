"""The expert at work in a small world."""

from typing import NamedTuple

from robotrial.core.policy import Observation
from robotrial.sim.skills.expert import Expert
from tests.sim.worlds import make_env


class Attempt(NamedTuple):
    env: object
    events: set
    alert: str

    def thing(self, name):
        return self.env.world.thing(name)


def attempt(text, steps=150, watch=lambda env: None):
    """Until the goal is met, the expert gives up or the steps run out."""
    env, events = make_env(text), set()
    expert = Expert(env)
    for step in range(steps):
        (reply,) = expert.infer([Observation({}, "", stream="test", step=step)])
        result = env.step(reply.actions[0])
        events |= {event.kind for event in result.events}
        watch(env)
        if result.success or reply.notices:
            break
    return Attempt(env, events, " ".join(reply.notices))
