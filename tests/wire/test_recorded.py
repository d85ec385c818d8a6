"""Against frames recorded between the peers' own clients and servers."""

import json
from contextlib import closing, contextmanager, nullcontext
from itertools import pairwise

import numpy as np
import pytest

from robotrial import WebsocketClientPolicy
from robotrial.core.errors import PolicyError
from robotrial.models.loading import load_policy
from robotrial.wire import codec
from robotrial.wire.offer import Offer
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import (
    EXAMPLE,
    answering_server,
    observation,
    socket_server,
    talking,
    wait_until,
    write_run,
)


@pytest.fixture(scope="module")
def frame(recorded_data):
    def read(prefix):
        (path,) = (recorded_data / "wire").glob(f"{prefix}*")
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


@pytest.fixture(scope="module")
def index(recorded_data):
    return json.loads((recorded_data / "wire" / "index.json").read_bytes(), object_hook=from_json)["frames"]


def test_the_codec_matches_every_frame(index, frame):
    entries = [each for each in index if each["frame"] == "binary"]
    assert len(entries) > 70
    for entry in entries:
        recorded, name = frame(entry["file"]), entry["file"]
        if entry.get("malformed"):
            with pytest.raises(codec.CodecError):
                codec.decode(recorded)
            continue
        decoded = codec.decode(recorded)
        if entry.get("lossy"):
            for camera, expected in entry["decoded"]["payload"]["images"].items():
                assert np.abs(decoded["payload"]["images"][camera] - expected.astype(int)).max() <= 3
                decoded["payload"]["images"][camera] = expected
        np.testing.assert_equal(decoded, entry["decoded"], name)
        if entry["exact"]:
            text_keys = entry["dialect"] == "vla-eval"
            assert (
                codec.encode(entry["decoded"], text_keys) == codec.encode(decoded, text_keys) == recorded
            ), name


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


def test_the_combined_greeting_is_generation_3s_or_vla_evals(frame):
    with answering_server(frame("combined-00"), lambda _: b"\x80") as url:
        for prefix, dialect in (("", "starvla-3"), ("vla-eval+", "vla-eval")):
            with closing(RemotePolicy(prefix + url)) as policy:
                assert policy.dialect == dialect


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("starvla2-04", (2, 4, 7)),
        *((name, (1, 4, 7)) for name in ("starvla3-08", "starvla3-10", "starvla3-multikey-04")),
        ("starvla3-06", (2, 4, 7)),
        ("openpi-04", (4, 14)),
        ("openpi-06", (4, 7)),
        *((name, None) for name in ("starvla1-06", "starvla2-06", "starvla3-14", "starvla3-16")),
        ("starvla3-multikey-02", None),
    ],
)
def test_our_client_reads_the_other_replies(replaying, name, shape):
    conversation, _, order = name.rpartition("-")
    with replaying(conversation, *[int(order)] * 2) as (url, _), WebsocketClientPolicy(url) as client:
        ask = client.infer if conversation == "openpi" else client.predict_action
        with nullcontext() if shape else pytest.raises(PolicyError, match="answered with an error"):
            reply = ask(EXAMPLE)
    if shape:
        assert reply.get("actions", reply.get("normalized_actions")).shape == shape


def test_vla_eval_gets_the_frames_its_own_client_sends(frame):
    received, replies = (
        [],
        iter(["vlaeval-01", None, "vlaeval-04", "vlaeval-14", "vlaeval-unchunked-04", None]),
    )

    def converse(connection):
        for request in map(codec.decode, connection):
            received.append(request)
            if name := next(replies):
                connection.send(codec.encode(codec.decode(frame(name)) | {"seq": request["seq"]}, True))

    theirs = codec.decode(frame("vlaeval-03"))["payload"]
    seen = like(theirs["images"].values(), state=theirs["states"])
    with socket_server(converse) as url, closing(RemotePolicy(f"vla-eval+{url}")) as policy:
        assert policy.infer([seen])[0].actions.shape == (1, 7)
        with pytest.raises(PolicyError, match="empty instruction"):
            policy.infer([seen])
        assert policy.infer([seen])[0].actions.shape == (4, 7)
        policy.reset(seen.stream)
        wait_until(lambda: len(received) == 6)
    kinds = ["hello", "episode_start", *["observation"] * 3, "episode_end"]
    assert [(each["seq"], each["type"]) for each in received] == list(enumerate(kinds, 1))
    np.testing.assert_equal(received[2]["payload"], theirs)


def layout(value):
    """Its keys in order, and its arrays' shapes."""
    if isinstance(value, dict):
        return [(key, layout(item)) for key, item in value.items()]
    return value.shape if isinstance(value, np.ndarray) else None


class StandIn:
    """Fails as the recorded model did."""

    def predict_action(self, examples):
        if not all(example["lang"] for example in examples):
            raise ValueError("empty instruction")
        width = 14 if np.size(examples[0].get("state")) == 14 else 7
        return dict.fromkeys(
            ("normalized_actions", "actions"), np.zeros((len(examples), 4, width), np.float32)
        )


# The peers' faults, which are not imitated: whether our server takes the request.
DEPARTURES = {
    "starvla1-05": True,
    "starvla1-07": True,
    "starvla2-05": True,
    "starvla3-09": False,
    "starvla3-13": True,
}


@pytest.mark.parametrize(
    "conversation",
    ["starvla1", "starvla2", "starvla3", "starvla3-multikey", "openpi", "vlaeval", "vlaeval-unchunked"],
)
def test_our_server_answers_every_recorded_request(index, frame, conversation, tmp_path):
    entries = [each for each in index if each["file"].startswith(f"{conversation}-{each['order']:02}")]
    offer = None
    if "multikey" in conversation:
        offer = Offer(checkpoint=write_run(tmp_path, limits={"oxe_bridge": 1, "oxe_rt1": 1}))
    with PolicyServer(load_policy(StandIn), offer=offer, warms_up=True) as server, talking(server) as ask:
        if "starvla3" in conversation:
            assert ask.greeting.keys() >= entries[0]["decoded"].keys() - {"action_keys", "state_keys"}
        for request, after in pairwise([*entries, None]):
            if request["direction"] != "client_to_server":
                continue
            name, kind = request["file"], (request["decoded"] or {}).get("type")
            is_silent = kind in ("hello", "episode_start", "episode_end")
            ours, theirs = ask(frame(name), not is_silent), after and after["decoded"]
            if kind == "hello":
                assert ask.greeting["type"] == theirs["type"]
                assert ask.greeting["payload"].keys() >= {"protocol_version", "model_server", "capabilities"}
            elif is_silent:
                continue
            elif request.get("malformed"):
                assert ours.get("ok") is False or ours["type"] == "error"
            elif name[:11] in DEPARTURES:
                assert ours["ok"] is DEPARTURES[name[:11]]
            elif conversation == "openpi":
                assert (
                    isinstance(ours, str)
                    if after["frame"] == "text"
                    else layout(ours)[:2] == layout(theirs)[:2]
                )
            elif "vlaeval" in conversation:
                assert (ours["type"], ours["seq"], list(ours)) == (
                    theirs["type"],
                    theirs["seq"],
                    list(theirs),
                )
                assert ours["type"] == "error" or layout(ours["payload"]) == [("actions", (7,))]
            else:
                assert list(ours) == list(theirs), name
                assert all(ours[key] == theirs[key] for key in ("status", "ok", "type", "request_id")), name
                for key, array in theirs.get("data", {}).items():
                    assert (ours["data"][key].shape, ours["data"][key].dtype) == (array.shape, array.dtype)
