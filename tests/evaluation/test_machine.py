import pytest

from robotrial.evaluation import machine

GB = 2**30


@pytest.fixture
def job_group(tmp_path, monkeypatch):
    """The control group above this process's own, on a machine with 16 cores."""
    (tmp_path / "cgroup").write_text("0::/job/step\n")
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/step/cpu.max").write_text("max 100000\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(machine.psutil.Process, "cpu_affinity", lambda _: range(16), raising=False)
    return tmp_path / "job"


def test_one_worker_a_core_and_never_none(job_group):
    assert machine.default_workers(1) == 16
    assert machine.default_workers(10**6 * GB) == 1


def test_a_containers_cpu_quota_counts(job_group):
    (job_group / "cpu.max").write_text("250000 100000\n")
    assert machine.default_workers(1) == 3


def test_a_containers_memory_limit_counts(job_group):
    (job_group / "memory.max").write_text(f"{machine.psutil.Process().memory_info().rss + GB // 4}\n")
    assert machine.default_workers(GB // 10) == 2
