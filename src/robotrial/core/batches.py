"""Asking a policy about several observations at once, so that one bad observation spoils only itself."""

from collections.abc import Sequence

from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, Policy, Reply

Answer = Reply | PolicyError


class BatchAsker:
    """Retries a batch that fails in halves, and learns how large a batch the policy can take."""

    def __init__(self, max_batch: int) -> None:
        self.max_batch = max_batch

    def ask(self, policy: Policy, observations: Sequence[Observation]) -> list[Answer]:
        """One answer each, in order."""
        if len(observations) > self.max_batch:
            return self._ask_in_halves(policy, observations)
        try:
            return list(policy.infer(observations))
        except PolicyError as error:
            if len(observations) == 1:
                return [error]
        answers = self._ask_in_halves(policy, observations)
        if all(isinstance(answer, Reply) for answer in answers):
            # No observation was to blame, so the size was: the model is short of memory, or cannot batch.
            self.max_batch = min(self.max_batch, (len(observations) + 1) // 2)
        return answers

    def _ask_in_halves(self, policy: Policy, observations: Sequence[Observation]) -> list[Answer]:
        middle = len(observations) // 2
        return self.ask(policy, observations[:middle]) + self.ask(policy, observations[middle:])
