"""Reading files within a limit, and writing them so that a crash or a full disk spoils nothing."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from robotrial.core.errors import ConfigError, StorageError


def read_limited(file: Path, limit: int) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise ConfigError(
            f"Cannot read {file}: {error.strerror}. Check the path and its permissions."
        ) from None
    if len(data) > limit:
        raise ConfigError(
            f"{file} is larger than the limit of {limit >> 10} KiB. Check that it is the right file."
        )
    if data.startswith(b"version https://git-lfs"):
        raise ConfigError(f"{file} is a Git LFS pointer. Run `git lfs pull` in its repository.")
    return data


def read_yaml_text(file: Path, limit: int) -> str:
    """With plain spaces for the no-break ones of a web page, which YAML would take for part of a name."""
    data = read_limited(file, limit)
    try:
        return data.decode(json.detect_encoding(data)).replace("\N{NO-BREAK SPACE}", " ")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{file}, line {line} is in another encoding. Save it as UTF-8.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place once the block has written it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def append_durably(path: Path, data: bytes) -> None:
    """Add `data` to the file, and return when it is on disk. If that fails, none of it stays."""
    with path.open("ab", buffering=0) as file:
        size_before = file.tell()
        try:
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size_before)
            raise


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror or error}. Make room or mend the permissions, then run "
            "the same command again."
        ) from error


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    """`replacing`, with any failure as a StorageError."""
    with storage_errors(path), replacing(path) as scratch:
        yield scratch


@contextmanager
def locked_folder(root: Path) -> Iterator[None]:
    """Make the folder `--out`, and keep other processes from using it meanwhile."""
    from filelock import FileLock, Timeout

    try:
        root.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise ConfigError(
            f"--out {root} is a file or a broken link, or lies under one. Name a folder."
        ) from None
    except OSError as error:
        raise ConfigError(f"Cannot make --out {root}: {error.strerror}. Choose another.") from None
    lock = FileLock(root / ".lock", timeout=0)
    with storage_errors(root):
        try:
            lock.acquire()
        except Timeout:
            raise ConfigError(f"Another run is using {root}. Wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("ROBOTRIAL_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("robotrial", appauthor=False)
