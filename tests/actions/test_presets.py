"""What each built-in preset does, against values worked out from the benchmark's own client."""

import numpy as np
import pytest

from robotrial.actions.checkpoint import Training, read_checkpoint
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.images import ImageTransform
from robotrial.actions.mixtures import _MIXTURES, find_mixture
from robotrial.actions.presets import get_preset, preset_names
from robotrial.cli.list import list_
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from tests.actions.helpers import play, write_run

FRAME = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)


def settled(name=None, **options):
    return resolve_conventions(None, preset=name, **options)


def shown(conventions, frame=FRAME):
    env = conventions.env
    return conventions.prepare(
        Observation(dict.fromkeys(env.cameras, frame), "", np.arange(len(env.state)) / 10)
    )


def starvla3(data_mix, *keys):
    greeting = {"action_chunk_size": 16, "training_data_mix": data_mix, "available_unnorm_keys": keys}
    return {"dialect": "starvla-3", "greeting": greeting}


@pytest.mark.parametrize(
    ("name", "cameras", "turned", "resize", "state", "width", "rows"),
    [
        ("starvla-libero", 2, True, "pil_bilinear", 0, 7, 16),
        ("starvla-libero-plus", 2, True, "area", 0, 7, 16),
        ("starvla-vla-arena", 2, True, "area", 0, 7, 16),
        ("openpi-libero", 2, True, "pad", 8, 7, 5),
        ("vla-eval-libero", 2, True, None, 8, 7, 16),
        ("starvla-simpler-widowx", 1, False, "area", 0, 7, 1),
        ("starvla-simpler-google", 1, False, "area", 0, 7, 1),
        ("starvla-robocasa-tabletop", 1, False, "area", 58, 29, 12),
        ("starvla-robocasa365", 1, False, "area", 32, 12, 8),
        ("starvla-robotwin", 3, False, "area", 0, 14, 16),
        ("starvla-domino", 3, False, "area", 0, 14, 16),
        ("starvla-calvin", 2, False, "pad", 0, 7, 16),
        ("starvla-behavior", 3, False, "area", 0, 23, 2),
    ],
)
def test_what_is_sent_and_played(name, cameras, turned, resize, state, width, rows):
    conventions = settled(name)
    seen, expected = shown(conventions), FRAME[::-1, ::-1] if turned else FRAME
    if resize:
        expected = ImageTransform(size=(224, 224), method=resize)(expected)
    assert np.array_equal(list(seen.images.values()), [expected] * cameras)
    assert (0 if seen.state is None else len(seen.state)) == state
    actions, asked_at = play(conventions.player(), np.ones((20, 16, width)), 17)
    assert (actions.shape[1], asked_at[1]) == (width, rows)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("starvla-calvin", [-1, 0, 0.01, 1], [-1, -1, 1, 1]),
        ("vla-eval-libero", [-1, -0.01, 0, 1], [-1, -1, 1, 1]),
        ("starvla-metaworld", [-3, 0.2, 3], [-1, 0.2, 1]),
        ("starvla-robotwin", [0, 0.3, 1], [0, 0.3, 1]),
    ],
)
def test_grippers(name, values, expected):
    conventions = settled(name)
    chunk = np.tile(np.array(values)[:, None], len(conventions.spec.action.names))
    assert play(conventions.player(), [chunk], len(values))[0][:, -1].tolist() == expected


@pytest.mark.libero  # Which brings OpenCV.
@pytest.mark.parametrize("shape", [(480, 480), (672, 672), (101, 333)])
@pytest.mark.opengl  # The extra's OpenCV links libGL.
def test_meta_world_pictures_are_opencvs_bytes(shape):
    import cv2

    frame = np.random.default_rng(1).integers(0, 256, (*shape, 3), np.uint8)
    height, width = (round(side * 2 / 3) for side in shape)
    top, left = (shape[0] - height) // 2, (shape[1] - width) // 2
    middle = cv2.rotate(frame, cv2.ROTATE_180)[top : top + height, left : left + width].copy()
    expected = cv2.resize(middle, (224, 224), interpolation=cv2.INTER_LINEAR)
    assert np.array_equal(shown(settled("starvla-metaworld"), frame).images["corner2"], expected)


