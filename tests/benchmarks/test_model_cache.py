import os
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
import pytest
from PIL import Image

from robotrial.benchmarks import model_cache
from robotrial.benchmarks.model_cache import load_model


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOTRIAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "models"


def ball(radius=0.1, assets=""):
    return f"<mujoco><asset>{assets}</asset><worldbody><geom name='é' size='{radius}'/></worldbody></mujoco>"


def stored(folder):
    return {path.name: path.stat().st_ino for path in folder.glob("*.mjb")}


def test_a_model_is_compiled_once_however_many_ask(folder, monkeypatch):
    compile_apart, compiled = model_cache._compile_apart, []
    monkeypatch.setattr(model_cache, "_compile_apart", lambda *a: compiled.append(a) or compile_apart(*a))
    with ThreadPoolExecutor(4) as pool:
        models = list(pool.map(load_model, [ball()] * 4))
    assert [model.geom("é").size[0] for model in models] == [0.1] * 4
    assert len(compiled) == len(stored(folder)) == 1


def test_a_changed_asset_is_compiled_again(folder, tmp_path):
    picture = tmp_path / "paint.png"
    for seconds, shade in enumerate((10, 200)):
        Image.new("RGB", (4, 4), (shade,) * 3).save(picture)
        os.utime(picture, (seconds, seconds))
        model = load_model(ball(assets=f"<texture name='t' type='2d' file='{picture}'/>"))
        assert (model.tex_data == shade).all()


def flip_a_bit(content):
    return content.replace(np.float64(0.1).tobytes(), np.nextafter(0.1, 1).tobytes(), 1)


@pytest.mark.parametrize("damage", [flip_a_bit, lambda content: content[:-9], lambda content: b""])
def test_a_damaged_file_is_rebuilt(folder, damage):
    load_model(ball())
    (path,) = folder.glob("*.mjb")
    content = path.read_bytes()
    assert damage(content) != content
    path.write_bytes(damage(content))
    assert load_model(ball()).geom_size[0, 0] == 0.1
    assert path.read_bytes() == content


def test_the_checksum_notices_any_changed_byte():
    rng = np.random.default_rng(0)
    content = rng.integers(0, 256, 10_001, dtype=np.uint8)
    for index in (0, 10_000, *rng.integers(0, len(content), 50)):
        changed = content.copy()
        changed[index] ^= 1 << rng.integers(8)
        assert model_cache._checksum(changed) != model_cache._checksum(content)


def test_the_file_used_longest_ago_makes_room(folder, monkeypatch):
    for radius in (0.1, 0.2):
        load_model(ball(radius))
    for path in folder.glob("*.mjb"):
        os.utime(path, (0, 0))
    load_model(ball(0.1))
    size = next(folder.glob("*.mjb")).stat().st_size
    monkeypatch.setattr(model_cache, "MAX_BYTES", 2 * size)
    model_cache._make_room(folder, size)
    (kept,) = folder.glob("*.mjb")
    assert mujoco.MjModel.from_binary_path(str(kept)).geom_size[0, 0] == 0.1


def test_an_unusable_folder_costs_only_time(folder, caplog):
    folder.parent.write_text("a file is in the way")
    assert load_model(ball()).ngeom == 1
    assert "ROBOTRIAL_CACHE" in caplog.text


def test_a_bad_model_raises_the_compilers_own_error(folder, caplog):
    with pytest.raises(ValueError, match="size 0 must be positive"):
        load_model(ball(radius=0))
    assert not stored(folder)
    assert not caplog.text
