"""What each dialect's client and the model see of each other."""

import logging
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from robotrial import WebsocketClientPolicy
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError, PolicyError
from robotrial.core.policy import Reply
from robotrial.models.loading import load_policy
from robotrial.wire.dialects.starvla import SAMPLING_OPTIONS
from robotrial.wire.offer import Offer
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.wire.support import (
    EXAMPLE,
    IMAGE,
    LIBERO_ROWS,
    LiberoModel,
    RecordingPolicy,
    observation,
    talking,
    write_run,
)

FRONT, WRIST = np.random.default_rng(0).integers(0, 256, (2, 256, 256, 3), np.uint8)
# The wrist comes first, as a client's order must not matter.
OPENPI = {
    "observation/wrist_image": WRIST,
    "observation/image": FRONT,
    "observation/state": np.ones(8),
    "prompt": "go",
}
VLA_EVAL = {"images": {"wrist": WRIST, "agentview": FRONT}, "states": np.ones(8), "task_description": "go"}


def serving(model, **hints):
    return PolicyServer(load_policy(model), offer=Offer(**hints))


def test_openpis_and_vla_evals_clients_get_liberos_actions_and_the_model_its_own_inputs(tmp_path):
    model = LiberoModel()
    with serving(model, checkpoint=write_run(tmp_path)) as server:
        with WebsocketClientPolicy(f"openpi+{server.url}") as client:
            assert client.infer(OPENPI | {"lang": "not an input"})["actions"].tolist() == LIBERO_ROWS
        with WebsocketClientPolicy(f"vla-eval+{server.url}") as client:
            assert client.get_server_metadata()["payload"]["observation_params"] == {"send_wrist_image": True}
            assert [client.infer(VLA_EVAL)["actions"].tolist() for _ in range(4)] == LIBERO_ROWS
    trained_on = [
        np.asarray(Image.fromarray(view).resize((224, 224), Image.BILINEAR)) for view in (FRONT, WRIST)
    ]
    assert len(model.calls) == 2
    for (example,), options in model.calls:
        np.testing.assert_array_equal(example["image"], trained_on)
        assert (example["lang"], "state" in example, options["do_sample"]) == ("go", False, False)


@pytest.mark.parametrize(
    ("preset", "options", "expected"),
    [
        ("openpi-libero", SAMPLING_OPTIONS, [1, 0]),
        ("openpi-libero", {}, [-0.875, 0.875]),
        ("starvla-vla-arena", SAMPLING_OPTIONS, [-0.875, 0.875]),
    ],
)
def test_starvlas_libero_client_opens_when_an_openpi_model_means_to(preset, options, expected):
    chunk = np.array([[0.25] * 6 + [-0.875], [0.25] * 6 + [0.875]])
    policy = RecordingPolicy(lambda _: Reply(chunk))
    with PolicyServer(policy, offer=Offer(preset=preset)) as server:
        with WebsocketClientPolicy(server.url) as client:
            (actions,) = client.predict_action({"examples": [EXAMPLE]}, **options)["data"]["actions"]
        with closing(RemotePolicy(server.url)) as ours:
            assert ours.infer([observation()])[0].actions[:, 6].tolist() == [-0.875, 0.875]
    assert actions.tolist() == [[0.25] * 6 + [value] for value in expected]


def test_a_model_trained_with_a_normalised_state_gets_one(tmp_path):
    class Padded(LiberoModel):
        def predict_action(self, examples):
            chunks = super().predict_action(examples)["normalized_actions"]
            return {"normalized_actions": np.pad(chunks, [(0, 0), (0, 0), (0, 25)])}

    model = Padded()
    with (
        serving(model, checkpoint=write_run(tmp_path, "openpi_libero_all")) as server,
        WebsocketClientPolicy(f"openpi+{server.url}") as client,
    ):
        assert client.infer(OPENPI)["actions"].shape == (4, 7)
        with pytest.raises(PolicyError, match="state of 8 values, but got 3"):
            client.infer(OPENPI | {"observation/state": np.ones(3)})
    np.testing.assert_allclose(model.calls[0][0][0]["state"], np.full((1, 8), -0.5), atol=1e-5)
    params = client.get_server_metadata()["payload"]["observation_params"]
    assert params == {"send_wrist_image": True, "send_state": True, "quat_no_antipodal": True}


