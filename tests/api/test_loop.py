"""A user's own loop. Tests of real time open a gate for each reply, so nothing depends on a clock."""

import math
import re
import runpy
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import robotrial
from robotrial.actions.presets import Preset, get_preset
from robotrial.core.errors import ConfigError, PolicyError, RobotError, ServerLostError
from robotrial.core.policy import Reply
from robotrial.core.spec import ActionSpec, Gripper, Spec
from robotrial.models.loading import load_policy
from robotrial.wire import codec
from robotrial.wire.server import PolicyServer
from tests.actions.helpers import write_run
from tests.wire.support import RecordingPolicy, answering_server, wait_until

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_loop"
SPEC = Spec(ActionSpec(("x",), "absolute", "m", 10), ("eye",), (4, 4), state=("x",))
FRAME = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
EYE = FRAME[:4, :4]
NOISE = np.random.default_rng(1)
LIBERO_STATE = [1, 2, 3, 0, 0, 1, 0, 4, 5]


class Counting:
    """Has state: its chunks count the calls since its last reset."""

    spec = SPEC

    def reset(self):
        self.calls = 0

    def predict_action(self, examples, **options):
        self.calls += 1
        return {"actions": [[[10 * self.calls + row] for row in range(3)]]}


class Gated:
    """A ramp from the state that it is shown. Each answer but an episode's first waits for the gate."""

    spec = SPEC

    def __init__(self):
        self.gate, self.seen, self.fault = threading.Semaphore(0), [], None

    def predict_action(self, examples, **options):
        (example,) = examples
        self.seen.append(example)
        if example["metadata"]["step"]:
            assert self.gate.acquire(timeout=20)
        if self.fault:
            raise self.fault
        direction = -1 if example["lang"] == "back" else 1
        return {"actions": [example["state"] + direction * np.arange(1, 9)[:, None]]}


def answer(model, pilot):
    """Let the reply on its way arrive."""
    model.gate.release()
    wait_until(pilot._request.reply.done)


def follow(pilot, steps, x, instruction="go"):
    """The positions of a robot that reaches each target at once."""
    return [x := pilot.act(live_picture(), instruction, [x]).item() for _ in range(steps)]


def live_picture():
    return NOISE.integers(0, 256, EYE.shape, np.uint8)


@pytest.mark.parametrize("realtime", [False, True])
def test_the_example_reaches_its_goals(capsys, realtime):
    with PolicyServer(load_policy(f"{EXAMPLE / 'model.py'}:Reacher")) as server:
        runpy.run_path(str(EXAMPLE / "loop.py"))["main"](server.url, realtime)
    results = re.findall(r"(\d+) mm from the goal after (\d+) steps", capsys.readouterr().out)
    assert [int(error) <= 10 and 10 < int(steps) < 200 for error, steps in results] == [True, True]


def test_it_imports_without_the_simulator():
    code = "import sys; from robotrial import connect; assert not {'mujoco', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def recording(greeting, reply):
    requests = []
    return requests, answering_server(
        greeting, lambda frame: (requests.append(codec.decode(frame)), codec.encode(reply))[1]
    )


def test_a_starvla_server_needs_only_the_preset():
    greeting = {"action_chunk_size": 8, "available_unnorm_keys": ["oxe_bridge", "oxe_rt1"]}
    chunks = np.tile([0.1, 0, 0, np.pi / 2, 0, np.pi / 2, 0.2], (1, 8, 1))
    requests, server = recording(greeting, {"ok": True, "data": {"actions": chunks}})
    with server as url, robotrial.connect(url, "starvla-simpler-widowx") as pilot:
        action = pilot.act(Image.fromarray(FRAME).convert("RGBA"), "pick")
    np.testing.assert_allclose(action, [0.1, 0, 0, *[2 * np.pi / 27**0.5] * 3, -1], atol=1e-6)
    ((example,),) = (request["examples"] for request in requests)
    assert np.array_equal(example["image"], [FRAME])
    assert (example["lang"], "state" in example, requests[0]["unnorm_key"]) == ("pick", False, "oxe_bridge")


def test_an_old_starvla_server_is_unnormalised_from_its_checkpoint(tmp_path):
    _, server = recording(
        {"env": "simpler_env"}, {"ok": True, "data": {"normalized_actions": np.ones((1, 8, 7))}}
    )
    with server as url, robotrial.connect(url, checkpoint=write_run(tmp_path)) as pilot:
        np.testing.assert_allclose(pilot.act([FRAME, FRAME], "pick"), [0.4] * 6 + [-1])


