"""The policy's thread converses with a lone client, which must never be able to keep it."""

import threading

import numpy as np
import pytest
from websockets.frames import Frame, Opcode

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import ServerLostError
from robotrial.core.policy import Reply
from robotrial.wire import codec, conversation, runner, session
from robotrial.wire.server import PolicyServer
from tests.wire.support import EXAMPLE, RecordingPolicy, talking, wait_until

POLICY_THREAD = "robotrial-policy"


@pytest.fixture
def readers(monkeypatch):
    """The name of the thread that read each request."""
    names, answer = [], session.Session.answer

    def noting_answer(*arguments):
        names.append(threading.current_thread().name)
        return answer(*arguments)

    monkeypatch.setattr(session.Session, "answer", noting_answer)
    return names


@pytest.fixture
def patient(monkeypatch):
    """So that a busy machine does not make a prompt client look slow."""
    monkeypatch.setattr(conversation, "PATIENCE_S", 0.3)
    monkeypatch.setattr(runner, "ATTEND_EVERY_S", 0.05)


def ask_until_alone(ask, readers):
    wait_until(lambda: ask(EXAMPLE)["ok"] and readers[-1] == POLICY_THREAD)


def test_the_policys_thread_reads_only_for_a_client_that_is_alone(readers):
    callers = set()
    policy = RecordingPolicy(lambda _: callers.add(threading.current_thread().name) or Reply(np.ones((1, 7))))
    with PolicyServer(policy) as server, talking(server) as first:
        ask_until_alone(first, readers)
        with talking(server) as second:
            assert all(ask(EXAMPLE)["ok"] for ask in (second, first, second, first))
            assert readers[-4:] == ["client-1", "client-0"] * 2
        ask_until_alone(first, readers)
    assert callers == {POLICY_THREAD}


@pytest.mark.parametrize("is_fragment", [False, True])
def test_a_request_that_stalls_holds_up_no_newcomer_and_arrives_whole(readers, is_fragment):
    policy, blob = RecordingPolicy(), np.random.default_rng(0).bytes(10**5)
    body = codec.encode(EXAMPLE | {"blob": blob})
    data = Frame(Opcode.BINARY, body, fin=not is_fragment).serialize(mask=True)
    data += Frame(Opcode.CONT, b"").serialize(mask=True) if is_fragment else b""
    with PolicyServer(policy) as server, talking(server) as staller:
        for cut in (1, 5, 50_001):
            ask_until_alone(staller, readers)
            staller.client.socket.sendall(data[:cut])
            with talking(server) as newcomer:
                assert newcomer(EXAMPLE)["ok"]
            staller.client.socket.sendall(data[cut:])
            assert codec.decode(staller.client.recv(10))["ok"]
            assert policy.seen[-1].extras["blob"] == blob


def test_a_reply_that_is_not_taken_holds_up_no_newcomer_and_arrives_whole(readers, patient):
    large = np.arange(3e6).reshape(-1, 6)
    policy = RecordingPolicy(lambda seen: Reply(large if seen.instruction == "large" else large[:1]))
    with PolicyServer(policy) as server, WebsocketClientPolicy(server.url) as deaf:
        ask_until_alone(deaf.predict_action, readers)
        deaf._channel.notify(EXAMPLE | {"lang": "large"})
        wait_until(lambda: policy.seen[-1].instruction == "large")
        with talking(server) as newcomer:
            assert newcomer(EXAMPLE)["ok"]
        reply = codec.decode(deaf._channel._connection.receive())
        np.testing.assert_array_equal(reply["data"]["actions"][0], large)
        assert deaf.predict_action(EXAMPLE)["ok"]


def held_at(word, release):
    def reply(seen):
        if seen.instruction == word:
            release.wait(20)
        return Reply(np.ones((1, 7)))

    return RecordingPolicy(reply)


def test_pings_are_answered_during_its_slow_call(readers, patient):
    policy = held_at("slow", release := threading.Event())
    with PolicyServer(policy) as server, talking(server) as ask:
        ask_until_alone(ask, readers)
        ask(EXAMPLE | {"lang": "slow"}, has_reply=False)
        wait_until(lambda: policy.seen[-1].instruction == "slow")
        assert ask.client.ping().wait(10)
        release.set()
        assert codec.decode(ask.client.recv(10))["ok"]
    assert readers[-1] == POLICY_THREAD


def test_it_may_leave_during_a_hung_call_and_the_next_is_served(readers, patient):
    policy = held_at("hang", release := threading.Event())
    with PolicyServer(policy) as server:
        with WebsocketClientPolicy(server.url) as hasty:
            ask_until_alone(hasty.predict_action, readers)
            hasty._channel._timeout_s = 0.1
            with pytest.raises(ServerLostError):
                hasty.predict_action(EXAMPLE | {"lang": "hang"})
        wait_until(lambda: not server._admitted)
        with talking(server) as ask:
            assert all(ask({"type": "ping"})["ok"] for _ in range(2))
            release.set()
            assert ask(EXAMPLE)["ok"]
            assert policy.resets == ["client-0/0"]
