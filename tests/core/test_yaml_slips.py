"""Files as they come from web pages, word processors and Chinese keyboards."""

from dataclasses import dataclass

import pytest

from robotrial.actions.checkpoint import read_checkpoint
from robotrial.core.errors import ConfigError
from robotrial.core.hydra_yaml import HydraConfig

COMMA, COLON = "\N{FULLWIDTH COMMA}", "\N{FULLWIDTH COLON}"


@dataclass
class Arm:
    text: str = ""
    names: tuple[str, ...] = ()


def read(tmp_path, lines, encoding="utf-8"):
    (tmp_path / "a.yaml").write_text(f"arm:\n{lines}\nother: 1\n", encoding)
    return HydraConfig(tmp_path / "a.yaml").load(Arm, "arm")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("\xa0\xa0text:\xa0pick\xa0it", Arm("pick it")),
        (f"  names: [拿起{COMMA}放下, 'a{COMMA}b']", Arm(names=(f"拿起{COMMA}放下", f"a{COMMA}b"))),
        ("  text: “a” then “b”", Arm("“a” then “b”")),
        (r"  text: 'D:\temp'", Arm(r"D:\temp")),
        (r'  text: "D:\\temp"', Arm(r"D:\temp")),
        (r'  text: "Q: one\ntwo"', Arm("Q: one\ntwo")),
    ],
)
def test_what_is_plain_is_read(tmp_path, lines, expected):
    assert read(tmp_path, lines) == expected


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (f"  names: [a{COMMA}b]", "full-width comma"),
        ("  text: “pick it”", "curly quotes"),
        (r'  text: "D:\temp\new"', "single quotes"),
        (r'  text: "D:\data"', "single quotes"),
        (f"  text{COLON}a\n  names: []", "full-width colon"),
        ("  names: []\n  text:a", "space after the colon"),
        ("\ttext: a", "tabs"),
    ],
)
def test_a_slip_is_named(tmp_path, lines, cause):
    with pytest.raises(ConfigError, match=f"line [23].*{cause}"):
        read(tmp_path, lines)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(ConfigError, match=r"line 2.*UTF-8"):
        read(tmp_path, "  text: 把杯子放好", "gbk")


def test_a_pasted_training_config_keeps_its_data_mix(tmp_path):
    (tmp_path / "dataset_statistics.json").write_text('{"franka": {}}', "utf-8")
    text = "datasets:\n  vla_data:\n    data_mix: libero_all\n"
    (tmp_path / "config.yaml").write_text(text.replace(" ", "\xa0"), "utf-16")
    assert read_checkpoint(tmp_path).training.data_mix == "libero_all"
