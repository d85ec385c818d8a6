import os

import pytest

from robotrial.core.errors import StorageError
from robotrial.core.imports import find_class
from robotrial.core.workers import map_in_order


def act(item):
    if item == "die":
        os._exit(3)
    if item == "full":
        raise StorageError("The disk is full.")
    return item, os.getpid()


def test_results_come_in_order_past_a_lost_worker():
    results = list(map_in_order(act, [None, "die", 2, 3], 2, lambda item, reason: (reason, None)))
    assert [it for it, _ in results] == [
        None,
        "A worker ended with status 3; its own message is above.",
        2,
        3,
    ]
    pids = [pid for _, pid in results]
    assert pids[0] in pids[2:]
    assert os.getpid() not in pids


def test_lost_workers_are_replaced():
    results = list(map_in_order(act, ["die", "die", 2], 2, lambda item, reason: (None, None)))
    assert [it for it, _ in results] == [None, None, 2]


def test_a_worker_imports_the_users_file_that_it_needs_and_no_other(tmp_path):
    (tmp_path / "needed.py").write_text("def double(item): return 2 * item")
    (tmp_path / "model.py").write_text(f"import os\nassert os.getpid() == {os.getpid()}\nclass Model: pass")
    find_class(f"{tmp_path / 'model.py'}:Model", "policy", "infer")
    double = find_class(f"{tmp_path / 'needed.py'}:double", "function", "")
    assert list(map_in_order(double, [1, 2], 2, lambda item, reason: reason)) == [2, 4]


def read_input(_):
    return os.read(0, 1)


def test_a_library_that_reads_standard_input_takes_no_message():
    assert list(map_in_order(read_input, [1, 2], 2, lambda item, reason: reason)) == [b"", b""]


def test_a_workers_error_is_raised_here():
    with pytest.raises(StorageError, match="disk is full"):
        list(map_in_order(act, [1, "full"], 2, lambda item, reason: None))
