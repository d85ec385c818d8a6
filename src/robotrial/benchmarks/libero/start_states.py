"""Reads LIBERO's stored start states without torch, and without running what a pickle names."""

import codecs
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from robotrial.core.errors import ConfigError

_reconstruct = np.empty(0).__reduce__()[0]
_ARRAY_PARTS = {
    ("numpy.core.multiarray", "_reconstruct"): _reconstruct,
    ("numpy._core.multiarray", "_reconstruct"): _reconstruct,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("_codecs", "encode"): codecs.encode,
}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ARRAY_PARTS:
            raise pickle.UnpicklingError(f"it holds a {module}.{name}, and only NumPy arrays are read")
        return _ARRAY_PARTS[module, name]


def read_start_states(path: Path) -> np.ndarray:
    """(episodes, 1 + nq + nv) rows of time, qpos and qvel, from an .npz or from `torch.save` of an array."""
    try:
        with zipfile.ZipFile(path) as archive:
            if path.suffix == ".npz":
                stored = np.lib.format.read_array(archive.open("states.npy"), allow_pickle=False)
            else:
                (member,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
                stored = _ArrayUnpickler(archive.open(member)).load()
        states = np.asarray(stored, dtype=np.float64)
        if states.ndim != 2 or not states.size:
            raise ValueError(f"it holds an array of shape {states.shape}")
    except Exception as error:  # A damaged zip or pickle fails in many ways.
        raise ConfigError(
            f"Cannot read start states from {path}: {error}. Restore it from LIBERO."
        ) from error
    return states
