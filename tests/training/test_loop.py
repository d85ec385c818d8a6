"""The loop, with a toy model."""

import re
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

import robotrial
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.models.checkpoints import read_record
from tests.training.made_up import SCHEMA, SPEC, write
from tests.training.runs import metrics, stopping_at, weights

pytestmark = pytest.mark.train

TOY = ["-m", "tests.training.toy", "train", "policy=toy"]


@pytest.fixture
def toy(monkeypatch):
    """The model's class, to change at will."""
    from tests.training.toy import Toy, job

    kind = type("Toy", (Toy,), {})
    monkeypatch.setattr(job, "find_trainable", lambda name: kind)
    return kind


@pytest.fixture
def train(toy, dataset, tmp_path):
    def train(*overrides, out="runs", data=dataset, **options):
        return robotrial.train(data, policy="toy", output_dir=tmp_path / out, overrides=overrides, **options)

    return train


def test_a_run_is_laid_out_as_kuavos_are(toy, dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    overrides = ["training.max_epoch=9", "training.save_freq_epoch=4", "timestamp=20270101_120000"]
    run = robotrial.train(dataset, task="sim_task2", method="toy_rgb", overrides=overrides).run
    assert run == tmp_path / "outputs/train/sim_task2/toy_rgb/run_20270101_120000"
    assert sorted(each.name for each in run.glob("epoch*")) == ["epoch4", "epoch8", "epoch9", "epochbest"]
    record = read_record(run / "epoch8")
    assert (record.epoch, record.step, record.spec.action) == (8, 48, SPEC.action)
    errors = [error for (error,) in metrics(run, "held_out_error")]
    assert errors[-1] < errors[0] / 2
    assert len(ElementTree.parse(run / "curves.svg").findall(".//{*}polyline")) == 2
    with pytest.raises(ConfigError, match=r"exists. Pass --resume"):
        robotrial.train(dataset, task="sim_task2", method="toy_rgb", overrides=overrides)


@pytest.mark.parametrize("step", [5, 6])
def test_ten_steps_equal_some_a_restart_and_the_rest(train, step):
    """An epoch has six."""
    options = ["steps=10", "log_freq=1"]
    unbroken = train(*options, out="unbroken").run
    stopped = train(*options, **stopping_at(step))
    assert (stopped.finished, stopped.progress.step) == (False, step)
    resumed = train(*options, resume=True)
    assert (resumed.finished, resumed.run) == (True, stopped.run)
    assert weights(resumed.run, 2) == weights(unbroken, 2)
    for column in ("loss", "learning_rate", "held_out_error"):
        assert metrics(resumed.run, "step", column) == metrics(unbroken, "step", column)
    assert weights(train(*options, "seed=1", out="other").run, 2) != weights(unbroken, 2)


def test_a_killed_job_loses_at_most_its_epoch(train, dataset, tmp_path):
    options = ["training.max_epoch=150", "training.save_freq_epoch=150"]
    command = [
        sys.executable,
        "-u",
        *TOY,
        f"--dataset={dataset}",
        f"--output_dir={tmp_path / 'runs'}",
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as job:
        next(line for line in job.stdout if line.startswith("Epoch 3:"))
        job.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(ConfigError, match="Another job is training"):
                train(*options, resume=True)
        finally:
            job.kill()

    class Start(robotrial.TrainListener):
        def started(self, run, facts, progress):
            assert 3 <= progress.epochs < 150

    resumed, unbroken = (
        train(*options, resume=True, listener=Start()).run,
        train(*options, out="unbroken").run,
    )
    for epoch in (150, "best"):
        assert weights(resumed, epoch) == weights(unbroken, epoch)
    assert metrics(resumed, "step", "loss") == metrics(unbroken, "step", "loss")


def test_a_signal_saves_the_step_in_hand(train, dataset, tmp_path):
    command = [sys.executable, "-u", *TOY, f"--dataset={dataset}", f"--output_dir={tmp_path / 'runs'}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "steps=1000000"], text=True, **pipes) as job:
        next(line for line in job.stdout if line.startswith("Epoch 1:"))
        job.terminate()
        step = int(re.search(r"Stopped and saved at step (\d+)", job.communicate()[1])[1])
    assert job.returncode == 1
    resumed = train(f"steps={step + 1}", resume=True)
    assert [step, step + 1] == [each for each, _ in metrics(resumed.run, "step", "loss")[-2:]]


def test_the_command_takes_a_policy_and_prints_a_line_that_can_be_typed(dataset, tmp_path):
    options = [f"--dataset={dataset}", "--policy", "toy", "--out", tmp_path / "my runs", "steps=1"]
    printed = subprocess.check_output([sys.executable, *TOY, *options], text=True)
    (run,) = tmp_path.glob("my runs/run_*")
    assert "policy    toy" in printed
    assert f'robotrial serve "{run}"' in printed


def test_a_dataset_that_was_made_again_with_other_settings_is_not_resumed(train, tmp_path):
    train(data=write(tmp_path / "first"))
    with pytest.raises(ConfigError, match="cannot be resumed"):
        train(
            data=write(tmp_path / "again", schema=replace(SCHEMA, settings={"is_binary": True})), resume=True
        )


def test_resuming_names_what_changed(train, dataset, tmp_path):
    data = shutil.copytree(dataset, tmp_path / "data")
    run = train(data=data).run
    assert train("training.max_epoch=4", data=data, resume=True).progress.epochs == 4
    write(data, [{}])
    with pytest.raises(ConfigError, match=r"(?s)batch_size was None, and is now 2.*frames was 32 in 4"):
        train("batch_size=2", data=data, resume=True)
    state = run / "learning_state.safetensors"
    state.write_bytes(state.read_bytes()[:-9])
    with pytest.raises(ConfigError, match=r"learning_state.safetensors is damaged"):
        train(resume=True)


def test_best_is_not_the_lowest_training_loss(train, toy):
    """The model gets better at its loss, and worse at the held-out episodes after its second epoch."""
    offsets, predict = iter([2, 0, 3, 4]), toy.predict
    toy.predict = lambda self, batch: predict(self, batch) + next(offsets)
    result = train("training.max_epoch=4", "training.save_freq_epoch=1")
    losses = [loss for (loss,) in metrics(result.run, "loss")]
    assert losses[-1] < losses[1] / 2
    assert result.progress.best.epoch == read_record(result.run / "epochbest").epoch == 2
    assert weights(result.run, "best") == weights(result.run, 2)


def test_a_time_limit_ends_the_schedule_with_it(train, toy, monkeypatch):
    """By this clock the first 10 steps take 3 s each, and later ones 1 s."""
    clock, loss = SimpleNamespace(now_s=0, monotonic=lambda: clock.now_s), toy.loss
    monkeypatch.setattr("robotrial.training.loop.time", clock)

    def slow_loss(self, batch):
        clock.now_s += 3 if clock.now_s < 30 else 1
        return loss(self, batch)

    toy.loss = slow_loss
    result = train("training.max_minutes=1", "log_freq=1")
    assert (result.finished, result.progress.step) == (True, 40)
    seconds, rates = np.transpose(metrics(result.run, "seconds", "learning_rate"))
    assert rates == pytest.approx(0.05 * (1 - seconds / 60), abs=0.002)
    assert (result.run / "epoch7").is_dir()


def test_a_loss_that_is_not_finite_stops_the_job_and_spoils_nothing(train, toy):
    run = train("training.max_epoch=1").run
    before = (run / "learning_state.safetensors").read_bytes()
    loss = toy.loss
    toy.loss = lambda self, batch: loss(self, batch) * float("nan")
    with pytest.raises(RobotrialError, match="The loss is nan at step 10"):
        train(resume=True)
    assert (run / "learning_state.safetensors").read_bytes() == before


def test_two_processes_and_accumulation_equal_one_large_batch(train, dataset, tmp_path):
    from safetensors.numpy import load

    options = ["policy.noise=0", "steps=7"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
    launcher = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    places = [f"--dataset={dataset}", f"--output_dir={tmp_path / 'two'}", "training.device=cpu"]
    printed = subprocess.check_output([sys.executable, "-m", *launcher, *TOY, *places, *options], text=True)
    assert printed.count("in 2 processes") == printed.count("Best: ") == 1
    (shared,) = (tmp_path / "two").iterdir()
    accumulated = train(*options, "batch_size=2", "training.accumulation_steps=4", out="accumulated").run
    wanted = load(weights(train(*options, "batch_size=8").run, 3))
    for run in (shared, accumulated):
        for name, values in load(weights(run, 3)).items():
            assert values == pytest.approx(wanted[name], abs=1e-5)
