import json
import pickle
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from PIL import Image

from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.images import ImageTransform
from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Observation, Reply
from robotrial.core.spec import Gripper
from tests.actions.helpers import play, write_openpi, write_run

RAW_FRAMES = np.random.default_rng(0).integers(0, 256, (2, 256, 256, 3), np.uint8)
"""As robosuite gives them: upside down."""
OBSERVATION = Observation(
    dict(zip(LIBERO_SPEC.cameras, RAW_FRAMES[:, ::-1], strict=True)),
    "pick",
    np.arange(8.0),
    stream="s",
    step=3,
)
OLD_STARVLA = {"dialect": "starvla", "greeting": {"env": "simpler_env"}}
OPENPI = {"dialect": "openpi", "greeting": {}}
NORMALIZED = Reply(normalized_actions=np.array([[0, 1, -1, 2, 0, 0, 0.5]], np.float32))


def resolve(**options):
    return resolve_conventions(LIBERO_SPEC, **options)


def starvla3(**changes):
    greeting = {
        "action_chunk_size": 4,
        "available_unnorm_keys": ["franka"],
        "default_unnorm_key": "franka",
        "training_data_mix": "libero_all",
        "training_obs_image_size": [224, 224],
    }
    return {"dialect": "starvla-3", "greeting": greeting | changes}


def mix(name):
    return f"datasets: {{vla_data: {{data_mix: {name}}}}}"


def first_action(conventions, reply):
    player = conventions.player()
    player.accept(reply, OBSERVATION.state)
    return player.next_action()


def with_action(**changes):
    return replace(LIBERO_SPEC, action=replace(LIBERO_SPEC.action, **changes))


@pytest.mark.parametrize(
    ("options", "state"),
    [
        ({"preset": "starvla-libero", **starvla3()}, None),
        ({"preset": "openpi-libero", **OPENPI}, list(range(8))),
    ],
)
def test_policies_are_shown_what_their_own_clients_send(options, state):
    shown = resolve(**options).prepare(OBSERVATION)
    assert tuple(shown.images) == LIBERO_SPEC.cameras
    for image, raw in zip(shown.images.values(), RAW_FRAMES, strict=True):
        assert np.array_equal(image, Image.fromarray(raw[::-1, ::-1]).resize((224, 224), Image.BILINEAR))
    assert (None if shown.state is None else shown.state.tolist()) == state
    assert (shown.instruction, shown.stream, shown.step) == ("pick", "s", 3)


@pytest.mark.parametrize("dialect", ["starvla", "starvla-1", "starvla-2"])
def test_old_starvla_servers_get_area_resizing_and_the_clients_rule(tmp_path, dialect):
    conventions = resolve(dialect=dialect, greeting={"env": "simpler_env"}, checkpoint=write_run(tmp_path))
    expected = ImageTransform(size=(224, 224), method="area")(RAW_FRAMES[0, ::-1, ::-1])
    assert np.array_equal(conventions.prepare(OBSERVATION).images["agentview"], expected)
    np.testing.assert_allclose(first_action(conventions, NORMALIZED), [-0.2, 0.4, -0.8, 0.4, -0.2, -0.2, -1])
    assert "starvla-libero (from data_mix 'libero_all'" in conventions.describe()["preset"]


def test_generation_3_needs_no_preset_and_plays_the_rows_it_announces():
    conventions = resolve(**starvla3(action_chunk_size=np.int64(4)))
    chunk = np.full((6, 7), 3.0)
    chunk[:, 6] = [1, 0.5, 0, 0.6, 0, 0]
    actions, asked_at = play(conventions.player(), [chunk, chunk], 5)
    assert (actions[:, 0].tolist(), actions[:, 6].tolist(), asked_at) == ([3] * 5, [-1, 1, 1, -1, -1], [0, 4])
    assert conventions.unnorm_key == "franka"
    assert all("greeting" in conventions.describe()[topic] for topic in ("preset", "chunks"))


