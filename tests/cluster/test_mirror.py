import numpy as np

from robotrial.cluster.mirror import Mirror, pieces_of


def test_paths_in_the_folder_are_moved_and_others_are_not(tmp_path):
    here, there = Mirror(tmp_path / "here"), Mirror(tmp_path / "there")
    (here.root / "staging").mkdir(parents=True)
    (here.root / "a").touch()
    packed, files = here.pack({"inside": [here.root / "a", here.root / "staging"], "outside": tmp_path})
    assert there.unpack(packed) == {"inside": [there.root / "a", there.root / "staging"], "outside": tmp_path}
    assert files == [here.root / "a"]
    assert (there.root / "staging").is_dir()


def test_a_large_file_appears_only_when_it_is_whole(tmp_path):
    data = np.random.default_rng(0).bytes(9 << 20)
    (tmp_path / "large").write_bytes(data)
    *pieces, end = pieces_of(tmp_path / "large", ("task", "data_0.hdf5"))
    assert len(pieces) > 1
    Mirror(tmp_path).store(pieces[0])  # As a driver that was killed leaves it.
    mirror = Mirror(tmp_path)
    for piece in pieces:
        mirror.store(piece)
    assert not [*tmp_path.rglob("*.hdf5")]
    mirror.store(end)
    mirror.store(pieces[0])
    mirror.discard_unfinished()
    assert [file.read_bytes() for file in (tmp_path / "task").iterdir()] == [data]
