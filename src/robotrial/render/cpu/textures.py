"""A model's textures, with mipmaps made when a texture is first drawn.

The full-size pictures, often hundreds of megabytes, are read where they lie in the model.
"""

import mujoco
import numpy as np

from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.sampling import CUBE, FLAT, HAS_ALPHA, MAX_LEVELS, SIX_FACES, halve, make_reads
from robotrial.render.cpu.scene import cannot_draw

_MAX_SIDE, _MAX_TEXELS = 16384, 2**29 - 1  # So that byte offsets fit int32.
_encoded = np.arange(256) / 255
_SRGB_TO_LINEAR = np.rint(
    255 * np.where(_encoded <= 0.04045, _encoded / 12.92, ((_encoded + 0.055) / 1.055) ** 2.4)
).astype(np.uint8)


class Textures:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._described = {-1: (0, 0)}
        self._levels = [np.full(1, -1, np.int32)]  # Keeps alive what `addresses` points to.
        # Of each level's first texel. Texture n is number n + 1 here, and number 0 is one white texel.
        self.addresses = np.full((model.ntex + 1) * MAX_LEVELS, self._levels[0].ctypes.data, np.int64)

    def describe(self, number: int) -> tuple[int, int]:
        """The kind and size, as `sampling` has them, of the model's texture `number`, or of none for -1."""
        if number not in self._described:
            self._described[number] = self._prepare(number)
        return self._described[number]

    def _prepare(self, number: int) -> tuple[int, int]:
        model = self._model
        width, height = int(model.tex_width[number]), int(model.tex_height[number])
        channels, faces, kind = int(model.tex_nchannel[number]), 1, FLAT
        if model.tex_type[number] != int(mujoco.mjtTexture.mjTEXTURE_2D):
            faces, height, kind = height // width, width, CUBE if height == width else CUBE | SIX_FACES
        if channels != 3 and (channels != 4 or kind != FLAT):
            raise cannot_draw(f"texture {number}, which has {channels} channels")
        if max(width, height) > _MAX_SIDE or faces * height * width > _MAX_TEXELS:
            raise cannot_draw(f"texture {number}, which is {width} by {height} texels")
        last_level, size = max(width, height).bit_length() - 1, height << 16 | width
        kind |= (number + 1) << 12 | last_level << 8 | HAS_ALPHA * (channels == 4)
        addresses, reads = self.addresses[(number + 1) * MAX_LEVELS :], make_reads()
        self._levels.append(self._full_size(number, faces * height * width, channels))
        addresses[0] = self._levels[-1].ctypes.data
        for level in range(last_level):
            width, height = max(width // 2, 1), max(height // 2, 1)
            self._levels.append(np.empty(faces * height * width + LANES, np.int32))
            addresses[level + 1] = self._levels[-1].ctypes.data
            halve(self.addresses, kind, size, level, (faces, height, width), self._levels[-1], reads)
        return kind, size

    def _full_size(self, number: int, texels: int, channels: int) -> np.ndarray:
        """Texels are read four bytes at a time, so one more must follow. In the model, one always does."""
        model = self._model
        picture = model.tex_data[model.tex_adr[number] :][: texels * channels]
        # Colour spaces came with MuJoCo 3.3.3.
        if hasattr(model, "tex_colorspace") and model.tex_colorspace[number] == int(
            mujoco.mjtColorSpace.mjCOLORSPACE_SRGB
        ):
            linear = np.append(_SRGB_TO_LINEAR[picture], np.uint8(0))
            if channels == 4:
                linear[3::4] = picture[3::4]
            return linear
        return picture
