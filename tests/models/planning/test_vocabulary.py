import json
from dataclasses import replace

import numpy as np
import pytest

from robotrial.api.resolve.suites import load_suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.models.language.failures import BadJsonError
from robotrial.models.planning.answer import Step, read_answer
from robotrial.models.planning.prompt import LIMITS, SKILLS, write_prompt
from robotrial.models.planning.views import label_things, show_scene
from robotrial.models.planning.vocabulary import skills_of, tidied
from robotrial.sim.names import renamed
from robotrial.sim.safety.limits import Limit
from robotrial.sim.skills.push import Push
from robotrial.sim.skills.skill import Skill
from tests.models.planning.oracle import obedient_answer
from tests.sim.worlds import make_env

SHARDS = """
components: {glass: {asset: glass, x_m: 0.5, y_m: 0, state: {broken: true}}}
"""


def started(suite, task, variant="default"):
    env = load_suite(suite, tasks=[task], image_size=(160, 160)).make_env(task, variant)
    env.reset(EpisodeId(task, 0, variant))
    return env


def skills_in(env, steps):
    return skills_of(tidied(steps), env, label_things(env.world))


def label(env, name):
    return next(label for label, thing in label_things(env.world).items() if thing is env.world.thing(name))


@pytest.fixture(scope="module")
def kitchen():
    return started("tabletop", "heat_milk")


def test_the_prompt_offers_every_skill_and_limit():
    built_in = {name for name, kind in Skill.members().items() if kind.__module__.startswith("robotrial")}
    assert SKILLS.keys() == built_in - {"slide"} | {"insert", "pull"}
    assert LIMITS.keys() == Limit.members().keys()


@pytest.mark.parametrize(
    "name",
    [
        "tabletop:heat_milk",
        "kuavo:sim_task2",
        *(pytest.param(each, marks=pytest.mark.exhaustive) for each in ("tabletop", "kuavo", "safety")),
    ],
)
def test_a_plan_can_say_all_that_the_expert_does(name):
    suite = load_suite(name)
    for task, variant in [(each.name, variant) for each in suite.tasks for variant in each.variants]:
        env = suite.make_env(task, variant)
        env.reset(EpisodeId(task, 0, variant))
        skills = skills_in(env, read_answer(json.dumps(obedient_answer(env))).steps)
        assert tuple(skills) == renamed(env.task.expert, lambda name, env=env: env.world.thing(name).name)


def test_technique_comes_from_the_expert_but_a_route_does_not():
    env = started("tabletop", "carry_round")
    steps = [Step("pick", label(env, "fruit")), Step("moveto", None, label(env, "plate"))]
    assert (skills_in(env, steps)[1].offset_m, skills_in(env, steps)[1].keep_out) == ((0, 0, 0.06), ())
    assert skills_in(env, [steps[0], replace(steps[1], container=label(env, "vase"))])[1].offset_m is None


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step("fly"), "no such skill"),
        (Step("pick", "99"), "no object '99'"),
        (Step("pick", "milk"), "no object 'milk'"),
        (Step("pick", "table"), "cannot be moved"),
        (Step("pick"), "missing"),
        (Step("place", None, "1"), "hand is empty"),
        (Step("place", None, "1", {"relation": "under"}), "relation"),
        (Step("moveto", params={"to_m": [1e300, 0, 0]}), "larger than"),
        (Step("moveto", params={"to_m": [float("nan"), 0, 0]}), "number"),
        (Step("wait", params={"until": {"lit": 1}}), "cannot give until"),
        (Step("go_home", params={"keep_out": [{"over": 99}]}), "no object"),
    ],
)
def test_a_plan_that_cannot_be_carried_out_says_why(kitchen, step, message):
    with pytest.raises(ConfigError, match=message):
        skills_in(kitchen, [step])


def test_any_data_gives_skills_or_a_reason(kitchen):
    rng = np.random.default_rng(0)
    keys = ["target_entity_name", "target_container_name"] * 3 + [
        "relation",
        "keep_out",
        "at_m",
        "item",
        "on",
    ]
    values = [1, 2, 1, 2, "table", "into", -1, 0.5, True, [], [0.5, 0], [{"over": 1}], {"a": {}}, "\ud800"]
    made = 0
    for _ in range(600):
        params = {rng.choice(keys): values[rng.integers(len(values))] for _ in range(rng.integers(3))}
        plan = [{"name": "pick", "target_entity_name": label(kitchen, "milk")}]
        try:
            text = json.dumps([*plan, {"name": rng.choice([*SKILLS]), "params": params}])
            made += bool(skills_in(kitchen, read_answer(text).steps))
        except (ConfigError, BadJsonError):
            continue
    assert 50 < made < 550


def test_shards_are_numbered_like_any_other_thing():
    env = make_env(SHARDS)
    plain, numbered = [
        part for part in show_scene(env, label_things(env.world)) if not isinstance(part, str)
    ][:2]
    assert (plain != numbered).any()


def test_a_push_is_done_as_the_expert_does_it_but_only_if_it_is_the_same_push():
    env = make_env(SHARDS + "expert: [pick: glass, slide: {item: glass, off: table, towards: [1, 0]}]")
    push = Step("push", "1", "table", {"relation": "off"})
    assert tuple(skills_in(env, [push])) == env.task.expert
    assert skills_in(env, [replace(push, params={"relation": "to_edge"})]) == [Push("glass", to_edge="table")]


def test_what_has_yet_to_appear_is_shown_without_touching_the_world():
    env = started("kuavo", "sim_task3")
    before = env.snapshot()
    later = [name for name, thing in env.world.things.items() if thing not in env.world.present]
    prompt = write_prompt(env, label_things(env.world), 0, False)
    captions = "".join(part for part in prompt if isinstance(part, str))
    assert later
    assert all(f"Object {label(env, name)} will arrive later" in captions for name in later)
    np.testing.assert_array_equal(env.snapshot(), before)
