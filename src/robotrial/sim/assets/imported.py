"""The user's own assets: a sub-folder each, named as the asset is, which `robotrial asset add` writes.

Only descriptions are read until an asset is built. A damaged one stays listed and says what is wrong when it
is used, so that it neither vanishes nor takes the others with it.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.core.files import read_limited
from robotrial.core.typed_yaml import YamlReader
from robotrial.sim.assets.asset import Asset, Property
from robotrial.sim.assets.substances import SUBSTANCES
from robotrial.sim.mjcf import Mjcf

FOLDER_VARIABLE = "ROBOTRIAL_ASSETS"
DESCRIPTION, MODEL, PREVIEW = "asset.yaml", "model.xml", "preview.png"
MAX_FILE_BYTES = 256 << 20

_NAMED_FILE = re.compile(r"""<(?:mesh|texture)\s[^>]*?\bfile=["']([^"']+)""")
_CANDIDATES: ContextVar[tuple[Asset, ...]] = ContextVar("candidates", default=())


@dataclass(frozen=True)
class Description:
    """The fields of `asset.yaml`, which mean what `Asset`'s do."""

    format: Literal[1]
    english: str
    chinese: str
    aliases: tuple[str, ...] = ()
    properties: tuple[Property, ...] = ()
    contents: str | None = None
    fixed: bool = False
    round: bool = False

    def __post_init__(self) -> None:
        if self.contents is not None and self.contents not in SUBSTANCES:
            raise unknown_name("substance", self.contents, SUBSTANCES)

    def asset(self, name: str, build: Callable[[], Mjcf]) -> Asset:
        traits = frozenset(self.properties), self.aliases, self.contents, self.fixed, self.round
        return Asset(name, self.english, self.chinese, build, *traits)


def assets_folder() -> Path:
    named = os.environ.get(FOLDER_VARIABLE)
    return Path(named).expanduser() if named else user_data_path("robotrial", appauthor=False) / "assets"


def imported_assets() -> Mapping[str, Asset]:
    return assets_in(assets_folder()) | {asset.name: asset for asset in _CANDIDATES.get()}


def imported_asset(name: str) -> Asset | None:
    """The one that `imported_assets` has under this name."""
    candidates = {asset.name: asset for asset in _CANDIDATES.get()}
    return candidates.get(name) or (_asset_at(assets_folder() / name) if name.isidentifier() else None)


@contextmanager
def on_trial(asset: Asset) -> Iterator[None]:
    """Let this thread's tasks name an asset that is not registered yet."""
    token = _CANDIDATES.set((asset,))
    try:
        yield
    finally:
        _CANDIDATES.reset(token)


def assets_in(folder: Path) -> dict[str, Asset]:
    """By name. An asset that is read twice compares equal."""
    try:
        homes = sorted(home for home in folder.iterdir() if not home.name.startswith("."))
    except OSError:
        return {}
    return {home.name: asset for home in homes if (asset := _asset_at(home))}


def _asset_at(home: Path) -> Asset | None:
    try:
        status = (home / DESCRIPTION).stat()
    except OSError:
        return None
    return _read(home, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=4096)
def _read(home: Path, _version: tuple[int, ...]) -> Asset:
    try:
        reader = YamlReader(home / DESCRIPTION)
        given: Description = reader.read(reader.root, Description, "")
    except ConfigError as error:
        return Asset(home.name, home.name, home.name, _Damaged(str(error)))
    return given.asset(home.name, _Stored(home))


@dataclass(frozen=True)
class _Stored:
    home: Path

    def __call__(self) -> Mjcf:
        xml = read_limited(self.home / MODEL, MAX_FILE_BYTES).decode("utf-8-sig", errors="replace")
        return _with_files(self.home, xml)


@lru_cache(maxsize=8)
def _with_files(home: Path, xml: str) -> Mjcf:
    """A file is named for its content, and hundreds of tasks may use one large scan."""
    return Mjcf(xml, {name: read_limited(home / name, MAX_FILE_BYTES) for name in _NAMED_FILE.findall(xml)})


@dataclass(frozen=True)
class _Damaged:
    reason: str

    def __call__(self) -> Mjcf:
        raise ConfigError(self.reason)