def test_a_chunk_survives_neither_into_the_next_episode_nor_to_another_client(tmp_path):
    with (
        serving(LiberoModel(), checkpoint=write_run(tmp_path)) as server,
        WebsocketClientPolicy(f"vla-eval+{server.url}") as first,
        WebsocketClientPolicy(f"vla-eval+{server.url}") as second,
    ):
        rows = [client.infer(VLA_EVAL)["actions"][0] * 2 for client in (first, second, first, second)]
        second.reset()
        rows += [client.infer(VLA_EVAL)["actions"][0] * 2 for client in (first, second)]
    assert rows == [0, 0, 1, 1, 2, 0]


def test_starvlas_clients_get_both_kinds_by_its_servers_rule(tmp_path):
    class Wild(LiberoModel):
        def predict_action(self, examples, **options):
            return {
                "normalized_actions": super().predict_action(examples, **options)["normalized_actions"] * 2
            }

    model = Wild()
    with serving(model, checkpoint=write_run(tmp_path)) as server, talking(server) as ask:
        data = ask({"examples": [EXAMPLE], "unnorm_key": None})["data"]
    # It neither clips nor touches LIBERO's gripper, and the pictures are the client's business.
    np.testing.assert_allclose(data["normalized_actions"][0, 3], [1.5] * 6 + [0.2])
    np.testing.assert_array_equal(data["actions"][0, 3], np.float32([3] * 6 + [0.2]), strict=True)
    np.testing.assert_equal(model.calls, [([EXAMPLE], {})])


def test_each_request_may_name_its_statistics(tmp_path):
    checkpoint = write_run(tmp_path, limits={"small": 1, "large": 4})
    with serving(LiberoModel(), checkpoint=checkpoint) as server, talking(server) as ask:
        request = {"examples": [EXAMPLE]}
        assert (ask.greeting["available_unnorm_keys"], ask.greeting["default_unnorm_key"]) == (
            ["small", "large"],
            None,
        )
        assert [
            ask(request | {"unnorm_key": key})["data"]["actions"][0, 2, 0] for key in ("small", "large")
        ] == [0.5, 2]
        assert list(ask(request)["data"]) == ["normalized_actions"]
        for key in (None, "other", ["small"]):
            assert "small, large" in ask(request | {"unnorm_key": key})["error"]["message"]
        assert "--unnorm-key" in ask(OPENPI)
    with serving(LiberoModel(), checkpoint=checkpoint, unnorm_key="large") as server, talking(server) as ask:
        assert ask(OPENPI)["actions"][2, 0] == 2


def test_one_kind_of_actions_is_never_passed_off_as_the_other():
    with serving(LiberoModel()) as server, talking(server) as ask:
        assert list(ask({"examples": [EXAMPLE]})["data"]) == ["normalized_actions"]
        assert "--checkpoint" in ask({"examples": [EXAMPLE], "unnorm_key": None})["error"]["message"]
        assert "--checkpoint" in ask(OPENPI)
        reply = ask({"type": "observation", "payload": VLA_EVAL, "seq": 7, "timestamp": 0.0})
        assert (reply["type"], reply["seq"], "--checkpoint" in reply["payload"]["error"]) == (
            "error",
            7,
            True,
        )
    final = type("Final", (), {"predict_action": lambda self, examples: {"actions": np.ones((1, 1, 7))}})
    with serving(final) as server, talking(server) as ask:
        reply = ask({"batch_images": [[IMAGE]], "instructions": ["go"]})
        assert "no 'normalized_actions'" in reply["error"]["message"]


def test_a_key_with_no_statistics_is_an_error_that_only_generation_3_notices():
    with serving(LiberoModel()) as server, talking(server) as ask:
        reply = ask({"examples": [EXAMPLE], "unnorm_key": "franka"})
        assert (reply["ok"], list(reply["data"])) == (False, ["normalized_actions"])
        assert "--checkpoint" in reply["error"]["message"]
        assert ask({"batch_images": [[IMAGE]], "instructions": ["go"], "unnorm_key": "franka"})["ok"]
        with closing(RemotePolicy(server.url, unnorm_key="franka")) as ours:
            assert ours.infer([observation()])[0].normalized_actions is not None


def test_liberos_cameras_are_ordered_even_if_the_actions_cannot_be_converted():
    joints = replace(
        get_preset("starvla-robotwin").spec, cameras=LIBERO_SPEC.cameras, state=(), image_size=None
    )
    policy = RecordingPolicy()
    with PolicyServer(policy, offer=Offer(joints)) as server, talking(server) as ask:
        ask(OPENPI)
        ask({"type": "observation", "payload": VLA_EVAL, "seq": 2, "timestamp": 0.0})
    np.testing.assert_array_equal([list(seen.images.values()) for seen in policy.seen], [[FRONT, WRIST]] * 2)


