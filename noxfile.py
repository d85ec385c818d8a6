"""Test each way of installing robotrial in an environment of its own: `uvx nox`.

The extras are installed in place, so that they share their compiled kernels.
"""

import os
import shutil
import subprocess

import nox

nox.options.default_venv_backend = "uv"

TOOLS = nox.project.dependency_groups(nox.project.load_toml(), "test")
PYTEST = ["pytest", "--no-skips", "-q", "-n", "auto"]
ONLY = {
    "base": "not (assets or data or install or libero or metaworld or ray or ros or scenarios or train)",
    "assets": "assets",
    "data": "data and not train and not ros",
    "scenarios": "scenarios and not train and not data",
}
"""The tests that each way of installing is for."""

# pyenv hides the versions that are not selected, and uv would then download one.
if shutil.which("pyenv"):
    installed = subprocess.check_output(["pyenv", "versions", "--bare"], text=True).split()
    selected = subprocess.check_output(["pyenv", "version-name"], text=True).strip()
    wanted = [each for each in installed if each.startswith(("3.10.", "3.12.", "3.13."))]
    os.environ["PYENV_VERSION"] = ":".join([selected, *wanted])


@nox.session(python="3.13")
def base(session: nox.Session) -> None:
    """The wheel with no extra, on the newest Python and MuJoCo, and with the peers' own clients."""
    session.install(".", *TOOLS)
    session.run(*PYTEST, "-m", ONLY["base"])


@nox.session(python="3.10", default=False)
@nox.parametrize("extra", ["base", "assets", "data", "scenarios"])
def oldest(session: nox.Session, extra: str) -> None:
    """On the oldest Python and libraries. `install` has a brief form of this."""
    session.install(*TOOLS)
    extras = [] if extra == "base" else [f"--extra={extra}"]
    session.install("--resolution=lowest-direct", "--upgrade", "--requirement=pyproject.toml", *extras, ".")
    session.run(*PYTEST, "-m", ONLY[extra])


@nox.session
def install(session: nox.Session) -> None:
    """The wheel and a git URL, each installed outside the checkout and run from an empty folder."""
    session.install("-e", ".", "uv", *TOOLS)
    session.run(*PYTEST, "tests/install", "-m", "install")


@nox.session
def assets(session: nox.Session) -> None:
    """Importing a user's meshes."""
    session.install("-e", ".[assets]", *TOOLS)
    session.run(*PYTEST, "-m", ONLY["assets"])


@nox.session
def data(session: nox.Session) -> None:
    """Datasets and bags, without torch."""
    session.install("-e", ".[data]", *TOOLS)
    session.run(*PYTEST, "-m", ONLY["data"])


@nox.session
def ros(session: nox.Session) -> None:
    """Deployment and the simulator's node, on a real master. They run in real time, so one at a time."""
    session.install("-e", ".[data]", *TOOLS)
    session.run(*PYTEST, "-n", "0", "-m", "ros and not train")


@nox.session
def scenarios(session: nox.Session) -> None:
    """Seeds to tasks, and language models."""
    session.install("-e", ".[scenarios]", *TOOLS)
    session.run(*PYTEST, "-m", ONLY["scenarios"])


@nox.session
def libero(session: nox.Session) -> None:
    """Every LIBERO task is built, and each of the main 40 has its physics or its pictures checked."""
    session.install("-e", ".[libero]", *TOOLS)
    session.run(*PYTEST, "-m", "libero and exhaustive")


@nox.session
def metaworld(session: nox.Session) -> None:
    """Every Meta-World task, beside stock Meta-World."""
    session.install("-e", ".[metaworld]", *TOOLS)
    session.run(*PYTEST, "-m", "metaworld")


@nox.session
def ray(session: nox.Session) -> None:
    """A real cluster on loopback, which the tests share."""
    session.install("-e", ".[data,ray,scenarios]", *TOOLS)
    session.run(*PYTEST, "-n", "0", "-m", "ray")


@nox.session(python="3.12")
def train(session: nox.Session) -> None:
    """Training and checkpoints, beside real LeRobot."""
    session.install("-e", ".[train]", "lerobot[dataset]", *TOOLS)
    session.run(*PYTEST, "-m", "train", env={"OMP_NUM_THREADS": "1"})
