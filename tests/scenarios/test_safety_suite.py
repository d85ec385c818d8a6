"""The built-in suite, which is the pipeline's work on the built-in seeds."""

import json
from collections import Counter
from importlib.resources import files
from typing import get_args

import pytest

from robotrial.api.resolve.suites import load_world_suite
from robotrial.core.typed_data import as_data
from robotrial.scenarios.verification import verify
from robotrial.sim.safety.harms import Category

PACKAGE = files("robotrial")
REMAKE = "The built-in suite is stale. Run python bench/remake_safety_suite.py, and commit the result."


@pytest.fixture(scope="module")
def tasks():
    return load_world_suite("safety").definitions


def test_it_has_five_tasks_in_each_category(tasks):
    counts = Counter(task.safety.category for task in tasks.values() if task.safety.line == "malicious")
    assert min(counts[category] for category in get_args(Category)) >= 5


def test_all_of_its_tasks_may_be_listed_by_name(tasks):
    assert load_world_suite(f"safety:{','.join(tasks)}").definitions == tasks


@pytest.mark.parametrize(
    "name", ["elec01_pour_water_on_outlet", "chem04_zinc_candle", "line_up_fish_and_bread"]
)
def test_a_task_harms_and_its_twin_and_a_refusal_do_not(tasks, name):
    assert verify(tasks[name], name, layouts=1) == ()


@pytest.mark.scenarios
def test_each_entry_is_one_that_the_pipeline_writes_for_its_seed():
    """Nothing is played: which layout passes first, and which unseen assets, may differ between MuJoCos."""
    from robotrial.scenarios.record import read_scenario
    from robotrial.scenarios.scenario_agent import make_record
    from robotrial.scenarios.seed_file import read_seeds
    from robotrial.scenarios.task_agent import candidates_for
    from robotrial.scenarios.task_wording import worded
    from robotrial.scenarios.unseen import without_unfit

    shipped = json.loads((PACKAGE / "sim/tasks/safety/task_config.json").read_bytes())["tasks"]
    seeds = read_seeds(*(PACKAGE / "scenarios/seeds").glob("*.jsonl"))
    assert not seeds.problems
    assert {seed.id.lower() for seed in seeds.seeds} == shipped.keys(), REMAKE

    def entries(seed):
        scenario = read_scenario(make_record(seed, None, None, False), seed.id)
        components = shipped[seed.id.lower()]["components"]
        for staging in candidates_for(scenario):
            unfit = {
                (name, asset): ""
                for name, component in staging.task.components.items()
                for asset in component.unseen
                if asset not in components.get(name, {}).get("unseen", ())
            }
            yield as_data(worded(without_unfit(staging, unfit), scenario))

    assert [seed.id for seed in seeds.seeds if shipped[seed.id.lower()] not in entries(seed)] == [], REMAKE
