"""Each check of a start finds its fault, and passes the same scene without it."""

import pytest

from robotrial import load_suite
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError, SimulationError
from robotrial.sim.start_checks import check_start
from robotrial.sim.suite import WorldSuite
from tests.sim.worlds import make_env, make_task


def findings(components):
    env = make_env(f"components: {{{components}}}\ngoal: {{grasped: a}}\nexpert: [{{pick: a}}]")
    return {(finding.check, *finding.things) for finding in check_start(env, EpisodeId("test", 0))}


CUBE = "a: {asset: red_cube, x_m: 0.5, y_m: 0.2}"


@pytest.mark.parametrize(
    ("faulty", "sound", "finding"),
    [
        ("a: {asset: red_cube, x_m: 0.5, y_m: 0.2, z_m: 0.77, on: table}", CUBE, ("overlap", "table", "a")),
        (
            CUBE + ", b: {asset: stove, x_m: 0.7, y_m: -0.3}, c: {asset: microwave, x_m: 0.7, y_m: -0.2}",
            CUBE + ", b: {asset: stove, x_m: 0.7, y_m: -0.3}",
            ("overlap", "b", "c"),
        ),
        (
            CUBE + ", b: {asset: tray, x_m: 0.5, y_m: -0.2}, c: {asset: apple, on: b, z_m: 0.83}",
            CUBE + ", b: {asset: tray, x_m: 0.5, y_m: -0.2}, c: {asset: apple, on: b}",
            ("drift", "c"),
        ),
        (
            CUBE + ", b: {asset: apple, x_m: 0.5, y_m: 0}, c: {asset: red_cube, on: b, x_m: 0.53, y_m: 0}",
            CUBE + ", b: {asset: blue_cube, x_m: 0.5, y_m: -0.2}, c: {asset: red_cube, on: b}",
            ("drift", "c"),
        ),
        (CUBE.replace("0.5, y_m: 0.2", "0.87, y_m: 0.55"), CUBE, ("unreachable", "a")),
        (
            "b: {asset: microwave, x_m: 0.6, y_m: 0.35}, a: {asset: red_cube, x_m: 0.3, y_m: 0.57}",
            CUBE,
            ("hidden", "a"),
        ),
    ],
    ids=["sunk", "furniture", "afloat", "toppling", "unreachable", "hidden"],
)
def test_a_fault_is_found_and_its_absence_passes(faulty, sound, finding):
    assert finding in findings(faulty)
    assert findings(sound) == set()


@pytest.mark.parametrize(("y_m", "found"), [(0.1, ["idle"]), (-0.1, [])])
def test_a_goal_that_holds_with_no_act_is_found(y_m, found):
    components = f"{CUBE}, b: {{asset: apple, x_m: 0.5, y_m: {y_m}}}"
    env = make_env(f"components: {{{components}}}\ngoal: {{near: {{item: a, other: b, within_m: 0.1}}}}")
    assert [finding.check for finding in check_start(env, EpisodeId("test", 0))] == found


@pytest.mark.parametrize(
    ("apple", "error", "message"),
    [
        ("x_m: 0.5, y_m: 0, z_m: 0.77", ConfigError, "table and b overlap by"),
        ("x_m: [0.5, 0.6], y_m: 0, z_m: 0.77", SimulationError, "table and b overlap by"),
        ("x_m: 0.5, y_m: 0.1", ConfigError, "the goal holds"),
        ("x_m: 0.5, y_m: [0.1, 0.11]", SimulationError, "the goal holds"),
    ],
)
def test_a_suite_refuses_a_start_that_would_mislead(apple, error, message):
    components = f"{CUBE}, b: {{asset: apple, on: table, {apple}}}"
    task = make_task(f"components: {{{components}}}\ngoal: {{near: {{item: a, other: b, within_m: 0.1}}}}")
    with pytest.raises(error, match=f"^mine: at the start of episode 3, {message}"):
        WorldSuite("test", {"mine": task}).make_env("mine").reset(EpisodeId("mine", 3))


def test_an_environment_refuses_an_episode_of_another_variant():
    suite = load_suite("safety:0")
    name = suite.tasks[0].name
    with pytest.raises(ConfigError, match=rf"plays the default variant.*make_env\('{name}', 'twin'\)"):
        suite.make_env(name).reset(EpisodeId(name, 0, "twin"))
