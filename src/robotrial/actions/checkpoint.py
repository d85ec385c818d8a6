"""Reading what a checkpoint's folder says about its training data. Weights are never opened."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

import msgspec
from yaml import MappingNode, Node

from robotrial.actions.normalization import MODE_FIELDS, NormMode, Statistics
from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited
from robotrial.core.hydra_yaml import HydraConfig
from robotrial.core.typed_yaml import is_null

STARVLA_STATISTICS = "dataset_statistics.json"
OPENPI_STATISTICS = "norm_stats.json"
MAX_STATISTICS_BYTES = 16 << 20
_REMEDY = "Copy the file again from the training run."


@dataclass(frozen=True)
class Training:
    """What a config or a greeting says of how a model was trained. The image size is (H, W)."""

    data_mix: str | None = None
    image_size: tuple[int, int] | None = None
    chunk_rows: int | None = None
    framework: str | None = None
    action_mode: str | None = None
    include_state: bool | None = None


@dataclass(frozen=True)
class Checkpoint:
    """`datasets` gives, by un-normalisation key, the file and its entry, which is checked when it is used."""

    family: Literal["starvla", "openpi"]
    datasets: dict[str, tuple[Path, Any]]
    training: Training = field(default_factory=Training)

    def statistics(
        self, key: str, part: Literal["action", "state"], mode: NormMode, width: int
    ) -> Statistics:
        """The fields that `mode` needs, and the mask. Only openpi's may be padded past `width` columns."""
        file, entry = self.datasets[key]
        name = "actions" if (self.family, part) == ("openpi", "action") else part
        where = f"{key if self.family == 'starvla' else 'norm_stats'}.{name}"
        entry = _by_lower_case(entry, file, key)
        if name not in entry:
            raise ConfigError(f"{file} has no {where}, only: {', '.join(entry) or 'nothing'}. {_REMEDY}")
        lists = _by_lower_case(entry[name], file, where)

        needed = MODE_FIELDS[mode]
        if missing := [name for name in needed if lists.get(name) is None]:
            usable = [other for other, names in MODE_FIELDS.items() if all(map(lists.get, names))]
            remedy = (
                f"If the model was trained so, pass --norm-mode {' or '.join(usable)}." if usable else _REMEDY
            )
            raise ConfigError(f"{file}: {where} has no {' or '.join(missing)}, which {mode} needs. {remedy}")
        try:
            found = msgspec.convert(
                {name: lists.get(name) for name in (*needed, "mask")}, Statistics, strict=False
            )
        except msgspec.ValidationError as error:
            raise ConfigError(f"{file}: {str(error).replace('`$', f'`{where}')}. {_REMEDY}") from None
        self._check(found, mode, width, f"{file}: {where}")
        return replace(found, **{name: getattr(found, name)[:width] for name in needed})

    def _check(self, statistics: Statistics, mode: NormMode, width: int, where: str) -> None:
        for name in (item.name for item in fields(statistics)):
            values = getattr(statistics, name)
            if values is None:
                continue
            if len(values) < width or (len(values) > width and self.family == "starvla"):
                raise ConfigError(
                    f"{where}.{name} has {len(values)} values, but this robot needs {width}. "
                    "Check that --checkpoint and --unnorm-key are this robot's."
                )
            for column, value in enumerate(values[:width]):
                if not math.isfinite(value):
                    raise ConfigError(f"{where}.{name}[{column}] is {value}. Compute the statistics again.")
        low_name, high_name = MODE_FIELDS[mode]
        lows = (0.0,) * width if mode == "mean_std" else getattr(statistics, low_name)[:width]
        for column, (low, high) in enumerate(zip(lows, getattr(statistics, high_name), strict=False)):
            if high < low:
                raise ConfigError(
                    f"{where}.{high_name}[{column}] is {high:g}, below its least possible value, {low:g}. "
                    "Compute the statistics again."
                )