def test_openpi_plays_five_rows_unchanged():
    chunks = np.random.default_rng(1).normal(size=(2, 10, 7))
    actions, _ = play(resolve(preset="openpi-libero", **OPENPI).player(), chunks, 10)
    assert np.array_equal(actions, chunks[:, :5].reshape(10, 7))


def test_actions_are_never_unnormalised_again(tmp_path):
    conventions = resolve(checkpoint=write_run(tmp_path), **starvla3())
    for reply in (Reply(np.ones((1, 7))), replace(NORMALIZED, actions=np.ones((1, 7)))):
        assert first_action(conventions, reply).tolist() == [1] * 6 + [-1]
    assert conventions.describe()["actions"] == "the policy's `actions` are not rescaled"


def test_the_mode_in_a_users_preset_is_not_overruled_by_the_data_mix(tmp_path):
    preset = tmp_path / "early.yaml"
    preset.write_text("format: 1\nextends: starvla-libero\nnormalization: {mode: q99}", "utf-8")
    options = {"preset": preset, "checkpoint": write_run(tmp_path), **OLD_STARVLA}
    with pytest.raises(ConfigError, match=r"early.yaml has normalization.mode q99.*'libero_all'.*min_max"):
        resolve(**options)
    assert first_action(resolve(norm_mode="q99", **options), NORMALIZED)[1] == pytest.approx(0.2)


@pytest.mark.parametrize("options", [{}, {"preset": "starvla-libero"}, {"policy": LIBERO_SPEC}, starvla3()])
def test_normalised_actions_are_never_played_raw(options):
    with pytest.raises(ConfigError, match="--checkpoint"):
        first_action(resolve(**options), NORMALIZED)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_clipping_and_thresholds_hide_no_bad_value(tmp_path, value):
    reply = Reply(normalized_actions=np.array([[0] * 6 + [value]]))
    with pytest.raises(PolicyError, match="at gripper"):
        first_action(resolve(checkpoint=write_run(tmp_path)), reply)


@pytest.mark.parametrize(
    ("data_mix", "options", "top", "origin"),
    [
        ("libero_all", {}, 0.4, "data_mix"),
        ("libero_all", {"policy": LIBERO_SPEC}, 0.4, "data_mix"),
        ("libero_all", {"norm_mode": "Q99"}, 0.2, "--norm-mode"),
        ("mine", {"preset": "starvla-libero"}, 0.4, "the preset"),
        ("mine", {"policy": LIBERO_SPEC, "norm_mode": "quantile"}, 0.2, "--norm-mode"),
        ("bridge", {"policy": LIBERO_SPEC}, 0.2, "data_mix"),
    ],
)
def test_the_mode_and_its_origin(tmp_path, data_mix, options, top, origin):
    conventions = resolve(checkpoint=write_run(tmp_path, mix(data_mix)), **options)
    assert first_action(conventions, NORMALIZED)[1] == pytest.approx(top)
    assert f"(from {origin}" in conventions.describe()["actions"]


def test_starvlas_openpi_mix_has_a_normalised_state_and_padded_actions(tmp_path):
    conventions = resolve(checkpoint=write_run(tmp_path, mix("openpi_libero_all")))
    np.testing.assert_allclose(conventions.prepare(OBSERVATION).state, np.arange(8) / 4 - 1, atol=1e-6)
    action = first_action(conventions, Reply(normalized_actions=np.full((10, 32), 0.2)))
    np.testing.assert_allclose(action, [-0.04] * 6 + [-1], atol=1e-5)


def test_a_local_openpi_model_needs_its_mode(tmp_path):
    options = {"preset": "openpi-libero", "checkpoint": write_openpi(tmp_path)}
    with pytest.raises(ConfigError, match="--norm-mode with one of: min_max, q99, mean_std"):
        resolve(**options)
    action = first_action(
        resolve(norm_mode="mean_std", **options), Reply(normalized_actions=np.ones((5, 32)))
    )
    np.testing.assert_allclose(action, [0.400001] * 6 + [1.000001])
    assert resolve(**options, **OPENPI).settings() == resolve(preset="openpi-libero", **OPENPI).settings()


