import os

import numpy as np
import pytest

from robotrial.actions.images import ImageTransform
from robotrial.core.errors import ConfigError
from robotrial.data.frame_cache import CacheSettings
from robotrial.data.names import ACTION, STATE
from robotrial.data.reader import Dataset
from robotrial.data.samples import Samples
from robotrial.data.writer import DatasetWriter
from tests.data.made_up import DEPTH, HEAD, SIZE, WITH_DEPTH, WRIST, frame, number_in, record, write

pytestmark = pytest.mark.data

EPISODE_GB = 4 * 2 * 3 * SIZE[0] * SIZE[1] / 1e9


def numbers(samples):
    return [number_in(picture) for picture in samples.batch(range(len(samples)))[HEAD]]


def build(root, **options):
    """The samples, and how many episodes were decoded for them."""
    decoded = []
    return Samples(Dataset(root), on_progress=lambda done, _: decoded.append(done), **options), len(decoded)


def test_windows_stay_within_the_episode_and_repeat_its_real_ends(root):
    batch = Samples(Dataset(root), action_steps=range(-1, 3), observation_steps=[-1, 0]).batch([4, 7])
    assert batch[ACTION][..., 0].tolist() == [[10, 10, 11, 12], [12, 13, 13, 13]]
    assert batch["action_is_pad"].tolist() == [[True, False, False, False], [False, False, True, True]]
    assert batch[STATE][..., 0].tolist() == [[10, 10], [12, 13]]
    assert [[number_in(it) for it in history] for history in batch[WRIST]] == [[2010, 2010], [2012, 2013]]
    assert batch[f"{WRIST}_is_pad"].tolist() == [[True, False], [False, False]]
    assert batch["task"] == ["task 1", "task 1"]
    assert DEPTH not in batch


def test_an_epoch_has_each_sample_once_and_resumes(root):
    samples = Samples(Dataset(root), episodes=[2, 0])

    def order(**options):
        return [int(number) for batch in samples.batches(3, **options) for number in batch[STATE][:, 0]]

    assert sorted(order(seed=1)) == [0, 1, 2, 3, 20, 21, 22, 23]
    assert order(seed=1, skip=1) == order(seed=1)[3:]
    assert order(seed=1, drop_last=True) == order(seed=1)[:6]
    assert order(seed=1) != order(seed=1, epoch=1)
    assert samples.values[STATE][:, 0].mean() == 11.5


def test_training_sees_what_serving_would(root):
    dataset, size = Dataset(root), (20, 24)
    batch = Samples(dataset, image_size=size, pictures=[HEAD, DEPTH]).batch([5])
    np.testing.assert_array_equal(batch[HEAD][0], ImageTransform(size=size)(next(dataset.frames(1, HEAD, 1))))
    sensed_m = frame(11, WITH_DEPTH)[DEPTH].astype(np.float32) / 1000
    expected = dataset.schema.features[DEPTH].mapping.normalized(sensed_m, size)
    np.testing.assert_array_equal(batch[DEPTH][0], expected, strict=True)


def test_harm_is_left_out_unless_asked_for(root):
    with DatasetWriter(root, WITH_DEPTH) as writer:
        writer.commit(record(writer.recorder, 3, harm=["fire"]))
        writer.commit(record(writer.recorder, 4, length=1, refusal="It would burn."))
    dataset = Dataset(root)
    samples = Samples(dataset, pictures=[])
    assert [episode.index for episode in samples.episodes] == [0, 1, 2, 4]
    assert samples.batch([11, 12])["refuses"].tolist() == [False, True]
    assert len(Samples(dataset, pictures=[], include_harmful=True)) == 17
    with pytest.raises(ConfigError, match="shows harm"):
        Samples(dataset, episodes=[3])


def test_the_cache_follows_the_dataset(root):
    assert build(root, episodes=[1])[1] == 1
    assert build(root)[1] == 2
    assert build(root, episodes=[0])[1] == 0
    old, decoded = build(write(root, [3], WITH_DEPTH))
    assert decoded == 1
    new, decoded = build(write(root, [5], WITH_DEPTH, overwrite=True))
    assert (numbers(new), decoded) == ([50, 51, 52, 53], 1)
    assert numbers(old)[::4] == [0, 10, 20, 30]


def test_a_build_that_was_cut_short_carries_on(root):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Samples(Dataset(root), on_progress=interrupt)
    for file in CacheSettings().folder.glob("*/*.bin"):
        with file.open("ab") as stream:
            stream.write(b"torn")
    samples, decoded = build(root)
    assert (numbers(samples)[::4], decoded) == ([0, 10, 20], 2)
    frames = samples.frames.folder / "frames.bin"
    del samples
    os.truncate(frames, 100)
    assert build(root)[1] == 3


@pytest.mark.parametrize("episodes_that_fit", [0, 2])
def test_past_the_limit_samples_are_the_same(root, tmp_path, caplog, episodes_that_fit):
    small = CacheSettings(tmp_path / "small", 1.01 * episodes_that_fit * EPISODE_GB)
    limited, decoded = build(root, cache=small, observation_steps=[-1, 0])
    assert decoded == episodes_that_fit
    assert f"{3 - episodes_that_fit} of 3 episodes do not fit" in caplog.text
    whole, _ = build(root, observation_steps=[-1, 0])
    np.testing.assert_array_equal(limited.batch([11, 0, 8, 5])[HEAD], whole.batch([11, 0, 8, 5])[HEAD])


def test_the_least_recently_used_cache_makes_room(root):
    cache = CacheSettings(limit_gb=3.1 * EPISODE_GB)
    head, wrist = (build(root, pictures=[key], cache=cache)[0].frames.folder for key in (HEAD, WRIST))
    os.utime(wrist / "frames.bin", (0, 0))
    assert build(root, pictures=[DEPTH], cache=cache)[1] == 3
    assert (head.exists(), wrist.exists()) == (True, False)


def test_bad_requests_and_damage_are_named(root):
    with pytest.raises(ConfigError, match=f"Did you mean '{HEAD}'"):
        Samples(Dataset(root), pictures=["observation.images.head_cam"])
    with pytest.raises(ConfigError, match="no episode 3"):
        Samples(Dataset(root), episodes=[3])
    build(root)
    (root / f"videos/{WRIST}/chunk-000/file-002.mp4").write_bytes(b"\0" * 100)
    with pytest.raises(ConfigError, match=rf"{WRIST} of episode 2 from .*file-002\.mp4"):
        build(root)
