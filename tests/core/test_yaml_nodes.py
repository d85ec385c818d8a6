import json
import re
from typing import Any

import pytest
import yaml

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import YamlReader

BASES = "a: &a {x: 1, z: 2}\nb: &b {w: 3, x: 4}\n"


@pytest.fixture
def read(tmp_path):
    def read(text, kind=Any):
        (tmp_path / "my.yaml").write_text(text, encoding="utf-8")
        reader = YamlReader(tmp_path / "my.yaml")
        return reader.read(reader.root, kind, "")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "c: {<<: *a, z: 5}",
        "c: {x: 5, k: 6, <<: *a}",
        "c: {<<: [*a, *b]}",
        "c: &c {<<: *a, k: 5}\nd: [{<<: [*b, *c]}]",
        "<<: {c: 5}",
        "c: {'<<': 5}",
    ],
)
def test_merges_give_pyyamls_values_in_its_order(read, text):
    assert json.dumps(read(BASES + text)) == json.dumps(yaml.safe_load(BASES + text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c: {<<: *a, x: 1, x: 2}", "line 3, c.x: It is given twice"),
        ("c: {<<: a}", "my.yaml, line 3, <<: It merges no mapping"),
        ("c: &c {d: {<<: *c}}", "line 3, <<: It merges the mapping that holds it"),
        (
            f"c: &c {{{', '.join(f'k{i}: 0' for i in range(500))}}}\nd: {{<<: [{'*c, ' * 500}]}}",
            "merges over",
        ),
    ],
    ids=["twice", "no-alias", "itself", "swelling"],
)
def test_a_bad_merge_is_named(read, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        read(BASES + text)


def test_only_an_optional_field_may_be_left_empty(read):
    assert read("a:", dict[str, float | None]) == {"a": None}
    with pytest.raises(ConfigError, match="line 1, a: Found no value"):
        read("a:", dict[str, float | tuple[float, float]])
