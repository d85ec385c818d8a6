import json
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from robotrial import evaluate
from robotrial.api.running.clusters import is_loopback
from robotrial.core.errors import ConfigError
from robotrial.models.loading import load_policy
from robotrial.wire.address import split_servers
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.offer import Offer
from robotrial.wire.server import PolicyServer
from tests import commands, runs
from tests.reach import SPEC, Homing, ReachSuite


@pytest.fixture
def serve():
    def start(name="homing", spec=SPEC):
        model = Homing()
        model.spec = spec
        server = PolicyServer(load_policy(model), Endpoint(), offer=Offer(spec, name=name))
        return model, stack.enter_context(server).url

    with ExitStack() as stack:
        yield start


def test_workers_are_spread_over_the_servers_and_no_key_is_saved(serve, tmp_path):
    (first, one), (second, other) = serve(), serve()

    def wait_for_the_other(example, metadata):
        time.sleep(0 if first.batch_sizes and second.batch_sizes else 0.1)
        return Homing().chunk(example, metadata)

    first.chunk = second.chunk = wait_for_the_other
    policy = f"{one}/?token=hunter2, {other}"
    evaluate(ReachSuite(), policy, tmp_path, workers=2, max_batch=1, videos="none")
    assert runs.outcomes(tmp_path) == ["success"] * 20
    assert first.batch_sizes
    assert second.batch_sizes
    options = json.loads((tmp_path / "run.json").read_bytes())["options"]
    assert options["call"]["arguments"]["policy"] == [f"{one}/?token=HIDDEN", other]
    assert options["address"] == f"{one}/?token=HIDDEN, {other}"
    assert not [file for file in tmp_path.glob("*.*") if b"hunter2" in file.read_bytes()]


@pytest.mark.parametrize("name", ["homing", None])
def test_resuming_warns_if_the_server_could_hold_another_model(serve, tmp_path, caplog, name):
    url, warned = serve(name)[1], []
    for _ in range(2):
        evaluate(ReachSuite(), url, tmp_path, episodes=1, workers=1, videos="none")
        warned.append("does not say which model" in caplog.text)
    assert warned == [False, name is None]


def test_servers_that_differ_are_refused(serve, tmp_path):
    one = serve()[1]
    with pytest.raises(ConfigError, match=r"not the same policy.*'homing'.*'later'"):
        evaluate(ReachSuite(), [one, serve("later")[1]], tmp_path)
    with pytest.raises(ConfigError, match=r"not the same policy.*image_size"):
        evaluate(ReachSuite(), [one, serve(spec=replace(SPEC, image_size=(16, 16)))[1]], tmp_path)
    for policies, message in (([one, one], "twice"), ([one, "idle"], "one policy"), ([], "one policy")):
        with pytest.raises(ConfigError, match=message):
            evaluate(ReachSuite(), policies, tmp_path)


def test_a_repeated_option_is_never_dropped(tmp_path):
    result = commands.run(
        "eval", "tests.reach:ReachSuite", "--policy=idle", "--policy=random", "--out", tmp_path
    )
    assert (result.returncode, "one policy" in result.stderr) == (2, True)


def test_only_a_comma_before_an_address_splits():
    assert split_servers("ws://a:1?x=1,2 , openpi+ws://b:2,") == ["ws://a:1?x=1,2", "openpi+ws://b:2"]
    assert split_servers("runs/a,b") == ["runs/a,b"]


def test_what_a_node_could_not_reach_is_known():
    assert all(
        map(is_loopback, ["ws://localhost:1", "openpi+ws://127.0.0.2", "ws://0.0.0.0:1", "http://[::1]/v1"])
    )
    assert not is_loopback("ws://192.0.2.7:10093")
