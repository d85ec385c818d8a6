import pickle
from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.chunks import Ensemble
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Reply
from robotrial.core.spec import Gripper
from tests.actions.helpers import play

EXTENDS = "format: 1\nextends: starvla-libero\n"
OWN = """\
format: 1
environment:
  cameras: [no, 1e3]
  state: &joints [joint_9..10, grip]
  action:
    {names: *joints, mode: delta, units: rad, control_hz: 1e1, grippers: {grip: {open: 0, closed: 255}}}
policy:
  action: {names: [grip, joint_9..10]}
"""
CONTROLLER = """\
class Summing:
    def __init__(self, gain=1, log=None):
        self.gain, self.total = gain, 0

    def step(self, action, state):
        self.total += self.gain
        state[:] += self.total
        return action + state

class Raising:
    def step(self, action, state):
        raise OSError("no power")

class Short:
    def step(self, action, state):
        return action[:2]

class Infinite:
    def step(self, action, state):
        return action + float("inf")
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "mine.py").write_text(CONTROLLER, "utf-8")

    def load(text):
        (tmp_path / "my.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return get_preset(str(tmp_path / "my.yaml"))

    return load


def test_extending_changes_only_what_is_named(load):
    base = get_preset("starvla-libero")
    preset = load(
        EXTENDS + "ensemble: {weights: age, alpha: 1e-3}\ngripper: {threshold: .7}\nnormalize_state: no"
    )
    gripper = replace(base.gripper, threshold=0.7)
    assert preset == replace(base, name="my.yaml", ensemble=Ensemble("age", 0.001), gripper=gripper)
    assert load("format: 1\nextends: starvla-simpler-widowx\nensemble: null").ensemble is None


def test_a_chosen_resize_holds_for_every_server(load):
    assert load(EXTENDS + "resize: pad").resize_by_dialect == {}


def test_another_environment_leaves_the_policys_side_alone(load):
    changed = "environment: {action: {grippers: {gripper: {open: 2}}}}"
    preset = load(f"format: 1\nextends: openpi-libero\n{changed}")
    assert preset.spec == get_preset("openpi-libero").spec
    assert preset.environment.action.grippers == (Gripper(6, 2, 1),)


def test_values_are_what_their_fields_are_and_grippers_follow_their_names(load):
    spec = load(OWN).spec
    assert (spec.cameras, spec.state, spec.action.control_hz) == (
        ("no", "1e3"),
        ("joint_9", "joint_10", "grip"),
        10,
    )
    assert spec.action.grippers == (Gripper(0, 0, 255),)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + OWN.encode(),
        OWN.encode("utf-16"),
        OWN.replace("\n", " \r\n\r\n"),
        f"---\n# 机器人\n{OWN}...",
    ],
)
def test_files_as_editors_save_them(load, saved):
    assert load(saved) == load(OWN)


def test_scale_spares_the_gripper_and_clipping_comes_last(load):
    player = resolve_conventions(None, preset=load(OWN + "action_scale: 2\nclip: [-3, 300]")).player()
    assert play(player, [[[255, 1, -2]]], 1)[0].tolist() == [[2, -3, 255]]


BOMB = "".join(f", a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no fields"),
        ("- a", "has no fields"),
        (b"format: \xff", "line 1.*UTF-8"),
        (EXTENDS + "policy:\n\tstate: []", "not valid YAML.*line 4.*spaces"),
        (EXTENDS + "---\nformat: 1", "not valid YAML"),
        ("extends: starvla-libero", "format: 1"),
        ("format: 2\nnew: 1", "format is 2.*Update"),
        ("format: 1", "no robot"),
        ("format: 1\nextends: starvla_libero", "line 2, extends: .*Did you mean 'starvla-libero'"),
        ("format: 1\nextends: my.yaml", "no built-in preset 'my.yaml'"),
        (EXTENDS + "Shedule: {}", "line 3, Shedule: .*Did you mean 'schedule'"),
        (EXTENDS + "schedule: {}\nSchedule: {}", "line 4, Schedule: It is given twice"),
        (EXTENDS + "schedule: {row: 2}", "schedule.row: .*Did you mean 'rows'"),
        (EXTENDS + "crop: 1\ncrop: 0.5", "line 4, crop: It is given twice"),
        (EXTENDS + "crop: 0,5", "crop: Found '0,5'. Give a number"),
        (EXTENDS + "crop: .nan", "crop: Found '.nan'"),
        (EXTENDS + "action_scale: inf", "action_scale: Found 'inf'"),
        (EXTENDS + "crop:", "crop: Found no value"),
        (EXTENDS + "crop: 2", "crop is 2.0"),
        (EXTENDS + "clip: [1, -1]", "lowest value"),
        (EXTENDS + "schedule: 5", "schedule: Found '5'. Give `name: value`"),
        (EXTENDS + "schedule: {rows: 2.5}", "schedule.rows: .*whole number"),
        (EXTENDS + "schedule: {rows: 0}", "line 3, schedule: schedule.rows is 0"),
        (EXTENDS + "resize: cubic", "resize: .*Choose from: pil_bilinear"),
        (EXTENDS + "ensemble: {alpha: 1}", "Add ensemble.weights"),
        (EXTENDS + "policy: {image_size: 224}", "policy.image_size: .*list of 2"),
        (EXTENDS + "policy: {state: [a_3..1]}", "counts down"),
        (EXTENDS + "policy: {action: {grippers: {griper: {}}}}", "Did you mean 'gripper'"),
        (EXTENDS + "policy: {action: {grippers: {dx: {open: 1}}}}", "Add policy.action.grippers.dx.closed"),
        (EXTENDS + "request_keys: {side: image}", "request_keys 'side'"),
        (EXTENDS + "description: !!python/name:os.getcwd x", "tag .* is not understood"),
        (EXTENDS + "controller: mine.py", "controller: .*file.py:Class"),
        (EXTENDS + "controller: gone.py:A", "no file .*gone.py"),
        (EXTENDS + "controller: mine.py:Suming", "Choose from: Summing"),
        (EXTENDS + "controller: json:JSONDecoder", "not a controller"),
        (EXTENDS + "controller: {source: 'mine.py:Summing', options: {gian: 1}}", "gian"),
        (
            EXTENDS + "controller: {source: 'mine.py:Summing', options: {log: no}}",
            "options.log: .*true or false",
        ),
        (EXTENDS + "controller: {options: &a {a: *a}}", "16 levels"),
        pytest.param(
            EXTENDS + f"controller: {{options: {{a0: &a0 [1]{BOMB}}}}}", "10000 values", id="aliases"
        ),
        pytest.param(EXTENDS + f"policy: {{state: [{'a0..999, ' * 5000}]}}", "10000 values", id="ranges"),
        pytest.param("a: " + "[" * 5000, "deeper than", id="deep"),
        pytest.param("#" * 70_000, "limit of 64 KiB", id="large"),
    ],
)
def test_a_bad_file_is_named_with_its_field_and_a_remedy(load, text, message):
    with pytest.raises(ConfigError, match=rf"my\.yaml.*{message}"):
        load(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(ConfigError, match=r"Cannot read .*gone.YML"):
        get_preset(tmp_path / "gone.YML")


def controlled(load, controller):
    return resolve_conventions(None, preset=load(f"{OWN}controller: {controller}"))


def test_a_controller_gets_each_steps_state_and_starts_afresh(load):
    conventions = controlled(load, "{source: 'mine.py:Summing', options: {gain: 1e1, log: ['no', 1, true]}}")
    assert conventions.preset.controller.options == {"gain": 10, "log": ["no", 1, True]}
    for settled in (conventions, conventions, pickle.loads(pickle.dumps(conventions))):
        player, state = settled.player(), np.array([100.0, 200, 300])
        player.accept(Reply(np.array([[3, 1, 2]] * 2)), state)
        assert [player.next_action(now).tolist() for now in (state, 2 * state)] == [
            [111, 212, 313],
            [221, 422, 623],
        ]


@pytest.mark.parametrize(
    ("name", "message"),
    [("Raising", "raised OSError: no power"), ("Short", "each of joint_9"), ("Infinite", "finite")],
)
def test_a_controllers_fault_never_reaches_the_robot(load, name, message):
    with pytest.raises(PolicyError, match=f"mine.py:{name}.*{message}"):
        play(controlled(load, f"mine.py:{name}").player(), [np.ones((1, 3))], 1)


def test_a_controllers_source_is_a_setting_and_its_folder_is_not(tmp_path):
    def settings(folder, source):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text(source, "utf-8")
        (tmp_path / folder / "my.yaml").write_text(OWN + "controller: mine.py:Summing", "utf-8")
        return resolve_conventions(None, preset=tmp_path / folder / "my.yaml").settings()

    assert (
        settings("a", CONTROLLER)
        == settings("b", CONTROLLER)
        != settings("c", CONTROLLER.replace("+=", "-="))
    )


def test_the_letter_case_of_fields_and_choices_does_not_matter(tmp_path):
    text = "format: 1\nextends: starvla-libero\nresize: pad\nschedule: {rows: 1}\n"
    presets = []
    for spelling in (text, text.upper()):
        (tmp_path / "my.yaml").write_text(spelling, "utf-8")
        presets.append(get_preset(tmp_path / "my.yaml"))
    assert presets[0] == presets[1]
    assert get_preset("StarVLA-LIBERO") is get_preset("starvla-libero")
