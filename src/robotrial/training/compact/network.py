"""The network: a few convolutions for each picture, steered by the words; attention; and a residual MLP.

Each attention map gives the place that it looks at and the features there. That keeps position exact to a
fraction of a cell, where pooling or flattening would have to learn it from many more demonstrations.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn import functional

STRIDE = 8
MAPS = 8
_STEM, _CHANNELS, _GLIMPSE, _MEANING, _WIDTH, _BLOCKS = 32, 64, 32, 64, 320, 3


class Thought(NamedTuple):
    """`chunk` is (B, T, A), normalised. `maps` has each picture's (B, MAPS, cells) log-probabilities."""

    chunk: Any
    verdict: Any
    cues: Any
    maps: list[Any]


def cell_centres(size: tuple[int, int]) -> Any:
    """(cells, 2) across and down, from -1 to 1."""
    down, across = ((2 * torch.arange(side // STRIDE) + 1) * STRIDE / side - 1 for side in size)
    return torch.cartesian_prod(down, across).flip(1)


class _Eye(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int, size: tuple[int, int]) -> None:
        super().__init__()
        self.stem = nn.Conv2d(channels, _STEM, 4, stride=4)
        self.shrink = nn.Conv2d(_STEM, _CHANNELS, 4, stride=2, padding=1)
        self.steer = nn.Linear(_MEANING, 2 * _CHANNELS)
        self.context = nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=1)
        self.attend = nn.Linear(_CHANNELS, MAPS)
        self.glimpse = nn.Linear(_CHANNELS, _GLIMPSE)
        self.register_buffer("centres", cell_centres(size), persistent=False)

    def forward(self, picture: Any, meaning: Any) -> tuple[Any, Any]:
        """From a (B, C, H, W) picture in -1 to 1: what is seen, and the maps."""
        features = self.shrink(functional.relu(self.stem(picture), inplace=True))
        gain, shift = self.steer(meaning)[..., None, None].chunk(2, dim=1)
        features = functional.relu(torch.addcmul(shift, features, 1 + gain), inplace=True)
        features = features + functional.relu(self.context(features), inplace=True)
        cells = features.permute(0, 2, 3, 1).flatten(1, 2)
        maps = self.attend(cells).transpose(1, 2).float().log_softmax(dim=2)
        weights = maps.exp()
        places = (weights[..., None] * self.centres).sum(dim=2)  # No matrix product, which would be bfloat16.
        glimpses = self.glimpse(weights.to(cells.dtype) @ cells)
        return torch.cat([3 * places.flatten(1), glimpses.flatten(1).float()], dim=1), maps


class _Block(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.inner, self.outer = (
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, _WIDTH),
            nn.Linear(_WIDTH, _WIDTH),
        )

    def forward(self, hidden: Any) -> Any:
        return hidden + self.outer(functional.gelu(self.inner(self.norm(hidden))))


class Network(nn.Module):  # type: ignore[misc]
    def __init__(
        self,
        channels: Sequence[int],
        size: tuple[int, int],
        state_width: int,
        pieces: int,
        chunk_shape: tuple[int, int],
        verdicts: int,
        cue_width: int,
    ) -> None:
        super().__init__()
        self._chunk_shape = chunk_shape
        self.words = nn.Linear(pieces, _MEANING)
        nn.init.normal_(self.words.weight, std=0.15)
        self.eyes = nn.ModuleList(_Eye(count, size) for count in channels)
        self.gather = nn.Linear(len(channels) * MAPS * (2 + _GLIMPSE) + _MEANING, _WIDTH)
        self.feel = nn.Linear(state_width, _WIDTH) if state_width else None
        self.blocks = nn.ModuleList(_Block() for _ in range(_BLOCKS))
        self.norm = nn.LayerNorm(_WIDTH)
        self._widths = [chunk_shape[0] * chunk_shape[1], verdicts, cue_width]
        self.head = nn.Linear(_WIDTH, sum(self._widths))
        nn.init.zeros_(self.head.weight)

    def forward(self, pictures: Sequence[Any], state: Any, bags: Any) -> Thought:
        meaning = torch.tanh(self.words(bags))
        sights = [eye(picture, meaning) for eye, picture in zip(self.eyes, pictures, strict=True)]
        hidden = self.gather(torch.cat([*(seen for seen, _ in sights), meaning.float()], dim=1)).float()
        if self.feel:
            hidden = hidden + self.feel(state)
        for block in self.blocks:
            hidden = block(hidden)
        chunk, verdict, cues = self.head(self.norm(hidden)).float().split(self._widths, dim=1)
        return Thought(chunk.reshape(-1, *self._chunk_shape), verdict, cues, [maps for _, maps in sights])

    def hidden_matrices(self) -> list[Any]:
        """The weights between two hidden layers."""
        layers = [self.gather, *(layer for block in self.blocks for layer in (block.inner, block.outer))]
        layers += [layer for eye in self.eyes for layer in (eye.stem, eye.shrink, eye.context)]
        return [layer.weight for layer in layers]
