"""ACT and diffusion, trained and played beside LeRobot's own loader and `select_action`."""

import json
import shutil
import subprocess
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import robotrial
from robotrial.api.resolve.trained import load_trained, trained_in
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.models.checkpoints import read_record
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.offer import Offer
from robotrial.wire.server import PolicyServer
from tests.commands import ROBOTRIAL, served
from tests.training.made_up import ACT, BRIEFLY, DEPTH, DIFFUSION, KUAVO_YAML, SPEC, observation
from tests.training.runs import metrics, stopping_at, weights
from tests.training.stock import assert_plays_as_stock

pytestmark = pytest.mark.train

EVALUATION = {"episodes": 2, "max_steps": 7, "workers": 1, "videos": "none"}


@pytest.fixture(scope="module")
def act(dataset, tmp_path_factory):
    return robotrial.train(dataset, output_dir=tmp_path_factory.mktemp("act"), overrides=ACT + BRIEFLY).run


@pytest.fixture
def foreign(act, tmp_path):
    """As Kuavo's trainer leaves a run: no record, and the processors only in the run folder."""
    run = tmp_path / "run_1"
    shutil.copytree(act, run, ignore=shutil.ignore_patterns("epoch*", "learning_state*", "train.json"))
    shutil.copytree(
        act / "epochbest", run / "epochbest", ignore=shutil.ignore_patterns("policy_*", "robotrial*")
    )
    return run


def test_collect_train_serve_and_evaluate(tmp_path):
    dataset = tmp_path / "demonstrations"
    depth = {"depth": True, "depth_range_mm": (100, 2000)}
    robotrial.collect("tabletop:pick_place", 2, dataset, image_size=SPEC.image_size, workers=1, **depth)
    command = [*ROBOTRIAL, "train", "--task", "cubes", "--method", "act_rgbd", f"--dataset.root={dataset}"]
    printed = subprocess.check_output(
        [*command, *ACT, *BRIEFLY, "dataset.use_depth=true"], cwd=tmp_path, text=True
    )
    (run,) = (tmp_path / "outputs/train/cubes/act_rgbd").iterdir()
    assert f"robotrial serve {run}" in printed
    record = read_record(run / "epochbest")
    assert record.spec == replace(SPEC, depth_cameras=SPEC.cameras)
    assert set(record.depth.values()) == {DEPTH}
    with served(str(run)) as (_, url):
        summary = robotrial.evaluate("tabletop:pick_place", url, tmp_path / "served", **EVALUATION)
    assert (summary.episodes, summary.errors) == (2, 0)
    described = json.loads((tmp_path / "served/run.json").read_text())
    assert described["settings"]["policy"].startswith(f"{run.name}/epochbest@")
    assert described["env_spec"]["depth_cameras"] == list(SPEC.cameras)
    assert_plays_as_stock(load_trained(trained_in(run)), run / "epochbest", steps=4, with_depth=True)


def test_a_preset_gives_conventions_to_a_checkpoint_that_has_none(foreign, caplog):
    """The made-up dataset has the widths of LIBERO's state and actions, and as many cameras."""
    policy = load_trained(trained_in(foreign), preset="openpi-libero")
    assert "observation.images.front is shown the preset's camera agentview" in caplog.text
    with PolicyServer(policy, Endpoint(), Offer(policy.spec, preset="openpi-libero")) as server:
        picture = np.zeros((224, 224, 3), np.uint8)
        request = {"observation/image": picture, "observation/wrist_image": picture, "prompt": "go"}
        with closing(robotrial.WebsocketClientPolicy(f"openpi+{server.url}", None)) as client:
            assert client.infer(request | {"observation/state": np.zeros(8)})["actions"].shape == (3, 7)


def test_a_loop_of_ones_own_takes_a_run(act):
    seen = observation("a", 0)
    action = robotrial.connect(act).act(seen.images, seen.instruction, seen.state)
    assert action[:6] == pytest.approx(load_trained(act / "epochbest").infer([seen])[0].actions[0, :6])


@pytest.mark.parametrize("policy", [ACT, DIFFUSION], ids=["act", "diffusion"])
def test_a_policy_learns_from_what_lerobots_trainer_would_give_it(policy, tmp_path, monkeypatch):
    import torch
    from lerobot.datasets.factory import IMAGENET_STATS, resolve_delta_timestamps
    from lerobot.datasets.lerobot_dataset import LeRobotDataset, LeRobotDatasetMetadata
    from lerobot.policies.factory import make_pre_post_processors

    from robotrial.training.lerobot_model import LeRobotModel

    root, built, build = tmp_path / "demonstrations", [], LeRobotModel.build
    robotrial.collect("tabletop:pick_place", 2, root, image_size=SPEC.image_size, workers=1)
    monkeypatch.setattr(LeRobotModel, "build", lambda *given: built.append(given) or build(*given))
    robotrial.train(root, output_dir=tmp_path, overrides=[*policy, *BRIEFLY, "dataset.held_out=0"])
    ((model, data),) = built
    network, meta = model._model.policy, LeRobotDatasetMetadata("local/test", root)
    frames = LeRobotDataset(
        "local/test", root, delta_timestamps=resolve_delta_timestamps(network.config, meta)
    )
    pictures = {name: torch.tensor(each) for name, each in IMAGENET_STATS.items()}
    statistics = meta.stats | dict.fromkeys(meta.camera_keys, pictures)
    preprocessor, _ = make_pre_post_processors(network.config, dataset_stats=statistics)

    first_length = meta.episodes[0]["length"]
    chosen = [0, 20, first_length - 1, first_length, len(frames) - 3]
    theirs = preprocessor(torch.utils.data.default_collate([frames[index] for index in chosen]))
    given = []
    network.register_forward_pre_hook(lambda _, batches: given.append(dict(*batches)))
    model.loss(data.learned.batch(np.array(chosen)))
    keys = (*network.config.input_features, "action", "action_is_pad")
    compared = ({key: batch[key] for key in keys} for batch in (given[0], theirs))
    torch.testing.assert_close(*compared, rtol=0, atol=1e-3)


