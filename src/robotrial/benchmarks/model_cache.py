"""Compiled MuJoCo models, kept on disk: loading one takes a sixth of the time of compiling it.

A file's name holds a hash of all that went into the model, and a checksum of the file itself, as MuJoCo
would load damaged numbers without a word. The files that were used longest ago go when the folder is full.
"""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np
from filelock import FileLock

from robotrial.core.files import cache_folder, replacing

if TYPE_CHECKING:
    import mujoco

MAX_BYTES = 7 * 10**9  # Holds LIBERO's four main suites. A quarter of the free disk is the other limit.
_BLOCK_BYTES = 4096

_log = logging.getLogger(__name__)


def load_model(xml: str) -> mujoco.MjModel:
    """Compile `xml`, whose asset paths are absolute, or load it from an earlier time."""
    import mujoco

    folder, key = cache_folder() / "models", _key(xml)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Whoever comes second waits, then loads. Keys share 256 locks, so that lock files stay few.
        with FileLock(folder / f"{key[:2]}.lock"):
            return _read(folder, key) or _compile_apart(xml, folder, key)
    except OSError as error:
        model = mujoco.MjModel.from_xml_string(xml)
        _log.warning("Compiled models cannot be kept in %s (%s). Set ROBOTRIAL_CACHE.", folder, error)
        return model


def _compile_apart(xml: str, folder: Path, key: str) -> mujoco.MjModel:
    """In a process of its own: MuJoCo's compiler keeps up to a gigabyte of decoded assets for good."""
    command = [sys.executable, "-m", __name__, str(folder), key]
    done = subprocess.run(command, input=xml.encode(), cwd=folder, capture_output=True, check=False)
    model = _read(folder, key)
    if model is None:
        raise OSError(
            done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            or f"exit status {done.returncode}"
        )
    return model


def _key(xml: str) -> str:
    import mujoco

    digest = hashlib.sha256(f"{mujoco.__version__} {xml}".encode())
    for element in ElementTree.fromstring(xml).iterfind("asset/*[@file]"):
        with suppress(FileNotFoundError):  # The compiler reports it.
            status = Path(element.attrib["file"]).stat()
            digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()[:32]


def _read(folder: Path, key: str) -> mujoco.MjModel | None:
    import mujoco

    for path in folder.glob(f"{key}-*.mjb"):
        # Another process may evict the file at any moment. That, or an empty file, can be a ValueError.
        with suppress(FileNotFoundError, ValueError):
            if path.stem == f"{key}-{_checksum(np.memmap(path, mode='r'))}":
                with suppress(PermissionError):
                    os.utime(path)
                return mujoco.MjModel.from_binary_path(str(path))
        path.unlink(missing_ok=True)
    return None


def _write(xml: bytes, folder: Path, key: str) -> None:
    import mujoco

    model = mujoco.MjModel.from_xml_string(xml.decode())
    content = np.empty(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, content)
    _make_room(folder, content.size)
    with replacing(folder / f"{key}-{_checksum(content)}.mjb") as scratch:
        scratch.write_bytes(content.data)


def _checksum(content: np.ndarray) -> str:
    """A hash of the sum of each block of bytes. It catches damage, at several times the speed of a CRC."""
    blocks, rest = np.split(content, [len(content) // _BLOCK_BYTES * _BLOCK_BYTES])
    sums = blocks.view(np.uint64).reshape(-1, _BLOCK_BYTES // 8).sum(axis=1)
    return hashlib.sha256(sums.tobytes() + rest.tobytes()).hexdigest()[:16]


def _make_room(folder: Path, new_bytes: int) -> None:
    files = []
    for path in folder.glob("*.mjb"):
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    available_bytes = shutil.disk_usage(folder).free + sum(size for _, size, _ in files)
    room_bytes = min(MAX_BYTES, available_bytes // 4) - new_bytes
    for _, size, path in sorted(files, reverse=True):
        room_bytes -= size
        if room_bytes < 0:
            with suppress(OSError):  # Windows cannot delete a file that is being read.
                path.unlink()


if __name__ == "__main__":
    _write(sys.stdin.buffer.read(), Path(sys.argv[1]), sys.argv[2])
