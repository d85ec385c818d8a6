import os
import shutil
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from robotrial.actions.environments import LIBERO_SPEC
from robotrial.api.resolve.entrants import enter
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from robotrial.models.loading import checkpoint_in, load_policy
from robotrial.models.starvla import load_starvla
from tests.models.stand_in import install, write_run

BASE = "starVLA.model.framework.base_framework"
every_generation = pytest.mark.parametrize("starvla", [1, 2, 3], indirect=True)


@pytest.fixture
def starvla(request, tmp_path, monkeypatch):
    """Installs the stand-ins, and gives a function that returns the framework last built."""
    install(tmp_path / "site", getattr(request, "param", 3))
    monkeypatch.syspath_prepend(tmp_path / "site")
    names = ["torch", "starVLA", "starVLA.model", "starVLA.model.framework", BASE]
    for name in names:
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield lambda: sys.modules[BASE].built[-1]
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def weights(tmp_path):
    return write_run(tmp_path / "run")


def example(lang="pick", shade=51, **more):
    view = np.frombuffer(bytes([shade]) * 48, np.uint8).reshape(4, 4, 3)
    return {"image": [view], "lang": lang, **more}


def test_a_loaded_model_keeps_its_overridden_config(starvla, weights):
    model = load_starvla(weights, config_overrides=["datasets.vla_data.data_mix=bridge_rt_1"])
    assert model.checkpoint.training.data_mix == "bridge_rt_1"
    with pytest.raises(ConfigError, match="bridge_rt_1"):
        enter(model, SimpleNamespace(spec=LIBERO_SPEC), 5, preset="starvla-libero").__enter__()


@every_generation
def test_each_generation_answers_examples(starvla, weights):
    model = load_starvla(weights)
    examples = [example(state=np.full((1, 8), 0.25), metadata={"step": 3})]
    actions = model.predict_action(examples, unnorm_key="franka", use_ddim=True)["normalized_actions"]
    assert (actions.shape, actions.dtype, model.action_chunk_size) == ((1, 4, 7), np.float32, 4)
    np.testing.assert_allclose(actions[0, 0, :4], [0.5, 0.2, 0.25, 0.04])
    assert starvla().calls == [(1, {"use_ddim": True})]


@every_generation
@pytest.mark.parametrize(("framework", "batches"), [("QwenGR00T", [2, 1, 1, 1]), ("QwenOFT", [3, 1, 1])])
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(starvla, tmp_path, framework, batches):
    model = load_starvla(write_run(tmp_path / "run", framework=framework))
    examples = [
        example(),
        example(state=np.ones((1, 8))),
        example("pick it up"),
        example(shade=9, state=None, metadata={"step": 1}),
        example(state=np.ones((1, 7))),
    ]
    together = model.predict_action(examples)["normalized_actions"]
    assert [size for size, _ in starvla().calls] == batches
    alone = [model.predict_action([each])["normalized_actions"][0] for each in examples]
    np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize(
    ("has_cuda", "options", "steps", "words"),
    [
        (False, {}, ["float32", "cpu"], "on cpu, in float32"),
        (False, {"use_bf16": True}, ["float32", "cpu"], "on cpu, in float32"),
        (True, {}, ["cuda"], "on cuda"),
        (True, {"use_bf16": True, "device": "cuda:1"}, ["bfloat16", "cuda:1"], "on cuda:1, in bfloat16"),
    ],
)
def test_the_device_is_chosen_and_told(starvla, weights, caplog, capsys, has_cuda, options, steps, words):
    import torch

    torch.has_cuda = has_cuda
    load_starvla(weights, **options)
    assert starvla().steps == [*steps, "eval"]
    assert words in caplog.text  # Although importing StarVLA disabled every logger.
    assert not capsys.readouterr().out


def test_an_absent_device_is_refused(starvla, weights):
    with pytest.raises(ConfigError, match="cannot use the device 'cuda'"):
        load_starvla(weights, device="cuda")


def test_overrides_reach_the_model(starvla, weights):
    overrides = ["framework.action_model.action_horizon=2"]
    assert load_starvla(weights, config_overrides=overrides).action_chunk_size == 2
    for wrong in (overrides[0], ["action_horizon"], ["=2"]):
        with pytest.raises(ConfigError, match="KEY=VALUE"):
            load_starvla(weights, config_overrides=wrong)


@pytest.mark.parametrize("starvla", [1, 2], indirect=True)
def test_overrides_that_would_be_ignored_are_refused(starvla, weights):
    with pytest.raises(ConfigError, match="would ignore them"):
        load_starvla(weights, config_overrides=["a.b=1"])


