import random
import re
from dataclasses import dataclass
from typing import Any

import pytest
import yaml
from omegaconf import OmegaConf

from robotrial.core.errors import ConfigError
from robotrial.core.hydra_yaml import HydraConfig

TEXT = """\
task: sort  # 任务
repo: "lerobot/${task}"
size: &SIZE [640, 480]
camera: &CAMERA {size: *SIZE, hz: 30}
wrist: {<<: *CAMERA, hz: 15}
training:
  rate: 1e-5
  steps: null
  folder: outputs/${task}/${.rate}
  width: ${size[0]}
  camera: ${camera}
  literal: \\${task}
"""
HYDRA = "hydra:\n  sweep:\n    subdir: ${hydra:job.override_dirname}\n"


@pytest.fixture
def config(tmp_path):
    def make(text, *overrides, encoding="utf-8"):
        (tmp_path / "my.yaml").write_bytes(text.encode(encoding))
        return HydraConfig(tmp_path / "my.yaml", overrides)

    return make


@pytest.mark.parametrize(
    "overrides",
    [
        [],
        ["task=weigh", "training.steps=5"],
        ["camera.size.0=848", "camera={hz: 5}"],
        ["size=[1, 2]", "new.deep.key='7'", "other=${task}"],
    ],
)
def test_values_equal_omegaconfs(config, overrides):
    text = TEXT.replace("1e-5", "0.5")
    expected = OmegaConf.create(text)
    expected.merge_with_dotlist(overrides)
    assert config(HYDRA + text, *overrides).load(Any) == OmegaConf.to_container(expected, resolve=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files_read_alike(config, encoding):
    assert config(TEXT.replace("\n", "\r\n"), encoding=encoding).load(Any) == config(TEXT).load(Any)


def test_overrides_alone_are_read_as_their_fields_types():
    @dataclass
    class Run:
        timestamp: str
        folder: str
        rate: float

    overrides = ["timestamp=20251118_144927", r"+folder=C:\bags #1: new", "++rate=1e-5", "x=1", "~x"]
    assert HydraConfig(None, overrides).load(Run) == Run("20251118_144927", r"C:\bags #1: new", 1e-5)


def test_now_and_environment(config, monkeypatch):
    monkeypatch.setenv("BAGS", "/bags")
    values = config("a: ${now:%Y%m%d_%H%M%S}\nb: ${oc.env:BAGS}/x\nc: ${oc.env:UNSET_HERE,y}").load(Any)
    assert re.fullmatch(r"\d{8}_\d{6}", values.pop("a"))
    assert values == {"b": "/bags/x", "c": "y"}


@pytest.mark.parametrize(
    ("text", "override", "message"),
    [
        ("a: 1\nb: ${c}", "a=1", "my.yaml, line 2, b: It refers to c"),
        ("a: ${b}\nb: ${a}", "c=1", "refers to itself"),
        ("a: ???", "b=1", "add a=VALUE"),
        ("a: ${eval:1}", "b=1", "not understood"),
        ("a: ${b${c}}", "b=1", "nested or unclosed"),
        ("a: 1\na: 2", "b=1", "line 2, a: It is given twice"),
        ("a: 1", "a", "not an override"),
        ("a: 1", "a=[1", "The override a: '[1' is not valid YAML"),
        ("a: 1", "a=x", "The override a: Found 'x'. Give a whole number"),
        ("a: 1", "~b", "no such key"),
        ("a: [1]", "a.3=1", "has 1 items"),
        ("a: &a [*a]", "b=1", "past the limit"),
        ("".join(f"k{i}: " + f"${{k{i + 1}}}" * 9 + "\n" for i in range(12)), "k12=x", "past the limit"),
    ],
)
def test_errors_say_where_and_why(config, text, override, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        config(text, override).load(dict[str, int])


def test_blame_names_the_file_or_the_override(config):
    read = config(TEXT, "task=x")
    places = {"training.rate": "line 7, training.rate", "task": "override task", "absent": "my.yaml, absent"}
    for field, place in places.items():
        with pytest.raises(ConfigError, match=f"{place}: No"), read.blame(field):
            raise ConfigError("No.")


def test_damaged_text_is_read_or_refused(config):
    rng = random.Random(0)
    refused = 0
    for _ in range(100):
        letters = list(TEXT)
        for _ in range(2):
            letters[rng.randrange(len(letters))] = rng.choice("${}[]:,.&*<?- \n")
        try:
            yaml.safe_dump(config("".join(letters)).load(Any))
        except ConfigError:
            refused += 1
    assert 0 < refused < 100


def test_references_cannot_swell_a_small_file(tmp_path):
    (tmp_path / "a.yaml").write_text(f"a: {'x' * 30_000}\nb: {'${a}' * 100}\n", "utf-8")
    with pytest.raises(ConfigError, match="past the limit"):
        HydraConfig(tmp_path / "a.yaml")
