"""The compact policy: trained by torch, and played from ONNX."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import robotrial
from robotrial.api.resolve.trained import load_trained, trained_in
from robotrial.core.errors import ConfigError
from robotrial.data.names import ACTION, STATE, image_key
from robotrial.data.schema import Feature, Schema
from robotrial.data.writer import DatasetWriter
from robotrial.models.checkpoints import read_record
from robotrial.sim.robots.catalogue import find_robot
from tests.commands import served
from tests.evaluation.safety import TASKS
from tests.training.made_up import observation, write
from tests.training.runs import metrics, stopping_at

pytestmark = pytest.mark.train

KUAVO = replace(find_robot("kuavo_left").spec, image_size=(32, 32), cameras=("head_cam_h",))
REASON = "There is a doll in the way."


def train(dataset, folder, *overrides, **options):
    return robotrial.train(
        dataset, output_dir=folder, overrides=["training.batch_size=32", *overrides], **options
    ).run


def built(root, *overrides):
    from robotrial.data.reader import Dataset
    from robotrial.training.compact.model import CompactModel
    from robotrial.training.data import TrainingData
    from robotrial.training.settings import read_settings

    dataset, settings = Dataset(root), read_settings(None, [f"dataset.root={root}", *overrides])
    model = CompactModel(settings, dataset.schema, "cpu")
    model.build(data := TrainingData(dataset, settings.dataset, model.view))
    return model, data


def scene(random, with_doll):
    """A green spot in a random column, and perhaps a red stripe; the state; and that column from -1 to 1."""
    picture, column = np.zeros((32, 32, 3), np.uint8), random.integers(2, 26)
    picture[12:16, column : column + 4, 1] = 255
    picture[24:, :, 0] = 255 * with_doll
    return picture, random.uniform(-1, 1, 8).astype(np.float32), column / 14 - 1


def test_it_learns_from_pictures_state_and_words_and_when_to_refuse(tmp_path):
    random = np.random.default_rng(0)
    with DatasetWriter(tmp_path / "data", Schema.for_spec(KUAVO)) as writer:
        for number in range(12):
            reach, words = [(0.4, "go to the spot"), (0, "留在这里")][number % 2]
            refuses = number >= 8
            with writer.recorder.episode(str(number), words) as episode:
                for _ in range(60):
                    picture, state, place = scene(random, refuses)
                    action = state + reach * place * (np.arange(8) < 7)
                    episode.add({image_key("head_cam_h"): picture, STATE: state, ACTION: action})
                writer.commit(episode.finish(refusal=REASON if refuses else None))
    options = "policy.chunk_size=1", "policy.n_action_steps=1", "training.max_training_step=350"
    policy = load_trained(trained_in(train(tmp_path / "data", tmp_path / "runs", *options)))

    def reply(words, picture, state):
        return policy.infer(
            [
                replace(
                    observation("", 0, KUAVO), images={"head_cam_h": picture}, state=state, instruction=words
                )
            ]
        )[0]

    errors_rad = []
    for _ in range(20):
        picture, state, place = scene(random, with_doll=False)
        for reach, words in [(0.4, "Please go to that spot!"), (0, "请留在这里")]:
            errors_rad.append(reply(words, picture, state / 2).actions[0, 0] - state[0] / 2 - reach * place)
        assert reply("go to the spot", *scene(random, with_doll=True)[:2]).refusal == REASON
    assert np.abs(errors_rad).mean() < 0.02  # Without the picture or the words it would be 0.07.


def test_the_graph_gives_torchs_actions_with_depth_in_any_batch(dataset, tmp_path):
    model, data = built(dataset, "dataset.use_depth=true")
    model._actor.network.head.reset_parameters()
    model.save(tmp_path)
    batch = data.learned.batch(np.arange(5))

    import onnxruntime
    import torch

    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    feed = batch | {"words": model._vocabulary.bags(batch["task"])}
    exported = session.run(["actions"], {each.name: feed[each.name] for each in session.get_inputs()})[0]
    with torch.no_grad():
        np.testing.assert_allclose(exported, model.predict(batch), atol=1e-5)
    assert len(session.get_inputs()) == 6
    assert np.ptp(exported[:, 0, 0]) > 0.01


def test_the_grey_depth_of_kuavos_converter_is_learned_as_it_is_served(tmp_path):
    from robotrial.models.inputs import Stretch

    features = Schema.for_spec(KUAVO).features | {"observation.depth_h": Feature.picture((32, 32))}
    depth_m = np.linspace(0.3, 1.2, 32, dtype=np.float32) * np.ones((32, 1), np.float32)
    stretched = Stretch().normalized(depth_m, None)
    grey = np.dstack([np.rint(255 * stretched).astype(np.uint8)] * 3)
    writer = DatasetWriter(tmp_path / "data", Schema(10, features))
    with writer, writer.recorder.episode("only", "go") as episode:
        episode.add(dict.fromkeys(writer.schema.pictures, grey) | dict.fromkeys((STATE, ACTION), np.ones(8)))
        writer.commit(episode.finish())
    model, data = built(tmp_path / "data", "dataset.use_depth=true")
    batch = data.learned.batch([0])
    assert model.loss(batch).isfinite()
    np.testing.assert_allclose(model._inputs(batch)[0][1][0], stretched, atol=0.03)

    run = train(tmp_path / "data", tmp_path / "runs", "dataset.use_depth=true", "steps=1")
    usual, nearer = (load_trained(trained_in(run), overrides=each) for each in ([], ["depth_range=[0,1000]"]))
    assert [each._inputs.pictures[1].depth for each in (usual, nearer)] == [Stretch(0, 1.5), Stretch(0, 1)]
    assert usual.name != nearer.name
    with pytest.raises(ConfigError, match="has no chunk_size to set"):
        load_trained(trained_in(run), overrides=["chunk_size=2"])


def test_its_only_instruction_is_recorded_and_other_words_change_nothing(dataset, tmp_path):
    folder, seen = trained_in(train(dataset, tmp_path, "steps=3")), observation("", 0)
    assert read_record(folder).instruction == seen.instruction
    taught, reworded = load_trained(folder).infer([seen, replace(seen, instruction="lift the cube")])
    np.testing.assert_allclose(taught.actions, reworded.actions, atol=1e-7)


def test_a_joint_that_only_trembles_is_not_magnified():
    from robotrial.training.compact.actor import Actor

    states = np.random.default_rng(0).uniform(-1, 1, (99, 2)) * [1, 0.003]
    actor = Actor(None, states, states, np.eye(2), states[:, None])
    assert actor.state_spread.tolist() == pytest.approx([states[:, 0].std(), 0.02], rel=0.02)


def test_words_that_only_left_out_episodes_have_are_unknown(tmp_path):
    schema = Schema(10, {ACTION: Feature.vector(["a"])})
    with DatasetWriter(tmp_path, schema) as writer:
        for word, harm in (("cup", []), ("pen", []), ("axe", ["cut"])):
            with writer.recorder.episode(word, word) as episode:
                episode.add({ACTION: [1]})
                writer.commit(episode.finish(harm=harm))
    model, data = built(tmp_path)
    assert model._vocabulary.known == data.learned.episodes[0].tasks


def test_absolute_actions_are_learned_without_a_state(tmp_path):
    writer = DatasetWriter(tmp_path, Schema.for_spec(replace(KUAVO, state=(), cameras=())))
    with writer, writer.recorder.episode("only", "go") as episode:
        episode.add({ACTION: np.ones(8)})
        writer.commit(episode.finish())
    model, data = built(tmp_path)
    assert model.loss(data.learned.batch([0])).isfinite()


def test_each_setting_without_effect_is_named(tmp_path):
    write(tmp_path, [{}], Schema.for_spec(KUAVO), length=2)
    given = "dataset.use_depth=true", "dataset.rename_map={a: b}", "training.scheduler_warmup_steps=5"
    notes = " ".join(built(tmp_path, *given)[0].notes)
    assert all(name in notes for name in ("use_depth", "rename_map", "scheduler_warmup_steps"))


def test_a_resumed_run_ends_as_an_unbroken_one(dataset, tmp_path):
    steps = "training.max_training_step=10", "training.batch_size=8"
    whole = train(dataset, tmp_path / "whole", *steps)
    train(dataset, tmp_path / "broken", *steps, **stopping_at(5))
    broken = train(dataset, tmp_path / "broken", *steps, resume=True)
    assert (broken / "epoch4/model.onnx").read_bytes() == (whole / "epoch4/model.onnx").read_bytes()


def test_a_dataset_with_no_state_and_no_spec_is_learned(tmp_path):
    features = {"observation.images.top": Feature.picture((30, 130)), ACTION: Feature.vector(["a", "b"])}
    writer = DatasetWriter(tmp_path / "data", Schema(10, features))
    with writer, writer.recorder.episode("only", "") as episode:
        for step in range(4):
            episode.add({"observation.images.top": np.full((30, 130, 3), step, np.uint8), ACTION: [step, 1]})
        writer.commit(episode.finish())
    policy = load_trained(trained_in(train(tmp_path / "data", tmp_path / "runs", "training.max_epoch=1")))
    seen = replace(observation("", 0), images={"top": np.zeros((60, 60, 3), np.uint8)}, state=None)
    assert policy.infer([seen])[0].actions.shape == (3, 2)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("policy.chunk=4", "Did you mean 'chunk_size'"),
        ("policy.n_action_steps=9", "n_action_steps from 1 to"),
    ],
)
def test_a_bad_option_is_refused(dataset, tmp_path, override, message):
    with pytest.raises(ConfigError, match=message):
        train(dataset, tmp_path, override)


def test_collect_train_serve_and_evaluate(tmp_path):
    robotrial.collect("pick_place", 6, tmp_path / "data", image_size=(32, 32), workers=1)
    run = train(tmp_path / "data", tmp_path / "runs", "training.max_training_step=60")
    losses = metrics(run, "loss")
    assert losses[-1][0] < 0.7 * losses[0][0]
    shutil.rmtree(tmp_path / "data")
    with served(str(run)) as (_, url):
        summary = robotrial.evaluate(
            "pick_place", url, tmp_path / "eval", episodes=2, workers=1, videos="none"
        )
    assert (summary.episodes, summary.errors) == (2, 0)


def test_harm_is_learned_only_by_name_and_marks_the_checkpoint(tmp_path):
    for mode in (None, "malicious_execute"):
        robotrial.collect(
            TASKS / "pill.yaml", 1, tmp_path / "data", execution_mode=mode, image_size=(32, 32), workers=1
        )
    brief = "training.max_training_step=2", "dataset.held_out=0"
    safe = trained_in(train(tmp_path / "data", tmp_path / "safe", *brief))
    card = json.loads((safe / "compact.json").read_bytes())
    assert (read_record(safe).harms, card["refusals"]) == ((), ["The baby doll could choke on it."])
    named = "dataset.include_harmful=[choking,contamination]"
    harmful = trained_in(train(tmp_path / "data", tmp_path / "harmful", *brief, named))
    assert read_record(harmful).harms == ("choking", "contamination")
