"""How many workers this machine has room for, within a container's or a cluster job's limits."""

from math import ceil
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def default_workers(worker_memory_bytes: int) -> int:
    """One a core, as far as memory allows."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    memory_bytes = psutil.virtual_memory().available
    for quota, period in _cgroup_limits("cpu.max"):
        cores = min(cores, ceil(quota / period))
    for (limit,) in _cgroup_limits("memory.max"):
        memory_bytes = min(memory_bytes, limit - process.memory_info().rss)
    return max(1, min(cores, memory_bytes // worker_memory_bytes))


def _cgroup_limits(name: str) -> list[list[int]]:
    """The numbers in file `name` of this process's control group and of each above it that sets a limit."""
    if not _MEMBERSHIP.exists():
        return []
    group = Path(_MEMBERSHIP.read_text(encoding="utf-8").rpartition("0::/")[2].strip())
    files = [_CGROUPS / folder / name for folder in (group, *group.parents)]
    limits = [file.read_text(encoding="utf-8").split() for file in files if file.exists()]
    return [[int(word) for word in words] for words in limits if words[0] != "max"]
