"""The command as a user runs it, on real LIBERO."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import av
import numpy as np
import psutil
import pytest

from tests import runs
from tests.actions.helpers import write_run
from tests.commands import ROBOTRIAL, served
from tests.commands import run as robotrial

pytestmark = pytest.mark.libero


class Looking:
    """Acts on every pixel it is shown, so that any change in a picture changes the episode."""

    action_chunk_size = 8

    def predict_action(self, examples):
        sums = [[int(image.sum()) for image in example["image"]] for example in examples]
        return {"actions": [np.random.default_rng(seed).uniform(-1, 1, (8, 7)) for seed in sums]}


class Normalized(Looking):
    """Goes past [-1, 1], where the rules for un-normalising differ."""

    def predict_action(self, examples):
        return {"normalized_actions": 1.5 * np.array(super().predict_action(examples)["actions"])}


class Broken(Looking):
    def predict_action(self, examples):
        return {"actions": np.zeros((len(examples), 8, 6))}


@pytest.fixture(scope="module")
def looking():
    with served(f"{__name__}:Looking") as (_, url):
        yield ["eval", "libero_goal:3", f"--policy={url}", "--preset=starvla-libero", "--videos=none"]


@contextmanager
def under_way(arguments, out):
    """A run that has finished at least one episode."""
    command = [*ROBOTRIAL, *arguments, f"--out={out}"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as run:
        try:
            while not ((out / "episodes.jsonl").exists() and (out / "episodes.jsonl").stat().st_size):
                assert run.poll() is None, run.stdout.read()
                time.sleep(0.01)
            yield run
        finally:
            run.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="hides libraries from Linux's loader")
def test_the_expert_succeeds_and_is_filmed_where_opengl_cannot_be_loaded(tmp_path):
    broken = tmp_path / "lib"
    broken.mkdir()
    for name in ("GL", "EGL", "OSMesa", "OpenGL", "GLX", "GLdispatch"):
        for suffix in ("", ".0", ".1", ".6", ".8"):
            (broken / f"lib{name}.so{suffix}").write_text("not a library")
    environment = {
        name: value for name, value in os.environ.items() if not name.endswith(("_GL", "GL_PLATFORM"))
    }
    environment |= {"LD_LIBRARY_PATH": str(broken), "ROBOTRIAL_CACHE": str(tmp_path / "cache")}
    arguments = ["eval", "libero_object:0", "--policy=expert", "--episodes=1"]

    done = robotrial(*arguments, "--out=run", env=environment, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "1 of 1" in done.stdout
    assert "privileged" in done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "lib", "run"]
    with av.open(str(next(tmp_path.glob("run/videos/*/*.mp4")))) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert np.shape(frames) == (runs.lines(tmp_path / "run")[0]["steps"] + 1, 256, 512, 3)
    assert np.abs(frames[0].astype(int) - frames[-1]).mean() > 5

    refused = robotrial(*arguments, "--renderer=gl", "--out=gl", env=environment, cwd=tmp_path)
    assert refused.returncode == 2
    assert "libosmesa6" in refused.stderr


@pytest.mark.exhaustive
def test_episode_seven_is_the_same_alone_in_sequence_in_parallel_and_after_a_kill(looking, tmp_path):
    command = [*looking, "--max-steps=40", "--episodes=9"]
    ways = {
        "alone": ["--first-episode=7", "--episodes=1"],
        "sequence": ["--workers=1"],
        "two": ["--workers=2"],
    }
    for name, options in ways.items():
        done = robotrial(*command, *options, f"--out={tmp_path / name}")
        assert done.returncode == 0, done.stderr
    assert "224" in done.stdout, "the conventions are printed"

    with under_way([*command, "--workers=1", "--max-batch=1"], tmp_path / "killed") as run:
        workers = psutil.Process(run.pid).children()
        run.kill()
    assert len(runs.lines(tmp_path / "killed")) < 7
    assert robotrial(*command, f"--out={tmp_path / 'killed'}").returncode == 0
    assert all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers)

    expected = runs.whole_episode(tmp_path / "alone", 7)
    for name in ("sequence", "two", "killed"):
        assert runs.whole_episode(tmp_path / name, 7) == expected
        assert len(runs.lines(tmp_path / name)) == 9


@pytest.mark.exhaustive
def test_a_model_plays_the_same_episode_loaded_and_served(tmp_path):
    model, checkpoint = f"{__name__}:Normalized", f"--checkpoint={write_run(tmp_path / 'checkpoint')}"
    command = ["eval", "libero_goal:3", "--episodes=1", "--max-steps=24", "--videos=none"]
    with served(model, checkpoint) as (_, url):
        assert robotrial(*command, f"--policy={url}", "--out", tmp_path / "served").returncode == 0
    assert robotrial(*command, f"--policy={model}", checkpoint, "--out", tmp_path / "loaded").returncode == 0
    assert runs.whole_episode(tmp_path / "loaded", 0) == runs.whole_episode(tmp_path / "served", 0)


@pytest.mark.exhaustive
def test_ctrl_c_says_how_to_go_on(looking, tmp_path):
    with under_way([*looking, "--max-steps=24", "--workers=1"], tmp_path) as run:
        os.killpg(run.pid, signal.SIGINT)
        output = run.communicate(timeout=10)[0]
    assert run.returncode == 1
    assert "same command again to resume" in output
    assert "Traceback" not in output
    assert 0 < runs.summary(tmp_path)["episodes"] < 50


def test_errors_show_in_the_output_and_the_exit_status(tmp_path):
    policy = f"--policy={__name__}:Broken"
    done = robotrial(
        "eval", "libero_goal:3", policy, "--preset=starvla-libero", "--episodes=1", "--out", tmp_path
    )
    assert done.returncode == 1
    assert "(8, 6)" in done.stdout
    assert "no episode scored, 1 error" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["libero_spatail"], "Did you mean 'libero_spatial'"),
        (["libero_spatial:10"], "an index from 0 to 9"),
        (["libero_spatial", "--episodes=51"], "only 50 stored starts"),
        (["libero_spatial", "--policy=expert"], "no expert"),
    ],
)
def test_bad_input_exits_with_two(tmp_path, arguments, message):
    policy = [] if "--policy=expert" in arguments else ["--policy=idle"]
    done = robotrial("eval", *policy, *arguments, f"--out={tmp_path / 'run'}")
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "run").exists()


def test_list_names_suites_and_tasks():
    assert {"libero_90", "libero_goal_swap"} <= set(robotrial("list").stdout.split())
    assert "turn on the stove" in robotrial("list", "libero_goal").stdout
