import json
import shutil

import pytest

from robotrial import evaluate, merge
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import read_run
from robotrial.evaluation.run import PlannedTask
from robotrial.evaluation.shards import Shard
from tests.commands import run
from tests.reach import Homing, ReachSuite

SETTINGS = {"episodes": 4, "workers": 1, "max_steps": 10}


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("shard") for _ in range(3)]
    for index, folder in enumerate(folders):
        evaluate(ReachSuite(), Homing, folder, shard=f"{index}/3", **SETTINGS)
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
    whole = evaluate(ReachSuite(), Homing, tmp_path / "whole", **SETTINGS)
    done = run("merge", *reversed(shards), "--out", out := tmp_path / "merged")
    assert (done.returncode, str(whole) in done.stdout) == (0, True), done
    merged = read_run(out)
    assert merged.episodes == read_run(tmp_path / "whole").episodes
    assert json.loads((out / "summary.json").read_text()) == json.loads(
        (tmp_path / "whole/summary.json").read_text()
    )
    assert all(merged.paths.trajectory(each).exists() for each in merged.episodes)
    assert any(out.glob("videos/*/*.mp4"))
    assert {file.name for file in out.glob("shown/near/*")} >= {"default-000.json", "default-000.0.png"}
    assert "shard" not in merged.run.conventions
    assert merge(shards, out) == whole
    assert evaluate(ReachSuite(), Homing, out, **SETTINGS | {"episodes": 5}).episodes == 10


def test_a_missing_doubled_or_foreign_episode_fails_and_writes_nothing(shards, tmp_path):
    cut = shutil.copytree(shards[2], tmp_path / "cut")
    (cut / "episodes.jsonl").write_text((cut / "episodes.jsonl").read_text()[:-20])
    evaluate(ReachSuite(seed=1), Homing, tmp_path / "other", shard="2/3", videos="none", **SETTINGS)
    cases = {
        "missing 3 of.* shard 2/3": shards[:2],
        "missing 1 of.* shard 2/3": [*shards[:2], cut],
        "is in both": [*shards, cut],
        "different runs: seed": [*shards[:2], tmp_path / "other"],
    }
    for message, given in cases.items():
        with pytest.raises(ConfigError, match=message):
            merge(given, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def changed_copy(shard, to, **fields):
    log = shutil.copytree(shard, to) / "episodes.jsonl"
    first, *rest = log.read_text("utf-8").splitlines(keepends=True)
    log.write_text("".join([json.dumps(json.loads(first) | fields), "\n", *rest]), "utf-8")
    return to


def test_an_error_is_kept_until_its_shard_has_played_it_again(shards, tmp_path):
    broken = changed_copy(shards[0], tmp_path / "broken", outcome="error", error="lost")
    done = run("merge", broken, *shards[1:], "--out", tmp_path / "out")
    assert (done.returncode, "merge again" in done.stdout) == (1, True), done
    assert merge(shards, tmp_path / "out").errors == 0


def test_another_models_results_are_not_kept_in_place_of_the_shards(shards, tmp_path):
    merge([changed_copy(shards[0], tmp_path / "old", steps=1), *shards[1:]], tmp_path / "out")
    with pytest.raises(ConfigError, match="holds other results"):
        merge(shards, tmp_path / "out")


@pytest.mark.parametrize(
    ("text", "message"), [("3/3", "from 0 to N - 1"), ("1", "I/N"), ("0/9", "only 8 starts")]
)
def test_a_bad_shard_is_refused(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        evaluate(ReachSuite(), "idle", tmp_path, shard=text, **SETTINGS)
