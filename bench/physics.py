"""Check the fast physics against LIBERO's own, and print the figures. Exits with 1 if a bound is broken.

    python bench/physics.py steps [SUITE ...]     one control step from equal states, on every task
    python bench/physics.py outcomes [TASK ...]   the expert's actions in libero_object, played on both paths
    python bench/physics.py builds [SUITE ...]    every task builds, settles and steps

The tests run the same functions.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from robotrial.benchmarks.libero import LiberoSuite, suite_names
from robotrial.benchmarks.libero.conventions import CLOSED, FULL_STEP_M, OPEN
from robotrial.benchmarks.libero.env import LiberoEnv, snapshot_dtype
from robotrial.core.episode import EpisodeId

MAIN_SUITES = ("libero_spatial", "libero_object", "libero_goal", "libero_10")
QPOS_BOUND = 1e-6
SAME_OUTCOME_BOUND = 0.98
EXPERT_BOUND = 0.8
NUDGES = 50


@dataclass(frozen=True)
class Agreement:
    """For each of (T,) steps: the largest differences from stock, and what the step involved.

    A step is `chaotic` if it is past the bound, and stock too moves past the bound from its own result when
    the last bit of qpos is changed. Only the very same rounding could agree with it there.
    """

    qpos: np.ndarray
    state: np.ndarray
    same_success: np.ndarray
    robot_touches: np.ndarray
    chaotic: np.ndarray

    @property
    def holds(self) -> bool:
        within = np.maximum(self.qpos, self.state) <= QPOS_BOUND
        return bool((within | self.chaotic).all() and self.same_success.all())


def rummaging_actions(env: LiberoEnv, steps: int, seed: int) -> Iterator[np.ndarray]:
    """Reach for each thing that the task is about, grip and lift, with a shaky hand.

    Some actions turn by exactly nothing, some leave the gripper at 0, and many are out of range.
    """
    rng = np.random.default_rng(seed)
    problem, data = env.task.problem, env.sim.data
    things = [name for name in problem.obj_of_interest if name in problem.object_states_dict]
    for step in range(steps):
        visit, phase = divmod(step, 70)
        name = things[visit % len(things)]
        is_body = name in problem.obj_body_id
        target_m = data.xpos[problem.obj_body_id[name]] if is_body else data.get_site_xpos(name)
        height_m = 0.15 if phase < 20 or phase >= 55 else 0.0
        hand_m = data.site_xpos[env.task.robot.grip_site]
        move = np.clip((target_m + np.array([0, 0, height_m]) - hand_m) / FULL_STEP_M, -1.5, 1.5)
        turn = rng.normal(0, 0.1, 3) * rng.choice([0, 1, 12], p=[0.3, 0.65, 0.05])
        grip = (CLOSED if 42 <= phase < 65 else OPEN) * rng.choice([0, 0.3, 1, 2])
        yield np.array([*move + rng.normal(0, 0.1, 3), *turn, grip])


def compare_steps(suite: str, task: str, actions: Iterable[np.ndarray] | None = None) -> Agreement:
    """Play `actions`, or rummage, on the fast path. Before each step, put stock into the same state."""
    rows = []
    with (
        closing(LiberoSuite(suite).make_env(task)) as fast,
        closing(LiberoSuite(suite, physics="stock").make_env(task)) as stock,
    ):
        fields = snapshot_dtype(fast.task)
        fast.reset(EpisodeId(task, 0))
        for action in rummaging_actions(fast, steps=140, seed=0) if actions is None else actions:
            before = fast.snapshot()
            stock.restore(before)
            same_success = fast.step(action) == stock.step(action)
            qpos = fast.snapshot().view(fields)["qpos"] - stock.snapshot().view(fields)["qpos"]
            state = fast.observe([]).state - stock.observe([]).state
            touches = bool(stock.libero.env.get_contacts(stock.libero.robots[0].gripper))
            chaotic = np.abs(qpos).max() > QPOS_BOUND and is_chaotic(stock, before, action)
            rows.append((np.abs(qpos).max(), np.abs(state).max(), same_success, touches, chaotic))
    return Agreement(*map(np.array, zip(*rows, strict=True)))


def is_chaotic(stock: LiberoEnv, before: np.ndarray, action: np.ndarray) -> bool:
    """`stock` has just played `action` from the snapshot `before`."""
    result, rng = stock.sim.data.qpos.copy(), np.random.default_rng(0)
    for _ in range(NUDGES):
        stock.restore(before)
        qpos = stock.sim.data.qpos
        qpos[:] = np.nextafter(qpos, qpos + rng.integers(-1, 2, len(qpos)))
        stock.step(action)
        if np.abs(qpos - result).max() > QPOS_BOUND:
            return True
    return False


def play_expert(suite: LiberoSuite, env: LiberoEnv, episode: EpisodeId) -> tuple[bool, list[np.ndarray]]:
    """Whether the expert succeeded, and its actions."""
    expert, actions = suite.make_expert(env), []
    env.reset(episode)
    for _ in range(env.task.info.max_steps):
        actions.append(expert.infer([env.observe([])])[0].actions[0])
        if env.step(actions[-1]).success:
            return True, actions
    return False, actions


def compare_outcomes(task: str, episodes: int) -> np.ndarray:
    """(episodes, 2) successes: of the expert on the fast path, and of the very same actions on stock."""
    suite, outcomes = LiberoSuite("libero_object"), []
    with (
        closing(suite.make_env(task)) as fast,
        closing(LiberoSuite(suite.name, physics="stock").make_env(task)) as stock,
    ):
        for number in range(episodes):
            success, actions = play_expert(suite, fast, EpisodeId(task, number))
            stock.reset(EpisodeId(task, number))
            outcomes.append((success, any(stock.step(action).success for action in actions)))
    return np.array(outcomes)


def build_and_step(suite: LiberoSuite, task: str) -> bool:
    """Whether the task counts as done before anything has moved."""
    with closing(suite.make_env(task)) as env:
        env.reset(EpisodeId(task, 0))
        return env.step(np.array([0.1, 0, 0, 0, 0, 0, OPEN])).success


def report_steps(suites: list[str]) -> bool:
    print("task               steps  in contact  median qpos  largest qpos  chaotic steps (their largest)")
    holds = True
    for suite in suites or MAIN_SUITES:
        for index, task in enumerate(LiberoSuite(suite).tasks):
            found = compare_steps(suite, task.name)
            chaotic = f"{found.chaotic.sum()} ({found.qpos.max():.1e})" if found.chaotic.any() else "0"
            print(
                f"{f'{suite}:{index}':18} {len(found.qpos):5} {found.robot_touches.sum():11} "
                f"{np.median(found.qpos):12.1e} {found.qpos[~found.chaotic].max():13.1e}  {chaotic}",
                "" if found.holds else "BROKEN",
                flush=True,
            )
            holds &= found.holds
    return holds


def report_outcomes(indexes: list[str]) -> bool:
    tasks, results = LiberoSuite("libero_object").tasks, []
    for index in map(int, indexes or range(len(tasks))):
        results.append(compare_outcomes(tasks[index].name, episodes=10))
        print(
            f"libero_object:{index}  successes of 10, fast and stock: {results[-1].sum(axis=0)}", flush=True
        )
    fast, stock = np.concatenate(results).T
    print(f"Of {len(fast)} episodes the expert won {fast.sum()}, and {(fast == stock).sum()} ended alike.")
    return fast.mean() >= EXPERT_BOUND and (fast == stock).mean() >= SAME_OUTCOME_BOUND


def report_builds(suites: list[str]) -> bool:
    for suite in map(LiberoSuite, suites or suite_names()):
        done = [index for index, task in enumerate(suite.tasks) if build_and_step(suite, task.name)]
        print(f"{suite.name:24} {len(suite.tasks)} tasks step; done from the start: {done}", flush=True)
    return True


def main() -> None:
    reports = {"steps": report_steps, "outcomes": report_outcomes, "builds": report_builds}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=reports)
    parser.add_argument("only", nargs="*", help="suites, or for `outcomes` task numbers; by default all")
    arguments = parser.parse_args()
    sys.exit(0 if reports[arguments.check](arguments.only) else 1)


if __name__ == "__main__":
    main()
