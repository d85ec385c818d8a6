import json
import shutil

import pytest

from robotrial import evaluate, merge
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import read_run
from robotrial.evaluation.run import PlannedTask
from robotrial.evaluation.shards import Shard
from tests.commands import run
from tests.reach import ReachSuite

SETTINGS = {"episodes": 4, "workers": 1, "max_steps": 10}


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("shard") for _ in range(3)]
    for index, folder in enumerate(folders):
        evaluate(ReachSuite(), "random", folder, shard=f"{index}/3", **SETTINGS)
    return folders


@pytest.mark.parametrize("count", range(1, 12))
def test_shards_cover_each_start_once_and_are_level(count):
    plan = [
        PlannedTask(name, "", first, size, 9) for name, first, size in (("a", 2, 3), ("b", 0, 1), ("c", 5, 7))
    ]
    parts = [
        [
            (task.name, number)
            for task in Shard.of(f"{index}/{count}", plan).tasks()
            for number in task.numbers
        ]
        for index in range(count)
    ]
    assert [start for part in parts for start in part] == [
        (task.name, n) for task in plan for n in task.numbers
    ]
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_a_merge_is_the_unbroken_run_and_can_be_extended(shards, tmp_path):
    whole = evaluate(ReachSuite(), "random", tmp_path / "whole", **SETTINGS)
    done = run("merge", *reversed(shards), "--out", out := tmp_path / "merged")
    assert (done.returncode, str(whole) in done.stdout) == (0, True), done
    merged = read_run(out)
    assert merged.episodes == read_run(tmp_path / "whole").episodes
    assert json.loads((out / "summary.json").read_text()) == json.loads(
        (tmp_path / "whole/summary.json").read_text()
    )
    assert all(merged.paths.trajectory(each).exists() for each in merged.episodes)
    assert any(out.glob("videos/*/*.mp4"))
    assert merge(shards, out) == whole
    assert evaluate(ReachSuite(), "random", out, **SETTINGS | {"episodes": 5}).episodes == 10


def test_a_missing_doubled_or_foreign_episode_fails_and_writes_nothing(shards, tmp_path):
    cut = shutil.copytree(shards[2], tmp_path / "cut")
    (cut / "episodes.jsonl").write_text((cut / "episodes.jsonl").read_text()[:-20])
    evaluate(ReachSuite(seed=1), "random", tmp_path / "other", shard="2/3", videos="none", **SETTINGS)
    cases = {
        "3 episodes are missing.* shard 2/3": shards[:2],
        "1 episodes are missing.* shard 2/3": [*shards[:2], cut],
        "is in both": [*shards, cut],
        "different runs: seed": [*shards[:2], tmp_path / "other"],
    }
    for message, given in cases.items():
        with pytest.raises(ConfigError, match=message):
            merge(given, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"), [("3/3", "from 0 to N - 1"), ("1", "I/N"), ("0/9", "only 8 starts")]
)
def test_a_bad_shard_is_refused(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(ReachSuite(), "idle", tmp_path, shard=text, **SETTINGS)
