import secrets
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.cluster.nodes import ON_LOOPBACK, Node


@contextmanager
def started(*args):
    home = Path(mkdtemp())  # pytest's folders are too deep for Ray's sockets.
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, home, ignore_errors=True)
        node = Node(home, *args)
        stack.callback(node.kill)
        yield node


@pytest.fixture(scope="package")
def head():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ON_LOOPBACK.items():
            patch.setenv(name, value)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        with started() as node:
            yield node


@pytest.fixture
def add_node(head):
    with ExitStack() as stack:
        yield lambda *first_on_path: stack.enter_context(started(head.address, first_on_path))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """`tmp_path`, by a name that leads any process on a node to another folder. So no disk is shared."""
    if not Path("/proc/self/cwd").exists():
        pytest.skip("needs Linux")
    monkeypatch.chdir(tmp_path)
    return Path("/proc/self/cwd")
