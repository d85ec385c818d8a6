"""What earlier runs worked out, so that a rerun skips it and an interrupted one resumes.

Each result is a file of its own under `.cache`, saved at once, with a key made of all that it depends on.
Deleting them costs only time.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import msgspec

from robotrial import sim
from robotrial.core.files import saving, storage_errors
from robotrial.core.kernel_cache import source_digest
from robotrial.scenarios.edits import digest
from robotrial.scenarios.folder import CACHE
from robotrial.scenarios.reading.assets import asset_called
from robotrial.scenarios.record import Scenario
from robotrial.scenarios.task_agent import Outcome
from robotrial.scenarios.template import template_file
from robotrial.sim.assets.imported import assets_folder
from robotrial.sim.task_folders import Entry


@dataclass(frozen=True)
class Memo:
    """`origin` has the names of the files that the seed was among."""

    key: str
    outcome: Outcome
    origin: tuple[str, ...] = ()


class Memory:
    """Verdicts on the tasks that were made are kept apart from those on the user's `edited` ones."""

    def __init__(self, root: Path, kind: Literal["tasks", "edited"] = "tasks") -> None:
        self._root, self._kind = root, kind

    def recall(self, task: str) -> Memo | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._file(self._kind, task).read_bytes(), type=Memo)
        return None

    def keep(self, task: str, memo: Memo) -> None:
        with saving(self._file(self._kind, task)) as scratch:
            scratch.write_bytes(msgspec.json.encode(memo))

    def has_previews(self, entry: Entry) -> bool:
        with suppress(OSError):
            return self._file("previews", entry.name).read_bytes() == self._previews_key(entry)
        return False

    def keep_previews(self, entry: Entry) -> None:
        with saving(self._file("previews", entry.name)) as scratch:
            scratch.write_bytes(self._previews_key(entry))

    def forget_previews(self, task: str) -> None:
        with storage_errors(self._root):
            self._file("previews", task).unlink(missing_ok=True)

    def _previews_key(self, entry: Entry) -> bytes:
        return f"{digest(entry.data)} {_of_files([template_file(self._root, entry.name)])}".encode()

    def _file(self, kind: str, task: str) -> Path:
        return self._root / CACHE / kind / task


def key_of(scenario: Scenario) -> str:
    """Of the scenario, the user's own assets in it, and the code that stages and simulates it."""
    names = (asset_called(member.asset_id) for member in scenario.components)
    homes = [assets_folder() / name for name in names if name]
    own_assets = _of_files(file for home in homes for file in sorted(home.rglob("*")))
    return sha256(f"{scenario!r} {own_assets} {_code()}".encode(errors="replace")).hexdigest()


def key_of_edited(entry: Entry) -> str | None:
    """Likewise. None if it names a class of the user's, whose code may import anything."""
    if isinstance(entry.data, dict) and "class" in entry.data:
        return None
    return f"{digest(entry.data)} {_own_assets()} {_code()}"


def _own_assets() -> str:
    """An entry may name any of them, so their files' sizes and times stand for their bytes."""
    states = [(str(file), file.stat()) for file in sorted(assets_folder().rglob("*")) if file.is_file()]
    return digest([f"{name} {state.st_size} {state.st_mtime_ns}" for name, state in states])


def _of_files(files: Iterable[Path]) -> str:
    return sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()


@cache
def _code() -> str:
    folders = Path(__file__).parent, Path(sim.__file__).parent
    return " ".join([*map(source_digest, folders), version("mujoco")])
