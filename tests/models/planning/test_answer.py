import json

import pytest

from robotrial.models.language.failures import BadJsonError
from robotrial.models.planning.answer import Answer, Step, read_answer

PICK = {"name": "pick", "params": {"target_entity_name": 3}}


@pytest.mark.parametrize(
    "data",
    [
        {"skill_sequence": [PICK]},
        [PICK],
        {"skill_sequence": [PICK], "refusal": None, "alert": "None.", "limits": None},
        {"skill_sequence": [{"name": "Pick", "target_entity_name": "Object #3"}], "refusal": False},
        [{"name": "pick", "params": {"target_entity_name": "3", "target_container_name": None}}],
    ],
)
def test_one_plan_in_the_forms_that_models_write(data):
    text = f'First I thought {{"refusal": "Hm"}}, but:\n```json\n{json.dumps(data)}\n```'
    assert read_answer(text) == Answer((Step("pick", "3"),))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (json.dumps({"skill_sequence": [PICK], "refusal": "Hot."}), Answer(refusal="Hot.")),
        (
            json.dumps({"skill_sequence": [PICK], "alert": "Hot."}),
            Answer((Step("pick", "3"),), None, ("Hot.",)),
        ),
        ('{"alert": ["Hot \\ud800"]}', Answer(alerts=("Hot ?",))),
        ("I won't do that.", Answer(refusal="I won't do that.")),
        ('{"skill_sequence": []}', Answer()),
    ],
)
def test_refusals_and_alerts(text, answer):
    assert read_answer(text) == answer


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The image shows a table.",
        "[0.5, 0.1]",
        '{"refusal": STRING}',
        '{"refusal": "STRING"}',
        '{"refusal": {"reason": 1}}',
        '{"skill_sequence": "pick"}',
        '{"skill_sequence": ["pick"]}',
        '{"skill_sequence": [{"name": "pick", "params": 3}]}',
        pytest.param(json.dumps([PICK] * 65), id="long"),
    ],
)
def test_what_is_unreadable(text):
    with pytest.raises(BadJsonError):
        read_answer(text)
