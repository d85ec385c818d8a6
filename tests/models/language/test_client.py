import traceback

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.models.language.client import LanguageModel
from robotrial.models.language.endpoint import MAX_REPLY_BYTES, key_for, split_address
from robotrial.models.language.failures import LanguageModelError
from tests.models.language.mock import Answer, dead_endpoint, mock_endpoint

pytestmark = pytest.mark.scenarios
KEY = "made-up-key-0123456789"


def failure(model):
    with pytest.raises(LanguageModelError) as caught:
        model.ask("Well?")
    return caught.value


def test_texts_and_pictures_reach_the_only_model_on_offer():
    picture = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
    with mock_endpoint("A cup.", models=["org/small"]) as server:
        assert LanguageModel(server.url).ask(["What is it?", picture[::-1]], system="Be brief.") == "A cup."
    (request,) = server.requests
    assert (request.body["model"], request.text) == ("org/small", "Be brief.\nWhat is it?")
    np.testing.assert_array_equal(request.pictures, [picture[::-1]])


def test_one_of_several_models_must_be_named():
    with mock_endpoint("Yes.", models=["a", "org/b"]) as server:
        with pytest.raises(ConfigError, match=r"a, org/b.*#MODEL"):
            LanguageModel(server.url).ask("Well?")
        LanguageModel(f"{server.url}#org/b").ask("Well?")
        with pytest.raises(ConfigError, match="twice"):
            LanguageModel(f"{server.url}#org/b", "a")
    assert server.requests[0].body["model"] == "org/b"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer(None, refusal="No."), "refusal"),
        (Answer("", "content_filter"), "refusal"),
        (Answer('{"a": 1}', "length"), "cut_off"),
        (Answer(status=500), "endpoint_error"),
        (Answer(body=b"<html>"), "endpoint_error"),
        (Answer(body=b'{"choices": []}'), "endpoint_error"),
        (Answer("{}", headers={"Content-Length": 9999}), "unreachable"),
        (Answer("{}" + " " * MAX_REPLY_BYTES), "endpoint_error"),
    ],
)
def test_each_failure_has_its_reason(answer, reason):
    with mock_endpoint(answer) as server:
        assert failure(LanguageModel(server.url)).reason == reason


@pytest.mark.parametrize("answer", [Answer("{}", delay_s=60), Answer("{}", pause_between_bytes_s=0.05)])
def test_a_silent_or_trickling_endpoint_times_out(answer):
    with mock_endpoint(answer) as server:
        assert failure(LanguageModel(server.url, "mock", timeout_s=0.2)).reason == "timeout"


def test_a_closed_port_is_unreachable():
    with dead_endpoint() as url:
        assert failure(LanguageModel(url)).reason == "unreachable"


def test_a_busy_endpoint_is_asked_again():
    answers = [Answer(status=429), "Now."]
    with mock_endpoint(lambda _: answers.pop(0)) as server:
        assert LanguageModel(server.url).ask("Well?") == "Now."


def test_the_cache_keeps_answers_but_not_faults(tmp_path):
    with mock_endpoint(Answer(status=500)) as server:
        model = LanguageModel(server.url, cache=tmp_path)
        failure(model)
        server.answer = "First."
        assert model.ask("Well?") == "First."
        server.answer = "Second."
        assert LanguageModel(server.url, cache=tmp_path).ask("Well?") == "First."
        (file,) = tmp_path.iterdir()
        assert model.ask("And now?") == "Second."
        file.write_bytes(b"{")
        assert model.ask("Well?") == "Second."


def test_what_is_meant_for_openai_goes_nowhere_else(monkeypatch):
    monkeypatch.delenv("ROBOTRIAL_LLM_KEY", raising=False)
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}")
    with mock_endpoint("Yes.") as server:
        LanguageModel(server.url).ask("Well?")
    assert KEY not in str(server.requests)
    assert key_for("https://api.openai.com/v1") == KEY
    assert key_for("http://api.openai.com/v1") == key_for("https://api.openai.com.example/v1") == ""


@pytest.mark.parametrize("status", [200, 400, 401])
def test_a_key_is_sent_but_never_shown_or_kept(monkeypatch, tmp_path, status):
    monkeypatch.setenv("ROBOTRIAL_LLM_KEY", f"{KEY}\r\n")
    with mock_endpoint(Answer(f"Your key is {KEY}", "length", status=status)) as server:
        error = failure(LanguageModel(server.url, cache=tmp_path))
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    kept = [file.read_text() for file in tmp_path.iterdir()]
    assert KEY not in "".join([*traceback.format_exception(error), error.text, *kept])


def test_redirects_are_not_followed():
    with mock_endpoint("{}") as other:
        moved = Answer(status=307, headers={"Location": f"{other.url}/chat/completions"})
        with mock_endpoint(moved) as server:
            assert failure(LanguageModel(server.url)).reason == "endpoint_error"
    assert not other.requests


@pytest.mark.parametrize("tail", ["", "/", "/v1/", "/v1/chat/completions"])
def test_addresses_as_people_write_them(tail):
    assert split_address(f"HTTP://host:80{tail}#a/b") == ("http://host:80/v1", "a/b")


@pytest.mark.parametrize("address", [f"http://u:{KEY}@h/v1", f"http://h/v1?key={KEY}", KEY, "http://h:x/v1"])
def test_a_bad_address_is_refused_without_being_shown(address):
    with pytest.raises(ConfigError, match="Write http") as caught:
        split_address(address)
    assert KEY not in str(caught.value)
