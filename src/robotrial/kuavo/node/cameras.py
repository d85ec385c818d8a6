"""The cameras' messages, for any moment of a motion."""

from collections.abc import Container, Iterator

import mujoco

from robotrial.kuavo.node import packing
from robotrial.kuavo.node.motion import Motion
from robotrial.sim.env import WorldEnv

CAMERA_HZ = 30


class Photographer:
    """It touches nothing of the running world, so it may have a thread of its own."""

    def __init__(self, env: WorldEnv) -> None:
        self._cameras, self._model = env.cameras, env.world.model
        self._data = mujoco.MjData(self._model)
        self._posed: tuple[Motion, int] | None = None
        self._bodies: dict[str, bytes] = {}

    def pictures(
        self, motion: Motion, time_s: float, stamp_ns: int, wanted: Container[str]
    ) -> Iterator[tuple[str, bytes]]:
        """A message for each camera topic that is `wanted`, colour first. A world at rest is drawn once."""
        self._pose(motion, round(motion.moment(time_s)))
        for topic, camera in (packing.COLOUR | packing.DEPTH).items():
            if topic not in wanted:
                continue
            if topic not in self._bodies:
                self._cameras.aim(self._data, camera, motion.sketch.draw)
                self._bodies[topic] = (
                    packing.colour_body(self._cameras.colour())
                    if topic in packing.COLOUR
                    else packing.depth_body(self._cameras.depth_m())
                )
            yield topic, packing.picture(stamp_ns, self._bodies[topic])

    def _pose(self, motion: Motion, moment: int) -> None:
        if self._posed != (motion, moment):
            self._posed, self._bodies, data = (motion, moment), {}, self._data
            data.qpos[:] = motion.qpos[moment]
            data.mocap_pos[:], data.mocap_quat[:] = motion.mocap
            for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_tendon):
                stage(self._model, data)
