import shutil

import pytest

from tests.data.made_up import WITH_DEPTH, write


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOTRIAL_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def _three_episodes(tmp_path_factory):
    return write(tmp_path_factory.mktemp("three"), range(3), WITH_DEPTH)


@pytest.fixture
def root(_three_episodes, tmp_path):
    """A dataset of three episodes of four frames, with depth, to change at will."""
    return shutil.copytree(_three_episodes, tmp_path / "set")
