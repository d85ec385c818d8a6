"""Each fault gives a clear message, marks episodes `error` and never `failure`, and can be resumed from."""

import socket
import time

import numpy as np
import psutil
import pytest

from robotrial import EvalListener, evaluate
from robotrial.core.errors import RobotrialError, ServerLostError, StorageError
from robotrial.evaluation import pool
from tests import runs
from tests.commands import run, served
from tests.reach import HangsAt, Homing, ReachSuite

ONE_TASK = {"tasks": ["near"], "videos": "none"}


class Faulty(Homing):
    def __init__(self, fault=None):
        super().__init__()
        self.fault = fault

    def chunk(self, example, metadata):
        chunk = super().chunk(example, metadata)
        return self.fault(chunk) if self.fault and metadata["episode"] in (2, 3, 7) else chunk


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda chunk: chunk * np.nan, "NaN"),
        (lambda chunk: np.tile(chunk, 2), r"(2, 4)"),
        (lambda chunk: {}["pixels"], "KeyError: 'pixels'"),
    ],
)
def test_a_bad_reply_spoils_only_its_episode_and_is_retried(tmp_path, fault, message):
    summary = evaluate(ReachSuite(), Faulty(fault), tmp_path, workers=1, **ONE_TASK)
    assert (summary.successes, summary.errors, summary.success_rate) == (7, 3, 1)
    assert runs.summary(tmp_path)["errors"] == 3
    assert message in runs.records(tmp_path)["near", 7]["error"]

    summary = evaluate(ReachSuite(), Faulty(), tmp_path, workers=1, **ONE_TASK)
    assert (summary.episodes, summary.successes, summary.errors) == (10, 10, 0)
    assert sorted(line["episode"] for line in runs.lines(tmp_path)[10:]) == [2, 3, 7]


class NearOnly(ReachSuite):
    tasks = ReachSuite.tasks[:1]


class BreaksThree(Faulty):
    def __init__(self):
        super().__init__(lambda chunk: chunk * np.nan)


def test_three_broken_episodes_show_in_the_output_the_files_and_the_exit_status(tmp_path):
    options = [f"--policy={__name__}:BreaksThree", "--videos=none", "--workers=1"]
    done = run("eval", f"{__name__}:NearOnly", *options, "--out", tmp_path)
    assert (done.returncode, "7 of 7" in done.stdout, "3 errors" in done.stdout) == (1, True, True), done
    assert (runs.summary(tmp_path)["errors"], runs.outcomes(tmp_path).count("error")) == (3, 3)


class Rejects(Homing):
    def __init__(self, words=""):
        super().__init__()
        self.words = words

    def chunk(self, example, metadata):
        if self.words in example["lang"]:
            raise RuntimeError(f"CUDA error in episode {metadata['episode']}")
        return super().chunk(example, metadata)


def test_a_model_that_always_fails_stops_the_run_with_few_tracebacks(tmp_path, caplog):
    options = {"episodes": 30, "workers": 1, "videos": "none"}
    with pytest.raises(RobotrialError, match=r"in a row.*CUDA error"):
        evaluate(ReachSuite(), Rejects(), tmp_path, **options)
    assert 20 <= runs.summary(tmp_path)["errors"] < 60
    assert sum(bool(record.exc_info) for record in caplog.records) == 2
    summary = evaluate(ReachSuite(), Rejects("<b>"), tmp_path, **options)
    assert (summary.successes, summary.errors) == (30, 30)


@pytest.mark.exhaustive
def test_one_task_that_always_fails_does_not_stop_the_run(tmp_path):
    summary = evaluate(ReachSuite(), Rejects("the middle"), tmp_path, episodes=30, workers=1, videos="none")
    assert (summary.successes, summary.errors) == (30, 30)


def test_unstable_physics_spoils_only_its_episode(tmp_path):
    evaluate(ReachSuite(unstable=(1,)), Homing, tmp_path, episodes=3, **ONE_TASK)
    assert runs.outcomes(tmp_path) == ["success", "error", "success"]


def test_a_killed_worker_is_replaced(tmp_path):
    evaluate(ReachSuite(kills_worker=(1,)), "idle", tmp_path, episodes=3, workers=1, **ONE_TASK)
    assert runs.outcomes(tmp_path) == ["failure", "error", "failure"]
    assert "killed by signal 9" in runs.records(tmp_path)["near", 1]["error"]


def test_an_episode_that_always_kills_its_worker_spoils_no_other_on_resuming(tmp_path):
    options = {"episodes": 5, "workers": 1, **ONE_TASK}
    assert evaluate(ReachSuite(kills_worker=(2,)), Homing, tmp_path, **options).errors > 1
    evaluate(ReachSuite(kills_worker=(2,)), Homing, tmp_path, **options)
    assert runs.outcomes(tmp_path) == ["success", "success", "error", "success", "success"]


