"""Whether a policy's reply depends on each of its inputs, told with no episode.

Each input in turn is swapped for another episode's. A policy that samples never answers the same twice, so
the change in its reply is set against that from merely asking again.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, product

import numpy as np

from robotrial.core.policy import Observation, Policy, Reply
from robotrial.diagnosis.findings import Check
from robotrial.evaluation.comparing.pairs import ALPHA

STATE, INSTRUCTION = "the state", "the instruction"
_OTHER_INSTRUCTIONS = ("open the top drawer", "put the cup on the plate")


@dataclass(frozen=True)
class Reaction:
    """`change` and `noise` are as shares of how much its replies to different observations differ."""

    to: str
    change: float
    noise: float
    is_real: bool

    @property
    def is_ignored(self) -> bool:
        """For certain: every reply was the same to the bit."""
        return self.change == self.noise == 0

    def as_check(self) -> Check:
        if self.is_ignored:
            return Check("reaction", f"it ignores {self.to}: its replies do not change at all", True)
        sizes = f"by {self.change:.0%}" + (
            f", against {self.noise:.0%} when asked again" if self.noise else ""
        )
        if self.is_real:
            return Check("reaction", f"it reacts to {self.to}: its replies change {sizes}")
        return Check("reaction", f"no reaction to {self.to} shows above its noise: {sizes}", True)


def measure_reactions(policy: Policy, seen: Sequence[Observation]) -> Iterator[Reaction]:
    """`seen` are a few observations from different episodes. Each is asked about alone, on a new stream."""
    numbers = count()

    def ask(observation: Observation) -> Reply:
        stream = f"probe/{next(numbers)}"
        (reply,) = policy.infer([replace(observation, stream=stream, step=0)])
        policy.reset(stream)
        return reply

    def changes(alter: Callable[[Observation, Observation], Observation]) -> np.ndarray:
        others = [*seen[1:], seen[0]]
        return np.array([*map(_distance, replies, map(ask, map(alter, seen, others)))])

    replies = [*map(ask, seen)]
    noise = changes(lambda observation, _: observation)
    spread = np.mean([*map(_distance, replies, [*replies[1:], replies[0]])]) or 1
    alterations = {f"camera {name}": partial(_with_picture, name) for name in seen[0].images}
    if seen[0].state is not None:
        alterations[STATE] = partial(_with_other_state, seen)
    alterations[INSTRUCTION] = partial(_with_other_instruction, seen)
    for name, alter in alterations.items():
        change = changes(alter)
        is_real = _exceeds(change, noise) if noise.any() else bool(change.any())
        yield Reaction(name, float(change.mean() / spread), float(noise.mean() / spread), is_real)


def _with_picture(camera: str, observation: Observation, other: Observation) -> Observation:
    own, picture = observation.images[camera], other.images[camera]
    if np.array_equal(own, picture):
        picture = 255 - own
    return replace(observation, images={**observation.images, camera: picture})


def _with_other_state(seen: Sequence[Observation], observation: Observation, _: Observation) -> Observation:
    """The furthest from its own, since every episode starts in much the same pose."""
    own = observation.state
    assert own is not None
    state = max((each.state for each in seen if each.state is not None), key=lambda it: abs(it - own).sum())
    return replace(observation, state=own + 0.1 if np.array_equal(state, own) else state)


def _with_other_instruction(
    seen: Sequence[Observation], observation: Observation, other: Observation
) -> Observation:
    choices = (other.instruction, *(each.instruction for each in seen), *_OTHER_INSTRUCTIONS)
    return replace(observation, instruction=next(it for it in choices if it != observation.instruction))


def _distance(one: Reply, other: Reply) -> float:
    """The root mean square. A refusal is 1 from any chunk."""
    first, second = (
        each.normalized_actions if each.actions is None else each.actions for each in (one, other)
    )
    if first is None or second is None:
        return float((first is None) != (second is None))
    rows = min(len(first), len(second))
    return float(np.sqrt(np.mean(np.square(first[:rows].astype(float) - second[:rows]))))


def _exceeds(change: np.ndarray, noise: np.ndarray) -> bool:
    """The exact paired permutation test: with no reaction, the two of a pair are exchangeable."""
    gains = change - noise
    signs = np.array([*product((1, -1), repeat=len(gains))])
    sums = signs @ gains
    return bool(np.mean(sums >= sums[0]) <= ALPHA)
