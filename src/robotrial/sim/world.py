"""The running world: what is where, and what touches what. Conditions, consequences and skills ask here."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np

from robotrial.core.errors import SimulationError, unknown_name
from robotrial.sim.assets.asset import BELT_PITCH_M
from robotrial.sim.geometry import Pose, quaternion
from robotrial.sim.layout import Layout
from robotrial.sim.robots.robot import Arm, ArmCommand
from robotrial.sim.scene import ROBOT, Scene
from robotrial.sim.stepping import Stepper
from robotrial.sim.things import Thing

if TYPE_CHECKING:
    from robotrial.sim.safety.limits import Limit

SETTLING_STEPS = 2
_PARKING_HEIGHT_M = 100.0
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_INSTABILITIES = [int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}")) for name in ("QPOS", "QVEL", "QACC")]


class Contacts(NamedTuple):
    """For each thing that touches any: the other things, and the robot's bodies."""

    things: dict[Thing, list[Thing]]
    robot_bodies: dict[Thing, set[int]]


class World:
    """`all_things` has every part of the scene, by index. `things` are this episode's, by name.

    Those that have appeared are `present`. Whatever is not present floats far away.
    """

    layout: Layout

    def __init__(self, scene: Scene) -> None:
        self.scene, self.model, self.data = scene, scene.model, mujoco.MjData(scene.model)
        self.robot = scene.robot.bind(self.model, self.data)
        self.all_things = [Thing(part, self.model, self.data) for part in scene.parts]
        self.stepper = Stepper(scene, self.data, self.all_things)
        self.step_s = 1 / scene.robot.spec.action.control_hz
        self.step = 0
        self.things: dict[str, Thing] = {}
        self.present: list[Thing] = []
        self.heeded: Sequence[Limit] = ()
        """The limits by which routes are being planned. They act on nothing."""
        self._waiting: list[Thing] = []
        self._belts: list[tuple[int, int, float]] = []
        self._contacts: Contacts | None = None
        self._owners, self._bodies = scene.geom_owner.tolist(), self.model.geom_bodyid.tolist()
        self._warning_counts = self.data.warning.number

    @property
    def time_s(self) -> float:
        return self.step * self.step_s

    def arrange(self, layout: Layout) -> None:
        """Put everything at its start, and let nothing settle."""
        mujoco.mj_resetData(self.model, self.data)
        self._adopt(layout, step=0)
        for thing in self.all_things:
            if thing in self.present:
                self.put(thing, layout.placements[thing.name].pose)
            else:
                self._park(thing)
        for name, component in layout.task.components.items():
            if component.state.door_deg:
                self.things[name].set_joint("door", np.radians(component.state.door_deg))
        self.robot.reset(layout.task.ready_rad)

    def settle(self) -> None:
        self._simulate(SETTLING_STEPS)

    def advance(self, action: np.ndarray) -> None:
        """Play one control step."""
        self.robot.command(action)
        self.step += 1
        while self._waiting and self._has_appeared(self._waiting[0]):
            self.present.append(thing := self._waiting.pop(0))
            self.put(thing, self.layout.placements[thing.name].pose)
        for qpos, dof, speed_m_s in self._belts:
            self.data.qpos[qpos] %= BELT_PITCH_M
            self.data.qvel[dof] = speed_m_s
        self._simulate(1)

    def wait(self, seconds: float) -> None:
        """With the robot still."""
        for _ in range(round(seconds / self.step_s)):
            self.advance(self.robot.action_for({}))

    def commands_of(self, action: np.ndarray) -> dict[str, ArmCommand]:
        """Where `action` would send each arm. Nothing changes."""
        before = self.snapshot()[1:]
        self.robot.command(action)
        commands = {name: arm.ordered for name, arm in self.robot.arms.items()}
        mujoco.mj_setState(self.model, self.data, before, _STATE)
        return commands

    def put(self, thing: Thing, pose: Pose) -> None:
        """Set it there, at rest. Poses and contacts follow with the next step, or with `refresh`."""
        quat_wxyz, part = quaternion(pose.rot), thing.part
        if part.qpos is None:
            mocap = self.model.body_mocapid[part.body]
            self.data.mocap_pos[mocap], self.data.mocap_quat[mocap] = pose.pos_m, quat_wxyz
        else:
            self.data.qpos[part.qpos : part.qpos + 7] = *pose.pos_m, *quat_wxyz
            thing.velocity[:] = 0
        self.data.xfrc_applied[[*part.bodies]] = 0

    def refresh(self) -> None:
        """Work out poses and contacts from the state, which this leaves as it is."""
        warm_start = self.data.qacc_warmstart.copy()
        mujoco.mj_forward(self.model, self.data)
        self.data.qacc_warmstart[:] = warm_start
        self._contacts = None

    def snapshot(self) -> np.ndarray:
        """(N,) float64. With the layout, it is all that decides what follows."""
        state = np.full(1 + mujoco.mj_stateSize(self.model, _STATE), float(self.step))
        mujoco.mj_getState(self.model, self.data, state[1:], _STATE)
        return state

    def restore(self, layout: Layout, snapshot: np.ndarray) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self._adopt(layout, int(snapshot[0]))
        mujoco.mj_setState(self.model, self.data, snapshot[1:], _STATE)
        self.refresh()

    def thing(self, name: str) -> Thing:
        """By the name of a component, a role or a part of the room."""
        try:
            return self.things[self.layout.roles.get(name, name)]
        except KeyError:
            raise unknown_name("component or role", name, [*self.things, *self.layout.roles]) from None

    @property
    def contacts(self) -> Contacts:
        if self._contacts is None:
            self._contacts = self._find_contacts()
        return self._contacts

    def touching(self, thing: Thing) -> list[Thing]:
        return self.contacts.things.get(thing, [])

    def arms_touching(self, thing: Thing) -> list[Arm]:
        bodies = self.contacts.robot_bodies.get(thing)
        return [arm for arm in self.robot.arms.values() if bodies & arm.bodies] if bodies else []

    def holder(self, thing: Thing) -> Arm | None:
        """The arm that is closing both fingers on it."""
        for arm in self.arms_touching(thing):
            bodies = self.contacts.robot_bodies[thing]
            if all(bodies & finger for finger in arm.fingers) and arm.is_squeezing:
                return arm
        return None

    def held_by(self, arm: Arm) -> Thing | None:
        return next((thing for thing in self.contacts.robot_bodies if self.holder(thing) is arm), None)

    def _adopt(self, layout: Layout, step: int) -> None:
        self.layout, self.step = layout, step
        self.things = {name: self.all_things[each.part.index] for name, each in layout.placements.items()}
        in_order = sorted(self.things.values(), key=lambda thing: layout.placements[thing.name].appears_s)
        self.present = [thing for thing in in_order if self._has_appeared(thing)]
        self._waiting = in_order[len(self.present) :]
        self._belts = [
            (*self.things[name].joint_addresses("belt"), component.belt_m_s)
            for name, component in layout.task.components.items()
            if component.belt_m_s
        ]

    def _has_appeared(self, thing: Thing) -> bool:
        return self.layout.placements[thing.name].appears_s <= self.time_s

    def _park(self, thing: Thing) -> None:
        self.put(thing, Pose(np.array([5.0 * thing.index, 0, _PARKING_HEIGHT_M]), np.eye(3)))
        bodies = [*thing.part.bodies]
        self.data.xfrc_applied[bodies, :3] = -np.outer(self.model.body_mass[bodies], self.model.opt.gravity)

    def _simulate(self, control_steps: int) -> None:
        self.stepper.step(control_steps * self.scene.substeps)
        # MuJoCo answers an instability by starting again, and counts it.
        if self._warning_counts[_INSTABILITIES].any():
            raise SimulationError(f"The physics became unstable at step {self.step}.")
        self.refresh()

    def _find_contacts(self) -> Contacts:
        things: dict[Thing, list[Thing]] = defaultdict(list)
        robot_bodies: dict[Thing, set[int]] = defaultdict(set)
        owners = self._owners
        for first, second in dict.fromkeys(map(tuple, self.data.contact.geom.tolist())):
            for geom, other in ((first, second), (second, first)):
                if owners[geom] < 0 or owners[geom] == owners[other]:
                    continue
                thing = self.all_things[owners[geom]]
                if owners[other] == ROBOT:
                    robot_bodies[thing].add(self._bodies[other])
                elif owners[other] >= 0 and self.all_things[owners[other]] not in things[thing]:
                    things[thing].append(self.all_things[owners[other]])
        return Contacts(dict(things), dict(robot_bodies))
