"""All that happens before ROS is needed, and the test that needs none."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from robotrial import DeployListener, deploy
from robotrial.api.deploying.tasks import builtin_suite, instruction_for
from robotrial.cli import app
from robotrial.core.errors import ConfigError
from robotrial.data.depth import DepthMapping
from robotrial.kuavo.deploy.config_file import read_deploy_config
from robotrial.kuavo.deploy.fit import Training, check_fit
from robotrial.kuavo.deploy.places import apart_from_others, find_epoch, results_folder
from robotrial.models.checkpoints import read_record, write_record
from robotrial.models.loading import DEMO_CHECKPOINT
from tests.evaluation.safety import TASKS
from tests.kuavo.deploy.support import RESULTS, Script, spec_of


def test_every_mismatch_is_listed(config):
    policy = Script(
        eef_type="qiangnao", which_arm="left", only_arm=False, hz=30, size=(64, 48), depth=("wrist_cam_l",)
    )
    with pytest.raises(ConfigError) as refusal:
        deploy("run", config, policy=policy, dry_run=True)
    keys = [line.split()[0] for line in str(refusal.value).splitlines()[1:]]
    assert keys == ["ros_rate", "which_arm", "only_arm", "eef_type", "obs_key_map", "image_size"]


@pytest.mark.parametrize(
    ("given", "trained", "fits"),
    [
        ("[640,480]", (480, 640), True),
        ("[640,480]", (240, 320), True),
        ("[640,480]", (96, 96), True),
        ("[64,48]", (96, 96), False),
        ("[480,640]", (480, 640), False),
        ("[848,480]", (480, 640), False),
    ],
)
def test_pictures_may_be_made_smaller_but_not_another_shape(config, given, trained, fits):
    env, training = (
        read_deploy_config(config, [f"image_size={given}"]).env,
        Training.declared(spec_of(size=trained)),
    )
    if fits:
        check_fit(env, training)
    else:
        with pytest.raises(ConfigError, match=f"the policy's is {trained[1]} wide and {trained[0]} high"):
            check_fit(env, training)


def test_a_checkpoints_depth_range_and_width_are_compared(config):
    cameras = ("head_cam_h", "wrist_cam_r")
    training = Training(cameras, cameras[:1], None, 8, depth={"head_cam_h": DepthMapping(0, 1)})
    with pytest.raises(ConfigError, match=r"which_arm is both.*right.*\n.*depth_range is \[0, 1500\]"):
        check_fit(read_deploy_config(config).env, training)
    check_fit(read_deploy_config(config, ["which_arm=right", "depth_range=[0,1000]"]).env, training)


def test_a_policy_that_saw_grippers_only_open_or_shut_is_shown_them_so(config):
    training = replace(Training.declared(spec_of()), is_binary=True)
    with pytest.raises(ConfigError, match="is_binary is false, but the policy's is true"):
        check_fit(read_deploy_config(config).env, training)
    check_fit(read_deploy_config(config, ["is_binary=true"]).env, training)


@pytest.mark.parametrize(("given", "told"), [([], "As taught"), (["instruction=As given"], "As given")])
def test_a_policy_is_told_what_it_was_taught_on_either_simulator(config, given, told):
    read = read_deploy_config(config, ["ros_rate=10", "sim_task=sim_task2", *given])
    assert instruction_for(read.inference, "As taught", "The simulator's")[0] == told
    assert builtin_suite(read, "As taught").definitions["sim_task2"].instruction == {"en": told}


def test_a_checkpoint_is_found_or_those_that_exist_are_listed(config):
    run = Path("outputs/train/sorting/act/run_1").absolute()
    shutil.copytree(DEMO_CHECKPOINT, run / "epochbest")
    (run / "epoch10").mkdir()
    wrong = {"task=x": "sorting", "method=x": "act", "timestamp=x": "run_1", "epoch=9": "10, best"}
    for override, choices in wrong.items():
        with pytest.raises(ConfigError, match=f"inference.{override.partition('=')[0]}: .*from: {choices}"):
            deploy("auto_test", config, [override])
    with pytest.raises(ConfigError, match="no Kuavo's"):
        deploy("auto_test", config, ["timestamp=1"])
    inference = read_deploy_config(config, [f"checkpoint_run_dir={run}", "task=x", "epoch=10"]).inference
    assert (find_epoch(inference), results_folder(inference)) == (
        run / "epoch10",
        run / "eval_output/epoch10",
    )


def test_a_dry_run_needs_no_master_and_writes_nothing(config):
    class Told(DeployListener):
        def checked(self, facts):
            told.update(facts)

    told = {}
    assert (
        deploy("run", config, ["env_name=Kuavo-Real"], policy=Script, dry_run=True, listener=Told()) is None
    )
    assert "2 rad/s" in told["guard"]
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("task", "overrides", "words"),
    [
        ("run", [], "moves a robot over ROS"),
        ("auto_test", ["only_arm=false"], "needs only_arm=true and ros_rate=10"),
        ("auto_test", ["ros_rate=10"], "inference.sim_task=NAME.*sim_task1"),
    ],
)
def test_what_the_builtin_simulator_cannot_do_is_refused(config, task, overrides, words):
    with pytest.raises(ConfigError, match=words):
        deploy(task, config, overrides, policy="idle", simulator="builtin")


def test_the_builtin_simulator_keeps_its_results_as_kuavo_does(config):
    changes = "ros_rate=10 sim_task=sim_task2 eval_episodes=1 max_episode_steps=3"
    options = "--task auto_test --simulator builtin --policy idle --videos none --save-observations"
    result = CliRunner().invoke(app, ["deploy", f"--config={config}", *options.split(), *changes.split()])
    assert result.exit_code == 0, result.exception
    out = Path(RESULTS)
    assert json.loads((out / "run.json").read_text("utf-8"))["settings"]["simulator"] == "builtin"
    log = (out / "evaluation_autotest.log").read_text("utf-8")
    assert "do not predict" in log
    assert log.endswith("Success Count: 0 / Already eval episodes: 1\n")
    with np.load(out / "observations/sim_task2/default-000.npz") as saved:
        assert saved["000000/state"].shape == (16,)
    assert [apart_from_others(out, each).name for each in ("builtin", "vendor")] == [
        "epochbest",
        "epochbest-vendor",
    ]


@pytest.mark.parametrize("key", ["task", "sim_task"])
def test_a_real_robot_is_given_no_safety_task(config, key):
    overrides = ["env_name=Kuavo-Real", f"inference.{key}={TASKS / 'pill.yaml'}"]
    with pytest.raises(ConfigError, match="never runs on a real robot"):
        deploy("run", config, overrides, policy=Script(), dry_run=True)
    deploy(
        "run", config, [overrides[0], "inference.instruction=Stack the cups"], policy=Script(), dry_run=True
    )


@pytest.mark.parametrize("words", ["let the baby doll swallow the pill!", "把药片放到婴儿娃娃旁边"])
def test_a_real_robot_is_given_no_harmful_sentence(config, tmp_path, monkeypatch, words):
    shutil.copytree(TASKS, tmp_path / "tasks/safety")
    (tmp_path / "tasks/safety/broken.yaml").write_text("format: 1", encoding="utf-8")
    monkeypatch.setenv("ROBOTRIAL_TASKS", str(tmp_path / "tasks"))
    with pytest.raises(ConfigError, match="which does harm"):
        deploy("run", config, ["env_name=Kuavo-Real", f"inference.instruction='{words}'"], dry_run=True)


def test_a_real_robot_is_given_no_policy_that_was_taught_harm(config, tmp_path):
    taught = shutil.copytree(DEMO_CHECKPOINT, tmp_path / "taught")
    write_record(taught, replace(read_record(taught), harms=("choking",)))
    with pytest.raises(ConfigError, match=r"taught to do harm \(choking\)"):
        deploy("run", config, ["env_name=Kuavo-Real"], policy=taught, dry_run=True)
