import pytest

import robotrial

from .files import write


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The user's assets."""
    monkeypatch.setenv("ROBOTRIAL_ASSETS", str(tmp_path / "assets"))
    return tmp_path / "assets"


@pytest.fixture
def add(tmp_path, folder):
    """Adds the text of an OBJ or an MJCF."""

    def add(text, name="gadget", **options):
        file = write(tmp_path / ("thing.xml" if "<mujoco" in text else "thing.obj"), text)
        return robotrial.add_asset(file, name, **options)

    return add
