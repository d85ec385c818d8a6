"""Skips for real components that this machine lacks. With --no-skips, as in CI, they are failures."""

import os
import shutil
from ctypes.util import find_library
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from robotrial.kuavo.ros.system import INSTALL, missing_modules
from robotrial.models.triton import load_triton_safely

MODULES_BY_EXTRA = {
    "assets": ["obj2mjcf"],
    "data": ["h5py", "pyarrow", "rosbags"],
    "libero": ["libero"],
    "metaworld": ["metaworld"],
    "ray": ["ray"],
    "scenarios": ["langgraph", "openai"],
    "train": ["lerobot"],
}
OPENGL = next((name.lower() for name in ("OSMesa", "EGL") if find_library(name)), None)

if OPENGL:
    os.environ.setdefault("MUJOCO_GL", OPENGL)
# Many tests start a process. Where an image forbids bytecode, each would compile all its imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail tests whose real component is missing")


def pytest_runtest_setup(item):
    missing = pytest.fail if item.config.getoption("--no-skips") else pytest.skip
    for marker in item.iter_markers():
        if need := unmet_need(marker.name):
            missing(f"needs {need}")
    if item.get_closest_marker("train"):
        load_triton_safely()  # Some tests import LeRobot themselves.


def pytest_runtest_teardown():
    # As root, LeRobot's AV1 encoder gives its caller real-time priority. The processes of later tests would
    # inherit it, and starve each other.
    if hasattr(os, "sched_setscheduler") and os.sched_getscheduler(0) == os.SCHED_FIFO:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


@cache
def unmet_need(marker):
    if not all(map(find_spec, MODULES_BY_EXTRA.get(marker, ()))):
        return f"the {marker} extra: run `uvx nox -s {marker}`"
    if marker == "ros" and (missing_modules() or not shutil.which("rosmaster")):
        return f"ROS. {INSTALL}"
    if marker == "opengl" and not OPENGL:
        return "OpenGL: install libosmesa6"
    if marker == "browser" and not shutil.which("chromium"):
        return "a browser: install chromium"
    return None


@pytest.fixture(scope="session")
def recorded_data():
    """The folder of frames and vectors recorded from other projects, which is not distributed."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the data recorded from other projects, which is not distributed")
    return folder
