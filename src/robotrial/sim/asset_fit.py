"""Whether each component's start suits every asset that may be drawn for it."""

from math import degrees

import mujoco

from robotrial.core.errors import ConfigError
from robotrial.sim.component import Component
from robotrial.sim.consequences.vessel import is_vessel
from robotrial.sim.scene import Scene
from robotrial.sim.task import Task
from robotrial.sim.things import Part


def check_fit(task: Task, scene: Scene) -> None:
    for name, component in task.components.items():
        for part in scene.alternatives[name]:
            if fault := _fault(component, part, scene.model):
                raise ConfigError(f"components.{name} ({part.asset.name}) {fault}.")


def _fault(component: Component, part: Part, model: mujoco.MjModel) -> str | None:
    state = component.state
    if state.lit and "flame" not in part.sites:
        return "has no flame. Remove lit from its state"
    if (state.fill or state.contents) and not is_vessel(part):
        return "cannot be filled. Remove fill and contents"
    if component.belt_m_s and "belt" not in part.joints:
        return "has no belt. Remove belt_m_s"
    if state.door_deg and "door" not in part.joints:
        return "has no door. Remove door_deg"
    if state.door_deg and model.jnt_limited[door := part.joints["door"]]:
        low_deg, high_deg = (round(degrees(limit), 6) for limit in model.jnt_range[door])
        if not low_deg <= state.door_deg <= high_deg:
            return f"has door_deg {state.door_deg:g}. Give an angle from {low_deg:g} to {high_deg:g}"
    return None
