"""The CPU renderer beside MuJoCo's own."""

import mujoco
import numpy as np
import pytest

from robotrial.render.opengl import OpenGLRenderer
from robotrial.render.renderer import Renderer
from tests.render.scenes import SCENES, build, psnr_db, scene

pytestmark = pytest.mark.opengl
SIZE = 151, 201
CLOSE_DB = 45


def both(model, data, draw, camera="front", option=None, size=SIZE):
    pictures = []
    for kind in (Renderer, OpenGLRenderer):
        with kind(model, *size) as renderer:
            renderer.update_scene(data, camera, option)
            pictures.append(draw(renderer))
    return pictures


def all_outputs(renderer):
    colour = renderer.render()
    renderer.enable_depth_rendering()
    depth_m = renderer.render()
    renderer.enable_segmentation_rendering()
    return colour, depth_m, renderer.render()


@pytest.mark.parametrize("name", SCENES)
def test_colour_depth_and_segmentation_match(name):
    ours, theirs = both(*scene(name), all_outputs)
    assert theirs[0].std() > 3
    assert psnr_db(ours[0], theirs[0]) > CLOSE_DB
    assert np.isclose(ours[1], theirs[1], rtol=1e-3).mean() > 0.995
    assert (ours[2] == theirs[2]).mean() > 0.999


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("floor_mirror", {"SHADOW": 0}),
        ("floor_mirror", {"REFLECTION": 0}),
        ("floor_mirror", {"ADDITIVE": 1}),
        ("horizon", {"SKYBOX": 0}),
        ("horizon", {"HAZE": 0}),
        ("horizon", {"FOG": 1}),
        ("transparency", {"CULL_FACE": 0}),
        ("transparency", {"SEGMENT": 1}),
        ("transparency", {"SEGMENT": 1, "IDCOLOR": 1}),
    ],
)
def test_scene_flags_are_respected(name, flags):
    def draw(renderer):
        before = renderer.render()
        for flag, value in flags.items():
            renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = value
        return before, renderer.render()

    model, data = scene(name)
    model.vis.map.fogstart, model.vis.map.fogend, model.vis.rgba.fog = 0.5, 3, (0.5, 0.6, 0.4, 1)
    (_, ours), (before, theirs) = both(model, data, draw)
    assert psnr_db(ours, theirs) > max(CLOSE_DB, psnr_db(before, theirs) + 10)


def test_decorations_and_convex_hulls_match():
    model, data = scene("sun_shadows")
    option = mujoco.MjvOption()
    option.frame = mujoco.mjtFrame.mjFRAME_GEOM
    for flag in ("JOINT", "COM", "CONVEXHULL"):
        option.flags[getattr(mujoco.mjtVisFlag, f"mjVIS_{flag}")] = 1

    def draw(renderer):
        scene = renderer.scene
        for number, name in enumerate(("ARROW", "ARROW1", "ARROW2")):
            kind = getattr(mujoco.mjtGeom, f"mjGEOM_{name}")
            pose = np.array([number / 2 - 0.5, -1.2, 0.7]), np.eye(3).ravel()
            mujoco.mjv_initGeom(
                scene.geoms[scene.ngeom], kind, np.array([0.05, 0.05, 0.8]), *pose, np.ones(4)
            )
            scene.ngeom += 1
        return renderer.render()

    assert psnr_db(*both(model, data, draw, option=option)) > CLOSE_DB


def test_random_cameras_match_even_inside_things():
    model, data = scene("floor_mirror")
    rng, camera = np.random.default_rng(0), mujoco.MjvCamera()
    with Renderer(model, 96, 128) as ours, OpenGLRenderer(model, 96, 128) as theirs:
        scores = []
        for _ in range(40):
            camera.lookat, camera.distance = rng.uniform([-1, -1, 0], [1, 1, 0.6]), rng.uniform(0.05, 3)
            camera.azimuth, camera.elevation = rng.uniform(0, 360), rng.uniform(-90, 20)
            for renderer in (ours, theirs):
                renderer.update_scene(data, camera)
            scores.append(psnr_db(ours.render(), theirs.render()))
    assert min(scores) > 38
    assert np.median(scores) > 50


def test_many_transparent_layers_match():
    panes = "".join(
        f'<geom type="box" size="3 .01 3" pos="0 {n / 10} 0" rgba="{n / 9} .5 1 .1"/>' for n in range(9)
    )
    assert psnr_db(*both(*build(panes), lambda renderer: renderer.render())) > CLOSE_DB


@pytest.mark.parametrize("cutoff_deg", [90, 120, 180])
def test_wide_spotlights_match(cutoff_deg):
    light = f'<light pos="0 0 1" dir="1 0 -1" cutoff="{cutoff_deg}" castshadow="false"/>'
    model, data = build(f'{light}<geom type="plane" size="2 2 .1"/>')
    assert psnr_db(*both(model, data, lambda renderer: renderer.render())) > CLOSE_DB


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (500, 5)])
def test_odd_sizes_match_beyond_the_offscreen_buffer(size):
    ours, theirs = both(*scene("solids"), lambda renderer: renderer.render(), size=size)
    assert ours.shape == theirs.shape == (*size, 3)
    assert psnr_db(ours, theirs) > CLOSE_DB


def test_our_opengl_renderer_gives_what_mujocos_gives():
    model, data = scene("transparency")
    outputs = []
    for kind in (OpenGLRenderer, mujoco.Renderer):
        with kind(model, *SIZE) as renderer:
            renderer.update_scene(data)
            outputs.append(all_outputs(renderer))
    for ours, theirs in zip(*outputs, strict=True):
        assert ours.dtype == theirs.dtype
        np.testing.assert_allclose(ours, theirs, rtol=1e-3)


def test_closing_one_opengl_renderer_leaves_another_working():
    model, data = scene("flat_textures")
    first, second = OpenGLRenderer(model), OpenGLRenderer(model)
    second.update_scene(data, "front")
    before = second.render()
    first.close()
    np.testing.assert_array_equal(second.render(), before)
    second.close()
