"""How often the expert, and a robot that keeps still, succeed in each built-in task.

    python bench/experts.py [SUITE[:TASK,...] ...] [--episodes N] [--seed S]

Exits with 1 if the expert is under 95% on any task, or `idle` ever succeeds.
"""

import argparse
import sys
import tempfile

import robotrial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", default=["kuavo", "tabletop"])
    parser.add_argument("--policies", nargs="+", choices=("expert", "idle"), default=["expert", "idle"])
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options, holds = parser.parse_args(), True
    for suite in options.suites:
        for policy in options.policies:
            with tempfile.TemporaryDirectory() as out:
                summary = robotrial.evaluate(
                    suite, policy, out, episodes=options.episodes, seed=options.seed, videos="none"
                )
            for task, score in summary.tasks.items():
                print(f"{task:18} {policy:7} {score}", flush=True)
                holds &= (
                    score.successes >= 0.95 * score.episodes if policy == "expert" else not score.successes
                )
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