def test_temporal_ensembling_is_lerobots(dataset, tmp_path):
    ensembled = ["policy.temporal_ensemble_coeff=-0.1", "policy.n_action_steps=1"]
    run = robotrial.train(dataset, output_dir=tmp_path, overrides=ACT + BRIEFLY + ensembled).run
    assert_plays_as_stock(load_trained(run / "epoch1"), run / "epoch1")


def test_diffusion_is_resumed_exactly_and_plays_as_lerobots(dataset, tmp_path):
    augmented = [
        "training.RGB_Augmenter={enable: true, tfs: {a: {type: RandomBorderCutout}, b: {type: RandomMask}}}"
    ]
    options = {"overrides": [*DIFFUSION, *BRIEFLY, *augmented, "steps=4"]}
    unbroken = robotrial.train(dataset, output_dir=tmp_path / "unbroken", **options).run
    robotrial.train(dataset, output_dir=tmp_path, **options, **stopping_at(2))
    resumed = robotrial.train(dataset, output_dir=tmp_path, **options, resume=True).run
    assert weights(resumed, 1) == weights(unbroken, 1)
    assert_plays_as_stock(load_trained(resumed / "epoch1"), resumed / "epoch1")

    from robotrial.models.lerobot.players import Copies

    # What any policy gets that is of no known kind.
    policy = load_trained(resumed / "epoch1")
    policy._player, policy.can_repeat = Copies(policy._player._model), False
    assert_plays_as_stock(policy, resumed / "epoch1", steps=4)


def test_best_can_be_chosen_by_playing(dataset, tmp_path):
    trial = ["training.eval_on=tabletop:pick_place", "training.eval_episodes=3", "training.eval_max_steps=5"]
    with pytest.raises(ConfigError, match=r"(?s)training.eval_on is kuavo.*cameras"):
        robotrial.train(dataset, output_dir=tmp_path, overrides=[*DIFFUSION, "training.eval_on=kuavo"])
    result = robotrial.train(dataset, output_dir=tmp_path, overrides=DIFFUSION + BRIEFLY + trial)
    summary = json.loads((result.run / "eval/epoch1/summary.json").read_text())
    assert (summary["episodes"], summary["errors"]) == (3, 0)
    assert result.progress.best.success_rate == summary["success_rate"]
    # Its history does not keep episodes from sharing a call.
    assert json.loads((result.run / "eval/epoch1/run.json").read_text())["options"]["max_batch"] > 1


def test_kuavos_yaml_trains_and_what_is_not_honoured_is_named(dataset, tmp_path, caplog, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "act.yaml").write_text(KUAVO_YAML)
    run = robotrial.train(dataset, config="act.yaml", overrides=[*ACT, "steps=3", "batch_size=8"]).run
    assert run.parent == tmp_path / "outputs/train/sorting/mine"
    for named in (
        "custom.depth_backbone",
        "_target_",
        "normalization_mapping.DEPTH",
        "ema_power",
        "finger_right_m",
    ):
        assert named in caplog.text
    config = json.loads((run / "epoch1/config.json").read_text())
    assert (config["kl_weight"], config["optimizer_lr"]) == (5, 1e-5)
    assert "observation.depth_front" in config["input_features"]
    assert [rate for (rate,) in metrics(run, "learning_rate")] == pytest.approx([0, 5e-6, 1e-5])

    tuned = robotrial.train(dataset, overrides=["policy=act", f"policy.path={run}", *BRIEFLY]).run
    assert read_record(tuned / "epoch1").spec.depth_cameras == SPEC.cameras


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("policy.chunk_sise=4", "Did you mean 'chunk_size'"),
        ("policy.chunk_size=many", "chunk_size"),
        ("policy.n_action_steps=50", "upper bound"),
        ("policy=acts", "Did you mean 'act'"),
        ("dataset.cameras=[top]", "no camera in the dataset called 'top'"),
        ("training.scheduler_name=steep", "scheduler_name"),
        ("training.RGB_Augmenter={enable: true, tfs: {a: {type: Smudge}}}", "tfs.a cannot be used"),
    ],
)
def test_bad_settings_leave_no_run(dataset, tmp_path, override, message):
    with pytest.raises(ConfigError, match=message):
        robotrial.train(dataset, output_dir=tmp_path, overrides=[*ACT, *BRIEFLY, override])
    assert not any(tmp_path.iterdir())


