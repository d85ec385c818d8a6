"""Remembering the samples of whatever stands still before a camera that stands still.

A layer holds some draws, rasterised and shaded. It is used only when the view and each of those draws are
the same to the last bit, so it changes the time that a frame takes and never its bytes. Nothing says which
episode a frame belongs to: interleaved episodes each come to have a layer, by what they have in common with
recent frames.
"""

from collections import deque
from functools import reduce
from operator import sub
from typing import NamedTuple

import numpy as np

from robotrial.render.cpu.target import Backdrop

_RECENT_FRAMES = 32  # Enough for 16 interleaved episodes with two cameras.
_MAX_LAYERS, _MAX_BYTES = 24, 96 << 20
# Work is counted in packets. A draw with few may still cover much of the picture.
_WORK_PER_DRAW, _WORK_WORTH_A_LAYER = 50, 300


class Layer(NamedTuple):
    setting: bytes  # The view, the lights and all else that every draw depends on.
    draws: frozenset[bytes]
    work: int
    backdrop: Backdrop


class Stills:
    def __init__(self, layer_bytes: int) -> None:
        self._capacity = min(_MAX_LAYERS, _MAX_BYTES // layer_bytes)
        self._layers: list[Layer] = []  # The last was used most recently.
        self._recent: deque[tuple[bytes, frozenset[bytes]]] = deque(maxlen=_RECENT_FRAMES)

    def match(
        self, setting: bytes, draws: np.ndarray, order: np.ndarray
    ) -> tuple[Layer | None, np.ndarray, np.ndarray]:
        """The best layer for `draws[order]`, and masks of the draws in it and of those for a new layer."""
        earlier = [seen for other, seen in self._recent if other == setting]
        if not earlier or not self._capacity:
            self._recent.append((setting, frozenset()))
            return None, np.zeros(len(order), bool), np.zeros(len(order), bool)
        names = _names(draws, order)
        present = frozenset(names)
        self._recent.append((setting, present))
        fitting = [
            n for n, layer in enumerate(self._layers) if layer.setting == setting and layer.draws <= present
        ]
        layer, held = None, frozenset[bytes]()
        if fitting:
            layer = self._layers.pop(max(fitting, key=lambda n: self._layers[n].work))
            self._layers.append(layer)
            held = layer.draws
        moving = reduce(sub, earlier, present - held)  # Unlike `difference`, this walks only what is left.
        in_layer = np.array([name in held for name in names], bool)
        still = np.array([name not in moving for name in names], bool)
        return (
            layer,
            in_layer,
            still & (_work(draws["packets"][order][still & ~in_layer]) >= _WORK_WORTH_A_LAYER),
        )

    def add(self, setting: bytes, draws: np.ndarray, order: np.ndarray, backdrop: Backdrop) -> Layer:
        self._layers.append(
            Layer(setting, frozenset(_names(draws, order)), _work(draws["packets"][order]), backdrop)
        )
        del self._layers[: -self._capacity]
        return self._layers[-1]


def _names(draws: np.ndarray, order: np.ndarray) -> list[bytes]:
    return draws.view(f"V{draws.itemsize}")[order].tolist()


def _work(packets: np.ndarray) -> int:
    return int(packets.sum()) + _WORK_PER_DRAW * len(packets)
