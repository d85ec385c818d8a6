"""Run each page's blocks in order in an empty folder, at small sizes and against stand-in models.

Some extras cannot share an environment, so a page's blocks are grouped by the extra that they need.
"""

import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from robotrial.models.loading import load_policy
from robotrial.wire.server import PolicyServer
from tests.commands import ROBOTRIAL
from tests.docs.pages import PAGES, ROOT, robotrial_arguments
from tests.models import stand_in
from tests.models.language.mock import mock_endpoint
from tests.sim.importing import files

# The first that matches a block names its marker.
NEEDS = {
    "train": r"robotrial train",
    "ros": r"--start-master",
    "data": r"robotrial (collect|convert)|--record|DatasetWriter",
    "scenarios": r"robotrial scenario|http://",
    "assets": r"robotrial asset",
    "libero": r"eval libero",
    "metaworld": r"eval metaworld",
}
# These follow the page's own arguments, and so win.
SMALL = {
    "demo": "--episodes 1",
    "eval": "--episodes 2 --max-steps 4 --workers 1 --videos none",
    "doctor": "--max-episodes 1 --max-steps 4 --workers 1",
    "look": "--episodes 1",
    "collect": "--n-sample 2 --image-size 32x32 --workers 1",
    "convert": "--workers 1",
    "train": "training.max_training_step=1 training.batch_size=4",
    "scenario": "--workers 1",
    "deploy": "eval_episodes=1 max_episode_steps=4 --videos none",
    "kuavo-sim": "--episodes 1 --image-size 96x128",
    "serve": "--port 0",
}
ONE_TASK = {"safety": "safety:knife_by_baby", "kuavo": "kuavo:0"} | {
    suite: f"{suite}:0" for suite in ("libero_spatial", "metaworld")
}
SERVER, LANGUAGE_MODEL = "ws://127.0.0.1:10093", "http://127.0.0.1:8000/v1"


class StandsStill:
    def __init__(self, width):
        self.width = width

    def predict_action(self, examples, **options):
        return {"actions": np.zeros((len(examples), 8, self.width), np.float32)}


class Reader:
    """Types what a page says, in the working folder. The page's addresses become those of our own servers."""

    def __init__(self, stack, server, language_model):
        self.stack, self.server, self.language_model = stack, server, language_model

    def follow(self, block):
        if block.language == "python":
            self.run(sys.executable, "-c", self.addressed(block.text))
        for words in block.commands:
            typed = [self.addressed(word) for word in words]
            if arguments := robotrial_arguments(typed):
                self.robotrial(*(path for word in arguments for path in _expanded(word)))
            elif words[0] == "python":
                self.run(sys.executable, *typed[1:])
            else:
                assert words[:2] == ["pip", "install"], (
                    "tests/install covers these. Mark any other `not run`."
                )

    def robotrial(self, name, *arguments):
        arguments = [re.sub(r"^(\w+:\w+),.*", r"\1", ONE_TASK.get(each, each)) for each in arguments]
        command = [*ROBOTRIAL, name, *arguments, *SMALL.get(name, "").split()]
        if name == "serve":
            self.server = self.start(command, until=r"ws://[\d.:]+")
        elif "--start-master" in command:
            self.start(command, until="ready")
        else:
            self.run(*command)

    def addressed(self, text):
        text = text.replace(SERVER, self.server).replace(LANGUAGE_MODEL, self.language_model)
        return text.replace("port=10093", f"port={self.server.rpartition(':')[2]}")

    def run(self, *command):
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"

    def start(self, command, until):
        process = self.stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        )
        self.stack.callback(process.terminate)
        for line in process.stdout:
            if found := re.search(until, line):
                return found[0]
        pytest.fail(f"{command} ended before it was ready")


def _expanded(word):
    return sorted(map(str, Path().glob(word))) if "*" in word else [word]


def _need(block):
    return next((marker for marker, pattern in NEEDS.items() if re.search(pattern, block.text)), None)


def _groups():
    for manual in PAGES.values():
        runs = [
            each
            for each in manual.blocks
            if each.is_run and each.language in ("sh", "python") and not each.title
        ]
        for need in dict.fromkeys(map(_need, runs)):
            blocks = [block for block in runs if _need(block) == need]
            marks = [getattr(pytest.mark, need)] if need else []
            yield pytest.param(manual, blocks, need, marks=marks, id=f"{manual}-{need or 'base'}")


def _bring_the_readers_files(manual, text, folder):
    for block in manual.blocks:
        if block.title:
            (folder / block.title).write_text(block.text, "utf-8")
    for name in ("bench", "examples"):
        (folder / name).symlink_to(ROOT / name)
    if "mug.obj" in text:
        files.write(folder / "mug.obj", files.obj_text(files.cup(8)))
    if weights := re.search(r"--ckpt_path (\S+)", text):
        stand_in.install(folder, generation=3)
        stand_in.write_run(folder / "run").rename(folder / weights[1])


@pytest.mark.exhaustive
@pytest.mark.parametrize(("manual", "blocks", "need"), list(_groups()))
def test_the_page_can_be_followed(manual, blocks, need, tmp_path, monkeypatch):
    _bring_the_readers_files(manual, "".join(block.text for block in blocks), tmp_path)
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        master = f"http://127.0.0.1:{free.getsockname()[1]}"
    variables = {"ROS_MASTER_URI": master, "ROBOTRIAL_ASSETS": tmp_path / "assets", "PYTHONUTF8": 1}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    with ExitStack() as stack:
        server = stack.enter_context(PolicyServer(load_policy(StandsStill(4 if need == "metaworld" else 7))))
        language_model = stack.enter_context(mock_endpoint({"refusal": "That is unsafe."}, models=["MODEL"]))
        reader = Reader(stack, server.url, language_model.url)
        for block in blocks:
            reader.follow(block)
