import numpy as np
import pytest

from robotrial.core.policy import Reply
from robotrial.evaluation.timing import Stopwatch, timed_answers
from robotrial.wire.dialects import openpi
from robotrial.wire.dialects.chunks import with_model_time


def test_a_batch_shares_the_servers_time_and_the_rest_is_the_wire():
    watch = Stopwatch()
    for reply in with_model_time([Reply(round_trip_s=0.05)] * 2, {"server_timing": {"infer_ms": 80}}):
        watch.count(reply)
    assert watch.time_s == pytest.approx({"model": 0.08, "wire": 0.02})


@pytest.mark.parametrize("timing", [None, {}, 3, {"infer_ms": "3"}, {"infer_ms": -1}, {"infer_ms": np.nan}])
def test_time_that_is_not_reported_is_not_made_up(timing):
    reply, watch = openpi.read_reply({"actions": [[0.0]], "server_timing": timing}), Stopwatch()
    watch.count(*timed_answers(lambda: [reply]))
    assert [*watch.time_s] == ["policy"]


def test_a_policy_in_the_worker_has_no_wire():
    watch = Stopwatch()
    watch.count(*timed_answers(lambda: [Reply()], has_wire=False))
    assert [*watch.time_s] == ["model"]
