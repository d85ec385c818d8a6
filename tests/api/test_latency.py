"""`--latency`, and a user's own preset, in a whole run."""

import json

import numpy as np
import pytest

import robotrial
from robotrial.actions.conventions import resolve_conventions
from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Reply
from robotrial.evaluation.rollout import rollout
from tests.reach import SPEC, Homing, ReachSuite
from tests.runs import outcomes, whole_episode

PRESET = """\
format: 1
policy:
  state: [x_m, y_m]
  action: {names: [dx, dy], mode: delta, units: m/s, control_hz: 20}
controller: steer.py:Steer
"""
STEER = "class Steer:\n    def step(self, action, state):\n        return -4 * state\n"


class Idle:
    def predict_action(self, examples, **options):
        return {"actions": np.zeros((len(examples), 60, 2))}


def play(latency_ms, reply_to, steps=12):
    """The episode's record, and the steps at which the policy was asked."""
    episode = rollout(
        ReachSuite().make_env("far"), EpisodeId("far", 0), resolve_conventions(SPEC), steps, latency_ms
    )
    asked_at, reply = [], None
    try:
        while True:
            asked_at.append(episode.send(reply).step)
            reply = reply_to(asked_at[-1])
    except StopIteration as end:
        return end.value, asked_at


@pytest.mark.parametrize(
    ("latency_ms", "rows", "moving", "asked_at"),
    [
        (0, 4, "############", [0, 4, 8]),
        (100, 4, "############", [0, 2, 4, 6, 8, 10]),
        (101, 4, "####.##.##.#", [0, 2, 5, 8, 11]),
        (100, 1, "#..#..#..#..", [0, 1, 4, 7, 10]),
    ],
)
def test_replies_come_late_in_simulated_time(latency_ms, rows, moving, asked_at):
    record, asked = play(latency_ms, lambda _: Reply(np.full((rows, 2), 0.01)))
    assert "".join("#" if action.any() else "." for action in record.trajectory.actions) == moving
    assert asked == asked_at


def test_a_refusal_is_late_too():
    record, _ = play(150, lambda step: Reply(refusal="no") if step else Reply(np.zeros((4, 2))))
    assert (record.steps, [(event.kind, event.step) for event in record.events]) == (5, [("refusal", 5)])


def run(out, policy=Homing, **options):
    return robotrial.evaluate(
        ReachSuite(),
        policy,
        out,
        **{"tasks": ["far"], "episodes": 3, "workers": 1, "videos": "none"} | options,
    )


def test_latency_is_repeatable_printed_and_never_mixed_into_a_run(tmp_path):
    run(tmp_path / "a", latency_ms=100)
    run(tmp_path / "b", latency_ms=100, max_batch=1, first_episode=2, episodes=1)
    record, arrays = whole_episode(tmp_path / "a", 2)
    assert (record, arrays) == whole_episode(tmp_path / "b", 2)
    assert not np.frombuffer(arrays["actions"]).all()
    assert "2 steps late" in json.loads((tmp_path / "a" / "run.json").read_bytes())["conventions"]["latency"]
    with pytest.raises(ConfigError, match=r"latency_ms: was 100\.0, now 0\.0"):
        run(tmp_path / "a")


@pytest.mark.parametrize("latency_ms", [-1, np.nan, np.inf])
def test_an_impossible_latency(tmp_path, latency_ms):
    with pytest.raises(ConfigError, match="latency"):
        run(tmp_path, latency_ms=latency_ms)


def test_a_controller_steers_in_the_workers_and_its_source_guards_the_run(tmp_path):
    for folder, source in (("first", STEER), ("edited", STEER.replace("-4", "-3"))):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "my.yaml").write_text(PRESET, "utf-8")
        (tmp_path / folder / "steer.py").write_text(source, "utf-8")
    run(tmp_path / "out", Idle, preset=tmp_path / "first" / "my.yaml")
    assert outcomes(tmp_path / "out") == ["success"] * 3
    with pytest.raises(ConfigError, match=r"controller\.sha256"):
        run(tmp_path / "out", Idle, preset=tmp_path / "edited" / "my.yaml")
