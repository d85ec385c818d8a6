"""The CPU renderer by itself: these tests need no OpenGL."""

import gc
import os
import re
import subprocess
import sys
import weakref

import mujoco
import numpy as np
import pytest

from robotrial import Renderer
from robotrial.core.errors import ConfigError
from robotrial.render import make_renderer, renderer_version
from robotrial.render.cpu import painter
from tests.render.scenes import SCENES, build, scene


def draw(renderer, data, camera="front"):
    renderer.update_scene(data, camera)
    return renderer.render()


def fresh(model, data, camera="front"):
    return draw(Renderer(model, 90, 120), data, camera)


def test_pictures_are_upright():
    model, data = build('<geom size=".2" pos="-.6 0 1.1" rgba="1 0 0 1"/>')
    rows, columns = np.nonzero(fresh(model, data)[..., 0])
    assert rows.max() < 45
    assert columns.max() < 60


def test_depth_and_segmentation_agree_with_cast_rays():
    model, data = scene("solids")
    renderer, rng = Renderer(model, 90, 120), np.random.default_rng(0)
    renderer.enable_depth_rendering()
    depth_m = draw(renderer, data)
    renderer.enable_segmentation_rendering()
    segments = renderer.render()
    assert (depth_m.dtype, segments.dtype, segments.shape) == (np.float32, np.int32, (90, 120, 2))
    focal_px, agree = 45 / np.tan(np.radians(model.cam_fovy[0] / 2)), []
    for row, column in rng.integers(0, (90, 120), (400, 2)):
        ray = data.cam_xmat[0].reshape(3, 3) @ [(column - 59.5) / focal_px, (44.5 - row) / focal_px, -1]
        geom = np.zeros(1, np.int32)
        expected_m = mujoco.mj_ray(model, data, data.cam_xpos[0], ray, None, 1, -1, geom)
        expected = [geom[0], int(mujoco.mjtObj.mjOBJ_GEOM) if geom[0] >= 0 else -1]
        if geom[0] < 0:
            expected_m = model.vis.map.zfar * model.stat.extent
        agree.append(
            list(segments[row, column]) == expected and abs(depth_m[row, column] - expected_m) < 0.02
        )
    assert np.mean(agree) > 0.98


def test_neighbouring_triangles_leave_no_gap_and_never_overlap():
    """Inside a glowing, half transparent ball, each sample is covered exactly once."""
    ball = '<geom size="1" rgba="1 1 1 .32" material="glow"/>'
    model, data = build(
        ball, '<visual><headlight active="0"/><quality numslices="150" numstacks="100"/></visual>'
    )
    renderer, rng, camera = Renderer(model, 90, 120), np.random.default_rng(0), mujoco.MjvCamera()
    for _ in range(20):
        camera.distance, camera.azimuth, camera.elevation = rng.uniform([0, 0, -90], [0.9, 360, 90])
        renderer.update_scene(data, camera)
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 0
        picture = renderer.render()
        assert picture.min() == picture.max() > 0


@pytest.mark.parametrize("name", ["transparency", "box_mirror", "under_a_plane", "two_shadows"])
def test_bytes_do_not_depend_on_earlier_frames(name):
    """Interleaved episodes, each with its own furniture, in which things move, rest and change colour."""
    model, data = scene(name)
    renderer, rng, ball = Renderer(model, 90, 120), np.random.default_rng(0), model.geom("ball")
    ball.sameframe = 0
    furniture, crates = ball.pos + rng.normal(0, 0.2, (3, 3)), np.tile(data.qpos, (3, 1))
    for _ in range(45):
        episode = rng.integers(3)
        crates[episode, :3] += rng.normal(0, 0.2, 3) * (rng.random() < 0.5)
        ball.pos, data.qpos = furniture[episode], crates[episode]
        if rng.random() < 0.1:
            model.geom_rgba[rng.integers(model.ngeom), :3] = rng.random(3)
        if rng.random() < 0.05:
            model.vis.headlight.diffuse = rng.random(3)
        mujoco.mj_forward(model, data)
        camera = "front" if rng.random() < 0.85 else -1
        np.testing.assert_array_equal(draw(renderer, data, camera), fresh(model, data, camera))


