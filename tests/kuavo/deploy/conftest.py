from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.kuavo.deploy.mock_robot import MockRobot
from tests.kuavo.deploy.support import CONFIG


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A deployment's config, in the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))
    (tmp_path / "kuavo_env.yaml").write_text(CONFIG, encoding="utf-8")
    return tmp_path / "kuavo_env.yaml"


@pytest.fixture
def mock(ros_master):
    """Starts a robot on the private master."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(MockRobot(*arguments, **options)))
