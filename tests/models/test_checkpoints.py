"""Finding checkpoints and fitting their features to a robot, without torch."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from robotrial.actions.presets import get_preset
from robotrial.api.resolve.trained import settle
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Observation
from robotrial.models.checkpoints import Record, find_checkpoint, name_checkpoint, read_record, write_record
from robotrial.models.inputs import Inputs, Stretch
from tests.training.made_up import DEPTH, SCHEMA, SPEC


def inputs_of(kind, pictures, width, rename_map=(), widths=(), record=None, **more):
    features = {key: {"type": kind, "shape": [3, 4, 6]} for key, kind in pictures.items()}
    config = {
        "type": kind,
        "input_features": features | {"observation.state": {"type": "STATE", "shape": [width[0]]}},
        "output_features": {"action": {"type": "ACTION", "shape": [width[1]]}},
    }
    return Inputs.of(config | more, dict(rename_map), dict(widths), record, Stretch())


@pytest.mark.parametrize(
    ("folders", "given", "found"),
    [
        ([".", "epoch10", "epochbest"], ".", "epochbest"),
        ([".", "epoch10", "epochbest"], "epoch10", "epoch10"),
        ([".", "epoch10", "epochbest"], "epoch10/config.json", "epoch10"),
        (["epoch9", "epoch10"], ".", "epoch10"),
        (["checkpoints/000900/pretrained_model", "checkpoints/001000/pretrained_model"], ".", 1),
        (["checkpoints/000900/pretrained_model"], "checkpoints/000900", 0),
        (["."], ".", "."),
    ],
)
def test_a_path_stands_for_one_checkpoint(tmp_path, folders, given, found):
    for name in folders:
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / name / "config.json").touch()
    assert find_checkpoint(tmp_path / given) == tmp_path / (folders[found] if found in (0, 1) else found)


def test_what_is_no_checkpoint(tmp_path):
    (tmp_path / "run_1").mkdir()
    with pytest.raises(ConfigError, match="Give the path of one: run_1"):
        find_checkpoint(tmp_path)
    for name in ("config.json", "config.yaml"):
        (tmp_path / "run_1" / name).touch()
    assert find_checkpoint(tmp_path / "run_1") is None


def test_a_record_keeps_the_cameras_seen_and_their_depth_mapping(tmp_path):
    record = Record.of("act", SCHEMA, ["observation.images.wrist", "observation.depth_wrist"], 1, 2)
    assert record.spec == replace(SPEC, cameras=("wrist",), depth_cameras=("wrist",))
    write_record(tmp_path, record)
    assert read_record(tmp_path) == record
    inputs = inputs_of("act", {"observation.depth_wrist": "VISUAL"}, (8, 7), record=record)
    assert inputs.pictures[0].depth == DEPTH
    file = tmp_path / "robotrial.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 2}))
    with pytest.raises(ConfigError, match="format 2"):
        read_record(tmp_path)


def test_a_kuavo_checkpoint_is_known_by_its_features_and_gets_stretched_depth():
    pictures = {
        "observation.images.head_cam_h": "VISUAL",
        "observation.images.wrist_cam_r": "VISUAL",
        "observation.depth_h": "DEPTH",
    }
    assert not inputs_of("custom_act", pictures, (8, 8), custom={"use_depth": False}).depth_cameras
    inputs, spec = settle(
        Path(), inputs_of("custom_act", pictures, (8, 8), custom={"use_depth": True}), *[None] * 3
    )
    assert (spec.action.names[-1], spec.depth_cameras, spec.image_size) == (
        "right_claw",
        ("head_cam_h",),
        (4, 6),
    )
    images = dict.fromkeys(spec.cameras, np.zeros((8, 12, 3), np.uint8))
    depth_m = np.tile(np.float32([0.5, 0.5, 1, 1.5, 3, 9]), (4, 1))
    frame = inputs.read(Observation(images, "", np.zeros(8), {"head_cam_h": depth_m}))
    assert frame["observation.depth_h"][0] == pytest.approx([0, 0, 127 / 255, 1, 1, 1])
    assert frame["observation.images.head_cam_h"].shape == (4, 6, 3)
    with pytest.raises(PolicyError, match=r"needs observation\.depth_h"):
        inputs.read(Observation(images, "", np.zeros(8)))
    with pytest.raises(PolicyError, match="has 8 values, not 16"):
        inputs.read(Observation(images, "", np.zeros(16), {"head_cam_h": depth_m}))


def test_a_fine_tuned_pi_takes_what_its_dataset_had():
    slots = dict.fromkeys((f"observation.images.{name}" for name in ("base", "left", "right")), "VISUAL")
    renamed = {
        "observation.images.image": "observation.images.base",
        "observation.images.image2": "observation.images.left",
    }
    inputs = inputs_of("pi05", slots, (32, 7), renamed, {"observation.state": 8})
    assert (inputs.cameras, inputs.state_width) == (("image", "image2"), 8)
    libero = get_preset("openpi-libero").spec
    assert settle(Path(), inputs, None, None, None)[1] is None
    with pytest.raises(ConfigError, match=r"(?s)observation.images.image2: there is no camera.*--preset"):
        settle(Path(), inputs, None, None, libero)
    fitted, spec = settle(Path(), inputs, None, libero, libero)
    assert (fitted.cameras, spec) == (libero.cameras, libero)


def test_a_name_follows_the_weights_and_not_a_file_browsers_notes(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"old")
    before = name_checkpoint(tmp_path)
    (tmp_path / ".DS_Store").write_bytes(b"icons")
    assert name_checkpoint(tmp_path) == before
    (tmp_path / "model.onnx").write_bytes(b"new")
    assert name_checkpoint(tmp_path) != before