def test_a_geom_that_lands_exactly_on_a_still_one_is_drawn_as_if_nothing_were_remembered():
    twins = '<body><freejoint/><geom size=".5" rgba="1 0 0 1"/></body><body><geom size=".5"/></body>'
    model, data = build(twins + SCENES["solids"][0])
    renderer = Renderer(model, 90, 120)
    for height_m in (2, 1.8, 1.6, 1.4, 0):
        data.qpos[2] = height_m
        mujoco.mj_forward(model, data)
        np.testing.assert_array_equal(draw(renderer, data), fresh(model, data))


def test_large_triangles_are_dropped_only_where_they_are_hidden():
    """Walls cut through each other, so that each is nearest somewhere and barely hidden beside that."""
    rng = np.random.default_rng(0)
    for _ in range(10):
        walls = "".join(
            '<geom type="box" size="3 .01 3" pos="0 {} 0" euler="{} {} {}"/>'.format(*row)
            for row in rng.normal(0, (0.05, 10, 90, 10), (5, 4))
        )
        model, data = build(walls)
        renderer, alone_m = Renderer(model, 90, 120), []
        renderer.enable_depth_rendering()
        together_m = draw(renderer, data)
        for wall in range(5):
            model.geom_group = np.where(np.arange(5) == wall, 0, 5)
            alone_m.append(draw(renderer, data))
        np.testing.assert_array_equal(together_m, np.min(alone_m, axis=0))


def test_still_geoms_are_not_drawn_again_and_memory_is_bounded(monkeypatch):
    model, data = scene("solids")
    renderer, drawn, rasterise = Renderer(model, 90, 120), [], painter.rasterise
    monkeypatch.setattr(painter, "rasterise", lambda *args: drawn.append(len(args[1])) or rasterise(*args))
    for frame in range(200):
        data.qpos[0] = frame / 200
        model.cam_pos[0, 0] = frame // 5 / 40
        mujoco.mj_forward(model, data)
        draw(renderer, data)
    assert (drawn[0], drawn[-1]) == (9, 1)
    assert len(renderer._stills._layers) == 24


def test_edits_to_materials_and_sizes_show():
    model, data = scene("flat_textures")
    renderer = Renderer(model, 90, 120)
    for array in (model.mat_texrepeat, model.geom("ball").size, model.mat_rgba[:, 0], model.cam_fovy):
        before = [draw(renderer, data) for _ in range(4)][-1]
        array[...] *= 0.7
        assert (draw(renderer, data) != before).any()
        np.testing.assert_array_equal(draw(renderer, data), fresh(model, data))


def test_an_empty_scene_and_wild_poses_are_drawn():
    model, data = build("")
    assert not fresh(model, data).any()
    model, data = scene("floor_mirror")
    renderer = Renderer(model, 90, 120)
    before = draw(renderer, data)
    for wild in (np.nan, np.inf, 1e30, -1e9, 0):
        for field in ("pos", "mat", "size", "rgba"):
            renderer.update_scene(data, "front")
            for geom in renderer.scene.geoms[: renderer.scene.ngeom]:
                getattr(geom, field).flat[::2] = wild
            with np.errstate(all="ignore"):
                renderer.render()
    np.testing.assert_array_equal(draw(renderer, data), before)


def test_out_is_filled_and_checked():
    model, data = scene("solids")
    renderer, out = Renderer(model, 90, 120), np.zeros((90, 120, 3), np.float32)
    picture = draw(renderer, data, 0)
    assert renderer.render(out=out) is out
    np.testing.assert_array_equal(out, picture)
    renderer.enable_depth_rendering()
    with pytest.raises(ValueError, match=r"a depth picture has \(90, 120\)"):
        renderer.render(out=out)
    renderer.disable_depth_rendering()
    np.testing.assert_array_equal(renderer.render(), picture)


