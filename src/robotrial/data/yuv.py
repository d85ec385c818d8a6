"""RGB to the 4:2:0 planes that H.264 takes: BT.601, limited range, as decoders assume of an untagged video.

FFmpeg's own conversion takes two thirds as long as the encoding that follows it.
"""

import numpy as np

from robotrial.core.kernel_cache import cached_kernel


def to_yuv420(picture: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8 with even sides, to a new (H * 3 / 2, W) array: Y, then U and V at half the size."""
    height, width = picture.shape[:2]
    rows = np.ascontiguousarray(picture).reshape(height, -1)
    rows.flags.writeable = False  # On this view only, so that one compiled version serves every input.
    planes = np.empty((height * 3 // 2, width), np.uint8)
    _convert(rows, planes[:height], planes[height:].reshape(2, height // 2, width // 2))
    return planes


@cached_kernel
def _convert(rows: np.ndarray, luma: np.ndarray, chroma: np.ndarray) -> None:
    """Weights have 16 fractional bits. Each chroma value is the mean of its 2x2 pixels."""
    for y in range(luma.shape[0]):
        row, out = rows[y], luma[y]
        for x in range(luma.shape[1]):
            weighted = 16829 * row[3 * x] + 33039 * row[3 * x + 1] + 6416 * row[3 * x + 2]
            out[x] = (weighted + (33 << 15)) >> 16
    for y in range(chroma.shape[1]):
        upper, lower, u, v = rows[2 * y], rows[2 * y + 1], chroma[0, y], chroma[1, y]
        for x in range(chroma.shape[2]):
            red = np.int32(upper[6 * x]) + upper[6 * x + 3] + lower[6 * x] + lower[6 * x + 3]
            green = np.int32(upper[6 * x + 1]) + upper[6 * x + 4] + lower[6 * x + 1] + lower[6 * x + 4]
            blue = np.int32(upper[6 * x + 2]) + upper[6 * x + 5] + lower[6 * x + 2] + lower[6 * x + 5]
            u[x] = (28784 * blue - 9714 * red - 19070 * green + (257 << 17)) >> 18
            v[x] = (28784 * red - 24103 * green - 4681 * blue + (257 << 17)) >> 18
