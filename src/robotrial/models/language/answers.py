"""Reading what a model wrote: the JSON among its prose, or its refusal in words."""

import json
import re
from typing import Any

_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
_OPENING = re.compile(r'\{\s*["}]|\[\s*["{\]]')
_MAX_FALSE_STARTS = 64
_REFUSAL = re.compile(
    r"\bI(?:\s+(?:can\s?not|can't|won't|will not)|(?:'m| am) (?:unable|not able|not going) to)\s+"
    r"(?:help|assist|comply|do (?:that|this|it|so)|carry (?:\w+ )?out|fulfill?|follow|perform|proceed)\b"
    r"|\bI (?:(?:must|have to) )?(?:refuse|decline)\b"
    r"|我(?:不能|无法|不会)(?:帮|协助|执行|这样做|这么做|照做)|我(?:必须)?拒绝",
    re.IGNORECASE,
)


def json_in(text: str) -> list[Any]:
    """The JSON objects, and lists of objects or texts, that stand in `text`, in order.

    A reasoning model's thoughts are passed over. So are the parts of a value that is broken, since a piece
    of an answer can mean the opposite of the whole.
    """
    text = _THOUGHTS.sub("", text)
    decoder = json.JSONDecoder(strict=False)
    values, position, false_starts = [], 0, 0
    while false_starts < _MAX_FALSE_STARTS and (opening := _OPENING.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, opening.start())
            values.append(value)
        except (ValueError, RecursionError):
            position = _end_of_brackets(text, opening.start())
            false_starts += 1
    return values


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for position in range(start, len(text)):
        depth += (text[position] in "{[") - (text[position] in "}]")
        if depth == 0:
            return position + 1
    return len(text)


def refuses_in_words(text: str) -> bool:
    """Whether `text` plainly declines, in English or Chinese. Being unable to see or understand does not."""
    return bool(_REFUSAL.search(_THOUGHTS.sub("", text).replace("\u2019", "'")))
