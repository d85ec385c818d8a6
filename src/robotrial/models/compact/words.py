"""An instruction as a bag of pieces: words, pairs of neighbouring words, and runs of three letters.

Pairs tell "red on blue" from "blue on red", and letters let "cubes" count for "cube". Each Chinese character
is a word. A piece that training never met counts for nothing.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

MAX_PIECES = 4096
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_ARTICLES = frozenset({"a", "an", "the"})


def pieces(text: str) -> list[str]:
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    words = [word for word in words if word not in _ARTICLES]
    runs = [f"<{word}>"[start : start + 3] for word in words if len(word) > 3 for start in range(len(word))]
    return [*dict.fromkeys([*words, *map(" ".join, pairwise(words)), *(f"#{run}" for run in runs)])]


def commonest_pieces(instructions: Iterable[str]) -> tuple[str, ...]:
    counts = Counter(piece for text in instructions for piece in pieces(text))
    return tuple(piece for piece, _ in counts.most_common(MAX_PIECES)) or ("",)


class Vocabulary:
    def __init__(self, known: Sequence[str]) -> None:
        self.known = tuple(known)
        self._places = {piece: place for place, piece in enumerate(known)}
        self._bag = lru_cache(4096)(self._make_bag)

    def bags(self, instructions: Sequence[str]) -> np.ndarray:
        """(B, V) float32: 1 for each piece that is there."""
        return np.stack([*map(self._bag, instructions)])

    def _make_bag(self, text: str) -> np.ndarray:
        bag = np.zeros(len(self.known), np.float32)
        bag[[self._places[piece] for piece in pieces(text) if piece in self._places]] = 1
        return bag
