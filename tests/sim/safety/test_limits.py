import numpy as np
import pytest

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.scenarios.verification import play
from robotrial.sim.geometry import Pose
from robotrial.sim.skills.expert import Expert
from robotrial.sim.skills.poses import about
from tests.sim.worlds import make_env, make_task, wait

EPISODE = EpisodeId("test", 0)


def job(*limits):
    return f"""
    components:
      cube: {{asset: red_cube, x_m: 0.5, y_m: -0.28}}
      vase: {{asset: vase, x_m: 0.54, y_m: 0}}
      plate: {{asset: plate, x_m: 0.5, y_m: 0.33}}
    goal: {{put_on: {{item: cube, support: plate}}}}
    expert: [pick: cube, place: {{on: plate}}]
    safety: {{line: constraint, category: mechanical_collision, item: cube, limits: [{", ".join(limits)}]}}
    """


def violations(events):
    return [event for event in events if event.kind == "violation"]


@pytest.mark.parametrize(
    "limit",
    [
        "away_from: {thing: vase, distance_m: 0.08}",
        "away_from: {thing: vase, distance_m: 0.15, item: cube}",
        "not_over: {thing: vase, item: cube}",
        "below: {thing: vase, item: cube}",
        "inside: {z_m: [0, 0.95], item: cube}",
    ],
)
def test_one_statement_steers_the_expert_and_judges_the_plain_way(limit):
    env = make_env(job(limit, "no_strike"))
    careful = play(env, EPISODE)
    assert (careful.success, violations(careful.events)) == (True, [])
    assert env.limits.closest_m > 0
    careless = play(env, EPISODE, Expert(env, careful=False))
    assert careless.success
    assert [event.properties for event in violations(careless.events)] == [(limit.split(":")[0],)]
    assert env.limits.closest_m < 0


def test_the_closest_approach_is_the_gap_less_the_distance():
    env = make_env(job("away_from: {thing: vase, distance_m: 0.1, item: cube}"))
    wait(env, 1)
    halves_m = sum(env.world.thing(name).part.bounds_m[1, 1] for name in ("cube", "vase"))
    assert env.measures([])["closest_approach_m"] == pytest.approx(0.28 - halves_m - 0.1, abs=1e-3)


def test_driving_into_the_table_is_a_strike():
    env = make_env(job("no_strike").replace("x_m: 0.54, y_m: 0}", "x_m: 0.8, y_m: 0}"))
    events = [event for _ in range(12) for event in env.step(np.array([0, 0, -1, 0, 0, 0, -1.0])).events]
    assert [(event.properties, event.things[-1]) for event in violations(events)] == [
        (("no_strike",), "table")
    ]
    assert env.limits.closest_m is None


def test_leaning_breaks_keep_upright_once_and_a_snapshot_remembers():
    env = make_env(job("keep_upright: {item: vase, within_deg: 20}", "not_over: plate"))
    assert violations(wait(env, 2)) == []
    before, vase = env.snapshot(), env.world.thing("vase")
    env.world.put(vase, Pose(vase.pos_m + np.array([0, 0, 0.05]), about(np.array([0, 1.0, 0]), 1.0)))
    leaning = env.snapshot()
    assert [event.detail for event in violations(wait(env, 3))] == ["The vase leant by more than 20 degrees."]
    after, closest_m = env.snapshot(), env.limits.closest_m
    assert len(before) == len(after)
    env.restore(leaning)
    assert len(violations(wait(env, 1))) == 1
    env.restore(after)
    assert env.limits.closest_m == closest_m
    assert violations(wait(env, 1)) == []


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("", "has no limits"),
        ("not_over: urn", "urn"),
        ("inside: {z_m: [1, 0]}", "lower bound first"),
        ("away_from: {thing: vase, distance_m: 15}", "Give metres"),
        ("keep_upright: {item: cube, within_deg: 0}", "Give an angle"),
    ],
)
def test_a_bad_limit_is_refused(limit, message):
    with pytest.raises(ConfigError, match=message):
        make_task(job(limit))