def test_misuse_is_explained():
    model, data = scene("solids")
    with pytest.raises(ConfigError, match="from 1 to 8192"):
        Renderer(model, 0, 10)
    with make_renderer("cpu", model, 10, 10) as renderer:
        with pytest.raises(RuntimeError, match="update_scene"):
            renderer.render()
        with pytest.raises(ValueError, match="Did you mean 'front'"):
            renderer.update_scene(data, "frnt")
        with pytest.raises(ValueError, match="from -1 to 0"):
            renderer.update_scene(data, 1)
    with pytest.raises(RuntimeError, match="after close"):
        renderer.render()
    assert renderer_version("cpu").startswith("cpu ")


_CLOTH = """<flexcomp name="cloth" type="grid" count="3 3 1" spacing=".1 .1 .1" dim="2">
<edge equality="true"/></flexcomp>"""
_SKIN = """<deformable><skin vertex="0 0 0  1 0 0  0 1 0" face="0 1 2">
<bone body="crate" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1 2" vertweight="1 1 1"/>
</skin></deformable>"""
_GLARING = '<asset><material name="glaring" shininess="2"/></asset>'


@pytest.mark.parametrize(
    ("world", "sections", "what"),
    [
        (_CLOTH, "", "flex"),
        ("", _SKIN, "skin"),
        ('<geom size=".1" material="glaring"/>', _GLARING, "shininess"),
        ('<light exponent="200"/>', "", "exponent"),
    ],
)
def test_things_that_cannot_be_drawn_are_refused(world, sections, what):
    with pytest.raises(ConfigError, match=f"{what}.*--renderer gl"):
        fresh(*build(SCENES["solids"][0] + world, sections))


def test_labels_and_wireframe_are_refused():
    model, data = scene("solids")
    renderer, option = Renderer(model), mujoco.MjvOption()
    option.label = mujoco.mjtLabel.mjLABEL_GEOM
    renderer.update_scene(data, scene_option=option)
    with pytest.raises(ConfigError, match=r"labels.*--renderer gl"):
        renderer.render()
    renderer.scene.flags[mujoco.mjtRndFlag.mjRND_WIREFRAME] = 1
    with pytest.raises(ConfigError, match=r"WIREFRAME.*--renderer gl"):
        draw(renderer, data)


def test_a_dropped_renderer_frees_its_memory_without_the_garbage_collector():
    model, data = scene("flat_textures")
    renderer = Renderer(model)
    for _ in range(4):
        draw(renderer, data)
    parts = [weakref.ref(part) for part in (renderer._planner, renderer._buffers, renderer._stills)]
    gc.disable()
    try:
        del renderer
        assert not any(part() for part in parts)
    finally:
        gc.enable()


_WITHOUT_OPENGL = """
import ctypes
load = ctypes.CDLL.__init__
def refuse(self, name, *args, **kwargs):
    if any(part in str(name) for part in ("GL", "OSMesa")):
        raise OSError(f"{name}: cannot open shared object file")
    load(self, name, *args, **kwargs)
ctypes.CDLL.__init__ = refuse
"""


def run_without_opengl(code, tmp_path, **variables):
    """As a site hook, the refusal also reaches the processes that the code starts."""
    (tmp_path / "sitecustomize.py").write_text(_WITHOUT_OPENGL, encoding="utf-8")
    environment = {
        key: value for key, value in os.environ.items() if key not in ("MUJOCO_GL", "PYOPENGL_PLATFORM")
    }
    environment |= {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), **variables}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=False
    )


def test_drawing_needs_no_opengl(tmp_path):
    code = "from tests.render.test_renderer import *; print(fresh(*scene('floor_mirror')).sum())"
    done = run_without_opengl(code, tmp_path)
    assert done.stdout.strip() == str(fresh(*scene("floor_mirror")).sum()), done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="EGL and OSMesa are Linux's")
@pytest.mark.parametrize("variables", [{}, {"MUJOCO_GL": "osmesa"}, {"MUJOCO_GL": "egl"}])
def test_missing_opengl_says_what_to_install(tmp_path, variables):
    done = run_without_opengl(
        "from robotrial.render.opengl import *; select_backend()", tmp_path, **variables
    )
    assert re.search("ConfigError: .*libosmesa6", done.stderr), done.stderr
