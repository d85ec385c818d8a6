"""A model's textures, with mipmaps made when a texture is first drawn.

The full-size pictures, often hundreds of megabytes, are read where they lie in the model.
"""

import mujoco
import numpy as np

from robotrial.render.cpu.lanes import LANES
from robotrial.render.cpu.sampling import TEXTURE, halve
from robotrial.render.cpu.scene import cannot_draw

MAX_TEXTURE_SIDE = 16384
_encoded = np.arange(256) / 255
_SRGB_TO_LINEAR = np.rint(
    255 * np.where(_encoded <= 0.04045, _encoded / 12.92, ((_encoded + 0.055) / 1.055) ** 2.4)
).astype(np.uint8)


class Textures:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._levels: dict[int, list[np.ndarray]] = {}  # Keeps alive what `table` points to.
        self.table = np.zeros(model.ntex, TEXTURE)

    def prepare(self, number: int) -> None:
        if number in self._levels:
            return
        model, entry = self._model, self.table[number]
        width, height = int(model.tex_width[number]), int(model.tex_height[number])
        channels, faces = int(model.tex_nchannel[number]), 1
        is_cube = model.tex_type[number] != int(mujoco.mjtTexture.mjTEXTURE_2D)
        if is_cube:
            faces, height = height // width, width
        if channels != 3 and (channels != 4 or is_cube):
            raise cannot_draw(f"texture {number}, which has {channels} channels")
        if max(width, height * faces) > MAX_TEXTURE_SIDE * (3 if is_cube else 1):
            raise cannot_draw(f"texture {number}, which is {width} by {height} texels")
        last_level = max(width, height).bit_length() - 1
        self.table[number] = 0, width, height, channels, last_level, faces, is_cube
        levels = [self._full_size(number, faces * height * width, channels)]
        for level in range(last_level):
            entry["address"][level] = levels[level].ctypes.data
            width, height = max(width // 2, 1), max(height // 2, 1)
            levels.append(np.empty(faces * height * width + LANES, np.int32))
            halve(self.table, number, level, levels[-1], height, width)
        entry["address"][last_level] = levels[-1].ctypes.data
        self._levels[number] = levels

    def _full_size(self, number: int, texels: int, channels: int) -> np.ndarray:
        """Texels are read four bytes at a time, so one more byte must follow. In the model, one always does."""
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
