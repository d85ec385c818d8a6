import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.models.builtin import IdlePolicy
from robotrial.models.loading import load_policy
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import observation

SOURCE = """
from __future__ import annotations
from dataclasses import dataclass
from neighbour_of_model import VALUE

@dataclass
class Model:
    value: float = VALUE

    def predict_action(self, examples, **options):
        return {"actions": [[[self.value] * 7] for _ in examples]}

class NeedsPath(Model):
    def __init__(self, path): ...

class Empty: ...

class OddReset(Model):
    def reset(self, task): ...

class OddSpec(Model):
    spec = "libero"
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "users_model.py").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "neighbour_of_model.py").write_text("VALUE = 0.5", encoding="utf-8")
    (tmp_path / "broken.py").write_text("\n1 / 0", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def returning(output):
    return load_policy(type("Model", (), {"predict_action": lambda self, examples: output()}))


@pytest.mark.parametrize("source", ["users_model:Model", "users_model.py:Model", "{}/users_model.py:Model"])
def test_a_class_by_name(folder, source):
    policy = load_policy(source.format(folder))
    replies = policy.infer([observation()] * 2)
    assert [(each.actions.tolist(), each.normalized_actions) for each in replies] == [([[0.5] * 7], None)] * 2
    assert (policy.stateful, policy.spec) == (False, None)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("users_model.py", "module:Class or file.py:Class"),
        ("missing.py:Model", "no file missing.py"),
        ("no_such_module:Model", "No module named"),
        ("broken.py:Model", r"ZeroDivisionError.*broken.py, line 2"),
        ("users_model.py:Modle", "Choose from: Model"),
        ("users_model.py:NeedsPath", r"NeedsPath\(\) failed.*'path'"),
        ("users_model.py:Empty", "predict_action"),
        ("users_model.py:OddReset", "no arguments"),
        ("users_model.py:OddSpec", "Spec, not str"),
    ],
)
def test_bad_sources(folder, source, message):
    with pytest.raises(ConfigError, match=message):
        load_policy(source)


def test_a_policy_is_taken_as_it_is():
    policy = IdlePolicy(get_preset("starvla-libero").spec)
    assert load_policy(policy) is policy


def test_a_model_is_asked_alike_locally_and_served():
    calls = []

    class Model:
        def predict_action(self, examples, **options):
            calls.append((examples, options))
            return {"actions": np.ones((1, 2, 7)), "normalized_actions": np.zeros((1, 2, 7))}

    seen = [observation(state=np.linspace(0, 1, 8), metadata={"episode": 2})]
    policy = load_policy(Model())
    with PolicyServer(policy) as server, closing(RemotePolicy(server.url)) as remote:
        served = replace(remote.infer(seen)[0], model_s=None)
        np.testing.assert_equal(vars(served), vars(policy.infer(seen)[0]))
    np.testing.assert_equal(*calls)
    assert calls[0][0][0]["state"].shape == (1, 8)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (lambda: 1 / 0, "Model.predict_action raised ZeroDivisionError"),
        (lambda: np.zeros((1, 8, 7)), "not a dict"),
        (lambda: {"action": 1}, r"keys are \['action'\]"),
        (lambda: {"actions": np.zeros((8, 7))}, r"shape \(8, 7\) for a batch of 1"),
    ],
)
def test_bad_output(output, message):
    with pytest.raises(PolicyError, match=message):
        returning(output).infer([observation()])


def test_tensors_are_detached_and_brought_to_the_cpu():
    class Tensor:
        """As much of torch's as is used: it gives no array while it has gradients, a device or bfloat16."""

        def __init__(self, *obstacles):
            self.obstacles = set(obstacles)

        def __getattr__(self, name):
            if name not in ("detach", "cpu", "float"):
                raise AttributeError(name)
            return lambda: Tensor(*self.obstacles - {name})

        def numpy(self):
            assert not self.obstacles
            return np.ones((2, 7), np.float32)

    (reply,) = returning(lambda: {"actions": [Tensor("detach", "cpu", "float")]}).infer([observation()])
    assert reply.actions.tolist() == [[1] * 7] * 2


def test_a_model_may_reuse_its_output_buffer():
    buffer = np.zeros((1, 2, 7))
    (reply,) = returning(lambda: {"actions": buffer}).infer([observation()])
    buffer += 1
    assert not reply.actions.any()


def test_each_stream_has_its_own_instance_and_they_are_used_again():
    class Counter:
        built = 0

        def __init__(self):
            Counter.built += 1

        def reset(self):
            self.count = 0

        def predict_action(self, examples):
            self.count += 1
            return {"actions": np.full((len(examples), 1, 7), self.count)}

    def counts(policy, streams):
        return [reply.actions[0, 0] for reply in policy.infer([observation(stream=name) for name in streams])]

    pooled = load_policy(Counter)
    assert counts(pooled, "aba") == [1, 1, 2]
    pooled.reset("a")
    assert (counts(pooled, "cb"), Counter.built, pooled.stateful) == ([1, 2], 2, True)

    single = load_policy(Counter())
    assert (counts(single, "aa"), single.max_streams) == ([1, 2], 1)
    with pytest.raises(PolicyError, match="Give its class"):
        counts(single, "b")
    single.reset("a")
    assert counts(single, "b") == [1]