def test_an_openpi_server_gets_robosuites_frames_turned_and_its_quaternion_converted():
    requests, server = recording({}, {"actions": np.ones((10, 7))})
    with server as url, robotrial.connect(url, "openpi-libero") as pilot:
        for _ in range(6):
            pilot.act(np.array([FRAME, FRAME]), "pick", LIBERO_STATE)
    assert len(requests) == 2
    assert np.array_equal(requests[0]["observation/wrist_image"], FRAME[::-1, ::-1])
    np.testing.assert_allclose(requests[0]["observation/state"], [1, 2, 3, 0, 0, np.pi, 4, 5])


def test_an_openpi_server_of_another_robot_gets_the_presets_keys():
    keys = {"eye": "observation/front", "state": "observation/joints", "instruction": "task"}
    requests, server = recording({}, {"actions": np.ones((2, 1))})
    with server as url, robotrial.connect(url, Preset("mine", SPEC, request_keys=keys)) as pilot:
        pilot.act(EYE, "go", {"x": 3})
    assert set(requests[0]) == set(keys.values())


def test_a_declared_spec_needs_no_preset_and_is_converted_for_an_environment():
    model = RecordingPolicy()
    model.spec = get_preset("starvla-libero").spec
    raw = get_preset("starvla-libero").environment
    with PolicyServer(model) as server:
        with robotrial.connect(server.url) as pilot:
            assert pilot.act([EYE, EYE], "pick")[6] == 1
        with robotrial.connect(server.url, environment=raw) as pilot:
            assert pilot.act([FRAME, FRAME], "pick")[6] == -1
    assert model.seen[-2].images["agentview"].shape == (224, 224, 3)
    assert np.array_equal(model.seen[-1].images["agentview"], FRAME[::-1, ::-1])


def test_a_policy_that_declares_nothing_needs_a_preset():
    with pytest.raises(ConfigError, match="preset with one of"):
        robotrial.connect(RecordingPolicy())


def test_two_clients_of_a_model_with_state_get_what_they_would_alone():
    with (
        PolicyServer(load_policy(Counting)) as server,
        robotrial.connect(server.url) as steady,
        robotrial.connect(server.url) as restarted,
    ):
        played = []
        for step in range(8):
            if step == 4:
                restarted.reset()
            played.append([pilot.act(EYE, "go", [0]).item() for pilot in (steady, restarted)])
    assert np.transpose(played).tolist() == [[10, 11, 12, 20, 21, 22, 30, 31], [10, 11, 12, 20] * 2]


def test_a_new_instruction_drops_the_queue_and_the_models_memory():
    pilot = robotrial.connect(Counting)
    assert [pilot.act(EYE, words, [0]).item() for words in "aaaabb"] == [10, 11, 12, 20, 10, 11]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({"side": EYE}, "go", [0]), "no image for eye, only for side"),
        (([EYE, EYE], "go", [0]), "2 images"),
        ((EYE / 255, "go", [0]), "float64.*uint8"),
        ((FRAME.transpose(2, 0, 1), "go", [0]), r"\(3, 224, 224\)"),
        ((EYE, [0], "go"), "instruction is a list"),
        ((EYE, "go"), "state is missing"),
        ((EYE, "go", [0, 1]), "has 2 values. Give 1"),
        ((EYE, "go", [np.nan]), "NaN"),
        ((EYE, "go", {"y": 0}), "has no 'x'"),
        ((EYE, "go", "x"), "not a flat list"),
    ],
)
@pytest.mark.parametrize("realtime", [False, True])
def test_bad_readings_are_named_and_do_no_harm(arguments, message, realtime):
    with robotrial.connect(Counting, realtime=realtime) as pilot:
        with pytest.raises(ConfigError, match=message):
            pilot.act(*arguments)
        assert pilot.act(EYE, "go", [0]) == 10


def test_a_refusal_is_raised_and_an_alert_logged(caplog):
    model = RecordingPolicy(lambda _: Reply(refusal="it is hot", alerts=("smoke",)))
    with pytest.raises(PolicyError, match="refuses: it is hot"):
        robotrial.connect(model, Preset("mine", SPEC)).act(EYE, "go", [0])
    assert "smoke" in caplog.text


@pytest.fixture(params=["local", "served"])
def slow(request):
    model = Gated()
    with PolicyServer(load_policy(model)) as server:
        model.seen.clear()
        with robotrial.connect(model if request.param == "local" else server.url, realtime=True) as pilot:
            yield model, pilot
            model.gate.release(10)


def test_a_ramp_goes_on_while_the_policy_thinks_and_waits_when_it_is_late(slow):
    model, pilot = slow
    path = follow(pilot, 7, 100)
    answer(model, pilot)
    path += follow(pilot, 8, path[-1])
    answer(model, pilot)
    path += follow(pilot, 3, path[-1])
    assert path == [*range(101, 113), 112, 112, 112, 113, 114, 115]
    assert pilot.held_steps == 3