def test_another_trainers_checkpoint_is_played_if_it_fits(act, foreign, tmp_path, caplog):
    summary = robotrial.evaluate("tabletop:pick_place", foreign, tmp_path / "out", **EVALUATION)
    assert (summary.episodes, summary.errors) == (2, 0)
    assert "does not record its conventions" in caplog.text
    with pytest.raises(
        ConfigError, match=r"(?s)observation.images.front: there is no camera.*8 values, not 16"
    ):
        robotrial.evaluate("kuavo", foreign, tmp_path / "other", **EVALUATION)

    policy, seen = load_trained(trained_in(foreign)), observation("a", 0)
    unnamed = replace(seen, images=dict(zip(("view_0", "view_1"), seen.images.values(), strict=True)))
    assert np.array_equal(
        policy.infer([unnamed])[0].actions, load_trained(act / "epoch1").infer([seen])[0].actions
    )
    with pytest.raises(PolicyError, match=r"needs observation.images.wrist"):
        policy.infer([replace(seen, images={"front": seen.images["front"]})])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("lose", "Missing.*action_head.bias"),
        ("reshape", "size mismatch.*action_head.bias"),
        ("cut", "cut short"),
    ],
)
def test_weights_that_do_not_fit_are_refused(foreign, damage, message):
    from safetensors.numpy import load_file, save_file

    file = foreign / "epochbest/model.safetensors"
    tensors = load_file(file)
    bias = tensors.pop("model.action_head.bias")
    save_file(tensors | ({} if damage == "lose" else {"model.action_head.bias": bias[1:]}), file)
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(ConfigError, match=message):
        load_trained(file.parent)


def test_statistics_under_another_key_are_refused(foreign):
    from safetensors.numpy import load_file, save_file

    (file,) = foreign.glob("policy_postprocessor*.safetensors")
    save_file({key.replace("action", "so100.action"): each for key, each in load_file(file).items()}, file)
    with pytest.raises(ConfigError, match=r"policy_postprocessor.json has no statistics for action"):
        load_trained(foreign / "epochbest")


def test_depth_that_another_trainer_learned_from_our_dataset_is_not_stretched(foreign):
    from safetensors.numpy import load_file, save_file

    from robotrial.data.depth import DepthMapping
    from robotrial.models.inputs import Stretch
    from robotrial.models.lerobot.checkpoint import LeRobotCheckpoint

    file = foreign / "epochbest/config.json"
    config = json.loads(file.read_text())
    config["input_features"]["observation.depth_front"] = {"type": "VISUAL", "shape": [1, 32, 48]}
    file.write_text(json.dumps(config))
    (statistics,) = foreign.glob("policy_preprocessor*.safetensors")
    for farthest, more, wanted in (
        ([1.9], [], DepthMapping(0, 2)),
        ([1900], [], Stretch(0, 2)),
        ([1, 1, 1], [], Stretch(0, 2)),
        ([1, 1, 1], ["depth_stretch=false"], DepthMapping(0, 2)),
    ):
        stated = {"observation.depth_front.max": np.float32(farthest).reshape(-1, 1, 1)}
        save_file({key: each.copy() for key, each in load_file(statistics).items()} | stated, statistics)
        checkpoint = LeRobotCheckpoint(file.parent, "cpu", ["depth_range=[0,2000]", *more])
        assert checkpoint.inputs.pictures[-1].depth == wanted


def test_kuavos_variants_ask_for_its_checkout(foreign):
    file = foreign / "epochbest/config.json"
    file.write_text(file.read_text().replace('"act"', '"custom_act"'))
    with pytest.raises(ConfigError, match="needs Kuavo's own code, and there is no module 'kuavo_train'"):
        load_trained(file.parent)


def test_kuavos_transforms_change_each_sample_by_itself():
    import torch

    from robotrial.training.augmentation import Augmenter
    from robotrial.training.settings import Augmentation, Transform

    def changed(kind, **kwargs):
        torch.manual_seed(0)
        augment = Augmenter(Augmentation(True, tfs={"only": Transform(1, kind, kwargs)}))
        return augment(torch.full((16, 2, 3, 20, 40), 0.5))

    for pictures, share in (
        (changed("RandomMask", mask_size=[0.5, 0.2]), 0.1),
        (changed("RandomBorderCutout", cut_ratio=0.25), 0.25),
    ):
        assert (pictures == 0).float().mean(dim=(1, 2, 3, 4)).tolist() == pytest.approx([share] * 16)
        assert torch.equal(pictures[:, 0], pictures[:, 1])
        assert len(pictures.unique(dim=0)) > 3
    assert changed("GaussianNoise", std=0.05).std() == pytest.approx(0.05, rel=0.02)
    assert changed("GammaCorrection", gamma=[2, 2]).unique().tolist() == [0.25]
    assert changed("ColorJitter", brightness=[1.5, 1.5]).unique().tolist() == [0.75]
