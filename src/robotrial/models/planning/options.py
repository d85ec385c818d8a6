"""A planner as POLICY names it: `http://host:port/v1?few_shot=2&chain_of_thought=true#MODEL`."""

from dataclasses import dataclass
from urllib.parse import parse_qsl

from robotrial.core.errors import ConfigError
from robotrial.core.typed_data import as_data, from_data
from robotrial.models.language.endpoint import KEY_VARIABLE
from robotrial.models.planning.prompt import EXAMPLES


@dataclass(frozen=True)
class PlannerOptions:
    """Reasoning models spend thousands of tokens before they answer."""

    model: str | None = None
    few_shot: int = 0
    chain_of_thought: bool = False
    max_tokens: int = 4096

    def __post_init__(self) -> None:
        if not 0 <= self.few_shot <= len(EXAMPLES):
            raise ConfigError(f"few_shot is {self.few_shot}. Give 0 to {len(EXAMPLES)}.")
        if self.max_tokens < 1:
            raise ConfigError(f"max_tokens is {self.max_tokens}. Give 1 or more.")

    def __str__(self) -> str:
        """The policy's name, with all that changes its answers."""
        changed = [f"{key}={value}" for key, value in as_data(self).items() if key != "model"]
        return ", ".join([f"{self.model} as a planner", *changed])


def split_options(policy: str) -> tuple[str, PlannerOptions]:
    """The model's address, and the options that stood in it."""
    rest, mark, name = policy.partition("#")
    url, _, query = rest.partition("?")
    given, known = dict(parse_qsl(query, keep_blank_values=True)), vars(PlannerOptions())
    if "?" in name or given.keys() - known.keys():  # What is unknown may be a key, so it is not repeated.
        raise ConfigError(
            f"A planner's address may set {', '.join(known)}, as in http://HOST:PORT/v1?few_shot=1#MODEL. "
            f"Put any key in {KEY_VARIABLE}."
        )
    return url + mark + name, from_data(PlannerOptions, given, "The planner's address")