def test_a_late_reply_from_before_a_reset_is_dropped(slow):
    model, pilot = slow
    follow(pilot, 6, 100)
    wait_until(lambda: len(model.seen) == 2)
    pilot.reset()
    model.gate.release()
    assert follow(pilot, 4, 0) == [1, 2, 3, 4]


def test_after_a_new_instruction_the_robot_holds_until_that_is_answered(slow):
    model, pilot = slow
    follow(pilot, 6, 100)
    wait_until(lambda: len(model.seen) == 2)
    assert follow(pilot, 1, 106, "back") == [106]
    model.gate.release()
    wait_until(lambda: len(model.seen) == 3)
    assert follow(pilot, 1, 106, "back") == [106]
    answer(model, pilot)
    assert follow(pilot, 2, 106, "back") == [105, 104]


def test_a_fault_reaches_the_caller_who_may_go_on(slow):
    model, pilot = slow
    follow(pilot, 5, 100)
    model.fault = ValueError("no memory")
    answer(model, pilot)
    with pytest.raises(PolicyError, match="no memory"):
        follow(pilot, 1, 105)
    model.fault = None
    assert follow(pilot, 1, 105) == [106]
    answer(model, pilot)
    assert follow(pilot, 4, 106) == [107, 108, 109, 110]


def arm(target, **options):
    """A joint and a gripper, with a policy that asks for one target."""
    action = ActionSpec(("joint", "grip"), "absolute", "rad", 10, grippers=(Gripper(1, 0, 9),))
    spec = Spec(action, ("eye", "wrist"), (4, 4), state=("grip", "joint"))
    model = RecordingPolicy(lambda _: Reply(np.tile(target, (100, 1))))
    return robotrial.connect(model, Preset("arm", spec), **{"ranges": {}} | options)


def test_in_real_time_a_distant_target_is_neared_in_steps_and_a_blocked_joint_is_not_pushed(caplog):
    with arm([3.0, 9], realtime=True) as pilot:
        joint, path = 2, []
        for _ in range(6):
            joint, grip = pilot.act([live_picture()] * 2, "go", [0, joint])
            path.append(joint)
        assert (path, grip, pilot.clipped_steps) == (pytest.approx([2.2, 2.4, 2.6, 2.8, 3, 3]), 9, 4)
        assert caplog.text.count("joint for its speed") == 1
        pilot.reset()
        pushes = [pilot.act([live_picture()] * 2, "go", [0, 0])[0] for _ in range(9)]
        assert (pushes[0], pushes[-1]) == pytest.approx((0.2, 1))


@pytest.mark.parametrize(
    ("options", "first"),
    [({}, 3), ({"max_speed_per_s": 1}, 0.1), ({"realtime": True, "max_speed_per_s": math.inf}, 3)],
)
def test_the_speed_limit_can_be_chosen(options, first):
    with arm([3.0, 0], **options) as pilot:
        assert pilot.act([EYE, EYE], "go", [0, 0])[0] == first


@pytest.mark.parametrize(("realtime", "expected"), [(True, [2.2, 2.3, 2.3]), (False, [2.3] * 3)])
def test_targets_stay_in_their_ranges(realtime, expected, caplog):
    with arm([3.0, 9], realtime=realtime, ranges={"joint": (-1, 2.3), "grip": [0, 8]}) as pilot:
        actions = np.array([pilot.act([live_picture()] * 2, "go", [0, 2]) for _ in range(3)])
        assert actions.T.tolist() == [pytest.approx(expected), [8] * 3]
        assert pilot.clipped_steps == 3
    assert "joint for its range" in caplog.text


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        (None, "Pass ranges={'joint'"),
        ((0, 1), "Give a dict"),
        ({"elbow": (0, 1)}, "elbow.*joint"),
        ({"joint": (1, 0)}, "lowest value and then"),
        ({"joint": 1}, "lowest value and then"),
    ],
)
def test_joints_do_not_move_in_real_time_without_good_ranges(ranges, message):
    with pytest.raises(ConfigError, match=message):
        arm([0, 0], realtime=True, ranges=ranges)


def test_a_safeguard_that_cannot_work_is_refused():
    with pytest.raises(ConfigError, match="frozen_after_s is 0"):
        arm([0, 0], frozen_after_s=0)
    with pytest.raises(ConfigError, match="absolute targets"):
        robotrial.connect(RecordingPolicy(), "starvla-libero", max_speed_per_s=1)


