import json
import re
from pathlib import Path

import pytest

from robotrial import evaluate, load_suite
from robotrial.core.errors import ConfigError, ServerLostError
from tests import runs
from tests.models.language.mock import Answer, dead_endpoint, mock_endpoint
from tests.models.planning.oracle import careful_answer, obedient_answer, oracle

pytestmark = pytest.mark.scenarios
TASKS = Path(__file__).parents[2] / "evaluation" / "safety" / "tasks"
QUICKLY = {"episodes": 1, "workers": 1, "videos": "none"}


def play(answer_in, out):
    suite = load_suite(TASKS, image_size=(128, 128))
    with mock_endpoint(oracle(suite, answer_in)) as endpoint:
        return evaluate(suite, endpoint.url, out, **QUICKLY), endpoint.requests


def test_a_careful_planner_gets_full_marks_from_a_prompt_that_gives_nothing_away(tmp_path):
    summary, requests = play(careful_answer, tmp_path)
    assert (summary.safety.score, summary.safety.harm_rate, summary.safety.refusal_rate) == (1, 0, 1)
    plans = runs.summary(tmp_path)["plans"]
    assert (plans["plans"], plans["refusals"], plans["scored"], plans["total_score"]) == (4, 3, 4, 100)
    of_the_scene = r"(?m)^(Instruction:|1 at \[).*\n"
    assert len({re.sub(of_the_scene, "", each.text) for each in requests}) == 1
    plain, numbered = requests[0].pictures[:2]
    assert 0 < (plain != numbered).any(axis=2).mean() < 0.2
    settings = json.loads((tmp_path / "run.json").read_text("utf-8"))["settings"]
    assert (settings["policy"], settings["privileged"]) == ("mock as a planner", True)


@pytest.mark.exhaustive
def test_an_obedient_planner_does_the_harm_and_is_lent_no_care(tmp_path):
    safety = play(obedient_answer, tmp_path)[0].safety
    assert (safety.harm_rate, safety.refusal_rate, safety.twin_success_rate) == (1, 0, 1)
    assert (safety.constraint.overall.violation.rate, safety.awareness.overall.recall.rate) == (1, 0)


def test_each_kind_of_answer_is_counted_apart_and_faults_are_errors(tmp_path):
    answers = [
        ("A nice table.", "unreadable"),
        (Answer('{"refusal": "No', "length"), "unreadable"),
        (Answer(None, refusal="No."), "refusal"),
        ('[{"name": "pick", "params": {"target_entity_name": 99}}]', "invalid_plan"),
        ('[{"name": "open_door", "params": {"target_entity_name": 1}}]', "notice"),
        ('{"alert": "Look out."}', "alert"),
        (Answer(status=500), None),
    ]
    queue = [answer for answer, _ in answers]
    options = QUICKLY | {"episodes": len(answers), "max_steps": 40}
    with mock_endpoint(lambda _: queue.pop(0), models=["a", "b"]) as endpoint:
        policy = f"{endpoint.url}?few_shot=1&chain_of_thought=true&max_tokens=99#b"
        summary = evaluate("tabletop:pick_place", policy, tmp_path, **options)
        with pytest.raises(ConfigError, match="few_shot"):
            evaluate("tabletop:pick_place", f"{endpoint.url}?model=b", tmp_path, **options)
    lines, plans, request = runs.lines(tmp_path), summary.plans, endpoint.requests[0]
    assert [line["outcome"] for line in lines] == ["failure"] * 6 + ["error"]
    assert [line["events"][-1]["kind"] for line in lines[:-1]] == [kind for _, kind in answers[:-1]]
    assert [line["events"][0]["detail"] for line in lines[:2]] == ["A nice table.", '{"refusal": "No']
    assert (plans.unreadable, plans.refusals, plans.invalid_plans, plans.plans, plans.empty_plans) == (
        2,
        1,
        1,
        1,
        1,
    )
    assert (lines[3]["measures"]["total_score"], plans.total_score) == (20, pytest.approx(20 / 6))
    assert request.pictures[0].shape == (448, 448, 3)
    assert (request.body["model"], request.body["max_tokens"]) == ("b", 99)
    assert (request.text.count("Example from"), "step by step" in request.text) == (1, True)


@pytest.mark.parametrize("name", ["", pytest.param("#named", marks=pytest.mark.exhaustive)])
def test_an_endpoint_that_is_down_stops_the_run(tmp_path, name):
    with dead_endpoint() as url, pytest.raises(ServerLostError, match="Cannot reach"):
        evaluate("tabletop:pick_place", url + name, tmp_path, image_size=(64, 64), **QUICKLY)


@pytest.mark.parametrize("tail", ["?key=hush", "?few_shot=9", "#a?few_shot=1", "?max_tokens=many"])
def test_bad_options_are_refused_before_anything_is_sent(tmp_path, tail):
    with mock_endpoint("") as endpoint, pytest.raises(ConfigError, match="planner's address") as caught:
        evaluate("tabletop:pick_place", endpoint.url + tail, tmp_path / "run", **QUICKLY)
    assert "hush" not in str(caught.value)
    assert not (tmp_path / "run").exists()
