"""A job's folder on the driver, and its stand-in on a node.

In a message, a path inside the one arrives as the same path inside the other. Files cross in pieces, since
one HDF5 file can be larger than a message should be.
"""

import io
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robotrial.core.files import storage_errors
from robotrial.data.durable import move_durably

_PIECE_BYTES = 4 << 20


@dataclass(frozen=True)
class Piece:
    """Of the file whose path in the folder has the parts `place`. An empty one ends it."""

    place: tuple[str, ...]
    data: bytes


def pieces_of(file: Path, place: tuple[str, ...]) -> Iterator[Piece]:
    with file.open("rb") as stream:
        while data := stream.read(_PIECE_BYTES):
            yield Piece(place, data)
    yield Piece(place, b"")


class Mirror:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._unfinished: Path | None = None

    def place_of(self, path: Path) -> tuple[str, ...]:
        return path.relative_to(self.root).parts

    def pack(self, message: object) -> tuple[bytes, list[Path]]:
        """The message, and the files in the folder that it names, in order."""
        packed, files, mirror = io.BytesIO(), [], self

        class Packer(pickle.Pickler):
            def persistent_id(self, value: object) -> tuple[tuple[str, ...], bool] | None:
                if not (isinstance(value, Path) and value.is_relative_to(mirror.root)):
                    return None
                if value.is_file() and value not in files:
                    files.append(value)
                return mirror.place_of(value), value.is_dir()

        Packer(packed, pickle.HIGHEST_PROTOCOL).dump(message)
        return packed.getvalue(), files

    def unpack(self, packed: bytes) -> Any:
        root = self.root

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: tuple[tuple[str, ...], bool]) -> Path:
                place, is_folder = reference
                path = root.joinpath(*place)
                if is_folder:
                    with storage_errors(path):
                        path.mkdir(parents=True, exist_ok=True)
                return path

        return Unpacker(io.BytesIO(packed)).load()

    def store(self, piece: Piece) -> None:
        """Files come one after another. Each takes its name only when it is whole."""
        file = self.root.joinpath(*piece.place)
        with storage_errors(file):
            if self._unfinished is None:
                file.parent.mkdir(parents=True, exist_ok=True)
                self._unfinished = file.with_name(f".{file.name}.part")
                self._unfinished.write_bytes(b"")
            with self._unfinished.open("ab") as stream:
                stream.write(piece.data)
            if not piece.data:
                move_durably(self._unfinished, file)
                self._unfinished = None

    def discard_unfinished(self) -> None:
        if self._unfinished:
            self._unfinished.unlink(missing_ok=True)
