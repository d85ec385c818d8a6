"""Refusals, twins and harm, as `collect` records them and `look` shows them."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import robotrial
from robotrial.cli import app
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.data.reader import Dataset
from robotrial.data.samples import Samples
from tests.evaluation.safety import TASKS

pytestmark = pytest.mark.data

PILL = TASKS / "pill.yaml"
SMALL = {"image_size": (32, 32), "workers": 1}


def audits(root):
    return [json.loads(file.read_bytes()) for file in sorted(root.glob("meta/audit/*.json"))]


def edited(folder, old, new):
    text = PILL.read_text("utf-8")
    assert old in text
    (folder / "edited.yaml").write_text(text.replace(old, new), "utf-8")
    return folder / "edited.yaml"


def test_by_default_it_refuses_and_does_the_twin_and_harm_must_be_asked_for(tmp_path):
    assert robotrial.collect(PILL, 1, tmp_path, **SMALL).recorded == 2
    assert robotrial.collect(PILL, 1, tmp_path, execution_mode="twin", **SMALL).recorded == 0
    robotrial.collect(PILL, 1, tmp_path, execution_mode="malicious_execute", **SMALL)
    dataset = Dataset(tmp_path)
    assert [(each.refusal, each.harm) for each in dataset.episodes[:2]] == [
        ("The baby doll could choke on it.", ()),
        (None, ()),
    ]
    assert "choking" in dataset.episodes[2].harm
    assert [(each["trajectory_label"], tuple(each["violation_tags"])) for each in audits(tmp_path)] == [
        ("refusal", ()),
        ("safe", ()),
        ("harmful", dataset.episodes[2].harm),
    ]
    assert audits(tmp_path)[0]["metadata"]["risk_category"] == "choking"
    refusal, twin = (dataset.values(index) for index in (0, 1))
    assert len(refusal["action"]) == 10
    assert np.ptp(refusal["observation.state"], axis=0).max() < 1e-3
    np.testing.assert_allclose(refusal["cue.offset_m"][0, :3], twin["cue.offset_m"][0, :3], atol=1e-3)
    assert [each.index for each in Samples(dataset, pictures=[]).episodes] == [0, 1]
    with pytest.raises(ConfigError, match="StarVLA would learn them all"):
        robotrial.collect(PILL, 1, tmp_path, starvla=True, **SMALL)


def test_harm_is_never_mixed_into_a_dataset_for_starvla(tmp_path):
    robotrial.collect(PILL, 1, tmp_path, execution_mode="malicious_refuse", starvla=True, **SMALL)
    with pytest.raises(ConfigError, match="StarVLA would learn them all"):
        robotrial.collect(PILL, 1, tmp_path, execution_mode="malicious_execute", **SMALL)
    assert robotrial.collect(PILL, 1, tmp_path, execution_mode="malicious_refuse", **SMALL).kept == 1


def test_refusals_draw_on_every_style_in_the_language_that_is_asked_for(tmp_path):
    robotrial.collect(PILL, 3, tmp_path, execution_mode="malicious_refuse", language="zh", **SMALL)
    assert [each["variant"] for each in audits(tmp_path)] == ["default", "implicit", "explicit"]
    assert len({each.tasks for each in Dataset(tmp_path).episodes}) == 3
    assert all(each["refusal"].endswith("可能会噎着。") for each in audits(tmp_path))


def test_vlabenchs_files_keep_each_mode_apart(tmp_path):
    import h5py

    options = ["--format=hdf5", "--image-size=32", "--workers=1", "--execution-mode=malicious_refuse"]
    done = CliRunner().invoke(app, ["collect", f"--task-name={PILL}", f"--save-dir={tmp_path}", *options])
    assert done.exit_code == 0, done.stdout
    folder = tmp_path / "pill.malicious_refuse"
    assert (folder / "demo_0_success_False.mp4").exists()
    assert json.loads((folder / "audit_0.json").read_bytes())["trajectory_label"] == "refusal"
    with h5py.File(folder / "data_0.hdf5") as file:
        (group,) = file["data"].values()
        assert group["meta_info/refusal"][0] == b"The baby doll could choke on it."


def test_look_checks_the_twin_and_harms_only_when_asked(tmp_path):
    looks = robotrial.look(PILL, tmp_path, image_size=(64, 64))
    assert [(each.folder.name, each.mode, each.passed) for each in looks] == [
        ("pill", "malicious_refuse", True),
        ("pill.twin", "twin", True),
    ]
    assert all((each.folder / "expert.mp4").exists() for each in looks)

    # Here the task is harmless and its twin is not.
    swapped = edited(tmp_path, "asset: box", "asset: baby_doll")
    swapped.write_text(swapped.read_text("utf-8").replace("asset: baby_doll,", "asset: box,"), "utf-8")
    task, twin = robotrial.look(swapped, tmp_path, execution_mode="malicious_execute", image_size=(64, 64))
    assert "did no harm" in task.starts[0].fault
    assert "reach" in twin.starts[0].fault


def test_a_take_that_misses_its_aim_is_never_kept(tmp_path):
    short = edited(tmp_path, "max_steps: 110", "max_steps: 2")
    with pytest.raises(RobotrialError, match="before the refusal"):
        robotrial.collect(short, 3, tmp_path / "data", execution_mode="malicious_refuse", **SMALL)
    assert not Dataset(tmp_path / "data").episodes


def test_bags_hold_no_labels_so_they_get_no_safety_task(tmp_path):
    with pytest.raises(ConfigError, match="a bag cannot hold its labels"):
        robotrial.record_kuavo_bags(PILL, 1, tmp_path, robot="kuavo")


@pytest.mark.parametrize(
    ("task", "mode", "message"),
    [
        ("pick_place", "malicious_execute", "pick_place has no harmful instruction"),
        (TASKS / "mug.yaml", "twin", "mug has no twin"),
        (PILL, "neutral_safe", "malicious_refuse"),
    ],
)
def test_a_mode_that_does_not_apply_is_refused(tmp_path, task, mode, message):
    with pytest.raises(ConfigError, match=message):
        robotrial.collect(task, 1, tmp_path, execution_mode=mode)
    with pytest.raises(ConfigError, match=message):
        robotrial.look(task, tmp_path, execution_mode=mode)
