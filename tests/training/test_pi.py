"""pi0 and pi05 by LeRobot's own code, with their networks shrunk: the real ones have 3 billion weights."""

import json
import shutil
from dataclasses import replace
from importlib import import_module

import pytest

import robotrial
from robotrial.api.resolve.trained import load_trained
from robotrial.core.errors import ConfigError
from robotrial.data.schema import Schema
from robotrial.wire.endpoint import Endpoint
from robotrial.wire.remote import RemotePolicy
from robotrial.wire.server import PolicyServer
from tests.training.made_up import BRIEFLY, SPEC, observation, write
from tests.training.stock import assert_plays_as_stock

pytestmark = pytest.mark.train

SLOTS = ("base_0_rgb", "left_wrist_0_rgb", "right_wrist_0_rgb")


@pytest.fixture(scope="module", params=["pi0", "pi05"])
def name(request):
    module = import_module(f"lerobot.policies.{request.param}.modeling_{request.param}")
    paligemma, expert = module.PaliGemmaForConditionalGenerationWithPiGemma, module.PiGemmaForCausalLM

    def small_paligemma(config):
        config.text_config.vocab_size, vision = 64, config.vision_config
        vision.hidden_size = vision.intermediate_size = vision.projection_dim = 16
        vision.num_hidden_layers = vision.num_attention_heads = 1
        return paligemma(config=config)

    def small_expert(config):
        config.vocab_size = 64
        return expert(config=config)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "get_gemma_config", lambda variant: module.GemmaConfig(16, 2, 16, 8, 1, 4))
        patch.setattr(module, "PaliGemmaForConditionalGenerationWithPiGemma", small_paligemma)
        patch.setattr(module, "PiGemmaForCausalLM", small_expert)
        yield request.param


@pytest.fixture(scope="module")
def base(name, tmp_path_factory):
    """Stands in for the pretrained weights: trained from scratch, on the cameras that they name."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp(name)
    words = ["[PAD]", "[UNK]", "pick", "up", "the", "cube", *map(str, range(0, 256, 5))]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder / "words")
    data = write(folder / "data", [{}, {}], Schema.for_spec(replace(SPEC, cameras=SLOTS)))
    overrides = [
        *("policy.from_scratch=true", f"policy.text_tokenizer_name={folder / 'words'}", *BRIEFLY),
        *(
            "policy.image_resolution=[56,56]",
            "policy.tokenizer_max_length=24",
            "policy.num_inference_steps=2",
        ),
        *("policy.chunk_size=4", "policy.n_action_steps=3"),
    ]
    return robotrial.train(data, policy=name, output_dir=folder, overrides=overrides).run / "epochbest"


def test_fine_tuning_maps_cameras_and_answers_requests(name, base, dataset, tmp_path):
    from safetensors.numpy import load_file

    relative = ["policy.use_relative_actions=true"] * (name == "pi05")
    overrides = [f"policy.pretrained_path={base}", *BRIEFLY, *relative, "seed=1"]
    folder = (
        robotrial.train(dataset, method=f"{name}_rgb", output_dir=tmp_path, overrides=overrides).run
        / "epoch1"
    )
    before, after = (load_file(each / "model.safetensors") for each in (base, folder))
    assert 0 < max(abs(after[key] - before[key]).max() for key in before) < 1e-3
    steps = json.loads((folder / "policy_preprocessor.json").read_text())["steps"]
    assert steps[0]["config"]["rename_map"] == {
        "observation.images.front": "observation.images.base_0_rgb",
        "observation.images.wrist": "observation.images.left_wrist_0_rgb",
    }
    policy = load_trained(folder)
    assert_plays_as_stock(policy, folder)
    with PolicyServer(policy, Endpoint()) as server:
        remote = RemotePolicy(server.url)
        assert remote.spec == SPEC
        assert remote.infer([observation("a", 0)])[0].actions.shape == (3, 7)
        remote.close()


def test_weights_that_lerobot_would_pass_over_stop_the_job(name, base, dataset, tmp_path):
    from safetensors.numpy import load_file, save_file

    broken = shutil.copytree(base, tmp_path / "broken")
    tensors = load_file(base / "model.safetensors")
    bias = tensors.pop("model.action_out_proj.bias")
    for extra, message in (({}, "Missing"), ({"model.action_out_proj.bias": bias[1:]}, "size mismatch")):
        save_file(tensors | extra, broken / "model.safetensors")
        with pytest.raises(ConfigError, match=f"{message}.*action_out_proj.bias"):
            robotrial.train(
                dataset,
                policy=name,
                output_dir=tmp_path / "runs",
                overrides=[f"policy.path={broken}", *BRIEFLY],
            )
        with pytest.raises(ConfigError, match=message):
            load_trained(broken)
    assert not (tmp_path / "runs").exists()
