"""Colours, finishes and small pictures. A colour is any that Pillow reads, such as `"#c0392b"`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

_OVERSAMPLING = 3


class Picture:
    """A texture, drawn on in shares of its width and height, from the top left. Each stroke returns it."""

    def __init__(self, colour: str, width: int = 128, height: int = 128) -> None:
        self.image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), colour)
        self._pen = ImageDraw.Draw(self.image)

    def rectangle(self, colour: str, left: float, top: float, right: float, bottom: float) -> "Picture":
        self._pen.rectangle(self._pixels([(left, top), (right, bottom)]), colour)
        return self

    def oval(self, colour: str, x: float, y: float, radius_x: float, radius_y: float = 0) -> "Picture":
        """Without `radius_y`, a circle."""
        radius_y = radius_y or radius_x * self.image.width / self.image.height
        self._pen.ellipse(self._pixels([(x - radius_x, y - radius_y), (x + radius_x, y + radius_y)]), colour)
        return self

    def polygon(self, colour: str, points: Sequence[Sequence[float]] | np.ndarray) -> "Picture":
        self._pen.polygon(self._pixels(points), colour)
        return self

    def line(self, colour: str, points: Sequence[Sequence[float]] | np.ndarray, width: float) -> "Picture":
        self._pen.line(self._pixels(points), colour, round(width * self.image.height), joint="curve")
        return self

    def text(self, colour: str, words: str, x: float, y: float, height: float) -> "Picture":
        """Bold Latin letters, centred there."""
        size = height * self.image.height
        font, centre = ImageFont.load_default(size), self._pixels([(x, y)])[0]
        self._pen.text(centre, words, colour, font, "mm", stroke_width=round(size / 32))
        return self

    def mottled(self, colour: str, across: int, down: int, seed: int = 0) -> "Picture":
        """Clouded with a colour, in that many blotches each way. Long blotches are wood's grain."""
        noise = np.random.default_rng(seed).integers(256, size=(down, across), dtype=np.uint8)
        wrapped = Image.fromarray(np.pad(noise, 2, mode="wrap"))
        mask = wrapped.resize(self.image.size, Image.Resampling.BICUBIC, (2, 2, across + 2, down + 2))
        self.image.paste(colour, mask=mask)
        return self

    def finished(self) -> Image.Image:
        return self.image.reduce(_OVERSAMPLING)

    def _pixels(self, points: Sequence[Sequence[float]] | np.ndarray) -> list[tuple[float, float]]:
        return [(x * self.image.width, y * self.image.height) for x, y in points]


class Finish(NamedTuple):
    specular: float = 0.1
    shininess: float = 0.2
    emission: float = 0
    alpha: float = 1


class Paint(NamedTuple):
    """All the plain colours of one finish in a body become one geom. Each picture is another."""

    look: str | Picture
    finish: Finish = Finish()


def gloss(look: str | Picture) -> Paint:
    """Glaze, polished metal or shiny plastic."""
    return Paint(look, Finish(specular=0.6, shininess=0.4))


def glow(look: str | Picture) -> Paint:
    """A screen or a lamp."""
    return Paint(look, Finish(specular=0, emission=1))


def clear(colour: str = "#bfe0ee", alpha: float = 0.3) -> Paint:
    """Glass, or clear plastic."""
    return Paint(colour, Finish(specular=0.6, shininess=0.5, emission=0.15, alpha=alpha))


def wood(light: str = "#d9b382", dark: str = "#b98a55") -> Picture:
    """Its grain runs across the picture."""
    return Picture(light, 64, 64).mottled(dark, 2, 28)


def rgb(colour: str) -> tuple[int, ...]:
    return ImageColor.getrgb(colour)[:3]


STEEL, BLACK, WHITE = gloss("#b0b7c0"), gloss("#26272b"), gloss("#f6f5f1")