def test_a_missing_base_model_says_how_to_point_at_one(starvla, weights):
    with pytest.raises(ConfigError, match=r"not on this machine.*base_vlm=PATH.*\./absent"):
        load_starvla(weights, config_overrides=["framework.qwenvl.base_vlm=./absent"])


def test_a_missing_package_says_what_to_install(starvla, weights, tmp_path):
    shutil.rmtree(tmp_path / "site" / "starVLA" / "model")
    (tmp_path / "site" / "starVLA" / "__init__.py").touch()
    with pytest.raises(ConfigError, match=r"no module 'starVLA\.model'.*pip install -e"):
        load_starvla(weights)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"other": [1]}, 'Missing key.*"bias"'),
        ({"bias": [1]} | {f"x{index}": [1] for index in range(500)}, '"x0", "x1", "x2" and 497 more'),
        ({"bias": [1, 2]}, "size mismatch for bias"),
        ({"module": {"bias": [1]}}, "not a map of names to tensors"),
    ],
)
def test_weights_that_do_not_fit_are_named(starvla, tmp_path, content, words):
    with pytest.raises(ConfigError, match=f"steps_1_pytorch_model.pt .*{words}"):
        load_starvla(write_run(tmp_path / "run", content))


def test_damaged_files_are_refused(starvla, weights):
    weights.write_bytes(weights.read_bytes()[:-5])
    with pytest.raises(ConfigError, match="cut short"):
        load_starvla(weights)
    weights.write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ConfigError, match="git lfs pull"):
        load_starvla(weights)


def test_a_pickle_is_not_run(starvla, weights, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    write_run(weights.parents[1], {"bias": [1], "more": MakesFolder()})
    with pytest.raises(ConfigError, match="can run any code"):
        load_starvla(weights)
    assert not (tmp_path / "made").exists()


def test_a_folder_will_do_while_it_has_one_weights_file(starvla, weights):
    run = weights.parents[1]
    weights.with_name("._steps_1_pytorch_model.pt").touch()  # As macOS leaves in archives.
    assert load_starvla(run).weights == load_starvla(weights.parent).weights == weights
    (run / "final_model").mkdir()
    (run / "final_model" / "model.safetensors").touch()
    with pytest.raises(ConfigError, match=r"steps_1_pytorch_model\.pt, final_model/model\.safetensors"):
        load_starvla(run)


def test_an_incomplete_run_is_refused_before_starvla_is_needed(weights):
    run = weights.parents[1]
    with pytest.raises(ConfigError, match="not named as weights"):
        load_starvla(run / "config.yaml")
    (run / "config.yaml").unlink()
    with pytest.raises(ConfigError, match=r"has no config\.yaml"):
        load_starvla(weights)
    weights.unlink()
    with pytest.raises(ConfigError, match="has no weights"):
        load_starvla(run)
    with pytest.raises(ConfigError, match="There is no checkpoint"):
        load_starvla(weights)


def test_the_name_follows_the_weights_and_not_their_place(starvla, weights, tmp_path):
    name = load_starvla(weights).name
    assert name.startswith("run/steps_1_pytorch_model.pt@")
    assert load_starvla(write_run(tmp_path / "elsewhere" / "run")).name == name
    assert load_starvla(weights, config_overrides=["framework.steps=2"]).name != name
    assert load_starvla(write_run(tmp_path / "run", framework="QwenPI")).name != name
    assert load_starvla(write_run(tmp_path / "run", {"bias": [0.25]})).name != name


def test_paths_are_told_from_other_policies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("my_run", "random"):
        Path(folder).mkdir()
    for source in ("my_run", "./random", "runs/absent", "absent.pt", tmp_path):
        assert checkpoint_in(source) == Path(source)
    for source in ("random", "absent", "ws://host/a", "pkg.mod:Class", "a/b.py:Class", "a/b.py", "", object):
        assert checkpoint_in(source) is None


def test_load_policy_takes_a_checkpoint(starvla, weights):
    (reply,) = load_policy(str(weights)).infer([Observation({"front": example()["image"][0]}, "pick")])
    assert reply.actions is None
    assert reply.normalized_actions[0, 0] == 0.5


def test_a_checkpoint_is_entered_with_its_own_statistics_and_preset(starvla, weights):
    suite = SimpleNamespace(spec=LIBERO_SPEC)
    with enter(str(weights.parents[1]), suite, 10) as entrant, closing(entrant.make_policy()) as policy:
        settings = entrant.conventions.settings()
        (reply,) = policy.infer([Observation({"front": example()["image"][0]}, "pick")])
    assert entrant.name == load_starvla(weights).name
    assert (settings["preset"], settings["unnorm_key"]) == ("starvla-libero", "franka")
    assert settings["action_statistics"]["max"] == [0.5] * 7
    assert reply.normalized_actions[0, 0] == 0.5
