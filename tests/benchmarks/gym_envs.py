"""Users' Gymnasium environments, which workers import."""

from typing import ClassVar

import gymnasium
import mujoco
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Text

from robotrial import ActionSpec, Spec


class Slider(gymnasium.Env):
    """Reach zero."""

    instruction, max_episode_steps = "go to the middle", 30
    action_space, observation_space = Box(-1, 1, (1,)), Box(-9, 9, (1,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(2, 5, 1)
        return self.sense(), {}

    def step(self, action):
        self.x = self.x + action
        return self.sense(), 0, False, False, {"is_success": abs(self.x[0]) < 0.1}

    def sense(self):
        return self.x.copy()


class Seeing(Slider):
    observation_space = Dict(
        {"pixels": Dict({"top": Box(0, 255, (16, 16, 3), np.uint8)}), "x": Box(-9, 9, (1,))}
    )

    def sense(self):
        return {"pixels": {"top": np.full((16, 16, 3), 40 * abs(self.x[0]), np.uint8)}, "x": self.x.copy()}


class Drawing(Slider):
    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 25}

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def render(self):
        return np.full((16, 32, 3), 40 * abs(self.x[0]), np.uint8)


class Physical(Slider):
    def __init__(self, balls=1):
        geoms = "".join(f'<geom size="0.3" pos="{0.5 * ball} 0 0"/>' for ball in range(balls))
        self.model = mujoco.MjModel.from_xml_string(
            f'<mujoco><worldbody><camera name="eye" pos="0 0 3"/>{geoms}</worldbody></mujoco>'
        )
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)


class Silent(Slider):
    def step(self, action):
        return *super().step(action)[:4], {}


class Late(Slider):
    """Says how it went only as it is cut off."""

    def reset(self, seed=None, options=None):
        self.steps = 0
        return super().reset(seed)

    def step(self, action):
        self.steps += 1
        sensed, *_, info = super().step(action)
        return sensed, 0, False, self.steps == 8, info if self.steps == 8 else {}


class Fragile(Slider):
    def step(self, action):
        if action[0] and self.x[0] > 4:
            raise RuntimeError("too far out")
        return super().step(action)


class Unseeded(Slider):
    def reset(self, seed=None, options=None):
        return super().reset()


class Misdeclared(Slider):
    robotrial_spec = Spec(ActionSpec(("dx",), "delta", "m", 10), ("wrist",), (8, 8))


class Wrapped(gymnasium.wrappers.TimeLimit):
    def __init__(self):
        super().__init__(Seeing(), 2)


class Rebuilt(Physical):
    def reset(self, seed=None, options=None):
        self.__init__(1 + seed % 3)
        return super().reset(seed)


class Choosing(Slider):
    action_space = Discrete(3, start=-1)


class Speaking(Slider):
    action_space = Text(9)


class Steering:
    def predict_action(self, examples, **options):
        return {"actions": np.array([np.clip(-example["state"], -1, 1) for example in examples])}


def car():
    """Gymnasium's own, which would need pygame to be drawn."""
    return gymnasium.make("MountainCarContinuous-v0").unwrapped


if "Car-v0" not in gymnasium.registry:
    gymnasium.register("Car-v0", car, reward_threshold=80, max_episode_steps=300)