@pytest.mark.parametrize("fault", ["stops_worker", "sticks"])
def test_a_worker_that_gets_nowhere_is_replaced(tmp_path, monkeypatch, fault):
    class Impatient(EvalListener):
        def played(self, episode):
            monkeypatch.setattr(pool, "MAX_SILENCE_S", 2 if episode.episode == 0 else 300)

    evaluate(
        ReachSuite(**{fault: (1,)}), "idle", tmp_path, episodes=3, workers=1, listener=Impatient(), **ONE_TASK
    )
    assert runs.outcomes(tmp_path) == ["failure", "error", "failure"]
    assert "no progress for 2 s" in runs.records(tmp_path)["near", 1]["error"]


@pytest.mark.exhaustive
def test_a_worker_that_waits_for_a_slow_model_is_left_alone(tmp_path, monkeypatch):
    class Slow(Homing):
        def chunk(self, example, metadata):
            monkeypatch.setattr(pool, "MAX_SILENCE_S", 3)
            time.sleep(4.5)
            return super().chunk(example, metadata)

    assert evaluate(ReachSuite(), Slow, tmp_path, episodes=1, max_steps=1, **ONE_TASK).errors == 0


def test_workers_that_keep_dying_stop_the_run(tmp_path):
    with pytest.raises(RobotrialError, match="3 times in a row"):
        evaluate(ReachSuite(kills_worker=range(10)), "idle", tmp_path, workers=1, **ONE_TASK)
    assert runs.outcomes(tmp_path) == ["error"] * 3


def test_no_server(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ServerLostError, match=str(port := unused.getsockname()[1])):
            evaluate(ReachSuite(), f"ws://127.0.0.1:{port}", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_model_that_hangs_stops_the_run(tmp_path):
    with pytest.raises(ServerLostError):
        evaluate(ReachSuite(), HangsAt(12), tmp_path, episodes=30, workers=1, timeout_s=1, **ONE_TASK)
    assert set(runs.outcomes(tmp_path)) == {"success", "error"}
    assert runs.summary(tmp_path)["episodes"] < 30


class AfterThree(EvalListener):
    def __init__(self, action):
        self.action, self.count, self.kept = action, 0, None

    def stopped(self, summary):
        self.kept = summary.episodes

    def played(self, episode):
        self.count += 1
        if self.count == 3:
            self.action()


class Declared(Homing):
    spec = ReachSuite.spec


@pytest.mark.exhaustive
def test_a_server_that_dies_stops_the_run_and_another_address_resumes_it(tmp_path):
    options = {"episodes": 30, "workers": 1, **ONE_TASK}
    with served(f"{__name__}:Declared") as (server, url), pytest.raises(ServerLostError):
        evaluate(ReachSuite(), url, tmp_path, listener=AfterThree(server.kill), **options)
    assert set(runs.outcomes(tmp_path)) == {"success", "error"}
    errors = runs.summary(tmp_path)["errors"]
    assert errors <= 8

    with served(f"{__name__}:Declared") as (server, url):
        assert evaluate(ReachSuite(), url, tmp_path, **options).successes == 30
    assert len(runs.lines(tmp_path)) == 30 + errors


def test_ctrl_c_keeps_what_is_finished_and_leaves_no_worker(tmp_path):
    def interrupt():
        workers.extend(set(psutil.Process().children()) - others)
        raise KeyboardInterrupt

    workers, others = [], set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt):
        evaluate(ReachSuite(), Homing, tmp_path, workers=1, listener=AfterThree(interrupt), **ONE_TASK)
    assert runs.summary(tmp_path)["successes"] == 3
    assert {line["error"] for line in runs.lines(tmp_path)} == {None, "The run was interrupted."}
    assert [worker.is_running() for worker in workers] == [False]


def test_a_full_disk_stops_the_run_and_leaves_whole_lines(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    options = {"episodes": 30, "max_steps": 1, "workers": 1, "videos": "none"}
    # A real write error, in the middle of a line: from here on no file may grow past 3000 bytes.
    fill = AfterThree(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1])))
    try:
        with pytest.raises(StorageError, match=r"Cannot write .*episodes.jsonl"):
            evaluate(ReachSuite(), "idle", tmp_path, listener=fill, **options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert 3 < len(runs.lines(tmp_path)) == fill.kept < 30
    assert evaluate(ReachSuite(), "idle", tmp_path, **options).episodes == len(runs.lines(tmp_path)) == 60