def read_checkpoint(path: Path, config_overrides: Sequence[str] = ()) -> Checkpoint:
    """Read a StarVLA run or an openpi checkpoint, given its folder, a file in it or its statistics.

    `config_overrides` are StarVLA's KEY=VALUE changes to its config.
    """
    path = path.expanduser().absolute()  # Not resolved: a model cache links files out of the run.
    try:
        files = _statistics_files(path)
    except OSError as error:
        raise ConfigError(f"Cannot read --checkpoint {path}: {error.strerror}. Check the path.") from None
    contents = {file: _read_json(file) for file in files}
    if all("norm_stats" in content for content in contents.values()):
        entries = {_asset_name(file): (file, content["norm_stats"]) for file, content in contents.items()}
        return Checkpoint("openpi", entries)
    file, config = files[0], files[0].with_name("config.yaml")
    datasets = {key: (file, entry) for key, entry in contents[file].items()}
    return Checkpoint(
        "starvla", datasets, _read_config(config, config_overrides) if config.exists() else Training()
    )


def _statistics_files(path: Path) -> list[Path]:
    path.stat()
    if path.is_file() and path.suffix.lower() == ".json":
        return [path]
    folder = path if path.is_dir() else path.parent
    is_inside_run = folder.name in ("checkpoints", "final_model", "params")
    for run in (folder, folder.parent) if is_inside_run else (folder,):
        for pattern in (STARVLA_STATISTICS, OPENPI_STATISTICS, f"assets/**/{OPENPI_STATISTICS}"):
            if files := sorted(run.glob(pattern)):
                return files
    raise ConfigError(
        f"--checkpoint {path} has no {STARVLA_STATISTICS} (StarVLA) or {OPENPI_STATISTICS} (openpi). "
        "Give the training run's folder, or the statistics file itself."
    )


def _asset_name(file: Path) -> str:
    """openpi's name for a dataset, such as physical-intelligence/libero."""
    assets = next((folder for folder in file.parents[:4] if folder.name == "assets"), file.parent)
    return "/".join(file.parent.relative_to(assets).parts) or "default"


def _read_json(file: Path) -> dict[str, Any]:
    data = read_limited(file, MAX_STATISTICS_BYTES)
    try:
        # The standard parser reads the NaN that training can write, so that the error can name its field.
        content = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not valid JSON: {error}. {_REMEDY}") from None
    if not isinstance(content, dict) or not content:
        raise ConfigError(f"{file} should be a JSON object with an entry for each dataset. {_REMEDY}")
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is repeated")
    return content


def _by_lower_case(entry: Any, file: Path, where: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise ConfigError(f"{file}: {where} should be an object of statistics, not {entry!r:.40}. {_REMEDY}")
    try:
        return _without_repeats([(key.strip().lower(), value) for key, value in entry.items()])
    except ValueError as error:
        raise ConfigError(f"{file}: in {where}, {error}. {_REMEDY}") from None


class _Config(HydraConfig):
    """Only the values that are asked for are resolved: the others may need StarVLA's own resolvers."""

    def select(self, key: str, kind: Any) -> Any:
        node: Node = self.root
        path = ""
        for name in key.split("."):
            if is_null(node) or (child := self.entries(node, path).get(name)) is None:
                return None
            path = f"{path}.{name}".removeprefix(".")
            is_section = isinstance(child, MappingNode)
            node = child if is_section else self._resolved(child, path, ())
        return self.read(node, kind | None, key)

    def rows(self, key: str, least: int) -> int | None:
        rows: int | None = self.select(key, int)
        if rows is not None and rows < least:
            with self.blame(key):
                raise ConfigError(f"It is {rows}. Give {least} or more.")
        return rows

    def _resolved(self, node: Any, field: str, pending: tuple[str, ...]) -> Any:
        return node if node is self.root and not pending else super()._resolved(node, field, pending)


def _read_config(file: Path, overrides: Sequence[str]) -> Training:
    config = _Config(file, overrides)
    sizes = (
        config.select(f"datasets.vla_data.{name}", tuple[int, ...] | int)
        for name in ("obs_image_size", "image_size", "default_image_resolution")
    )
    size = next((size[-2:] for size in sizes if isinstance(size, tuple) and len(size) >= 2), None)
    rows = config.rows("framework.action_model.action_horizon", least=1)
    if rows is None:
        future_rows = config.rows("framework.action_model.future_action_window_size", least=0)
        rows = None if future_rows is None else future_rows + 1
    return Training(
        data_mix=config.select("datasets.vla_data.data_mix", str),
        image_size=(size[0], size[1]) if size else None,
        chunk_rows=rows,
        framework=config.select("framework.name", str),
        action_mode=config.select("datasets.vla_data.action_mode", str),
        include_state=config.select("datasets.vla_data.include_state", bool),
    )
