"""robotrial as a user gets it: built, installed outside the checkout, and run with its folder read-only."""

import json
import os
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[2]
# Permissions bind root only once it has given up the right to override them.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
# ASCII is the default encoding, and Python warns of any use of the default.
NO_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONWARNDEFAULTENCODING": "1"}


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def install(folder, python, *arguments):
    call("uv", "venv", "--python", python, folder / "env", cwd=folder)
    call("uv", "pip", "install", "--python", folder / "env", *arguments, cwd=folder)


@contextmanager
def read_only(root):
    """Folders only: uv's files are links into its cache."""
    folders = [Path(folder) for folder, _, _ in os.walk(root)]
    for folder in folders:
        folder.chmod(stat.S_IRUSR | stat.S_IXUSR)
    try:
        yield
    finally:
        for folder in folders:
            folder.chmod(stat.S_IRWXU)


def shipped(package):
    files = (file for file in package.rglob("*.*") if "__pycache__" not in file.parts)
    return {file.relative_to(package) for file in files}


def check_demo_and_eval(folder):
    def run(*command, status=0):
        as_a_user = AS_A_USER if os.geteuid() == 0 else []
        variables = {"PATH": os.defpath, "HOME": str(folder / "home"), **NO_UTF8}
        return call(*as_a_user, *command, status=status, cwd=work, env=variables).stderr

    def command(words, status=0):
        return run(folder / "env" / "bin" / "robotrial", *words.split(), status=status)

    def successes(out):
        assert (out / "report.html").is_file()
        assert any(out.rglob("*.mp4"))
        return json.loads((out / "summary.json").read_bytes())["successes"]

    (work := folder / "work").mkdir()
    package = next(folder.glob("env/lib/*/site-packages/robotrial"))
    with read_only(package):
        run("touch", package / "core" / "proof", status=1)
        said = command("demo --episodes 4")
        said += command("eval tabletop:0 --policy expert --episodes 2 --language zh --out run")
        missing = command("collect --task-name pick_place --n-sample 1 --save-dir data", status=2)
    assert str(package) not in said
    assert successes(next(work.glob("runs/demo_*"))) >= 3
    assert successes(work / "run") == 2
    assert "robotrial[data]" in missing


def test_the_wheel_on_the_newest_python_and_libraries(tmp_path):
    call("uv", "build", "--out-dir", tmp_path, ROOT)  # By way of the sdist.
    install(tmp_path, "3.13", *tmp_path.glob("*.whl"))
    assert shipped(next(tmp_path.glob("env/lib/*/site-packages/robotrial"))) == shipped(
        ROOT / "src/robotrial"
    )
    check_demo_and_eval(tmp_path)


def test_a_git_url_on_the_oldest_python_and_libraries(tmp_path):
    """From a repository of its own, so that changes not yet committed are tested too."""
    repository = tmp_path / "robotrial.git"
    call("git", "init", "--bare", repository)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT]
    call(*git, "add", "pyproject.toml", "README.md", "LICENSE", "src", cwd=ROOT)
    call(*git, "-c", "user.name=test", "-c", "user.email=test", "commit", "--no-gpg-sign", "-m", "test")
    lowest = "--resolution=lowest-direct", "--requirement", ROOT / "pyproject.toml"
    install(tmp_path, "3.10", f"robotrial @ git+{repository.as_uri()}", *lowest)
    assert any(tmp_path.glob("env/lib/*/site-packages/numpy-1.*"))
    check_demo_and_eval(tmp_path)
