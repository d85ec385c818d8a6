"""Trying an asset in the world itself: on the kitchen's table, before the Franka."""

from math import atan2, degrees, hypot

import numpy as np

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, SimulationError
from robotrial.sim.cameras import Cameras
from robotrial.sim.component import Component
from robotrial.sim.conditions.handling import Lifted
from robotrial.sim.env import WorldEnv
from robotrial.sim.names import Name
from robotrial.sim.scene import Scene
from robotrial.sim.skills.moves import Lift
from robotrial.sim.skills.performer import Performer
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.poses import angle_rad, length
from robotrial.sim.skills.skill import SkillError
from robotrial.sim.start_checks import MAX_DRIFT_M, MAX_TURN_DEG, REST_S
from robotrial.sim.task import Task
from robotrial.sim.things import Thing

MAX_SWING_DEG = 20
"""Between the fingers, as it is lifted."""

_ITEM = Name("it")
_HOLD_S, _LIFT_M = 0.5, 0.1
_NEAR_M, _FAR_M = 0.5, 0.65
"""Where it stands for a hand that comes from above, and for a level one."""
_MAX_STEPS = 300


def check_compiles(name: str) -> None:
    """All that is asked of furniture."""
    Scene("franka", "workshop", {_ITEM: Component(name, 0, 0, 0)})


class Trial:
    """Of a loose asset. Making one compiles it into a scene."""

    def __init__(self, name: str) -> None:
        self._name = name
        task = self._task(_NEAR_M, 0)
        self._scene = Scene(task.robot, task.scene, task.components)

    def check_rest(self) -> None:
        env, item = self._start()
        start = env.world.layout.placements[_ITEM].pose
        try:
            env.world.wait(REST_S)
        except SimulationError:
            raise ConfigError("Its physics is unstable. Check its mass and its joints.") from None
        drift_m, turn_deg = length(item.pos_m - start.pos_m), degrees(angle_rad(item.rot, start.rot))
        if drift_m > MAX_DRIFT_M or turn_deg > MAX_TURN_DEG:
            raise ConfigError(
                f"It does not rest: in {REST_S:g} s on a table it moves {1000 * drift_m:.0f} mm and turns "
                f"{turn_deg:.0f} degrees. If y is up in the file, pass --up y; or else stand it on its base."
            )

    def why_not_lifted(self, keypoint: int) -> str | None:
        """None if the Franka lifts it by that grasp, at the first try, and holds it steady."""
        _, item = self._start()
        site = item.site(f"grasp_{keypoint}")
        x, y, _ = site.rot[:, 2]
        env, item = self._start(_FAR_M, -degrees(atan2(y, x))) if hypot(x, y) > 0.7 else self._start()
        try:
            swing_deg = self._lift(env, item, keypoint)
        except (SkillError, SimulationError) as error:
            return str(error).rstrip(".")
        return f"it swings {swing_deg:.0f} degrees in the hand" if swing_deg > MAX_SWING_DEG else None

    def _task(self, x_m: float, yaw_deg: float) -> Task:
        components = {str(_ITEM): Component(self._name, x_m, 0, yaw_deg=yaw_deg)}
        return Task(1, "franka", "kitchen", {"en": "Lift it"}, components, Lifted(_ITEM))

    def _start(self, x_m: float = _NEAR_M, yaw_deg: float = 0) -> tuple[WorldEnv, Thing]:
        env = WorldEnv(self._task(x_m, yaw_deg), self._scene, Cameras(self._scene.model, (1, 1)))
        env.reset(EpisodeId("trial", 0))
        return env, env.world.thing(_ITEM)

    def _lift(self, env: WorldEnv, item: Thing, keypoint: int) -> float:
        """By how many degrees it then leans."""
        world, performer = env.world, Performer(env.world, env.consequences, env.judge)
        for motion in (
            Pick(_ITEM, keypoint).run(performer),
            Lift(_LIFT_M).run(performer),
            performer.stay(_HOLD_S),
        ):
            for command in motion:
                env.step(world.robot.action_for({performer.arm.name: command}))
                if world.step > _MAX_STEPS:
                    raise SkillError("it does not come off the table")
        if not env.task.goal.holds(env.judge):
            raise SkillError("it slips from the hand")
        return degrees(np.arccos(min(item.rot[2, 2], 1)))
