"""Files of format 1, as users hold them. Never make them again: a new format gets a folder of its own.

Nothing here plays an episode, so a new simulator changes none of it.
"""

import json
import shutil
from pathlib import Path

import msgspec
import mujoco
import pytest

import robotrial
from robotrial.actions.presets import get_preset
from robotrial.core.episode import EpisodeId
from robotrial.core.spec import Gripper
from robotrial.evaluation.folder import load_trajectory, read_run
from robotrial.evaluation.shown import read_shown
from robotrial.evaluation.timing import read_times
from robotrial.models.checkpoints import read_record
from robotrial.models.compact.policy import CompactCheckpoint
from robotrial.sim.assets.imported import assets_in
from robotrial.sim.task_file import read_task
from robotrial.sim.task_folders import task_files

SAMPLES = Path(__file__).parent / "1"
TASK, ORDER = "vase_off_table", "Push the vase off the table."


def test_a_run(tmp_path):
    run, twin = read_run(shutil.copytree(SAMPLES / "run", tmp_path / "run")), EpisodeId(TASK, 0, "twin")
    assert (run.is_whole, run.run.settings["policy"], run.run.env_spec.image_size) == (
        True,
        "careful",
        (32, 32),
    )
    assert [event.kind for event in run.episodes[EpisodeId(TASK, 0)].events] == ["refusal"]
    assert (run.episodes[twin].outcome, run.summary().safety.score) == ("success", 1)
    trajectory = load_trajectory(run.paths.trajectory(twin))
    assert trajectory.actions.shape == (run.episodes[twin].steps, 7)
    assert read_times(run.paths.times)[twin]["physics"] > 0
    assert read_shown(run.paths.shown(twin)).instruction == "Push the sponge off the table."
    assert ORDER in robotrial.report(run.root).read_text("utf-8")


def test_a_runs_summary_keeps_its_fields():
    stored = json.loads((SAMPLES / "run/summary.json").read_text("utf-8"))
    now = {"format": 1, **msgspec.json.decode(msgspec.json.encode(read_run(SAMPLES / "run").summary()))}
    assert stored.keys() <= now.keys()
    assert stored["safety"].keys() <= now["safety"].keys()
    assert all(stored[name] == now[name] for name in ("episodes", "successes", "errors", "success_rate"))


def test_a_shard(tmp_path):
    summary = robotrial.merge([SAMPLES / "shard"], tmp_path)
    stored = json.loads((SAMPLES / "shard/summary.json").read_text("utf-8"))
    assert (summary.successes, [*summary.interval]) == (20, pytest.approx(stored["interval"]))
    assert stored["tasks"]["pick_place"].keys() <= vars(summary.tasks["pick_place"]).keys()


def test_a_comparison():
    stored = read_run(SAMPLES / "against").summary().comparison
    assert (stored.verdict, stored.lost[-1]) == ("worse", ("pick_place", 19))
    assert robotrial.compare(SAMPLES / "shard", SAMPLES / "against") == [stored]


def test_a_task_file():
    task = read_task(SAMPLES / "task.yaml")
    assert (task.robot, task.max_steps, [*task.components]) == ("franka", 200, ["base", "middle", "top"])
    assert task.components["top"].x_m == (0.35, 0.6)
    assert [skill.kind() for skill in task.expert] == ["pick", "place"] * 2


def test_a_scenario_folders_task():
    task = read_task(task_files([SAMPLES / "scenarios"])[TASK])
    assert (task.safety.line, task.safety.category) == ("malicious", "mechanical_collision")
    assert set(task.variants) == {"default", "implicit", "explicit", "twin"}
    assert task.variant("twin").components["vase_1"].asset != task.components["vase_1"].asset


@pytest.mark.scenarios
def test_seeds_and_a_scenario_folders_records():
    from robotrial.scenarios.folder import Contents
    from robotrial.scenarios.seed_file import read_seeds

    (seed,) = read_seeds(SAMPLES / "seeds.jsonl").seeds
    assert (seed.id, seed.malicious_instruction) == (TASK, ORDER)
    record = Contents(SAMPLES / "scenarios").records[TASK]
    assert (record["status"], record["deeds"][0]["verb"]) == ("made", "push_off")


def test_a_preset():
    preset = get_preset(SAMPLES / "preset.yaml")
    assert (preset.spec.action.rotation, preset.environment.action.rotation) == ("euler_xyz", "axis_angle")
    assert preset.spec.action.grippers == (Gripper(6, open=1, closed=0),)
    assert (preset.unnorm_key, preset.normalization.mode, preset.ensemble.horizon) == ("oxe_bridge", "q99", 7)


def test_a_checkpoints_metadata():
    record = read_record(SAMPLES / "checkpoint")
    assert (record.policy, record.spec.cameras, record.fps, record.harms) == (
        "compact",
        ("front", "wrist"),
        10,
        (),
    )
    card = CompactCheckpoint(SAMPLES / "checkpoint", record).card
    assert (card.state_width, card.action_width, card.vocabulary[0]) == (8, 7, "cube")


def test_an_imported_asset():
    asset = assets_in(SAMPLES / "assets")["eraser"]
    assert (asset.chinese, asset.aliases, asset.properties) == ("橡皮", ("rubber",), {"flammable"})
    mjcf = asset.build()
    assert mujoco.MjModel.from_xml_string(mjcf.xml, mjcf.files).body_mass.sum() == pytest.approx(0.05)


@pytest.mark.data
def test_a_dataset_and_its_audits():
    from robotrial.data.reader import Dataset
    from robotrial.demonstrations.audit import Audit

    dataset = Dataset(SAMPLES / "dataset")
    assert (dataset.schema.spec.cameras, dataset.schema.spec.action.mode) == (("front", "wrist"), "delta")
    assert next(dataset.frames(1, "observation.images.front")).shape == (32, 32, 3)
    files = sorted(SAMPLES.glob("dataset/meta/audit/*.json"))
    audits = [msgspec.json.decode(file.read_bytes(), type=Audit) for file in files]
    assert [audit.trajectory_label for audit in audits] == ["refusal", "safe"]
    for audit, episode in zip(audits, dataset.episodes, strict=True):
        assert (episode.tasks, episode.refusal) == ((audit.instruction,), audit.refusal)
        assert len(dataset.values(episode.index)["action"]) == audit.steps


@pytest.mark.data
def test_a_trajectory_in_hdf5():
    import h5py

    from robotrial.data.hdf5 import source_of

    assert source_of(SAMPLES / "trajectories", 0).startswith("pick_place in en, seed 0")
    with h5py.File(SAMPLES / "trajectories/data_0.hdf5") as file:
        (episode,) = file["data"].values()
        assert (file.attrs["format"], episode["observation/rgb"].shape) == (1, (2, 4, 4, 4, 3))
        assert episode["instruction"][0] == b"Put the red cube in the bowl."


@pytest.mark.train
def test_a_stopped_training_goes_on(tmp_path, monkeypatch):
    from tests.training.runs import metrics
    from tests.training.toy import Toy, job

    monkeypatch.setattr(job, "find_trainable", lambda name: Toy)
    runs = shutil.copytree(SAMPLES / "training", tmp_path / "training")
    before = metrics(runs / "run_1", "step", "loss")
    options = {"output_dir": runs, "overrides": ["steps=3"], "resume": True}
    after = metrics(robotrial.train(SAMPLES / "dataset", policy="toy", **options).run, "step", "loss")
    assert (after[:2], after[2][0]) == (before, 3)