def test_meta_world_sees_only_the_middle_and_the_right_way_up():
    frame = np.full((480, 480, 3), 255, np.uint8)
    frame[80:400, 80:400] = 0
    frame[80:90, 80:90] = 9
    picture = shown(settled("starvla-metaworld"), frame).images["corner2"]
    assert (picture.shape, picture.max(), picture[-1, -1, 0], picture[0, 0, 0]) == ((224, 224, 3), 9, 9, 0)


def test_robocasa365_sines_and_cosines_go_part_by_part_as_in_training():
    parts = np.split(np.arange(16) / 10, [3, 7, 10, 14])
    expected = np.concatenate([wave(part) for part in parts for wave in (np.sin, np.cos)])
    np.testing.assert_allclose(shown(settled("starvla-robocasa365")).state, expected)


@pytest.mark.parametrize("mode", ["delta", "rel"])
def test_robotwin_recovers_the_targets_that_training_encoded(mode):
    targets, states = np.random.default_rng(2).normal(size=(2, 8, 14))
    model_order = [0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 6, 13]
    chunks = []
    for start in (0, 4):
        rows, state = targets[start : start + 4], states[start]
        changes = np.diff(rows, axis=0, prepend=[state]) if mode == "delta" else rows - state
        changes[:, [6, 13]] = rows[:, [6, 13]]
        chunks.append(changes[:, model_order])
    np.testing.assert_allclose(
        play(settled(f"starvla-robotwin-{mode}").player(), chunks, 8, states)[0], targets
    )


@pytest.mark.parametrize("name", ["starvla-libero", "openpi-libero", "vla-eval-libero"])
def test_robosuites_raw_frames_and_the_benchmarks_reach_the_policy_alike(name):
    ours = shown(resolve_conventions(LIBERO_SPEC, preset=name), FRAME[::-1])
    assert np.array_equal(ours.images["agentview"], shown(settled(name)).images["agentview"])
    assert get_preset(name).environment.action == LIBERO_SPEC.action


def test_mixes_and_presets_know_each_other():
    named = {name for mixture in _MIXTURES.values() for name in mixture.presets}
    assert named == {name for name in preset_names() if name.startswith("starvla")}
    for mixture in _MIXTURES.values():
        assert {get_preset(name).normalization.mode for name in mixture.presets} == {
            mixture.normalization.mode
        }


def test_a_greeting_chooses_the_preset_and_the_preset_its_key():
    assert settled(**starvla3("metaworld_mt50")).preset.name == "starvla-metaworld"
    both = starvla3("bridge_rt_1", "oxe_bridge", "oxe_rt1")
    assert settled("starvla-simpler-google", **both).unnorm_key == "oxe_rt1"
    with pytest.raises(ConfigError, match="one of: starvla-simpler-widowx, starvla-simpler-google;"):
        settled(**both)


@pytest.mark.parametrize(("mode", "suffix"), [("abs", ""), ("delta", "-delta"), ("REL", "-rel")])
def test_the_action_mode_chooses_among_robotwins_presets(mode, suffix):
    assert find_mixture(Training("robotwin", action_mode=mode)).preset == f"starvla-robotwin{suffix}"
    assert ("starvla-robotwin-rel" in find_mixture(Training("domino", action_mode=mode)).presets) == (
        mode == "REL"
    )


def test_a_model_trained_without_state_is_sent_none(tmp_path):
    config = "datasets: {vla_data: {data_mix: fourier_gr1_unified_1000, include_state: false}}"
    run = write_run(tmp_path, config, min=[0] * 29, max=[1] * 29, mask=None)
    assert shown(settled(checkpoint=run)).state is None
    assert read_checkpoint(run, ["datasets.vla_data.include_state=true"]).training.include_state is True


def test_a_greeting_names_a_built_in_preset_and_never_a_file(tmp_path):
    def greeted(name):
        spec = get_preset("starvla-simpler-widowx").spec
        return settled(policy=spec, dialect="robotrial", greeting={"robotrial": {"preset": name}}).preset

    assert greeted("starvla-simpler-widowx").ensemble
    (tmp_path / "mine.yaml").write_text("format: 1\nextends: starvla-simpler-widowx", "utf-8")
    for name in (str(tmp_path / "mine.yaml"), "../builtin/starvla-simpler-widowx", ["x"], "openpi-libero"):
        assert greeted(name).name == ""


def test_the_command_lists_them(capsys):
    list_("presets")
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(preset_names())