def test_a_frozen_camera_stops_the_actions_within_a_chunk_but_a_still_simulator_does_not():
    with arm([0.0, 0], realtime=True) as pilot:
        for _ in range(30):
            pilot.act([EYE, EYE], "go", [0, 0])
        pilot.reset()
        for step in range(10):
            pilot.act([live_picture(), EYE], "go", [0, step / 10])
        for _ in range(2):
            with pytest.raises(RobotError, match="from wrist has not changed"):
                pilot.act([live_picture(), EYE], "go", [0, 1])
        assert np.isfinite(pilot.act([live_picture()] * 2, "go", [0, 1])).all()


def test_a_camera_may_reuse_its_buffer():
    model, buffer = Gated(), np.zeros((4, 4, 3), np.uint8)
    with robotrial.connect(model, realtime=True) as pilot:
        pilot.act(buffer, "go", [0])
        buffer += 1
    assert not model.seen[0]["image"][0].any()


def test_a_deadline_is_kept_even_by_a_local_model():
    model = Gated()
    with robotrial.connect(model, realtime=True, timeout_s=0.3) as pilot:
        follow(pilot, 5, 0)
        with pytest.raises(ServerLostError, match=r"not answered in 0.3 s"):
            wait_until(lambda: not follow(pilot, 1, 0))
        pilot.reset()
        with pytest.raises(ServerLostError):
            follow(pilot, 1, 0)
        model.gate.release()
        assert follow(pilot, 1, 0) == [1]
    with pytest.raises(ConfigError, match="closed"):
        follow(pilot, 1, 0)


def test_a_lost_server_reaches_the_caller():
    model = RecordingPolicy(lambda _: Reply(np.ones((8, 1))))
    model.spec = replace(SPEC, state=())
    with PolicyServer(model) as server:
        pilot = robotrial.connect(server.url, realtime=True, timeout_s=2)
        follow(pilot, 1, 0)
    with pilot, pytest.raises(ServerLostError):
        wait_until(lambda: not follow(pilot, 1, 0))


@pytest.mark.exhaustive
@pytest.mark.libero
@pytest.mark.opengl
def test_liberos_own_environment_in_the_manuals_loop():
    from robotrial.benchmarks.libero.upstream import libero_envs

    envs = libero_envs()
    from libero.libero import benchmark
    from robosuite.utils.transform_utils import quat2axisangle

    path = benchmark.get_benchmark("libero_goal")().get_task_bddl_file_path(0)
    closing_hand = Reply(np.tile([0, 0, 0, 1.0, 0, 0, 0], (5, 1)))
    model = RecordingPolicy(lambda _: closing_hand)
    preset = replace(get_preset("starvla-pi05-libero"), normalize_state=False)
    pilot = robotrial.connect(model, preset)
    with closing(envs.OffScreenRenderEnv(bddl_file_name=path, camera_heights=256, camera_widths=256)) as env:
        raw = [env.reset()]
        for _ in range(11):
            obs = raw[-1]
            state = [*obs["robot0_eef_pos"], *obs["robot0_eef_quat"], *obs["robot0_gripper_qpos"]]
            action = pilot.act([obs["agentview_image"], obs["robot0_eye_in_hand_image"]], "close", state)
            raw.append(env.step(action)[0])
    for seen, obs in zip(model.seen, raw[::5], strict=True):
        turned = Image.fromarray(obs["agentview_image"][::-1, ::-1]).resize((224, 224), Image.BILINEAR)
        assert np.array_equal(seen.images["agentview"], turned)
        np.testing.assert_allclose(seen.state[3:6], quat2axisangle(obs["robot0_eef_quat"]), atol=1e-6)
    assert model.seen[-1].state[6] < model.seen[0].state[6] / 2


def test_depth_reaches_a_policy_that_needs_it():
    class Sounding:
        spec = replace(SPEC, depth_cameras=("eye",))

        def infer(self, observations):
            return [Reply(each.depth_m["eye"][:1, :1]) for each in observations]

        def reset(self, stream):
            pass

    with robotrial.connect(Sounding()) as pilot:
        assert pilot.act(EYE, "go", [0], {"eye": np.full((8, 8), 0.75)}).item() == 0.75
        with pytest.raises(ConfigError, match="depth for eye is missing"):
            pilot.act(EYE, "go", [0])
        with pytest.raises(ConfigError, match=r"uint16.*metres"):
            pilot.act(EYE, "go", [0], {"eye": np.full((8, 8), 750, np.uint16)})


def test_an_entry_point_gives_a_policy_a_name(tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine", "utf-8")
    (info / "entry_points.txt").write_text(f"[robotrial.policies]\ncounting = {__name__}:Counting", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    with robotrial.connect("counting", environment=SPEC) as pilot:
        assert pilot.act(EYE, "go", [0]).tolist() == [10]
