"""Slips of the keyboard that YAML reads as something else, or refuses without naming them."""

import re

from yaml import MarkedYAMLError, ScalarNode, YAMLError

from robotrial.core.errors import ConfigError

_COMMA, _COLON = "\N{FULLWIDTH COMMA}", "\N{FULLWIDTH COLON}"
_IN_CURLY_QUOTES = re.compile("[\u201c\u201d\u2018\u2019][^\u201c\u201d\u2018]*[\u201c\u201d\u2019]")
_SPOILT_PATH = re.compile(r"[A-Za-z]:(?=[\\\x00-\x1f]).*[\x00-\x1f].*", re.DOTALL)
_BACKSLASH = "In double quotes a backslash is an escape. Put a Windows path in single quotes."
_REMEDY_BY_LINE = {
    rf"\s*(- )?\w+{_COLON}": "Type a plain colon and a space in place of the full-width colon.",
    r"\s*(- )?\w+:\S": "Put a space after the colon.",
    r'[^#]*"[A-Za-z]:\\': _BACKSLASH,
    r" *[\t\u3000]": "Indent with plain spaces, not tabs or full-width ones.",
    r"```": "Remove the lines of backticks.",
}


def check_scalar(node: ScalarNode) -> None:
    text = node.value
    if node.style == '"' and _SPOILT_PATH.fullmatch(text):
        raise ConfigError(f"Found {text!r:.60}. {_BACKSLASH}")
    if not node.style and _IN_CURLY_QUOTES.fullmatch(text):
        raise ConfigError(f"Found {text:.60}, in curly quotes. Type straight ones.")


def check_listed(node: ScalarNode) -> None:
    """For an item between square brackets. Chinese text has a right to its commas."""
    if not node.style and _COMMA in node.value and node.value.replace(_COMMA, "").isascii():
        raise ConfigError(f"Found {node.value!r:.60}, with a full-width comma. Type a plain one.")


def remedy_for(error: YAMLError, text: str) -> str:
    """The parser may stumble only on the line after the slip."""
    marks = (error.context_mark, error.problem_mark) if isinstance(error, MarkedYAMLError) else ()
    lines = text.splitlines()
    near = [line for mark in marks if mark for line in lines[max(mark.line - 1, 0) : mark.line + 1]]
    fitting = (remedy for line in near for slip, remedy in _REMEDY_BY_LINE.items() if re.match(slip, line))
    return next(fitting, "Check the indentation, brackets and quotes there.")
