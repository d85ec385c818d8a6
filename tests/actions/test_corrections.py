"""The steps that mend a policy's conventions, and writing a preset that has them."""

from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.preset_writer import preset_text
from robotrial.actions.presets import Preset, get_preset, preset_names
from robotrial.actions.rotations import difference, from_quaternion, to_quaternion
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation, Reply
from tests.actions.helpers import write_run

TARGETS = """
format: 1
extends: openpi-libero
schedule: {rows: 1}
policy:
  action:
    names: [eef_x_m, eef_y_m, eef_z_m, eef_qx, eef_qy, eef_qz, eef_qw, gripper]
    mode: absolute
    units: m
    rotation: quat_xyzw
relative:
  state: [eef_x_m, eef_y_m, eef_z_m, eef_rx_rad, eef_ry_rad, eef_rz_rad]
  unit: [0.05, 0.05, 0.05, 0.5, 0.5, 0.5]
"""


@pytest.fixture
def load(tmp_path):
    def read(text):
        (tmp_path / "my.yaml").write_text(text, "utf-8")
        return get_preset(tmp_path / "my.yaml")

    return read


def matrix(turn_rad):
    rows = from_quaternion(to_quaternion(turn_rad, "axis_angle"), "6d_rows").reshape(2, 3)
    return np.array([*rows, np.cross(*rows)])


def test_cameras_trade_pictures_and_depth_but_keep_their_names():
    spec = replace(LIBERO_SPEC, depth_cameras=LIBERO_SPEC.cameras)
    front, wrist = spec.cameras
    preset = Preset("mine", spec, camera_order=(wrist, front), color_order="bgr")
    images = {front: np.full((2, 2, 3), [1, 2, 3], np.uint8), wrist: np.full((2, 2, 3), [4, 5, 6], np.uint8)}
    depths = {front: np.zeros((2, 2)), wrist: np.ones((2, 2))}
    shown = resolve_conventions(spec, preset=preset).prepare(Observation(images, "", None, depths))
    assert [(name, image[0, 0].tolist()) for name, image in shown.images.items()] == [
        (front, [6, 5, 4]),
        (wrist, [3, 2, 1]),
    ]
    assert shown.depth_m[front].all()


def test_only_a_preset_that_overrules_may_contradict_the_policy_or_its_training(tmp_path):
    turned = Preset("my.yaml", replace(LIBERO_SPEC, image_orientation="turned"))
    with pytest.raises(ConfigError, match="overrule: true"):
        resolve_conventions(LIBERO_SPEC, preset=turned, policy=LIBERO_SPEC)
    overruling = replace(turned, overrule=True, normalization=replace(turned.normalization, mode="q99"))
    settled = resolve_conventions(
        LIBERO_SPEC, preset=overruling, policy=LIBERO_SPEC, checkpoint=write_run(tmp_path)
    )
    assert "overrules" in settled.describe()["preset"]
    assert (settled.spec.image_orientation, settled.action_normalizer.normalization.mode) == ("turned", "q99")


def test_a_difference_turns_the_start_into_the_end_by_the_short_way():
    for start, end in np.random.default_rng(0).uniform(-3, 3, (50, 2, 3)):
        turn_rad = difference(start, end, "axis_angle")
        assert np.linalg.norm(turn_rad) <= np.pi + 1e-9
        np.testing.assert_allclose(matrix(turn_rad) @ matrix(start), matrix(end), atol=1e-9)


@pytest.mark.parametrize("kind", ["player", "realtime_player"])
def test_a_target_is_played_as_the_change_from_the_present_state(load, kind):
    player = getattr(resolve_conventions(LIBERO_SPEC, preset=load(TARGETS)), kind)()
    state = np.array([0.1, 0.2, 0.3, np.pi, 0, 0, 0, 0])  # The hand points down.
    quarter_about_z = [np.sqrt(0.5), np.sqrt(0.5), 0, 0]
    player.ask()
    player.accept(Reply(np.array([[0.15, 0.2, 0.275, *quarter_about_z, 1]])), state)
    assert player.needs_state
    np.testing.assert_allclose(player.next_action(state), [1, 0, -0.5, 0, 0, np.pi, 1], atol=1e-9)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5, 0.5, 0.5]", "0.5]", "a number above 0 for each"),
        ("state: [eef_x_m", "state: [tool_x_m", "state has no tool_x_m"),
        ("mode: absolute", "mode: delta", "action.mode"),
        ("relative:", "camera_order: [agentview]\nrelative:", "once each"),
    ],
)
def test_steps_that_do_not_fit_are_refused(load, old, new, message):
    with pytest.raises(ConfigError, match=message):
        resolve_conventions(LIBERO_SPEC, preset=load(TARGETS.replace(old, new)))


def test_every_preset_reads_back_as_it_was_written(load, tmp_path):
    (tmp_path / "limit.py").write_text(
        "class Limit:\n    def __init__(self, gain, name): ...\n    def step(self, action, state): ...\n",
        "utf-8",
    )
    controlled = (
        "format: 1\nextends: starvla-libero\npolicy: {state: [], image_size: null}\ncontroller:\n"
        "  {source: 'limit.py:Limit', options: {gain: 1.0e-9, name: '12'},\n"
        "   takes: {grippers: {gripper: null}}}"
    )
    for preset in (*map(get_preset, preset_names()), load(TARGETS), load(controlled)):
        assert load(preset_text(preset)) == replace(preset, name="my.yaml")


def test_a_comment_cannot_become_a_field(load):
    preset = get_preset("openpi-libero")
    assert load(preset_text(preset, ["a\ncrop: 0.5", "b\u2028crop: 0.5\x00"])).crop == 1
