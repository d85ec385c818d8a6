import pytest

from robotrial.core.errors import ConfigError
from robotrial.core.imports import find_module


def test_a_file_runs_once_and_again_after_each_edit(tmp_path):
    file = tmp_path / "policy.py"
    file.write_bytes(b"GAIN = 1")
    first = find_module(str(file))
    assert find_module(str(file)) is first
    file.write_bytes(b"GAIN = 2")
    assert find_module(str(file)).GAIN == 2
    file.write_bytes(b"GAIN = 1 / 0")
    with pytest.raises(ConfigError, match=r"ZeroDivisionError.*policy\.py, line 1"):
        find_module(str(file))
    file.write_bytes(b"GAIN = 2")
    assert find_module(str(file)).GAIN == 2