def test_a_class_that_declares_nothing_is_left_alone_and_told_so():
    conventions = resolve()
    shown = conventions.prepare(OBSERVATION)
    assert np.array_equal(shown.images["agentview"], OBSERVATION.images["agentview"])
    assert np.array_equal(shown.state, OBSERVATION.state)
    assert first_action(conventions, Reply(np.full((1, 7), 0.3))).tolist() == [0.3] * 7
    assert "played as they are" in conventions.describe()["preset"]


def test_convertible_differences_are_converted():
    spec = replace(
        with_action(names=LIBERO_SPEC.action.names[::-1], grippers=[Gripper(0, open=10, closed=0)]),
        cameras=LIBERO_SPEC.cameras[::-1],
        image_orientation="upside_down",
        state=("finger_left_m", "eef_y_m"),
    )
    conventions = resolve(policy=spec, dialect="robotrial", greeting={})
    shown = conventions.prepare(OBSERVATION)
    assert np.array_equal(list(shown.images.values()), RAW_FRAMES[::-1])
    assert shown.state.tolist() == [6, 1]
    assert first_action(conventions, Reply(np.array([[10, 6, 5, 4, 3, 2, 1]]))).tolist() == [
        1,
        2,
        3,
        4,
        5,
        6,
        -1,
    ]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (replace(LIBERO_SPEC, cameras=["side"]), "cameras: .*side.*agentview"),
        (replace(LIBERO_SPEC, state=["joint"]), "state: .*joint.*eef_x_m"),
        (with_action(names=list("abcdefg")), "action.names: .*'a'.*'dx'"),
        (with_action(mode="absolute"), "action.mode: .*absolute.*delta"),
        (with_action(units="m"), "action.units: .*'m'.*fraction"),
        (with_action(rotation="euler_xyz"), "action.rotation: .*euler_xyz.*axis_angle"),
        (with_action(control_hz=5), "action.control_hz: .*5.*20"),
        (with_action(grippers=()), r"action.grippers: .*\(\).*gripper"),
    ],
)
def test_other_differences_are_refused_with_both_values(spec, message):
    with pytest.raises(ConfigError, match=message):
        resolve(policy=spec)


def test_all_mismatches_come_at_once():
    env = replace(with_action(control_hz=10), cameras=["side"])
    with pytest.raises(ConfigError, match=r"(?s)cameras:.*control_hz:.*image_size:.*server:.*training data:"):
        resolve_conventions(env, preset="openpi-libero", **starvla3(training_obs_image_size=[4, 6]))


def test_a_blind_policy_draws_nothing_unless_a_preset_asks():
    blind = replace(LIBERO_SPEC, cameras=())
    assert resolve(policy=blind).prepare(OBSERVATION).images == {}
    assert resolve(policy=blind, preset="openpi-libero").spec == get_preset("openpi-libero").spec


def test_without_a_preset_the_training_image_size_is_followed():
    conventions = resolve(**starvla3(training_obs_image_size=[128, 160]))
    assert conventions.prepare(OBSERVATION).images["agentview"].shape == (128, 160, 3)


