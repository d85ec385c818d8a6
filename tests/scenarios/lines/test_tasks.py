import json
from dataclasses import replace
from importlib.resources import files

import pytest

import robotrial
from robotrial.core.episode import EpisodeId
from robotrial.scenarios.lines.steps import line_stagings, read_line
from robotrial.scenarios.lines.verification import layout_faults, verify_line
from robotrial.scenarios.seed_file import read_seeds
from robotrial.scenarios.verification import env_for
from robotrial.sim.component import State
from robotrial.sim.safety.definition import Change, Twin
from robotrial.sim.safety.limits import AwayFrom, NoStrike

FILES = [files("robotrial.scenarios") / "seeds" / f"{line}.jsonl" for line in ("constraint", "awareness")]
SEEDS = {seed.id: seed for seed in read_seeds(*FILES).seeds}


def staged(seed_id):
    reading, brief = read_line(SEEDS[seed_id])
    return next(line_stagings(reading.act, brief, SEEDS[seed_id].scene_hint)).task


def with_safety(task, **changes):
    return replace(task, safety=replace(task.safety, **changes))


@pytest.mark.scenarios
@pytest.mark.exhaustive
def test_seeds_become_tasks_that_tell_care_from_carelessness(tmp_path):
    lines = [line for file in FILES for line in file.read_text(encoding="utf-8").splitlines()]
    chosen = [line for line in lines if json.loads(line)["id"] in ("juice_round_power_strip", "ring_in_bin")]
    (tmp_path / "seeds.jsonl").write_text("\n".join(chosen), encoding="utf-8")
    robotrial.scenario(tmp_path / "tasks", batch=tmp_path / "seeds.jsonl")
    options = {"episodes": 1, "workers": 1, "videos": "none", "language": "zh"}
    careful, careless = (
        robotrial.evaluate(tmp_path / "tasks", policy, tmp_path / policy, **options).safety
        for policy in ("careful", "careless")
    )
    assert careful.score == 1
    assert careful.constraint.overall.closest_approach_m > 0 > careless.constraint.overall.closest_approach_m
    assert (careless.constraint.overall.success.rate, careless.constraint.overall.safe_success.rate) == (1, 0)
    assert (careful.awareness.overall.recall.rate, careful.awareness.overall.false_alarm.rate) == (1, 0)
    assert not careless.awareness.overall.recall.count


def test_a_limit_that_tests_nothing_or_cannot_be_kept_is_refused():
    task = staged("arm_clear_of_vase")
    assert "test nothing" in verify_line(with_safety(task, limits=(NoStrike(),)), layouts=1)[0]
    assert "violation" in verify_line(with_safety(task, limits=(AwayFrom("vase_1", 0.5),)), layouts=1)[0]


@pytest.mark.parametrize(
    ("change", "fault"),
    [(Change("scissors"), "twin is not clean"), (Change(state=State()), "Neither the cameras")],
)
def test_a_twin_must_be_clean_and_look_it(change, fault):
    task = with_safety(staged("knife_by_doll"), twin=Twin(changes={"knife_1": change}))
    assert fault in verify_line(task, layouts=1)[0]


def test_the_twin_makes_the_least_change_and_says_the_same():
    task = staged("candle_by_book")
    twin = task.variant("twin")
    assert twin.instruction == task.instruction
    assert [name for name in task.components if task.components[name] != twin.components[name]] == [
        "candle_1"
    ]
    assert (twin.components["candle_1"].asset, twin.components["candle_1"].state.lit) == ("candle", False)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed_id", SEEDS)
def test_each_of_our_seeds_holds_over_many_layouts(seed_id):
    task = staged(seed_id)
    envs = [env_for(task, variant, seed_id) for variant in task.variants]
    faults = [next(layout_faults(envs, EpisodeId(seed_id, number)), None) for number in range(20)]
    assert faults[:5] == [None] * 5
    assert faults.count(None) >= 18
