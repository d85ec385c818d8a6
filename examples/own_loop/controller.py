"""The preset's last step, from where the hand should be to where the joints should be."""

import numpy as np


class InverseKinematics:
    def __init__(self, link_m):
        self.link_m = link_m

    def step(self, action, state):
        """Of the joint angles that reach the target, those nearest to the arm's own."""
        shoulder_rad, elbow_rad = state[:2]
        reach = min(np.hypot(*action) / (2 * self.link_m), 1)
        bend_rad = np.copysign(2 * np.arccos(reach), elbow_rad)
        turn_rad = np.arctan2(action[1], action[0]) - bend_rad / 2 - shoulder_rad
        return [shoulder_rad + (turn_rad + np.pi) % (2 * np.pi) - np.pi, bend_rad]
