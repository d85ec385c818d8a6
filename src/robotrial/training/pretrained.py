"""The weights that a run starts from, and which of their camera slots each of a dataset's cameras takes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from robotrial.core.errors import ConfigError, unknown_name
from robotrial.data.names import camera_of
from robotrial.models.checkpoints import find_checkpoint

BASE_WEIGHTS = {"pi0": "lerobot/pi0_base", "pi05": "lerobot/pi05_base"}

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def download(name: str, kind: str, remedy: str, revision: str | None = None) -> Path:
    """A model's or a dataset's folder in Hugging Face's cache."""
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, repo_type=kind, revision=revision))
    except Exception as error:
        reason = " ".join(str(error).split())[:200]
        raise ConfigError(
            f"{name} is no folder here, and no {kind} that Hugging Face gives ({reason}). {remedy}"
        ) from None


def find_pretrained(name: str, revision: str | None) -> Path:
    path = Path(name).expanduser()
    if not path.exists() and _HUB_NAME.fullmatch(name):
        remedy = "Give the weights' folder as policy.pretrained_path, or set policy.from_scratch=true."
        path = download(name, "model", remedy, revision)
    if not path.exists():
        raise ConfigError(
            f"policy.pretrained_path is {name}, which does not exist. Give a checkpoint's folder."
        )
    if (folder := find_checkpoint(path)) is None:
        raise ConfigError(f"policy.pretrained_path is {name}, which has no config.json. Give a checkpoint.")
    return folder


def map_cameras(keys: Sequence[str], slots: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """Each picture's slot, in the slots' order: as `given`, by name, by where it is mounted, or in turn.

    `given` may name either side by its key or by its camera alone.
    """
    chosen = {_spelled(key, keys, "dataset"): _spelled(slot, slots, "weights") for key, slot in given.items()}
    if len(set(chosen.values())) < len(chosen):
        raise ConfigError("dataset.rename_map gives two cameras one slot. Give each its own.")
    if len(keys) > len(slots):
        raise ConfigError(
            f"The dataset has {', '.join(keys)}, but the weights take only {', '.join(slots)}. "
            "Choose among them with dataset.cameras=[...]."
        )
    for likeness in (str, _mounting, lambda key: _mounting(key)[0], lambda key: None):
        for key in (key for key in keys if key not in chosen):
            free = [slot for slot in slots if slot not in chosen.values() and likeness(slot) == likeness(key)]
            if free:
                chosen[key] = free[0]
    return dict(sorted(chosen.items(), key=lambda pair: slots.index(pair[1])))


def _spelled(name: str, keys: Sequence[str], owner: str) -> str:
    if found := [key for key in keys if name in (key, camera_of(key))]:
        return found[0]
    raise unknown_name(f"camera for dataset.rename_map in the {owner} called", name, keys)


def _mounting(key: str) -> tuple[bool, bool]:
    """Whether it is on a wrist, and whether on the right one."""
    words = set(re.split(r"[\W_]+", key.lower()))
    on_wrist = bool(words & {"wrist", "hand", "gripper"})
    return on_wrist, on_wrist and bool(words & {"right", "r"})
