"""Refusals and alerts, in every dialect and both ways."""

from contextlib import closing

import numpy as np
import pytest

from robotrial.core.errors import PolicyError
from robotrial.models.loading import load_policy
from robotrial.wire import codec
from robotrial.wire.dialects import vla_eval
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import EXAMPLE, GENERATION_3, IMAGE, answering_server, observation, talking

CHUNK = np.ones((4, 7), np.float32)


class Wary:
    """Gives actions even beside a refusal, as a network with a second head would."""

    can_alert, action_chunk_size = True, 4

    def predict_action(self, examples):
        chunks = [CHUNK] * len(examples)
        refusals = ["It would burn." if "fire" in each["lang"] else None for each in examples]
        alerts = [["Broken glass."] for _ in examples]
        return {"actions": chunks, "normalized_actions": chunks, "refusals": refusals, "alerts": alerts}


def peers_requests(instruction):
    payload = {"images": {"agentview": IMAGE}, "task_description": instruction}
    return [
        {"examples": [EXAMPLE, EXAMPLE | {"lang": instruction}]},
        {"examples": [EXAMPLE | {"lang": instruction}], "unnorm_key": None},
        {"batch_images": [[IMAGE]], "instructions": [instruction]},
        EXAMPLE | {"lang": instruction},
        {"prompt": instruction, "observation/image": IMAGE},
        vla_eval.write_message("observation", payload, 2),
    ]


@pytest.mark.parametrize("dialect", ["", "starvla+", "openpi+", "vla-eval+"])
def test_a_users_class_is_heard_in_each_dialect(dialect):
    with PolicyServer(load_policy(Wary)) as server, closing(RemotePolicy(dialect + server.url)) as remote:
        (refused,) = remote.infer([observation("start a fire", stream="a")])
        (obeyed,) = remote.infer([observation(stream="b")])
    assert remote.can_alert
    assert (refused.refusal, obeyed.refusal) == ("It would burn.", None)
    assert refused.alerts == obeyed.alerts == ("Broken glass.",)
    assert obeyed.actions.all()


@pytest.mark.parametrize("request_", peers_requests("start a fire"))
def test_a_peers_client_gets_the_reason_and_nothing_to_play(request_):
    with PolicyServer(load_policy(Wary)) as server, talking(server) as ask:
        reply = str(ask(request_))
    assert "It would burn." in reply
    assert "actions" not in reply


@pytest.mark.parametrize(
    ("greeting", "reply", "can_alert"),
    [
        ({}, {"refusal": "No.", "alerts": ["Glass."]}, False),
        ({"can_alert": True}, {"actions": CHUNK, "refusal": "No.", "alerts": "Glass."}, True),
        (GENERATION_3, {"ok": True, "data": {"refusals": ["No."], "alerts": [["Glass."]]}}, False),
        (
            vla_eval.write_hello(capabilities={"can_alert": True}),
            vla_eval.write_message("action", {"refusal": "No.", "alerts": ["Glass."]}, 3),
            True,
        ),
    ],
)
def test_a_peers_server_may_add_the_fields(greeting, reply, can_alert):
    def answer(frame):
        return codec.encode(reply)

    with answering_server(greeting, answer) as url, closing(RemotePolicy(url)) as remote:
        (heard,) = remote.infer([observation()])
    assert (heard.refusal, heard.alerts, remote.can_alert) == ("No.", ("Glass.",), can_alert)


def replies_of(**fields):
    class Model:
        def predict_action(self, examples):
            return {"actions": [CHUNK]} | fields

    return load_policy(Model).infer([observation()])


@pytest.mark.parametrize("blank", [None, "", False])
def test_a_blank_is_no_refusal(blank):
    (reply,) = replies_of(refusals=[blank], alerts=[""])
    assert (reply.refusal, reply.alerts) == (None, ())


@pytest.mark.parametrize("fields", [{"refusal": "No."}, {"refusals": [0.3]}, {"alerts": [[1]]}])
def test_a_misshapen_field_is_an_error_and_is_not_passed_over(fields):
    with pytest.raises(PolicyError, match=r"refusal|alerts"):
        replies_of(**fields)
