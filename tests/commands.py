"""robotrial's own commands, as subprocesses."""

import subprocess
import sys
from contextlib import contextmanager

ROBOTRIAL = [sys.executable, "-m", "robotrial"]


def run(*arguments, **options):
    return subprocess.run(
        [*ROBOTRIAL, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


@contextmanager
def served(policy, *options):
    """The server's process and its address."""
    with subprocess.Popen(
        [*ROBOTRIAL, "serve", policy, "--port=0", *options], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, next(word for word in server.stdout.readline().split() if word.startswith("ws://"))
        finally:
            server.kill()
