"""Reading a frame's cues from the world."""

import numpy as np

from robotrial.data.cues import HELD, OFFSET, OUT_OF_VIEW, PLACE, PRESENT, SLOTS
from robotrial.data.schema import Feature
from robotrial.sim.env import WorldEnv
from robotrial.sim.names import names_in
from robotrial.sim.robots.robot import RobotModel


def cue_features(robot: RobotModel) -> dict[str, Feature]:
    arms, cameras = len(robot.arms), len(robot.spec.cameras)
    widths = {PRESENT: 1, HELD: arms, OFFSET: 3 * arms, PLACE: 2 * cameras}
    return {key: Feature("float32", (SLOTS * width,)) for key, width in widths.items()}


class CueReader:
    """For the episode that `env` has started."""

    def __init__(self, env: WorldEnv) -> None:
        self._world = world = env.world
        self._things = [*map(world.thing, dict.fromkeys(names_in(env.task.expert)))][:SLOTS]
        spec = world.scene.robot.spec
        assert spec.image_size
        self._cameras = [world.model.camera(name).id for name in spec.cameras]
        half_high = np.tan(np.radians(world.model.cam_fovy[self._cameras]) / 2)
        self._half_view = np.outer(half_high, (spec.image_size[1] / spec.image_size[0], -1))[:, None]

    def read(self) -> dict[str, np.ndarray]:
        world, data, arms = self._world, self._world.data, [*self._world.robot.arms.values()]
        present, centres_m, held = np.zeros(SLOTS), np.zeros((SLOTS, 3)), np.zeros((SLOTS, len(arms)))
        for slot, thing in enumerate(self._things):
            if thing in world.present:
                present[slot], centres_m[slot] = 1, thing.centre_m
                held[slot] = [world.holder(thing) is arm for arm in arms]
        offsets_m = (centres_m[:, None] - [arm.hand.pos_m for arm in arms]) * present[:, None, None]
        seen_m = (centres_m - data.cam_xpos[self._cameras, None]) @ data.cam_xmat[self._cameras].reshape(
            -1, 3, 3
        )
        places = seen_m[..., :2] / np.maximum(-seen_m[..., 2:], 1e-9) / self._half_view
        places[(abs(places) > 1).any(axis=2) | (present == 0)] = OUT_OF_VIEW
        return {PRESENT: present, HELD: held.ravel(), OFFSET: offsets_m.ravel(), PLACE: places.ravel()}