def test_statistics_need_a_mode(tmp_path):
    checkpoint = write_run(tmp_path, "my_own_robot")
    with pytest.raises(ConfigError, match=r"--norm-mode.*q99.*starvla-libero"):
        Offer(checkpoint=checkpoint)
    with serving(LiberoModel(), checkpoint=checkpoint, norm_mode="q99") as server, talking(server) as ask:
        np.testing.assert_allclose(
            ask(EXAMPLE)["actions"][0, 2], [1] * 6 + [0.9]
        )  # Its mask spares the gripper.


@pytest.mark.parametrize(
    ("hints", "message"), [({"preset": "starvla-calvin"}, "training data"), ({"unnorm_key": "x"}, "franka")]
)
def test_hints_that_contradict_the_checkpoint_stop_start_up(tmp_path, hints, message):
    with pytest.raises(ConfigError, match=message):
        Offer(checkpoint=write_run(tmp_path), **hints)


def test_unknown_conventions_are_said_and_nothing_is_guessed(tmp_path, caplog):
    model, checkpoint = LiberoModel(), write_run(tmp_path, "my_own_robot")
    Offer(checkpoint=checkpoint, norm_mode="min_max").log()
    assert "Nothing is converted" in caplog.text
    aloha = {"images": {"high": FRONT.transpose(2, 0, 1)}, "state": np.ones(14), "prompt": "go"}
    with serving(model, checkpoint=checkpoint, norm_mode="min_max") as server, talking(server) as ask:
        np.testing.assert_allclose(ask(aloha)["actions"][:, 6], [0.9, 0.1] * 2)
    ((example,), _), *_ = model.calls
    assert (example["image"][0].shape, example["state"].shape) == ((224, 224, 3), (1, 14))


def test_another_benchmarks_model_gets_its_cameras_by_name(tmp_path):
    model = LiberoModel()
    request = {
        "images": {"rgb_gripper": np.ones_like(IMAGE), "rgb_static": 0 * IMAGE},
        "state": [1],
        "prompt": "go",
    }
    with (
        serving(model, checkpoint=write_run(tmp_path, "calvin_task_D_D_v3.0")) as server,
        talking(server) as ask,
    ):
        ask(request)
        assert "rgb_static" in ask(request | {"images": {"top": IMAGE}})
    (((example,), _),) = model.calls
    assert ([view.max() for view in example["image"]], "state" in example) == ([0, 1], False)


def test_our_client_needs_no_preset(tmp_path):
    with (
        serving(
            LiberoModel(), preset="starvla-libero", checkpoint=write_run(tmp_path, "my_own_robot")
        ) as server,
        closing(RemotePolicy(server.url)) as remote,
    ):
        hints = {"policy": remote.spec, "greeting": remote.greeting, "dialect": remote.dialect}
        player = resolve_conventions(LIBERO_SPEC, **hints).player()
        player.accept(remote.infer([observation()])[0], None)
    assert [player.next_action().tolist() for _ in range(4)] == LIBERO_ROWS


def test_metadata_reaches_the_model_and_the_log_apart_from_the_inputs(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "robotrial.wire.session")
    model, metadata = LiberoModel(), {"lang": "aside", "image": 3, "step": 9}
    with serving(model, checkpoint=write_run(tmp_path)) as server, talking(server) as ask:
        ask({"examples": [EXAMPLE | {"lang": "go"}], "metadata": metadata})
        ask(OPENPI | {"metadata": metadata})
        ask({"type": "observation", "payload": VLA_EVAL | {"metadata": metadata}, "seq": 2, "timestamp": 0.0})
    for (example,), options in model.calls:
        assert (example["metadata"], example["lang"], len(example["image"])) == (metadata, "go", 2)
        assert "metadata" not in options
    assert len(model.calls) == caplog.text.count("'lang': 'aside'") == 3


def test_a_model_trained_without_state_gets_none_even_with_no_preset(tmp_path):
    model, checkpoint = LiberoModel(), write_run(tmp_path, "my_own_robot")
    checkpoint = replace(checkpoint, training=replace(checkpoint.training, include_state=False))
    with serving(model, checkpoint=checkpoint, norm_mode="min_max") as server, talking(server) as ask:
        ask(OPENPI)
    assert list(model.calls[0][0][0]) == ["image", "lang"]
