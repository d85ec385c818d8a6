"""The doctor as a user meets it, with the demo policy in the built-in world."""

from dataclasses import dataclass, replace

import pytest

import robotrial
from bench.broken_demo import Quirky, write_statistics
from bench.doctor import CASES, run_case
from robotrial.actions.preset_writer import preset_text
from robotrial.actions.presets import Preset, get_preset
from robotrial.core.errors import ConfigError
from robotrial.diagnosis.suspects import COLOUR, FLIP, GRIPPER
from robotrial.sim.robots.specs import FRANKA_SPEC
from robotrial.sim.suite import WorldSuite
from tests import commands
from tests.actions.helpers import write_run


class Remembering(Quirky):
    def reset(self):
        """Having this gives it state, so one instance plays one episode at a time."""


class Robot:
    is_judged = False

    def _moves(self, *arguments):
        raise AssertionError("The robot was touched.")

    instruction = ""
    reset = observe = step = close = watch = was_paused = hold = log = frames = _moves


@dataclass(frozen=True, eq=False)
class RobotSuite(WorldSuite):
    def make_env(self, task):
        return Robot()


def test_a_run_at_zero_leads_to_a_preset_that_restores_a_server_whose_spec_is_wrong(tmp_path):
    (tmp_path / "doctor.yaml").write_text("mine", "utf-8")
    with commands.served("bench.broken_demo:Inverted") as (_, url):
        scoring = ["eval", "pick_place", "--policy", url, "--episodes=3", "--videos=none", "--workers=1"]
        broken = commands.run(*scoring, "--out=broken", cwd=tmp_path).stdout
        command = next(line for line in broken.splitlines() if "robotrial doctor" in line).split()
        told = commands.run(*command[1:], "--workers=1", cwd=tmp_path)
        assert told.returncode == 0, told.stderr
        assert "Found: gripper sign: it opens with 1 and closes with -1." in told.stdout
        assert "as if the sign were wrong" in told.stdout
        assert told.stdout.count("it reacts to") == 4
        assert told.stdout.rstrip().endswith("doctor-2.yaml")
        mended = commands.run(*scoring, "--out=mended", "--preset=doctor-2.yaml", cwd=tmp_path).stdout
    assert "(3 of 3" in mended
    assert (tmp_path / "doctor.yaml").read_text("utf-8") == "mine"
    assert "fresh starts" in (tmp_path / "doctor-2.yaml").read_text("utf-8")


def test_a_sound_policy_is_left_alone(tmp_path):
    found = robotrial.doctor("pick_place", "demo", tmp_path / "doctor.yaml", workers=1)
    assert (found.verdict, found.faults, len(found.attempts)) == ("sound", {}, 1)
    assert not [check for check in found.checks if check.is_worrying]
    assert not [*tmp_path.iterdir()]


def test_where_eval_asks_for_a_key_and_a_mode_it_starts_from_a_guess_and_says_so(tmp_path):
    options = {"checkpoint": write_statistics(tmp_path), "max_steps": 1, "max_episodes": 1, "workers": 1}
    found = robotrial.doctor("pick_place", Quirky("mean_std", declares=True), tmp_path / "a.yaml", **options)
    assert "the guess --unnorm-key=bridge --norm-mode=min_max" in found.conclusion


def test_what_may_be_a_robot_is_never_touched(tmp_path):
    suite = RobotSuite("robot", robotrial.load_suite("pick_place").definitions)
    with pytest.raises(ConfigError, match="may be a robot"):
        robotrial.doctor(suite, "idle", tmp_path / "doctor.yaml", workers=1)


@pytest.mark.parametrize(
    ("out", "message"), [("runs/mine", "End it in .yaml"), (f"{__file__}/a.yaml", "nothing can")]
)
def test_a_place_for_the_preset_is_checked_first(out, message):
    with pytest.raises(ConfigError, match=message):
        robotrial.doctor("pick_place", "demo", out)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "name", ["swapped", "mode", "key", "absolute", "quaternion", "turned+gripper", "unsaid"]
)
def test_each_fault_is_named_and_mended(tmp_path, name):
    found, _, _, restored = run_case(name, tmp_path, episodes=10)
    assert set(found.faults) == CASES[name][3]
    assert restored >= 8


@pytest.mark.exhaustive
def test_a_wrong_preset_is_mended_for_a_model_that_samples_and_has_state(tmp_path):
    wrong = Preset("", replace(FRANKA_SPEC, image_size=(96, 96)), color_order="bgr", redraw=True)
    (tmp_path / "wrong.yaml").write_text(preset_text(wrong), "utf-8")
    policy = Remembering(noise=0.03)
    found = robotrial.doctor("pick_place", policy, tmp_path / "doctor.yaml", preset=tmp_path / "wrong.yaml")
    assert found.faults == {COLOUR: "it expects RGB"}
    assert get_preset(found.preset).color_order == "rgb"
    assert sum("when asked again" in check.words for check in found.checks) == 4


@pytest.mark.exhaustive
def test_it_says_when_it_finds_nothing_and_when_it_cannot_tell(tmp_path):
    options = {"out": tmp_path / "doctor.yaml", "max_steps": 30}
    blind = robotrial.doctor("pick_place", Quirky("blind", declares=True), **options)
    assert blind.verdict == "nothing found"
    assert sum("ignores camera" in check.words for check in blind.checks) == 2
    tried = {topic for attempt in blind.attempts for topic in attempt.changes}
    assert (GRIPPER in tried, FLIP in tried) == (True, False)
    hurried = robotrial.doctor("pick_place", Quirky("turned", declares=True), max_episodes=1, **options)
    assert (hurried.verdict, "--max-episodes" in hurried.conclusion) == ("cannot tell", True)
    assert not [*tmp_path.iterdir()]


@pytest.mark.libero
@pytest.mark.exhaustive
def test_on_libero_every_kind_of_change_is_played_and_graded(tmp_path):
    options = {"checkpoint": write_run(tmp_path, keys=("franka", "other")), "unnorm_key": "franka"}
    found = robotrial.doctor(
        "libero_object:0",
        "tests.cli.test_eval:Normalized",
        tmp_path / "doctor.yaml",
        max_steps=16,
        max_episodes=11,
        workers=1,
        **options,
    )
    assert "expert succeeds in 2 of 2" in " ".join(check.words for check in found.checks)
    assert len({topic for attempt in found.attempts for topic in attempt.changes}) == 7
    assert any(0 < attempt.merit < 1 for attempt in found.attempts)
    assert found.preset is None
