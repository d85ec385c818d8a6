"""Running robotrial's own commands from a benchmark."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil
from wandering import STEPS

ROBOTRIAL = [sys.executable, "-m", "robotrial"]


@dataclass(frozen=True)
class Cost:
    """Of a command and all its workers. `peak_mb` is their resident memory, summed."""

    wall_s: float
    cpu_s: float
    peak_mb: float
    printed: str
    steps: int = 0


def measure(command: list, folder: Path | None = None) -> Cost:
    """Run a command in `folder`, or exit with its output. A server that outlives it is not counted."""
    started_s, cpu_before_s, peak_bytes = time.perf_counter(), _ended_childrens_cpu_s(), 0
    with TemporaryFile("w+", encoding="utf-8") as out, TemporaryFile("w+", encoding="utf-8") as errors:
        process = psutil.Popen([*map(str, command)], cwd=folder, stdout=out, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in family))
            time.sleep(min(0.1, (time.perf_counter() - started_s) / 50))
        wall_s = time.perf_counter() - started_s
        out.seek(0), errors.seek(0)
        if process.returncode:
            sys.exit(out.read() + errors.read())
        return Cost(wall_s, _ended_childrens_cpu_s() - cpu_before_s, peak_bytes / 1e6, out.read())


@contextmanager
def wandering_server(chunk_steps: int) -> Iterator[list[str]]:
    """Serve the wandering actions, and give the options with which `eval` plays them."""
    model = f"{Path(__file__).with_name('wandering.py')}:Chunk{chunk_steps}"
    with subprocess.Popen(
        [*ROBOTRIAL, "serve", model, "--port=0", "--preset=starvla-libero"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if word.startswith("ws://"))
            yield [f"--policy={url}", "--preset=starvla-libero", f"--max-steps={STEPS}"]
        finally:
            server.terminate()


def time_eval(*arguments: str) -> Cost:
    with TemporaryDirectory() as out:
        cost = measure([*ROBOTRIAL, "eval", *arguments, "--videos=none", f"--out={out}"])
        lines = Path(out, "episodes.jsonl").read_text("utf-8").splitlines()
    return replace(cost, steps=sum(json.loads(line)["steps"] for line in lines))


def _ended_childrens_cpu_s() -> float:
    return os.times().children_user + os.times().children_system
