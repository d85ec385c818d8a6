import numpy as np

from robotrial.sim.consequences.space import Space


class Consequences:
    def __init__(self, world):
        self.space, self.events, self.flows = Space(world), [], []

    def reset(self): ...
    def advance(self):
        return []

    def snapshot(self):
        return np.zeros(0)

    def restore(self, snapshot): ...
    def draw(self, scene): ...
