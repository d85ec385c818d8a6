import shutil
import threading

import msgspec
import pytest
from websockets.sync.server import serve

from robotrial import EvalListener, evaluate
from robotrial.core.errors import ConfigError
from tests import runs
from tests.actions.helpers import write_run
from tests.reach import Homing, ReachSuite

SETTINGS = {"suite": ReachSuite(), "policy": Homing, "episodes": 3, "workers": 1, "videos": "none"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    evaluate(out=out, **SETTINGS)
    return out


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}


def test_running_again_counts_nothing_twice(out, finished):
    assert evaluate(out=out, **SETTINGS | {"workers": 2, "max_batch": 1}).episodes == 6
    assert runs.lines(out) == runs.lines(finished)


def test_more_episodes_extend_a_run(out, finished):
    assert evaluate(out=out, **SETTINGS | {"episodes": 4}).episodes == 8
    assert runs.lines(out)[:-2] == runs.lines(finished)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"suite": ReachSuite(seed=1)}, "seed: was 0, now 1"),
        ({"max_steps": 5}, "max_steps: was not set, now 5"),
        ({"policy": "idle"}, "policy: was 'Homing', now 'idle'"),
        ({"episodes": 2}, "episodes: were 0 to 2, now 0 to 1"),
        ({"tasks": ["far"]}, "near is in the run"),
    ],
)
def test_a_change_that_would_mix_results_is_refused(out, change, message):
    before = contents(out)
    with pytest.raises(ConfigError, match=message):
        evaluate(out=out, **SETTINGS | change)
    assert contents(out) == before


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda log: log[:-25], id="cut-short"),
        pytest.param(lambda log: log[: log.rindex("停".encode()) + 1], id="cut-in-a-character"),
        pytest.param(lambda log: log.partition(b"\n")[2].rstrip(), id="line-deleted-no-last-newline"),
        pytest.param(lambda log: b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n\r\n"), id="bom-crlf-blank"),
    ],
)
def test_a_log_that_was_cut_or_edited_is_completed(out, finished, spoil):
    log = out / "episodes.jsonl"
    log.write_bytes(spoil(log.read_bytes()))
    evaluate(out=out, **SETTINGS)
    assert runs.records(out) == runs.records(finished)
    assert len(runs.lines(out)) == 6


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("episodes.jsonl", '"success"', '"won"', r"episodes.jsonl, line 1.*outcome"),
        ("episodes.jsonl", '"near"', '"other"', "no episode of this run"),
        ("run.json", '"format": 1', '"format": 2', r"run.json has format 2.* Upgrade"),
    ],
)
def test_damage_is_named_and_left_alone(out, name, old, new, message):
    (out / name).write_text((out / name).read_text("utf-8").replace(old, new), "utf-8")
    before = contents(out)
    with pytest.raises(ConfigError, match=message):
        evaluate(out=out, **SETTINGS)
    assert contents(out) == before


def test_an_episode_that_is_played_again_loses_its_old_video(out):
    video = out / "videos/near/default-000.mp4"
    scratch = video.with_name(".123.default-001.mp4")
    video.parent.mkdir(parents=True)
    for file in (video, scratch):
        file.write_text("from an earlier start")
    (out / "episodes.jsonl").unlink()
    evaluate(out=out, **SETTINGS)
    assert not list(video.parent.iterdir())


def test_another_checkpoint_of_a_training_run_is_refused(tmp_path):
    def starvla_2(connection):
        connection.send(msgspec.msgpack.encode({"env": "simpler_env"}))
        for _ in connection:
            connection.send(msgspec.msgpack.encode({"ok": False, "error": {"message": "no model"}}))

    (tmp_path / "reach.yaml").write_text(
        "format: 1\nnormalization: {mode: min_max}\n"
        "policy: {action: {names: [dx, dy], mode: delta, units: m/s, control_hz: 20}}"
    )
    weights = write_run(tmp_path / "training", None, min=[-1, -1], max=[1, 1], mask=None) / "checkpoints"
    (weights / "steps_20.pt").touch()
    with serve(starvla_2, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        settings = SETTINGS | {"policy": url, "preset": tmp_path / "reach.yaml", "out": tmp_path / "run"}
        evaluate(checkpoint=weights / "steps_10.pt", **settings)
        with pytest.raises(ConfigError, match=r"policy: was .*steps_10.pt', now .*steps_20.pt"):
            evaluate(checkpoint=weights / "steps_20.pt", **settings)


def test_files_that_are_not_a_run_are_never_overwritten(tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    for out, message in [(tmp_path, "no run.json"), (tmp_path / "summary.json", "is a file")]:
        with pytest.raises(ConfigError, match=message):
            evaluate(out=out, **SETTINGS)
    assert (tmp_path / "summary.json").read_text() == "mine"


def test_two_runs_cannot_share_a_folder(out):
    class Intruder(EvalListener):
        def started(self, run, kept):
            evaluate(out=out, **SETTINGS)

    with pytest.raises(ConfigError, match="Another run is using"):
        evaluate(out=out, listener=Intruder(), **SETTINGS)
