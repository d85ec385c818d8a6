"""Running robotrial's own commands from a benchmark."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wandering import STEPS

ROBOTRIAL = [sys.executable, "-m", "robotrial"]


@dataclass(frozen=True)
class Cost:
    """`cpu_s` is of the command and all its workers."""

    wall_s: float
    cpu_s: float
    steps: int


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
    """A server's time is not counted: it is a child that has not ended yet."""
    with TemporaryDirectory() as out:
        wall_s, cpu_s = time.perf_counter(), _ended_childrens_cpu_s()
        command = [*ROBOTRIAL, "eval", *arguments, "--videos=none", f"--out={out}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        wall_s, cpu_s = time.perf_counter() - wall_s, _ended_childrens_cpu_s() - cpu_s
        lines = Path(out, "episodes.jsonl").read_text("utf-8").splitlines()
    return Cost(wall_s, cpu_s, sum(json.loads(line)["steps"] for line in lines))


def _ended_childrens_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
