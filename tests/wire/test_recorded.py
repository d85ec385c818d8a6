"""Against frames recorded between the peers' own clients and servers."""

import json
from contextlib import closing, contextmanager

import numpy as np
import pytest
from websockets.sync.client import connect

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import PolicyError
from robotrial.wire import codec
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import EXAMPLE, RecordingPolicy, answering_server, observation


@pytest.fixture(scope="module")
def frame(recorded_data):
    def read(prefix):
        (path,) = (recorded_data / "wire").glob(f"{prefix}-*")
        return path.read_text(encoding="utf-8") if path.suffix == ".txt" else path.read_bytes()

    return read


@pytest.fixture
def replaying(frame):
    @contextmanager
    def replay(conversation, *orders):
        replies, received = (frame(f"{conversation}-{order:02}") for order in orders), []

        def answer(request):
            received.append(request)
            return next(replies)

        with answering_server(frame(f"{conversation}-00"), answer) as url:
            yield url, received

    return replay


def from_json(value):
    if "$ndarray" in value:
        array = value["$ndarray"]
        return np.array(array["values"], array["dtype"]).reshape(array["shape"])
    if "$scalar" in value:
        return np.dtype(value["$scalar"]["dtype"]).type(value["$scalar"]["value"])
    return float(value["$float"]) if "$float" in value else value


def like(images, **fields):
    return observation(images=dict(zip(("agentview", "robot0_eye_in_hand"), images, strict=True)), **fields)


def test_the_codec_matches_every_frame(recorded_data):
    folder = recorded_data / "wire"
    index = json.loads((folder / "index.json").read_bytes(), object_hook=from_json)
    entries = [
        each for each in index["frames"] if each["dialect"] != "vla-eval" and each["frame"] == "binary"
    ]
    assert len(entries) > 40
    for entry in entries:
        recorded = (folder / entry["file"]).read_bytes()
        if entry.get("malformed"):
            with pytest.raises(codec.CodecError):
                codec.decode(recorded)
            continue
        np.testing.assert_equal(codec.decode(recorded), entry["decoded"], entry["file"])
        assert entry["exact"]
        assert codec.encode(entry["decoded"]) == codec.encode(codec.decode(recorded)) == recorded, entry[
            "file"
        ]


@pytest.mark.parametrize(
    ("conversation", "dialect", "key", "other"),
    [
        ("starvla2", "starvla-2", "normalized_actions", "actions"),
        ("starvla3", "starvla-3", "actions", "normalized_actions"),
    ],
)
def test_starvla_gets_the_bytes_its_own_client_sends(frame, replaying, conversation, dialect, key, other):
    request = frame(f"{conversation}-01")
    with replaying(conversation, 2) as (url, received), closing(RemotePolicy(url)) as policy:
        (reply,) = policy.infer([like(codec.decode(request)["examples"][0]["image"])])
    assert (received, policy.dialect) == ([request], dialect)
    np.testing.assert_array_equal(
        getattr(reply, key), codec.decode(frame(f"{conversation}-02"))["data"][key][0]
    )
    assert getattr(reply, other) is None


def test_generation_1_gets_the_bytes_its_own_client_sends(frame, replaying):
    payload = codec.decode(frame("starvla1-03"))["payload"]
    with (
        replaying("starvla1", 8, 4, 4) as (url, received),
        closing(RemotePolicy(url, unnorm_key="franka")) as policy,
    ):
        replies = [policy.infer([like(payload["batch_images"][0])])[0] for _ in range(2)]
    assert (received[1:], policy.dialect) == ([frame("starvla1-03")] * 2, "starvla-1")
    assert replies[0].normalized_actions.shape == (4, 7)


def test_openpi_gets_the_bytes_its_own_client_sends(frame, replaying):
    request = codec.decode(frame("openpi-01"))
    images = request["observation/image"], request["observation/wrist_image"]
    seen = like(images, state=request["observation/state"], stream="a", metadata={"episode": 1})
    with replaying("openpi", 8, 2) as (url, received), closing(RemotePolicy(url)) as policy:
        with pytest.raises(PolicyError, match="KeyError: 'prompt'"):
            policy.infer([seen])
        (reply,) = policy.infer([seen])
    assert received == [frame("openpi-01")] * 2
    np.testing.assert_array_equal(reply.actions, codec.decode(frame("openpi-02"))["actions"], strict=True)


@pytest.mark.parametrize(("conversation", "orders"), [("starvla1", (8, 4)), ("starvla2", (2,))])
def test_the_sample_in_starvlas_guide_runs(replaying, conversation, orders):
    with replaying(conversation, *orders) as (url, _), WebsocketClientPolicy(url) as client:
        assert client.predict_action(EXAMPLE)["normalized_actions"][0].shape == (4, 7)


def test_generation_3_errors_are_typed_and_the_client_goes_on(replaying):
    with replaying("starvla3", 12, 18, 6, 2) as (url, _), closing(RemotePolicy(url)) as policy:
        for message in ("empty instruction", "FormatError", "batch of 1"):
            with pytest.raises(PolicyError, match=message):
                policy.infer([observation()])
        assert policy.infer([observation()])[0].actions.shape == (4, 7)


@pytest.mark.parametrize(
    ("conversation", "order"),
    [("starvla1", n) for n in (1, 3)]
    + [("starvla2", n) for n in (1, 3)]
    + [("starvla3", n) for n in (1, 3, 5, 7, 15)],
)
def test_our_server_answers_as_starvlas_does(frame, conversation, order):
    with PolicyServer(RecordingPolicy()) as server, connect(server.url, proxy=None) as socket:
        socket.recv(5)
        socket.send(frame(f"{conversation}-{order:02}"))
        ours = codec.decode(socket.recv(5))
    theirs = codec.decode(frame(f"{conversation}-{order + 1:02}"))
    assert list(ours) == list(theirs)
    assert all(ours[key] == theirs[key] for key in ("status", "ok", "type", "request_id"))
    for key, array in theirs.get("data", {}).items():
        assert (ours["data"][key].shape, ours["data"][key].dtype) == (array.shape, array.dtype)
