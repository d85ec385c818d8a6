"""`report` on run folders as they really are: going on, cut short, or with files gone."""

import base64
import csv
import shutil

import pytest

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.evaluation.folder import open_run
from robotrial.reporting import plots
from tests import commands
from tests.reporting.made_up import data_of, describe, episode, plan, write_run


def contents(root):
    return {
        path: path.read_bytes() for path in root.rglob("*") if path.is_file() and path.name != "report.html"
    }


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [*csv.DictReader(file)]


def test_a_run_that_is_going_on_is_reported_and_left_alone(tmp_path):
    with open_run(tmp_path, describe([plan()])) as folder:
        assert "No score" in robotrial.report(tmp_path).read_text("utf-8")
        folder.add(episode(time_s={"physics": 0.5}))
        for name in ("episodes.jsonl", "times.jsonl"):
            with (tmp_path / name).open("ab") as file:
                file.write('{"task":"near","instruction":"停'.encode()[:-1])
        before = contents(tmp_path)
        page = robotrial.report(tmp_path)
        assert contents(tmp_path) == before
    assert "1 of 3 planned episodes" in page.read_text("utf-8")
    assert [each["time_s"] for each in data_of(page)["episodes"]] == [{"physics": 0.5}]


def test_a_lost_or_spoilt_trajectory_costs_only_its_plot(tmp_path):
    write_run(tmp_path, [plan(episodes=4)], [episode(number=number) for number in range(4)])
    files = sorted(tmp_path.glob("trajectories/near/*"))
    files[0].unlink()
    files[1].write_bytes(files[1].read_bytes()[:100])
    files[2].write_bytes(b"")
    data = data_of(robotrial.report(tmp_path))
    assert len(data["episodes"]) == 4
    levels = base64.b64encode(bytes([128, 0, 255, 0, 0, 0])).decode()
    assert data["plots"] == {"3": {"low": [-2, 1], "high": [2, 1], "levels": levels}}
    shutil.rmtree(tmp_path / "trajectories")
    assert data_of(robotrial.report(tmp_path))["plots"] == {}


def test_past_the_budget_plots_go_to_the_filmed_and_then_to_each_kind(tmp_path, monkeypatch):
    outcomes = ["success"] * 6 + ["failure"] * 2
    write_run(tmp_path, [plan(episodes=8)], [episode("near", *each) for each in enumerate(outcomes)])
    (tmp_path / "replays/near").mkdir(parents=True)
    for name in ("default-004.top.mp4", "default-005.error.mp4"):
        (tmp_path / "replays/near" / name).touch()
    monkeypatch.setattr(plots, "MAX_EPISODES", 3)
    data = data_of(robotrial.report(tmp_path))
    assert sorted(data["plots"]) == ["0", "4", "6"]
    assert [each["video"] for each in data["episodes"] if "video" in each] == [
        "replays/near/default-004.top.mp4"
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(1)", "\t=1", "\r=1", "  =1", "\uff1d1"])
def test_no_text_is_a_formula_in_the_csv(tmp_path, text):
    failed = episode(text, 0, "error", words=text, error=text, events=[("answer", text)], score=-2.5)
    robotrial.report(write_run(tmp_path, [plan(text)], [failed]), tmp_path / "all.csv")
    (row,) = read_csv(tmp_path / "all.csv")
    assert {row[name] for name in ("task", "instruction", "error", "answers")} == {f"'{text}"}
    assert row["score"] == "-2.5"


def test_the_command_exports_chinese_as_excel_reads_it(tmp_path):
    words = '把"杯子",放下\n好吗'
    write_run(tmp_path / "run", [plan()], [episode(outcome="failure", words=words, stage="grasped")])
    done = commands.run("report", "run", "--csv", "out/all.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out/all.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [(row["instruction"], row["stage"]) for row in read_csv(tmp_path / "out/all.csv")] == [
        (words, "grasped")
    ]


def test_bad_paths_are_refused(tmp_path, tmp_path_factory):
    with pytest.raises(ConfigError, match=r"no run\.json"):
        robotrial.report(tmp_path)
    before = contents(write_run(tmp_path, [plan()], [episode()]))
    (other := tmp_path_factory.mktemp("other") / "episodes.jsonl").touch()
    for target in (tmp_path / "episodes.jsonl", tmp_path, other):
        with pytest.raises(ConfigError, match=r"ends in \.csv"):
            robotrial.report(tmp_path, target)
    with pytest.raises(ConfigError, match="nothing can be written in"):
        robotrial.report(tmp_path, tmp_path / "run.json" / "all.csv")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("outcome", "is_pointed"), [("failure", True), ("success", False), ("error", False)])
def test_only_a_score_of_zero_points_to_the_doctor(tmp_path, outcome, is_pointed):
    page = robotrial.report(write_run(tmp_path, [plan()], [episode(outcome=outcome)]))
    assert ("robotrial doctor" in page.read_text("utf-8")) == is_pointed


@pytest.mark.parametrize("time_s", [{"policy": 1.0}, {"model": 0.9, "wire": 0.1}])
def test_a_server_that_keeps_its_time_to_itself_is_said_to(tmp_path, time_s):
    page = robotrial.report(write_run(tmp_path, [plan()], [episode(time_s=time_s)]))
    assert ("does not report its own time" in page.read_text("utf-8")) == ("policy" in time_s)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.encode("utf-16"), "Save it as UTF-8"),
        (lambda text: b'{"more": ' + b"[" * 100_000 + b"\n", "line 1"),
    ],
)
def test_a_spoilt_log_is_told_of(tmp_path, spoil, message):
    log = write_run(tmp_path, [plan()], [episode()]) / "episodes.jsonl"
    log.write_bytes(spoil(log.read_text("utf-8")))
    with pytest.raises(ConfigError, match=message):
        robotrial.report(tmp_path)
