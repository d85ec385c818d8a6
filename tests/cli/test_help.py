import os
import subprocess
import sys

CODE = """
import sys
from typer.main import get_command
from typer.testing import CliRunner
from robotrial.cli import app

for command in ([], *([name] for name in get_command(app).commands)):
    done = CliRunner().invoke(app, [*command, "--help"])
    assert (done.exit_code, "Usage" in done.stdout) == (0, True), command
assert not {"mujoco", "OpenGL", "glfw", "torch"} & set(sys.modules)
"""


def test_every_commands_help_needs_no_display_and_loads_no_renderer():
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run([sys.executable, "-c", CODE], env=environment | {"MUJOCO_GL": "egl"}, check=True)
