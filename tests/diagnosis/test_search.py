"""The search, against a simulated model that is as noisy as a real one."""

from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.presets import Preset
from robotrial.core.env import TaskInfo
from robotrial.core.episode import Episode
from robotrial.core.policy import Reply
from robotrial.diagnosis.heats import Trial
from robotrial.diagnosis.search import SEARCHED, Search
from robotrial.diagnosis.suspects import COLOUR, FLIP, GRIPPER, ORDER, usual_suspects
from robotrial.diagnosis.trials import Trials, choose_starts
from robotrial.evaluation.interleave import Contest
from robotrial.sim.robots.specs import FRANKA_JOINTS_SPEC

GIVEN = resolve_conventions(LIBERO_SPEC, policy=LIBERO_SPEC)
CHANGES = usual_suspects(GIVEN, [], [Reply(np.array([[0] * 6 + [-1.0], [0] * 6 + [1.0]]))])
TASKS = [TaskInfo("task", "do it", 200, 50, 50)]


class Model:
    """Stands in for the workers. Each wrong convention multiplies its chance by `costs`, or else by 0."""

    def __init__(self, faults, skill, seed, costs):
        self.needed = [next(change for change in CHANGES if change.topic == topic) for topic in faults]
        self.skill, self.costs, self.random = skill, costs, np.random.default_rng(seed)
        self.trials = Trials(
            self, Contest(None, GIVEN, None, False), choose_starts(TASKS), settle, lambda: None
        )
        self.truth, self.played = aspects(self.trials.preset(tuple(self.needed))), []

    def run(self, heat, ids, keep, lose):
        for each in ids:
            found = aspects(heat.entries[each.entry].preset)
            chance = self.skill * np.prod(
                [self.costs.get(it, 0) for it in found if found[it] != self.truth[it]]
            )
            outcome = "success" if self.random.random() < chance else "failure"
            stage, gap_m = ("touched", 0.03) if chance else ("untouched", self.random.uniform(0.1, 0.3))
            self.played.append((each, heat.share))
            keep(
                Trial(
                    each,
                    Episode(each.task, each.variant, each.number, outcome, 1, "", stage=stage),
                    [0.3, gap_m],
                )
            )


def settle(preset):
    return resolve_conventions(LIBERO_SPEC, preset=preset, policy=LIBERO_SPEC)


def aspects(preset):
    spec = preset.spec
    return {
        FLIP: spec.image_orientation,
        ORDER: preset.camera_order,
        COLOUR: preset.color_order,
        GRIPPER: spec.action.grippers,
        "action": spec.action.names,
        "state": spec.state,
    }


def examine(faults, skill, seed, costs=None, max_episodes=500):
    model = Model(faults, skill, seed, costs or {})
    search = Search(model.trials, CHANGES, set(), max_episodes, True, lambda _: None)
    return model, search, search.best()


@pytest.mark.parametrize("faults", [[FLIP], [FLIP, GRIPPER], [FLIP, ORDER, GRIPPER]])
def test_faults_that_hide_each_other_are_found_and_a_harmless_change_is_dropped(faults):
    found = [examine(faults, 0.75, seed, {"state": 1}) for seed in range(10)]
    assert sum(winner == tuple(model.needed) for model, _, winner in found) >= 8


def test_a_middling_model_is_rarely_told_of_a_fault_that_it_does_not_have():
    harmless = dict.fromkeys(aspects(GIVEN.preset), 1)
    found = [examine([], 0.5, seed, harmless) for seed in range(20)]
    leads = [search.confirm(winner) for _, search, winner in found if winner]
    assert len(leads) >= 3  # The search alone is often fooled.
    assert sum(lead.holds for lead in leads) <= 1


def test_confirming_takes_starts_that_the_search_never_saw_and_nothing_is_played_twice():
    model, search, winner = examine([COLOUR], 0.9, 0, {COLOUR: 0.3})
    searched = len(model.played)
    assert search.confirm(winner).holds
    assert max(each.number for each, _ in model.played[:searched]) < SEARCHED.stop
    assert min(each.number for each, _ in model.played[searched:]) == SEARCHED.stop
    assert len(set(model.played)) == len(model.played)


def test_no_race_starts_past_the_limit_of_episodes():
    _, search, winner = examine([FLIP, GRIPPER], 1, 0, max_episodes=20)
    assert (winner, search.ran_out) == ((), True)


def test_starts_are_spread_over_a_few_tasks_within_their_stored_ones():
    starts = choose_starts(
        [TaskInfo(str(index), "", 1, 5, 5, variants=("default", "twin")) for index in range(10)]
    )
    assert [start.task for start in starts[:5]] == ["0", "2", "5", "7", "0"]
    assert (len(set(starts)), {start.variant for start in starts}) == (20, {"twin"})


def test_joint_targets_are_suspected_of_being_changes_and_back():
    spec = FRANKA_JOINTS_SPEC

    def modes(preset):
        given = resolve_conventions(spec, preset=preset)
        changed = [
            each.apply(preset) for each in usual_suspects(given, [], []) if each.topic == "delta or absolute"
        ]
        return [resolve_conventions(spec, preset=each).preset for each in changed]

    plain = Preset("mine", spec)
    summed = next(each for each in modes(plain) if each.absolute.base == "current_state_summed")
    assert summed.absolute.state == (*spec.state[:7], None)
    assert plain in modes(summed)


def test_poses_are_suspected_in_every_rotation_format_when_no_reply_fits():
    changes = usual_suspects(GIVEN, [], [])
    poses = next(each for each in changes if each.topic == "delta or absolute")
    six = next(each for each in changes if each.topic == "action rotation" and "6d_columns" in each.words)
    action = settle(six.apply(poses.apply(replace(GIVEN.preset, name="my.yaml", overrule=True)))).spec.action
    assert (len(action.names), action.grippers[0].column) == (10, 9)
