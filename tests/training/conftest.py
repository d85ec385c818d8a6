import pytest

from tests.training.made_up import write


@pytest.fixture(scope="module", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROBOTRIAL_CACHE", str(tmp_path_factory.getbasetemp() / "training-cache"))
        yield


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Four episodes of eight frames. Do not change it."""
    return write(tmp_path_factory.mktemp("data") / "cubes")
