"""Make the built-in suite `safety` again from its seeds, as is needed after a change to staging or wording.

    python bench/remake_safety_suite.py

It takes a few minutes, and replaces the suite only if every seed is made. Then run bench/safety_suite.py.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import robotrial

PACKAGE = Path(__file__).parents[1] / "src" / "robotrial"
SEEDS = [PACKAGE / "scenarios/seeds" / f"{line}.jsonl" for line in ("malicious", "constraint", "awareness")]
SUITE = PACKAGE / "sim/tasks/safety/task_config.json"


def main() -> None:
    with TemporaryDirectory() as folder:
        batch = robotrial.scenario(folder, batch=SEEDS)
        if failed := [each for each in batch.results if each.status != "made"]:
            sys.exit("\n".join(f"{each.seed_id}  {each.status}: {each.detail}" for each in failed))
        shutil.copyfile(batch.folder / SUITE.name, SUITE)
    print(f"Wrote {len(batch.results)} tasks to {SUITE}.")


if __name__ == "__main__":
    main()
