import os
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from robotrial.benchmarks.libero import LiberoSuite


@pytest.fixture
def make_env():
    """Opens the task of a suite at an index, and closes it after the test."""
    with ExitStack() as stack:

        def make(suite, index, **settings):
            suite = LiberoSuite(suite, **settings)
            return stack.enter_context(closing(suite.make_env(suite.tasks[index].name)))

        yield make


@pytest.fixture
def run_python(tmp_path):
    """Runs code in a fresh interpreter, in an empty folder, with no display and nothing to read."""

    def run(code, **variables):
        unset = ("MUJOCO_GL", "PYOPENGL_PLATFORM", "DISPLAY", "LIBERO_CONFIG_PATH")
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        (tmp_path / "work").mkdir(exist_ok=True)
        return subprocess.run(
            [sys.executable, "-c", code],
            cwd=tmp_path / "work",
            env=environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    return run
