"""Small stand-ins for `starVLA` and `torch`, with the habits of the real ones that loading must allow for.

A weights file here is a zip archive holding a pickled dict of lists.
"""

import json
import pickle
import zipfile

TORCH = """
import contextlib, pickle, types, zipfile

float32, bfloat16 = "float32", "bfloat16"
has_cuda = inferring = False
cuda = types.SimpleNamespace(is_available=lambda: has_cuda)

class WeightsOnly(pickle.Unpickler):
    def find_class(self, module, name):
        raise pickle.UnpicklingError("Weights only load failed")

def load(file, map_location, weights_only=False, mmap=False):
    with zipfile.ZipFile(file) as archive, archive.open("data.pkl") as stream:
        return (WeightsOnly if weights_only else pickle.Unpickler)(stream).load()

def is_tensor(value):
    return isinstance(value, list)

def empty(size, device):
    if device != "cpu" and not (has_cuda and device.startswith("cuda")):
        raise RuntimeError("no such device")
    return types.SimpleNamespace(device=types.SimpleNamespace(type=device.partition(":")[0]))

@contextlib.contextmanager
def inference_mode():
    global inferring
    inferring = True
    yield
    inferring = False
"""

FRAMEWORK = """
import logging, pathlib
import numpy as np, torch
from omegaconf import OmegaConf
from PIL import Image

for each in logging.root.manager.loggerDict.values():
    each.disabled = True
logging.root.handlers[:] = [logging.NullHandler()]
built = []

class Framework:
    def __init__(self, file, overrides=()):
        print("Loading")
        saved = OmegaConf.load(pathlib.Path(file).parents[1] / "config.yaml")
        self.config = OmegaConf.merge(saved, OmegaConf.from_dotlist(list(overrides)))
        if base := OmegaConf.select(self.config, "framework.qwenvl.base_vlm"):
            raise ValueError(f"Repo id must be in the form 'repo_name': {base!r}")
        self.steps, self.calls = [], []
        weights = torch.load(file, map_location="cpu")
        quoted = lambda names: ", ".join(f'"{name}"' for name in names)
        faults = ["size mismatch for bias: shapes differ."] if len(weights.get("bias", [0])) != 1 else []
        if "bias" not in weights:
            faults.append('Missing key(s) in state_dict: "bias". ')
        if extra := [name for name in weights if name != "bias"]:
            faults.append(f"Unexpected key(s) in state_dict: {quoted(extra)}. ")
        if faults:
            raise RuntimeError("\\n\\t".join(["Error(s) in loading state_dict for Framework:", *faults]))
        self.bias = weights["bias"][0]
        built.append(self)

    def to(self, target):
        self.steps.append(target)
        return self

    def eval(self):
        return self.to("eval")

    def act(self, images, instructions, states, options):
        assert torch.inferring
        self.calls.append((len(images), options))
        chunks = np.full((len(images), 4, 7), self.bias)
        chunks[..., 1] = [[np.mean(views[0]) / 255] for views in images]
        chunks[..., 2] = 0 if states is None else np.array(states)[:, :, 0]
        sees_padding = self.config.framework.name != "QwenOFT"
        chunks[..., 3] = [[len(max(instructions, key=len) if sees_padding else text) / 100]
                          for text in instructions]
        return {"normalized_actions": chunks}

class First(Framework):
    @classmethod
    def from_pretrained(cls, file, **ignored):
        return cls(file)

    def predict_action(self, batch_images, instructions, state=None, **options):
        assert all(isinstance(view, Image.Image) for views in batch_images for view in views)
        return self.act(batch_images, instructions, state, options)

class Second(First):
    def predict_action(self, examples, **options):
        states = [each["state"] for each in examples] if "state" in examples[0] else None
        images, instructions = ([each[key] for each in examples] for key in ("image", "lang"))
        return self.act(images, instructions, states, options)

class Third(Second):
    @classmethod
    def from_pretrained(cls, file, config_overrides=None, **ignored):
        return cls(file, config_overrides or ())
"""

CONFIG = """
framework:
  name: {framework}
  action_model: {{future_action_window_size: 3}}
datasets:
  vla_data: {{data_mix: libero_all}}
"""


def install(folder, generation):
    package = folder / "starVLA" / "model" / "framework"
    package.mkdir(parents=True)
    choice = f"baseframework = {('First', 'Second', 'Third')[generation - 1]}\n"
    (package / "base_framework.py").write_text(FRAMEWORK + choice, encoding="utf-8")
    (folder / "torch.py").write_text(TORCH, encoding="utf-8")


def write_run(run, weights=None, framework="QwenGR00T"):
    """Write a LIBERO run whose actions span -0.5 to 0.5, and return its weights file."""
    file = run / "checkpoints" / "steps_1_pytorch_model.pt"
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("data.pkl"), pickle.dumps(weights or {"bias": [0.5]}))
    (run / "config.yaml").write_text(CONFIG.format(framework=framework), encoding="utf-8")
    action = {"min": [-0.5] * 7, "max": [0.5] * 7, "mask": [True] * 6 + [False]}
    (run / "dataset_statistics.json").write_text(json.dumps({"franka": {"action": action}}), encoding="utf-8")
    return file
