import pickle
import zipfile
from fractions import Fraction

import numpy as np
import pytest

from robotrial.benchmarks.libero.start_states import read_start_states
from robotrial.core.errors import ConfigError

STATES = np.random.default_rng(0).normal(size=(3, 5))


def save_as_torch_does(path, value):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(value, protocol=2))
        archive.writestr("archive/version", "3\n")
    return path


def test_both_formats_give_the_same_numbers(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", states=STATES)
    for path in (tmp_path / "a.npz", save_as_torch_does(tmp_path / "a.pruned_init", STATES)):
        np.testing.assert_array_equal(read_start_states(path), STATES)


@pytest.mark.parametrize(
    ("value", "cause"),
    [(Fraction(1, 2), "fractions.Fraction"), ([], "shape"), ({"states": 1}, "dict")],
)
def test_anything_but_an_array_of_states_is_refused(tmp_path, value, cause):
    with pytest.raises(ConfigError, match=rf"a\.pruned_init.*{cause}"):
        read_start_states(save_as_torch_does(tmp_path / "a.pruned_init", value))


def test_a_damaged_file_is_named_or_still_right(tmp_path):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, states=STATES)
    content, refusals = path.read_bytes(), []
    for index in range(len(content)):
        path.write_bytes(content[:index] + bytes([content[index] ^ 0x55]) + content[index + 1 :])
        try:
            np.testing.assert_array_equal(read_start_states(path), STATES)
        except ConfigError as error:
            refusals.append(str(error))
    assert refusals
    assert all("a.npz" in refusal for refusal in refusals)
