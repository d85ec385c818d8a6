"""From a policy's gripper value to an environment's.

Which value opens a gripper is stated only in the two specs. A rule says what happens between the ends, so no
rule can get the sign wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from robotrial.core.errors import ConfigError
from robotrial.core.spec import Gripper

Converter = Callable[[float], float]


@dataclass(frozen=True)
class GripperRule:
    """`threshold` is an openness, from 0 (the policy's closed value) to 1 (its open value).

    - `linear` maps the policy's range onto the environment's.
    - `threshold` opens fully above the threshold, and otherwise closes fully.
    - `sticky` commands the change in openness, and repeats one beyond the threshold for `hold_steps`.
    """

    kind: Literal["linear", "threshold", "sticky"] = "linear"
    threshold: float = 0.5
    hold_steps: int = 10

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise ConfigError(f"gripper.threshold is {self.threshold}. Give an openness from 0 to 1.")
        if self.hold_steps < 1:
            raise ConfigError(f"gripper.hold_steps is {self.hold_steps}. Give 1 or more.")

    def start(self, policy: Gripper, env: Gripper) -> Converter:
        """One episode's conversion, to be called once a step."""
        if self.kind == "sticky":
            return _Sticky(self, policy, env)
        if self.kind == "threshold":
            boundary, opening = self._boundary(policy), policy.open - policy.closed
            return lambda value: env.open if (value - boundary) * opening > 0 else env.closed
        if _same_ends(policy, env):
            return float
        return lambda value: env.closed + _openness(value, policy) * (env.open - env.closed)

    def describe(self, policy: Gripper, env: Gripper) -> str:
        if self.kind == "sticky":
            return f"changes are sent, and one over {self.threshold:g} is held for {self.hold_steps} steps"
        if self.kind == "threshold":
            side = "above" if policy.open > policy.closed else "below"
            return f"{side} {self._boundary(policy):g} opens ({env.open:g}), else closes ({env.closed:g})"
        if _same_ends(policy, env):
            return f"played as it is: {env.open:g} opens and {env.closed:g} closes"
        return (
            f"open {policy.open:g} becomes {env.open:g}, and closed {policy.closed:g} becomes {env.closed:g}"
        )

    def _boundary(self, policy: Gripper) -> float:
        return policy.closed + self.threshold * (policy.open - policy.closed)


def _openness(value: float, gripper: Gripper) -> float:
    return (value - gripper.closed) / (gripper.open - gripper.closed)


def _same_ends(policy: Gripper, env: Gripper) -> bool:
    return (policy.open, policy.closed) == (env.open, env.closed)


class _Sticky:
    def __init__(self, rule: GripperRule, policy: Gripper, env: Gripper) -> None:
        self._rule, self._policy, self._env = rule, policy, env
        self._latched_openness: float | None = None
        self._held_closing = 0.0
        self._steps_left = 0

    def __call__(self, value: float) -> float:
        openness = _openness(value, self._policy)
        if self._latched_openness is None:
            self._latched_openness = openness
        closing = self._latched_openness - openness
        if not self._steps_left and abs(closing) > self._rule.threshold:
            self._latched_openness, self._held_closing = openness, closing
            self._steps_left = self._rule.hold_steps
        if self._steps_left:
            closing = self._held_closing
            self._steps_left -= 1
        return (self._env.open + self._env.closed + closing * (self._env.closed - self._env.open)) / 2
