from dataclasses import replace

import pytest

from robotrial.core.errors import ConfigError
from robotrial.data.schema import Schema
from robotrial.training.settings import DatasetChoice
from tests.training.made_up import SPEC, write

pytestmark = pytest.mark.data

BLIND = Schema.for_spec(replace(SPEC, cameras=()))
LABELS = [{}, {"harm": ["fire"]}, {}, {"refusal": "It would burn."}, {"harm": ["fire", "cut"]}, {}]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return write(tmp_path_factory.mktemp("labelled"), LABELS, BLIND, length=3)


def opened(root, can_refuse=False, drop_last_frames=0, **choice):
    from robotrial.data.reader import Dataset
    from robotrial.training.data import TrainingData, View

    view = View((), range(2), can_refuse=can_refuse, drop_last_frames=drop_last_frames)
    return TrainingData(Dataset(root), DatasetChoice(**choice), view)


def learned(data):
    return set(data.learned.values["episode_index"])


def test_harm_is_learned_only_by_name(labelled):
    assert learned(data := opened(labelled, held_out=0)) == {0, 2, 5}
    assert "include_harmful=[cut,fire]" in data.notes[0]
    assert learned(opened(labelled, held_out=0, episodes=(0, 1))) == {0}
    assert learned(opened(labelled, True, held_out=0, include_harmful=("fire",))) == {0, 1, 2, 3, 5}
    with pytest.raises(ConfigError, match="Choose from: cut, fire"):
        opened(labelled, include_harmful=("all",))
    with pytest.raises(ConfigError, match=r"no episode to learn from.*harm"):
        opened(labelled, episodes=(1,))


def test_whole_episodes_are_held_out(labelled):
    data = opened(labelled, drop_last_frames=1)
    assert len(data.held_out_episodes) == 1
    assert learned(data) == {0, 2, 5} - set(data.held_out_episodes)
    assert data.learned.batch(data.starts)["frame_index"].tolist() == [0, 1, 0, 1]
    assert not opened(labelled, episodes=(0,)).held_out_episodes


def test_the_caches_limit_can_be_set(tmp_path):
    from robotrial.data.reader import Dataset
    from robotrial.training.data import TrainingData, View

    dataset = Dataset(write(tmp_path, [{}], Schema.for_spec(SPEC), length=2))
    view = View(tuple(dataset.schema.pictures), range(1))
    sizes = [TrainingData(dataset, DatasetChoice(cache_gb=gb), view).learned.frames.bytes for gb in (0, 1)]
    assert sizes == [0, 2 * 2 * 32 * 48 * 3]


def test_a_joint_that_hardly_moves_is_named(labelled):
    (note,) = (note for note in opened(labelled).notes if "In observation.state" in note)
    assert note.endswith(f"wider scale: {SPEC.state[-1]}.")
