"""The files of format 1 that `convert` and `kuavo-sim` write."""

import json

import msgspec

from robotrial.kuavo.node.scores import KuavoRound, KuavoScores
from robotrial.kuavo.report import Alignment, Hole, read_report
from tests.formats.test_samples import SAMPLES


def test_a_conversions_report():
    (bag,) = read_report(SAMPLES / "kuavo")
    assert (bag.name, bag.episode, bag.frames, bag.skipped) == ("a.bag", 0, 21, None)
    assert bag.holes == (Hole("/cam_l/color/image_raw/compressed", 0.5, 1.5, False),)
    assert bag.topics["/kuavo_arm_traj"] == Alignment("arrival")


def test_a_simulators_scores_are_written_as_they_were(tmp_path):
    stored = json.loads((SAMPLES / "kuavo/score.json").read_bytes())
    rounds = msgspec.convert(stored["rounds"], list[KuavoRound])
    KuavoScores(tmp_path / "score.json", "sim_task2", stored["seed"], rounds).write()
    assert json.loads((tmp_path / "score.json").read_bytes()) == stored
