"""Meta-World's 50 tasks: its own physics, success checks and scripted policies, and our pictures."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import mujoco
import numpy as np

from robotrial.benchmarks.gym_env import GymEnv
from robotrial.benchmarks.gym_suite import DEFAULT_EPISODES, STARTS_RULE, SUCCESS_RULE, GymSuite
from robotrial.benchmarks.touches import Touches
from robotrial.core.env import SimulatedEnv, TaskInfo
from robotrial.core.policy import Observation, Policy, Reply, StreamId
from robotrial.core.spec import ActionSpec, Gripper, Spec
from robotrial.core.watching import Touch

SPEC = Spec(
    ActionSpec(
        ("dx", "dy", "dz", "gripper"), "delta", "fraction of 0.01 m", 80.0, grippers=(Gripper(3, -1.0, 1.0),)
    ),
    cameras=("corner2",),
    image_size=(480, 480),
    state=("eef_x_m", "eef_y_m", "eef_z_m", "gripper_opening"),
)
MAX_STEPS = 500
_UPSIDE_DOWN = ("corner", "corner2", "corner3", "corner4")


@dataclass(frozen=True)
class MetaWorldSuite(GymSuite):
    source: str = "metaworld"
    has_expert: bool = True
    only: tuple[str, ...] = ()

    @property
    def spec(self) -> Spec:
        return SPEC

    @property
    def tasks(self) -> Sequence[TaskInfo]:
        return [
            TaskInfo(task, INSTRUCTIONS[task], MAX_STEPS, DEFAULT_EPISODES)
            for task in self.only or INSTRUCTIONS
        ]

    @property
    def rules(self) -> Mapping[str, str]:
        return {
            "physics": "Meta-World's own, whichever --physics is given",
            "starts": STARTS_RULE,
            "success": SUCCESS_RULE,
        }

    @property
    def versions(self) -> Mapping[str, str]:
        return {"metaworld": version("metaworld"), **super().versions}

    def make_env(self, task: str) -> GymEnv:
        return (_Env if task.startswith("reach") else _HandlingEnv)(task, self)

    def make_expert(self, env: SimulatedEnv) -> Policy:
        assert isinstance(env, _Env)
        return _Expert(env)


def stock_env(task: str, **options: Any) -> Any:
    """As MT50 has it, with the goal observed, but placing things from its own generator: see its `seed`."""
    from metaworld.env_dict import ALL_V3_ENVIRONMENTS

    env = ALL_V3_ENVIRONMENTS[task](**options)
    env._set_task_called, env._freeze_rand_vec, env.seeded_rand_vec = True, False, True
    env._partially_observable = False
    del env.sawyer_observation_space
    return env


class _Env(GymEnv):
    def __init__(self, task: str, suite: MetaWorldSuite) -> None:
        self.task, self._stock = task, stock_env(task)
        super().__init__(self._stock, SPEC, INSTRUCTIONS[task], suite.seed, suite.renderer)
        self._stock.max_path_length = sys.maxsize  # Or it would overrule a larger --max-steps.
        model = self._stock.model
        for camera in map(model.camera, _UPSIDE_DOWN):
            mujoco.mju_mulQuat(camera.quat, camera.quat.copy(), [0, 0, 0, 1])
        self._as_built_m = model.body_pos.copy(), model.site_pos.copy()

    def start(self, seed: int) -> tuple[Any, dict[str, Any]]:
        """Some tasks place things relative to where the last episode had them."""
        model, data = self._stock.model, self._stock.data
        model.body_pos, model.site_pos = self._as_built_m
        mujoco.mj_resetData(model, data)
        mujoco.mj_forward(model, data)
        self._stock.seed(seed)
        return self._stock.reset()


class _HandlingEnv(_Env):
    """Its goal needs something handled, so its failures have stages."""

    def __init__(self, task: str, suite: MetaWorldSuite) -> None:
        super().__init__(task, suite)
        model = self._stock.model
        fingers = [
            {model.geom(f"{side}{part}").id for part in ("claw_it", "pad_geom")} for side in ("left", "right")
        ]
        things = np.flatnonzero(~np.isin(model.body_treeid, [-1, model.body_treeid[model.body("hand").id]]))
        if task.startswith("coffee"):  # Only these scenes hold a thing that their goal does not need.
            things = np.array([model.body("cmbutton" if "button" in task else "obj").id])
        self._touches = Touches(model, fingers, things.tolist())

    def touches(self) -> Iterator[Touch]:
        return self._touches.among(self._stock.data.contact.geom.reshape(-1, 2), self._stock.data)

    def goal_progress(self) -> float:
        """No goal has parts."""
        return 0

    def hand_gap_m(self) -> float:
        return self._touches.gap_m(self._stock.tcp_center, self._stock.data)


class _Expert:
    spec = Spec(SPEC.action)

    def __init__(self, env: _Env) -> None:
        from metaworld.policies import ENV_POLICY_MAP

        self._env, self._script = env, ENV_POLICY_MAP[env.task]()

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Constant.s. may be too high")
            return [Reply(actions=self._script.get_action(self._env.sensed.copy())[None])]

    def reset(self, stream: StreamId) -> None:
        """Its scripts remember nothing."""


# The descriptions in Meta-World's paper (Yu and others, 2019), as checkpoints are trained on them.
INSTRUCTIONS = {
    "assembly-v3": "Pick up a nut and place it onto a peg",
    "basketball-v3": "Dunk the basketball into the basket",
    "bin-picking-v3": "Grasp the puck from one bin and place it into another bin",
    "box-close-v3": "Grasp the cover and close the box with it",
    "button-press-topdown-v3": "Press a button from the top",
    "button-press-topdown-wall-v3": "Bypass a wall and press a button from the top",
    "button-press-v3": "Press a button",
    "button-press-wall-v3": "Bypass a wall and press a button",
    "coffee-button-v3": "Push a button on the coffee machine",
    "coffee-pull-v3": "Pull a mug from a coffee machine",
    "coffee-push-v3": "Push a mug under a coffee machine",
    "dial-turn-v3": "Rotate a dial 180 degrees",
    "disassemble-v3": "Pick a nut out of a peg",
    "door-close-v3": "Close a door with a revolving joint",
    "door-lock-v3": "Lock the door by rotating the lock clockwise",
    "door-open-v3": "Open a door with a revolving joint",
    "door-unlock-v3": "Unlock the door by rotating the lock counter-clockwise",
    "hand-insert-v3": "Insert the gripper into a hole",
    "drawer-close-v3": "Push and close a drawer",
    "drawer-open-v3": "Open a drawer",
    "faucet-open-v3": "Rotate the faucet counter-clockwise",
    "faucet-close-v3": "Rotate the faucet clockwise",
    "hammer-v3": "Hammer a screw on the wall",
    "handle-press-side-v3": "Press a handle down sideways",
    "handle-press-v3": "Press a handle down",
    "handle-pull-side-v3": "Pull a handle up sideways",
    "handle-pull-v3": "Pull a handle up",
    "lever-pull-v3": "Pull a lever down 90 degrees",
    "pick-place-wall-v3": "Pick a puck, bypass a wall and place the puck",
    "pick-out-of-hole-v3": "Pick up a puck from a hole",
    "pick-place-v3": "Pick and place a puck to a goal",
    "plate-slide-v3": "Slide a plate into a cabinet",
    "plate-slide-side-v3": "Slide a plate into a cabinet sideways",
    "plate-slide-back-v3": "Get a plate from the cabinet",
    "plate-slide-back-side-v3": "Get a plate from the cabinet sideways",
    "peg-insert-side-v3": "Insert a peg sideways",
    "peg-unplug-side-v3": "Unplug a peg sideways",
    "soccer-v3": "Kick a soccer into the goal",
    "stick-push-v3": "Grasp a stick and push a box using the stick",
    "stick-pull-v3": "Grasp a stick and pull a box with the stick",
    "push-v3": "Push the puck to a goal",
    "push-wall-v3": "Bypass a wall and push a puck to a goal",
    "push-back-v3": "Push the puck back to a goal",
    "reach-v3": "Reach a goal position",
    "reach-wall-v3": "Bypass a wall and reach a goal",
    "shelf-place-v3": "Pick and place a puck onto a shelf",
    "sweep-into-v3": "Sweep a puck into a hole",
    "sweep-v3": "Sweep a puck off the table",
    "window-open-v3": "Push and open a window",
    "window-close-v3": "Push and close a window",
}
