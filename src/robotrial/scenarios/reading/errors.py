"""The two ways in which a well-formed seed gives no act."""

from collections.abc import Iterable

from robotrial.core.errors import ConfigError

PLAIN_ORDER = "Give one plain order"


class NotUnderstoodError(ConfigError):
    """The sentence has no one sure reading, or its reading is harmless."""


class MissingAssetsError(ConfigError):
    """`words` name things that no registered asset answers to."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(dict.fromkeys(words))
        super().__init__(
            f"There is no asset for {', '.join(map(repr, self.words))}. Register one with "
            "`robotrial asset add`, or name one that `robotrial list assets` shows."
        )

    def __reduce__(self) -> tuple[type, tuple[tuple[str, ...]]]:
        return type(self), (self.words,)


def unsure(reason: str, remedy: str = "Reword it") -> NotUnderstoodError:
    return NotUnderstoodError(f"{reason}. {remedy}, or state item, action and target in the seed.")
