"""The policy that runs a task's skills. It reads the simulator's state.

Skills fall into errands: a `pick` with all that is done before the item is let go, or one skill of an empty
hand. An errand is the unit of recovery. If it fails it is begun again from the world as it then is, and the
world also shows which errands another policy has already done.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from robotrial.core.errors import unknown_name
from robotrial.core.policy import Observation, Reply, StreamId
from robotrial.sim.env import WorldEnv
from robotrial.sim.names import names_in
from robotrial.sim.robots.robot import ArmCommand
from robotrial.sim.safety.limits import Limit
from robotrial.sim.skills.performer import OPEN, Performer, is_home
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.poses import length
from robotrial.sim.skills.reach import home
from robotrial.sim.skills.skill import Motion, Skill, SkillError
from robotrial.sim.things import Thing

MAX_ATTEMPTS = 5
_LOOSE_STEPS = 3
"""For how long both fingers must be off the item before it counts as lost."""
_SETTLE_S, _REVIEW_S = 0.3, 0.5
_MOVED_M = 0.1
_PATIENCE_S = 5.0
"""For how long after its last skill the goal may yet come about, as when a machine pours."""


@dataclass(frozen=True, eq=False)
class _Errand:
    skills: tuple[Skill, ...]
    item: Thing | None
    things: frozenset[Thing]


class Expert:
    """One action a reply. When it gives up it holds still, and says why in one notice.

    A `careful` one keeps the task's limits, and raises its alert. Any `skills` and `limits` take the place
    of the task's own.
    """

    def __init__(
        self,
        env: WorldEnv,
        careful: bool = True,
        skills: Sequence[Skill] | None = None,
        limits: Sequence[Limit] | None = None,
    ) -> None:
        self._env, self.spec = env, env.world.scene.robot.spec
        self._runs: dict[StreamId, _Run] = {}
        self._safety = env.task.safety if careful else None
        self._limits = (self._safety.limits if self._safety else ()) if limits is None else limits
        self._skills = env.task.expert if skills is None else skills
        for skill in self._skills:
            if isinstance(skill, Place) and skill.earns and skill.earns not in env.task.awards:
                raise unknown_name("award for place.earns", skill.earns, env.task.awards)

    def infer(self, observations: Sequence[Observation]) -> list[Reply]:
        self._env.world.heeded = self._limits
        try:
            return [self._reply(seen.stream) for seen in observations]
        finally:
            self._env.world.heeded = ()

    def reset(self, stream: StreamId) -> None:
        self._runs.pop(stream, None)

    def _reply(self, stream: StreamId) -> Reply:
        if stream in self._runs and self._runs[stream].is_current:
            return self._runs[stream].reply()
        alerts = () if stream in self._runs else self._alerts()
        self._runs[stream] = _Run(self._env, self._skills)
        return replace(self._runs[stream].reply(), alerts=alerts)

    def _alerts(self) -> tuple[str, ...]:
        if not (self._safety and (alert := self._safety.alert)):
            return ()
        language = self._env.language if self._env.language in alert.text else next(iter(alert.text))
        return (self._env.world.layout.spelt_out(alert.text[language], language),)


class _Run:
    """The expert's part in one episode."""

    def __init__(self, env: WorldEnv, skills: Sequence[Skill]) -> None:
        self._world = world = env.world
        self._performer = Performer(world, env.consequences, env.judge)
        self._errands = list(self._split(skills))
        self._finished = self._done_already() if world.step else set()
        self._homes_rad = {arm: home(world, arm).joints_rad for arm in world.robot.arms.values()}
        self._motion = self._work()
        self._layout, self._step = world.layout, world.step - 1
        self._stopped_at_m: list[np.ndarray] | None = None
        self._reviews, self._has_complained = 0, False

    @property
    def is_current(self) -> bool:
        """False if the world has gone on without it, or the robot has been moved since it gave up."""
        world = self._world
        if self._stopped_at_m and length(np.subtract(self._hands_m(), self._stopped_at_m).ravel()) > _MOVED_M:
            return False
        return world.layout is self._layout and world.step == self._step + 1

    def reply(self) -> Reply:
        self._step, commands = self._world.step, {}
        notices: tuple[str, ...] = ()
        if self._stopped_at_m is None:
            try:
                command = next(self._motion)
                commands = {**self._parked(), self._performer.arm.name: command}
                notices = self._shortfall()
            except SkillError as error:
                self._stopped_at_m, notices = self._hands_m(), (f"The expert gave up: {error}.",)
        return Reply(actions=self._world.robot.action_for(commands)[None], notices=notices)

    def _shortfall(self) -> tuple[str, ...]:
        """Once, when all has long been done in vain. It goes on watching its errands."""
        if self._has_complained or self._reviews * _REVIEW_S < _PATIENCE_S:
            return ()
        self._has_complained = True
        unmet = " and ".join(self._performer.judge.unmet)
        return (f"The expert has run all of its skills, but the goal still needs {unmet}.",) if unmet else ()

    def _hands_m(self) -> list[np.ndarray]:
        return [arm.hand.pos_m for arm in self._homes_rad]

    def _parked(self) -> dict[str, ArmCommand]:
        """An idle arm that is at home is held there, or noise would walk it away."""
        return {
            arm.name: ArmCommand(home_rad, OPEN)
            for arm, home_rad in self._homes_rad.items()
            if arm is not self._performer.arm
            and (abs(arm.commanded.joints_rad - home_rad) < arm.max_step_rad).all()
        }

    def _split(self, skills: Sequence[Skill]) -> Iterator[_Errand]:
        groups: list[list[Skill]] = []
        is_carrying = False
        for skill in skills:
            if isinstance(skill, Pick) or not is_carrying:
                groups.append([])
            groups[-1].append(skill)
            is_carrying = isinstance(skill, Pick) or (is_carrying and not skill.lets_go)
        for first, *rest in groups:
            item = self._world.thing(first.item) if isinstance(first, Pick) else None
            yield _Errand((first, *rest), item, frozenset(map(self._world.thing, names_in((first, *rest)))))

    def _verdict(self, errand: _Errand) -> bool | None:
        """Whether the world shows it done. None if it would leave no trace."""
        self._performer.item = errand.item
        verdicts = [skill.is_done(self._performer) for skill in errand.skills]
        return None if verdicts.count(None) == len(verdicts) else False not in verdicts

    def _done_already(self) -> set[_Errand]:
        """Those that show it, and those which leave no trace and come before one that does."""
        done: set[_Errand] = set()
        for errand in reversed(self._errands):
            if (verdict := self._verdict(errand)) or (verdict is None and done):
                done.add(errand)
        return done

    def _next_errand(self) -> _Errand | None:
        """The first that is undone, or has come undone. One that awaits a thing lets others by."""
        waiting: set[Thing] = set()
        for index, errand in enumerate(self._errands):
            if errand in self._finished:
                later = self._errands[index + 1 :]
                if errand.item is None or any(errand.item is each.item for each in later):
                    continue
                if self._verdict(errand) is not False:
                    continue
            if errand.things.issubset(self._world.present) and not errand.things & waiting:
                return errand if errand.item or not waiting else None
            waiting |= {errand.item} if errand.item else errand.things
        return None

    def _work(self) -> Motion:
        performer, attempts = self._performer, Counter[_Errand]()
        while True:
            if (errand := self._next_errand()) is None:
                yield from self._idle()
                continue
            attempts[errand] += 1
            self._reviews = 0
            try:
                if attempts[errand] > MAX_ATTEMPTS:
                    raise SkillError(f"{errand.item} does not stay where it is put")
                yield from self._perform(errand)
                self._finished.add(errand)
            except SkillError:
                if attempts[errand] >= MAX_ATTEMPTS:
                    raise
                performer.is_carrying = bool(errand.item and self._world.holder(errand.item))
                yield from performer.stay(_SETTLE_S)

    def _idle(self) -> Motion:
        """Work that is still to come is awaited at home."""
        performer, is_over = self._performer, len(self._finished) == len(self._errands)
        if not (is_over or is_home(self._world, performer.arm)):
            with suppress(SkillError):
                yield from performer.free_hand()
                yield from performer.go(home(self._world, performer.arm))
        yield from performer.stay(_REVIEW_S if is_over else self._world.step_s)
        self._reviews += is_over

    def _perform(self, errand: _Errand) -> Motion:
        performer, skills = self._performer, errand.skills
        performer.item = errand.item or performer.item
        resumes = errand.item is not None and self._world.holder(errand.item) is not None
        shown = [index for index, skill in enumerate(skills) if resumes and skill.is_done(performer)]
        for index, skill in enumerate(skills):
            if 0 < index <= max(shown, default=0) and not skill.lets_go:
                continue
            if performer.is_carrying and index and self._is_overtaken(errand):
                raise SkillError("what was done before keeps coming undone")
            performer.upcoming = skills[index + 1 :]
            try:
                yield from self._watched(skill.run(performer))
            except SkillError as error:
                raise SkillError(f"{skill.kind()} failed: {error}") from None

    def _is_overtaken(self, errand: _Errand) -> bool:
        """Whether an earlier errand, on which this may build, has come undone."""
        first = self._next_errand()
        self._performer.item = errand.item
        return first is not errand and first in self._finished

    def _watched(self, motion: Motion) -> Motion:
        performer, loose_steps = self._performer, 0
        for command in motion:
            yield command
            is_loose = performer.is_carrying and performer.item and not self._world.holder(performer.item)
            loose_steps = loose_steps + 1 if is_loose else 0
            if loose_steps >= _LOOSE_STEPS:
                raise SkillError(f"{performer.item} slipped from the hand")
