"""Breaks the demo policy in each way, and checks that the doctor names the fault and restores the score.

python bench/doctor.py [CASE ...] [--seed S] [--episodes N]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from broken_demo import Quirky, write_statistics

import robotrial
from robotrial.diagnosis.suspects import COLOUR, FLIP, GRIPPER, KEY, MODE, ORDER

ABSOLUTE, ROTATION = "delta or absolute", "state rotation"

# The model's quirks, whether it declares a spec, the options that it is given, and the faults to be named.
CASES = {
    "sound": ((), True, {}, set()),
    "turned": (("turned",), True, {}, {FLIP}),
    "mirrored": (("mirrored",), False, {}, {FLIP}),
    "upside_down": (("upside_down",), True, {}, {FLIP}),
    "swapped": (("swapped",), True, {}, {ORDER}),
    "bgr": (("bgr",), True, {}, {COLOUR}),
    "gripper": (("gripper",), False, {}, {GRIPPER}),
    "gripper_01": (("gripper_01",), True, {}, {GRIPPER}),
    "mode": (("mean_std",), True, {"unnorm_key": "tabletop", "norm_mode": "min_max"}, {MODE}),
    "key": (("mean_std",), True, {"unnorm_key": "bridge", "norm_mode": "mean_std"}, {KEY}),
    "absolute": (("absolute",), True, {}, {ABSOLUTE}),
    "euler": (("euler_xyz",), True, {}, {ROTATION}),
    "quaternion": (("quat_xyzw",), True, {}, {ROTATION}),
    "turned+gripper": (("turned", "gripper"), True, {}, {FLIP, GRIPPER}),
    "turned+swapped": (("turned", "swapped"), True, {}, {FLIP, ORDER}),
    "bgr+absolute": (("bgr", "absolute"), True, {}, {COLOUR, ABSOLUTE}),
    "mode+key": (("mean_std",), True, {"unnorm_key": "bridge", "norm_mode": "q99"}, {MODE, KEY}),
    "unsaid": (("mean_std",), True, {"unnorm_key": None, "norm_mode": None}, {MODE, KEY}),
    "three": (("mirrored", "swapped", "gripper"), True, {}, {FLIP, ORDER, GRIPPER}),
    "blind": (("blind",), True, {}, set()),
}


def run_case(name, folder, episodes, seed=0, **options):
    """The diagnosis, its CPU and wall seconds, and the successes with its preset from other starts."""
    quirks, declares, given, _ = CASES[name]
    policy = Quirky(*quirks, declares=declares)
    options |= {"checkpoint": write_statistics(folder)} if given else {}
    cpu_s, wall_s = sum(os.times()[:4]), time.perf_counter()
    found = robotrial.doctor("pick_place", policy, folder / "doctor.yaml", seed=seed, **given, **options)
    cpu_s, wall_s = sum(os.times()[:4]) - cpu_s, time.perf_counter() - wall_s
    if not (found.preset and episodes):
        return found, cpu_s, wall_s, None
    options |= {"preset": found.preset, "episodes": episodes, "seed": seed + 1, "videos": "none"}
    return found, cpu_s, wall_s, robotrial.evaluate("pick_place", policy, folder / "run", **options).successes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=20, help="of the eval with the doctor's preset")
    arguments = parser.parse_args()
    misses = 0
    for name in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            found, cpu_s, wall_s, restored = run_case(name, Path(folder), arguments.episodes, arguments.seed)
        is_named, given = set(found.faults) == CASES[name][3], found.attempts[0]
        misses += not is_named
        print(
            f"{name:15} {'ok' if is_named else 'MISSED':6} {found.verdict:13} as given {given.successes}/"
            f"{given.episodes}, then {restored}/{arguments.episodes}; {found.episodes} episodes, "
            f"{cpu_s:.0f} s of CPU, {wall_s:.0f} s; {'; '.join(found.faults.values()) or found.conclusion}",
            flush=True,
        )
    raise SystemExit(bool(misses))


if __name__ == "__main__":
    main()
