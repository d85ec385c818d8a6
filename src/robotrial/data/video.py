"""MP4 files, written a frame at a time and read by the frames' whole-number positions."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from math import gcd
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from robotrial.data.layout import unreadable

KEYFRAME_INTERVAL = 2  # LeRobot's: its loader decodes from the last keyframe for every sample.
MIN_DEPTH_SIDE = 32  # Two blocks of its codec, which spoils a picture that is one wide.
RGB = "rgb24"
DEPTH_CODES = "gray12le"
# From PyAV 17 a conversion is shared among threads, which costs more than a frame takes to decode.
_ONE_THREAD: dict[str, Any] = {"threads": 1} if int(av.__version__.split(".")[0]) >= 17 else {}


@dataclass(frozen=True)
class Codec:
    """FFmpeg's names for the format, its encoder, and the pixels that are given and stored."""

    name: str
    encoder: str
    given: str
    stored: str
    options: Mapping[str, str]


def colour_codec(size: tuple[int, int]) -> Codec:
    """H.264 at the quality of LeRobot's AV1. A fixed quantiser needs no look-ahead, so no frames are held."""
    # Finer keyframes or colours would mostly keep a real camera's noise, at twice the size.
    tuning = "qp=25:ipratio=1.4:deadzone-intra=20:chroma-qp-offset=-1:bframes=0:scenecut=0:weightp=0"
    options = {"preset": "superfast", "tune": "psnr", "g": str(KEYFRAME_INTERVAL), "x264-params": tuning}
    stored = "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"
    return Codec("h264", "libx264", RGB, stored, options)


def depth_codec(size: tuple[int, int]) -> Codec:
    """Lossless 12-bit HEVC, as LeRobot stores depth. Leaving blocks whole halves the time."""
    # Only where they fit: if x265 pads a picture by most of one, the edge now and then decodes wrong.
    tuning = (
        f"lossless=1:ctu=16:min-cu-size={max(gcd(*size, 16), 8)}:max-tu-size=16:rd=1:subme=0"
        ":max-merge=1:temporal-mvp=0:psy-rd=0:bframes=0:rc-lookahead=0:scenecut=0:open-gop=0:info=0"
        ":pools=none:frame-threads=1:log-level=error"
    )
    options = {"preset": "ultrafast", "g": str(KEYFRAME_INTERVAL), "x265-params": tuning}
    return Codec("hevc", "libx265", DEPTH_CODES, DEPTH_CODES, options)


class VideoWriter:
    """Encodes on the caller's thread, without the GIL. The file is whole only after `finish`."""

    def __init__(self, file: Path, size: tuple[int, int], rate_hz: float, codec: Codec) -> None:
        # FFmpeg would take the start of a relative path such as 10:30/ for a protocol.
        self._container = av.open(str(file.absolute()), "w", format="mp4", options={"movflags": "faststart"})
        rate = Fraction(rate_hz).limit_denominator(1001)
        stream: Any = self._container.add_stream(
            codec.encoder, rate, options={"threads": "1", **codec.options}
        )
        encoder = stream.codec_context
        encoder.height, encoder.width, encoder.pix_fmt = *size, codec.stored
        self._stream, self._codec = stream, codec

    def add(self, picture: np.ndarray) -> None:
        if self._codec.stored == "yuv420p":
            from robotrial.data.yuv import to_yuv420  # Imports numba.

            frame = av.VideoFrame.from_ndarray(to_yuv420(picture), format="yuv420p")
        else:
            frame = av.VideoFrame.from_ndarray(picture, format=self._codec.given)
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._container.mux(self._stream.encode())
        self.close()

    def close(self) -> None:
        self._container.close()


def checksum(file: Path) -> str:
    """The size and CRC-32. Decoders paper over most damage, so nothing else would notice it."""
    crc = 0
    with file.open("rb") as stream:
        for block in iter(partial(stream.read, 1 << 20), b""):
            crc = zlib.crc32(block, crc)
        return f"{stream.tell()}:{crc:08x}"


class VideoFile:
    """One file, which may hold many episodes. Threads may share it."""

    def __init__(self, file: Path, written_checksum: str | None = None) -> None:
        self.file = file
        self._written_checksum = written_checksum

    def count(self, part: str) -> int:
        with self._blaming(part):
            return len(self._index[0])

    def position_at(self, time_s: float, part: str) -> int:
        with self._blaming(part):
            ticks, tick_s = self._index
            return int(np.abs(ticks * tick_s - time_s).argmin())

    def frames(self, start: int, stop: int, pixels: str, part: str) -> Iterator[np.ndarray]:
        """New arrays in the format `pixels`. `part` says in errors what was being read."""
        with self._blaming(part):
            ticks = self._index[0]
            if stop > len(ticks):
                raise ValueError(f"it has {len(ticks)} frames where {stop} are needed")
            position, reformatter = start, VideoReformatter()
            with self._open() as container:
                stream = container.streams.video[0]
                stream.codec_context.thread_count = 1
                stream.codec_context.options = {"err_detect": "explode"}
                for frame in self._decode_from(container, ticks, start):
                    if frame.pts != ticks[position] or frame.is_corrupt:
                        break
                    yield reformatter.reformat(frame, format=pixels, **_ONE_THREAD).to_ndarray()
                    position += 1
                    if position == stop:
                        return
            raise ValueError(f"frame {position} cannot be decoded")

    @staticmethod
    def _decode_from(container: Any, ticks: np.ndarray, start: int) -> Iterator[av.VideoFrame]:
        stream = container.streams.video[0]
        # With reordered frames a seek can land on a keyframe that is shown later. Then it backs off.
        for back in (0, 16, start):
            container.seek(int(ticks[max(0, start - back)]), stream=stream)
            frames = (frame for frame in container.decode(stream) if frame.pts >= ticks[start])
            first = next(frames, None)
            if first is not None and first.pts == ticks[start]:
                yield first
                yield from frames
                return

    @cached_property
    def _index(self) -> tuple[np.ndarray, float]:
        """Each frame's time in ticks, in the order shown, and a tick's length in seconds."""
        # Another size means that the file was cut short, which shows below, or deliberately encoded again.
        is_same_size = (self._written_checksum or "").startswith(f"{self.file.stat().st_size}:")
        if is_same_size and checksum(self.file) != self._written_checksum:
            raise ValueError("its bytes have changed since it was written")
        with self._open() as container:
            if not container.streams.video:
                raise ValueError("it holds no video")
            stream = container.streams.video[0]
            packets = (packet for packet in container.demux(stream) if packet.size and not packet.is_discard)
            ticks = sorted(packet.pts for packet in packets if not packet.is_corrupt)
            if not ticks:
                raise ValueError("it is cut short before its first frame")
            return np.array(ticks, np.int64), float(stream.time_base)

    def _open(self) -> Any:
        # The format is fixed because some others, such as playlists, make FFmpeg open further files.
        return av.open(str(self.file.absolute()), format="mp4")

    @contextmanager
    def _blaming(self, part: str) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError, ValueError) as error:
            raise unreadable(self.file, part, error) from error
