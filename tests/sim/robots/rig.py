"""A robot alone, or with a few bodies, without the rest of the world."""

import mujoco
import numpy as np

from robotrial.sim.robots.catalogue import find_robot
from robotrial.sim.robots.physics import SETTINGS, TIMESTEP_S
from robotrial.sim.robots.robot import ArmCommand


class Rig:
    def __init__(self, name, bodies="", ready_rad=None):
        self.kind = find_robot(name)
        built = self.kind.build()
        settings = SETTINGS.replace("<mujoco>", "").replace("</mujoco>", "")
        xml = built.xml.replace("</mujoco>", f"{settings}<worldbody>{bodies}</worldbody></mujoco>")
        self.model = mujoco.MjModel.from_xml_string(xml, dict(built.files))
        self.data = mujoco.MjData(self.model)
        self.robot = self.kind.bind(self.model, self.data)
        self.robot.reset(ready_rad or {})
        self.arm = next(iter(self.robot.arms.values()))
        mujoco.mj_forward(self.model, self.data)

    def play(self, action, steps=1):
        for _ in range(steps):
            self.robot.command(np.asarray(action, np.float32))
            mujoco.mj_step(self.model, self.data, round(0.1 / TIMESTEP_S))
            mujoco.mj_forward(self.model, self.data)

    def send(self, joints_rad, grip, steps=1):
        for _ in range(steps):
            self.play(self.robot.action_for({self.arm.name: ArmCommand(joints_rad, grip)}))
