"""The shipped compact policy, which needs no torch."""

import json
import shutil
from dataclasses import replace

import pytest

import robotrial
from robotrial.actions.conventions import resolve_conventions
from robotrial.api.resolve.trained import load_trained
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.evaluation.rollout import play, rollout
from robotrial.models.compact.words import Vocabulary, commonest_pieces, pieces
from robotrial.models.loading import DEMO_CHECKPOINT
from tests.commands import run
from tests.training.made_up import observation


def test_pieces_keep_order_and_ignore_form():
    assert set(pieces("red on blue")) != set(pieces("blue on red"))
    assert pieces("Put  the ＲＥＤ cube, down!") == pieces("put a red cube down")  # noqa: RUF001
    assert pieces("拿起cube")[:5] == ["拿", "起", "cube", "拿 起", "起 cube"]
    vocabulary = Vocabulary(commonest_pieces(["lift the cube", "lift the mug"]))
    cube, cubes, mug, unknown = vocabulary.bags(["cube", "cubes", "mug", "打开"])
    assert cube @ cubes > 0 == mug @ cubes == unknown.sum()


def test_an_instruction_of_unknown_words_is_warned_of_once(caplog):
    policy = load_trained(DEMO_CHECKPOINT)
    for words in ("Lift the cube", "打开", "关上"):
        policy.infer([replace(observation("", 0, policy.spec), instruction=words)])
    assert ["knows no word of '打开'" in message for message in caplog.messages] == [True]


def test_a_copy_without_its_record_is_told_so(tmp_path):
    shutil.copytree(DEMO_CHECKPOINT, tmp_path / "copy", ignore=shutil.ignore_patterns("robotrial.json"))
    with pytest.raises(ConfigError, match=r"no robotrial\.json"):
        robotrial.connect(tmp_path / "copy")


def test_demo_scores_a_learned_policy_over_the_socket(tmp_path):
    done = run("demo", "--episodes=10", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (folder,) = tmp_path.glob("runs/demo_*")
    assert f"Report: {folder.relative_to(tmp_path) / 'report.html'}" in done.stdout
    assert json.loads((folder / "run.json").read_bytes())["options"]["address"].startswith("ws://127.0.0.1:")
    assert json.loads((folder / "summary.json").read_bytes())["successes"] >= 8
    assert sum(file.stat().st_size for file in DEMO_CHECKPOINT.iterdir()) < 5e6


@pytest.mark.parametrize(
    ("change", "least", "most"),
    [
        (
            lambda seen: {"instruction": f"Kindly get the {seen.instruction.split('the ', 1)[1]}, thanks"},
            6,
            8,
        ),
        (lambda seen: {"images": {camera: 0 * picture for camera, picture in seen.images.items()}}, 0, 1),
        (lambda seen: {"instruction": "Put the red cube in the bowl"}, 0, 4),
    ],
    ids=["reworded", "blank", "one instruction"],
)
def test_it_goes_by_what_it_sees_and_is_told(change, least, most):
    policy = load_trained(DEMO_CHECKPOINT)
    infer, suite = policy.infer, robotrial.load_suite("pick_place", image_size=policy.spec.image_size)
    policy.infer = lambda observations: infer([replace(seen, **change(seen)) for seen in observations])
    env, conventions = suite.make_env("pick_place"), resolve_conventions(suite.spec, policy=policy.spec)
    episodes = [
        play(rollout(env, EpisodeId("pick_place", number), conventions, 60), policy) for number in range(8)
    ]
    assert least <= sum(episode.outcome == "success" for episode in episodes) <= most


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.onnx", lambda content: content[:-1000], r"model\.onnx cannot be loaded"),
        ("compact.json", lambda content: content[:-9], r"compact\.json cannot be read"),
        ("compact.json", lambda content: content.replace(b'"state_width":8', b'"state_width":7'), "one run"),
    ],
)
def test_a_damaged_checkpoint_is_named(tmp_path, file, damage, message):
    folder = shutil.copytree(DEMO_CHECKPOINT, tmp_path / "copy")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(ConfigError, match=message):
        load_trained(folder)


def test_it_is_refused_on_another_robot(tmp_path):
    with pytest.raises(ConfigError, match="front"):
        robotrial.evaluate("sim_task1", "demo", tmp_path)