SEVERAL_KEYS = starvla3(available_unnorm_keys=["a", "b"], default_unnorm_key=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (OLD_STARVLA, "--preset with one of: starvla-libero, "),
        (OPENPI, "--preset with one of: openpi-libero; or a YAML"),
        ({"dialect": "robotrial", "greeting": {}}, "--preset with one of"),
        (starvla3(training_data_mix="mine"), "'mine'.*--preset with one of"),
        ({"preset": "starvla-libero", **OLD_STARVLA}, "--checkpoint"),
        (starvla3(training_data_mix="openpi_libero_all"), "normalises the state.*--checkpoint"),
        ({"preset": "starvla-libero", **OPENPI}, "preset is for starvla.*openpi"),
        ({"preset": "starvla-libero", **starvla3(training_data_mix="vla_arena_L0_S")}, "VLA-Arena"),
        (
            {"preset": "starvla-libero", **starvla3(training_data_mix="openpi_libero_all")},
            "starvla-pi05-libero",
        ),
        ({"preset": "starvla-libero", **starvla3(training_obs_image_size=[4, 6])}, r"\(224, 224\).*\(4, 6\)"),
        ({"preset": "starvla-libero", "policy": LIBERO_SPEC}, "(?s)action.grippers.*Leave out --preset"),
        (SEVERAL_KEYS, "--unnorm-key with one of: a, b"),
        ({"unnorm_key": "c", **SEVERAL_KEYS}, "'c'.*one of: a, b"),
        ({"preset": "openpi-libero", "unnorm_key": "a", **OPENPI}, "Leave out --unnorm-key"),
        ({"norm_mode": "q99", **starvla3()}, "--norm-mode applies only"),
        ({"norm_mode": "minmax"}, "Did you mean 'min_max'"),
        (starvla3(action_chunk_size=0), "greeting.*action_chunk_size"),
    ],
)
def test_what_is_bound_to_fail_stops_before_the_first_step(options, message):
    with pytest.raises(ConfigError, match=message):
        resolve(**options)


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        ({"config": None}, {}, "--preset with one of"),
        ({"config": mix("mine")}, {"policy": LIBERO_SPEC}, "--norm-mode with one of"),
        ({"keys": ("a", "b")}, OLD_STARVLA, "--unnorm-key with one of: a, b"),
        ({}, {"norm_mode": "q99", **starvla3()}, "--norm-mode applies only"),
        ({}, {"norm_mode": "q99", **starvla3(), "dialect": "robotrial"}, "--norm-mode applies only"),
        ({"keys": ("renamed",)}, starvla3(), "'franka'.*checkpoint.*renamed"),
        ({"config": mix("libero_goal")}, starvla3(), "'libero_all'.*'libero_goal'"),
        ({"config": mix("openpi_libero_all") + "\nframework: {name: PI0}"}, {}, "no preset is known"),
    ],
)
def test_a_checkpoint_that_does_not_settle_it_stops(tmp_path, run, options, message):
    with pytest.raises(ConfigError, match=message):
        resolve(checkpoint=write_run(tmp_path, **run), **options)


def test_settings_follow_what_changes_results_and_nothing_else(tmp_path):
    def settings(folder, options=OLD_STARVLA, **changes):
        return resolve(checkpoint=write_run(tmp_path / folder, **changes), **options).settings()

    first = settings("first")
    assert json.loads(json.dumps(first)) == first == settings("moved")
    assert first == settings("first", {"dialect": "starvla-1", "preset": "starvla-libero"})
    assert first != settings("retrained", max=[0.5] * 7)
    assert first != settings("first", {"norm_mode": "q99", **OLD_STARVLA})
    assert first != settings("first", starvla3())


def test_conventions_reach_a_worker_without_the_checkpoint(tmp_path):
    conventions = resolve(checkpoint=write_run(tmp_path), **OLD_STARVLA)
    (tmp_path / "dataset_statistics.json").unlink()
    copy = pickle.loads(pickle.dumps(conventions))
    assert copy.describe() == conventions.describe()
    assert np.array_equal(first_action(copy, NORMALIZED), first_action(conventions, NORMALIZED))
    assert copy.player().needs_reply


def test_recorded_generation_3_greetings(recorded_data):
    def greeted(name):
        return {
            "dialect": "starvla-3",
            "greeting": msgspec.msgpack.decode((recorded_data / "wire" / name).read_bytes()),
        }

    conventions = resolve(**greeted("starvla3-00-greeting.msgpack"))
    assert (conventions.unnorm_key, conventions.spec.image_size) == ("franka", (4, 6))
    assert "runs/demo" not in json.dumps(conventions.settings())
    with pytest.raises(ConfigError, match="oxe_bridge, oxe_rt1"):
        resolve(**greeted("starvla3-multikey-00-greeting.msgpack"))
