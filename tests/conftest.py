"""Skips for real components that this machine lacks. With --no-skips, as in CI, they are failures."""

import os
import shutil
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

import pytest

from robotrial.kuavo.ros.system import INSTALL, missing_modules
from robotrial.models.triton import load_triton_safely

if find_library("OSMesa"):
    os.environ.setdefault("MUJOCO_GL", "osmesa")
elif find_library("EGL"):
    os.environ.setdefault("MUJOCO_GL", "egl")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail tests whose real component is missing")


def pytest_runtest_setup(item):
    missing = pytest.fail if item.config.getoption("--no-skips") else pytest.skip
    if item.get_closest_marker("libero") and not find_spec("libero"):
        missing("needs LIBERO: run with `uv run --extra libero`")
    if item.get_closest_marker("metaworld") and not find_spec("metaworld"):
        missing("needs Meta-World: run `uvx nox -s metaworld`")
    if item.get_closest_marker("ray") and not find_spec("ray"):
        missing("needs Ray: run `uvx nox -s ray`")
    if item.get_closest_marker("assets") and not find_spec("obj2mjcf"):
        missing("needs the assets extra: run with `uv run --extra assets`")
    if item.get_closest_marker("data") and not all(map(find_spec, ["h5py", "pyarrow", "rosbags"])):
        missing("needs the data extra: run with `uv run --extra data`")
    if item.get_closest_marker("scenarios") and not all(map(find_spec, ["langgraph", "openai"])):
        missing("needs the scenarios extra: run with `uv run --extra scenarios`")
    if item.get_closest_marker("train") and not find_spec("lerobot"):
        missing("needs LeRobot: run `uvx nox -s train`")
    if item.get_closest_marker("train"):
        load_triton_safely()  # Some tests import LeRobot themselves.
    if item.get_closest_marker("ros") and (missing_modules() or not shutil.which("rosmaster")):
        missing(f"needs ROS. {INSTALL}")
    if item.get_closest_marker("opengl") and not (find_library("OSMesa") or find_library("EGL")):
        missing("needs OpenGL: install libosmesa6")
    if item.get_closest_marker("browser") and not shutil.which("chromium"):
        missing("needs a browser: install chromium")


@pytest.fixture(scope="session")
def recorded_data():
    """The folder of frames and vectors recorded from other projects, which is not distributed."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the data recorded from other projects, which is not distributed")
    return folder
