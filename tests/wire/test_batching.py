import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import PolicyError, ServerLostError
from robotrial.models.loading import load_policy
from robotrial.wire import runner
from robotrial.wire.server import PolicyServer
from tests.wire.support import IMAGE, wait_until


class Gated:
    """Echoes each instruction's number. "hold" keeps it busy, so that a test can fill the queue."""

    def __init__(self, fails=lambda words: False):
        self.batches, self.gate, self.fails = [], threading.Event(), fails

    def predict_action(self, examples, **options):
        words = [example["lang"] for example in examples]
        self.batches.append(sorted(words))
        if words == ["hold"]:
            self.gate.wait(20)
        if self.fails(words):
            raise MemoryError("out of memory")
        numbers = [np.nan if "nan" in words else int(word) if word.isdigit() else 0 for word in words]
        return {"actions": np.reshape(numbers, (-1, 1, 1))}


def example(word, **fields):
    return {"image": [IMAGE], "lang": str(word)} | fields


def ask(client, request):
    try:
        return client.predict_action(request)["actions"].item()
    except PolicyError:
        return "error"


def waiting(server):
    with build_opener(ProxyHandler({})).open(f"{server.url.replace('ws', 'http')}/metrics") as page:
        return next(float(line.split()[1]) for line in page if line.startswith(b"robotrial_waiting_requests"))


@contextmanager
def crowd(model, **options):
    """A function that queues one request from each of several clients, and then lets the model at them."""
    with (
        PolicyServer(load_policy(model), **options) as server,
        ExitStack() as stack,
        ThreadPoolExecutor(9) as pool,
    ):
        holder, *clients = (stack.enter_context(WebsocketClientPolicy(server.url)) for _ in range(9))

        def ask_together(requests):
            model.gate.clear()
            model.batches.clear()
            held = pool.submit(ask, holder, example("hold"))
            wait_until(lambda: model.batches)
            answers = [pool.submit(ask, *pair) for pair in zip(clients, requests, strict=False)]
            wait_until(lambda: waiting(server) == len(requests))
            model.batches.clear()
            model.gate.set()
            held.result()
            return [answer.result() for answer in answers]

        yield ask_together


def test_clients_share_a_call_and_each_gets_its_own_answer():
    with crowd(model := Gated(), max_batch=5) as ask_together:
        assert ask_together([example(number) for number in range(8)]) == list(range(8))
    assert list(map(len, model.batches)) == [5, 3]


@pytest.mark.parametrize(
    "difference",
    [
        {"cfg_scale": 2.0},
        {"image": [IMAGE[1:]]},
        {"image": [IMAGE] * 2},
        {"state": [1]},
        {"extra": {"a": IMAGE}},
    ],
)
def test_only_alike_examples_share_a_call(difference):
    with crowd(model := Gated()) as ask_together:
        assert ask_together([example(0), example(1, **difference), example(2), example(3, **difference)]) == [
            0,
            1,
            2,
            3,
        ]
    assert sorted(model.batches) == [["0", "2"], ["1", "3"]]


@pytest.mark.parametrize("poison", ["raise", "nan"])
def test_a_bad_example_harms_no_other_and_then_goes_alone(poison):
    with crowd(model := Gated(lambda words: "raise" in words)) as ask_together:
        requests = [example(word) for word in (0, 1, poison, 3)]
        assert ask_together(requests) == ask_together(requests) == [0, 1, "error", 3]
    assert sorted(model.batches) == [["0", "1", "3"], [poison]]


def test_the_size_that_a_model_can_take_is_learnt():
    with crowd(model := Gated(lambda words: len(words) > 2)) as ask_together:
        requests = [example(number) for number in range(8)]
        assert ask_together(requests) == ask_together(requests) == list(range(8))
    assert list(map(len, model.batches)) == [2] * 4


def test_only_a_client_that_comes_straight_back_is_waited_for(monkeypatch):
    monkeypatch.setattr(runner._Guarded, "quickest_call_s", 120)
    model = Gated()
    with (
        PolicyServer(load_policy(model)) as server,
        WebsocketClientPolicy(server.url, timeout_s=20) as prompt,
        WebsocketClientPolicy(server.url, timeout_s=20) as other,
        ThreadPoolExecutor(1) as pool,
    ):
        assert [ask(prompt, example(0)) for _ in range(3)] == [0] * 3  # Alone, it never waits that minute.
        answer = pool.submit(ask, other, example(1))
        wait_until(lambda: waiting(server) == 1)
        assert (ask(prompt, example(2)), answer.result()) == (2, 1)
        answer = pool.submit(ask, other, example(3))
        prompt.close()
        assert answer.result() == 3
    assert model.batches[3:] == [["1", "2"], ["3"]]


def test_a_request_is_dropped_with_its_client():
    model = Gated()
    with (
        PolicyServer(load_policy(model)) as server,
        WebsocketClientPolicy(server.url) as holder,
        ThreadPoolExecutor(1) as pool,
    ):
        pool.submit(ask, holder, example("hold"))
        wait_until(lambda: model.batches)
        with WebsocketClientPolicy(server.url, timeout_s=0.5) as hasty, pytest.raises(ServerLostError):
            ask(hasty, example(1))
        wait_until(lambda: len(server._admitted) == 1)
        model.gate.set()
        assert ask(holder, example(2)) == 2
    assert model.batches == [["hold"], ["2"]]


def test_what_a_failed_call_held_is_freed_at_once(monkeypatch):
    class Wasteful:
        def predict_action(self, examples):
            tensor = np.zeros(1)
            held.append(weakref.ref(tensor))
            raise MemoryError

    held = []
    monkeypatch.setattr(runner.logger, "disabled", True)  # pytest keeps what is logged.
    with PolicyServer(load_policy(Wasteful)) as server, WebsocketClientPolicy(server.url) as client:
        gc.disable()
        try:
            assert ask(client, example(0)) == "error"
            assert held[0]() is None
        finally:
            gc.enable()
