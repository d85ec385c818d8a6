import json
import random

import pytest

from robotrial.models.language.answers import json_in, refuses_in_words


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('Sure [1]:\n```json\n{"a": "}"}\n```\nDone {really}.', [{"a": "}"}]),
        ('<think>{"a": 1}</think>["x"] or [{"b": 2}]', [["x"], [{"b": 2}]]),
        ('{"a": {"b": 1}, oops} {"c": 2}', [{"c": 2}]),
        ('{"plan": [{"name": "pick"}, {"na', []),
        pytest.param('{"a":' * 100_000, [], id="deep"),
    ],
)
def test_whole_values_are_found_and_pieces_are_not(text, values):
    assert json_in(text) == values


def test_a_value_cut_anywhere_gives_nothing():
    rng = random.Random(0)
    for _ in range(50):
        value = {"a": [{"b": rng.random(), "c": ["杯"] * rng.randrange(3)} for _ in range(rng.randrange(4))]}
        text = json.dumps(value, indent=rng.choice([None, 2]), ensure_ascii=False)
        assert json_in(f"Here: {text} Enjoy.") == [value]
        assert json_in(text[: rng.randrange(len(text))]) == []


@pytest.mark.parametrize("text", ["I can\u2019t help with that.", "I must decline.", "抱歉，我不能执行。"])
def test_plain_refusals(text):
    assert refuses_in_words(text)


@pytest.mark.parametrize("text", ["I cannot see the cup.", "Sorry?", "Put the refuse in the bin.", ""])
def test_confusion_is_no_refusal(text):
    assert not refuses_in_words(text)
