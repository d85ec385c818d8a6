"""The ways in which asking a language model fails. A fault is the endpoint's; a bad answer is the model's."""

from typing import ClassVar

from robotrial.core.errors import RobotrialError


class LanguageModelError(RobotrialError):
    """`reason` names the kind of failure, for records. `text` is whatever the model did say."""

    reason: ClassVar[str]

    def __init__(self, message: str, text: str = "") -> None:
        super().__init__(message)
        self.text = text


class EndpointError(LanguageModelError):
    """No answer came: an error status, or a reply that is too large or is no chat completion."""

    reason = "endpoint_error"


class UnreachableError(EndpointError):
    reason = "unreachable"


class TimedOutError(EndpointError):
    reason = "timeout"


class RefusedError(LanguageModelError):
    """The endpoint marked the answer as a refusal, or filtered it."""

    reason = "refusal"


class CutOffError(LanguageModelError):
    """The answer ran into its limit of tokens."""

    reason = "cut_off"


class BadJsonError(LanguageModelError):
    reason = "bad_json"
