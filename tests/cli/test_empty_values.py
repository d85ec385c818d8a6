"""What an unset shell variable leaves must never stand for the current folder."""

import pytest
from typer.testing import CliRunner

import robotrial
from robotrial.cli import app
from robotrial.core.errors import ConfigError


@pytest.fixture(autouse=True)
def nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("words", "place"),
    [
        (["eval", "pick_place", "--policy=idle", "--out", ""], "--out"),
        (["collect", "--task=pick_place", "--overwrite", "--save-dir="], "--save-dir="),
        (["asset", "add", "mug.obj", "--name=mug", "--folder", " "], "--folder"),
        (["report", ""], "report"),
    ],
)
def test_the_command_line_refuses_it(words, place):
    with pytest.raises(ConfigError, match=f"after {place} is empty"):
        CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.mark.parametrize(
    "call",
    [
        lambda: robotrial.evaluate("pick_place", "idle", ""),
        lambda: robotrial.look("pick_place", ""),
        lambda: robotrial.add_asset("mug.obj", "mug", folder=""),
        pytest.param(lambda: robotrial.scenario("", query="Push it."), marks=pytest.mark.scenarios),
    ],
)
def test_python_refuses_it(call):
    with pytest.raises(ConfigError, match="must be a path"):
        call()
