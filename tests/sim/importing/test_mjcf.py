"""MJCF files, from the text to the registered asset."""

import numpy as np
import pytest
from PIL import Image

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.shapes import box
from robotrial.sim.assets.sheet import portrait

from .files import compiled, cup, obj_text, write

pytestmark = pytest.mark.assets

BLOCK = '<geom type="box" size=".02 .02 .03"/>'


def mjcf(inside, before="", after=""):
    return f"<mujoco>{before}<worldbody><body>{inside}</body></worldbody>{after}</mujoco>"


@pytest.mark.parametrize(("file_name", "joint"), [("thing.xml", ""), ("物 体.XML", "<freejoint/>")])
def test_includes_classes_and_folders(tmp_path, folder, file_name, joint):
    home = tmp_path / "我的 模型"
    write(home / "meshes" / "brick.obj", obj_text(box(30, 50, 70).projected(axes="yz")))
    picture = Image.new("RGB", (16, 16), "red")
    picture.paste("blue", (0, 8, 16, 16))
    picture.save(home / "meshes" / "paint.png")
    parts = """<mujocoinclude>
      <default><mesh scale=".001 .001 .001"/>
        <default class="look"><geom type="mesh" contype="0" conaffinity="0" group="1" mass="0"/></default>
      </default>
      <asset><mesh file="brick.obj"/><texture type="2d" file="paint.png"/>
        <material name="m" texture="paint"/></asset>
    </mujocoinclude>"""
    write(home / "parts" / "assets.xml", parts)
    text = f"""\ufeff<mujoco><compiler assetdir="meshes"/><include file="parts/assets.xml"/>\r\n<worldbody>
      <light/><geom type="plane" size="1 1 1"/><geom type="box" size="1 1 .1"/><site name="elsewhere"/>
      <body pos="1 2 3">{joint}<body>
        <geom class="look" mesh="brick" material="m"/>
        <geom type="mesh" mesh="brick" mass=".25" rgba="0 1 0 1"/>
        <site name="place" pos=".01 0 .07"/><site name="grasp_0" pos="0 0 .05" euler="180 0 0" size=".025"/>
      </body></body></worldbody></mujoco>"""
    added = robotrial.add_asset(write(home / file_name, text), "gadget")
    assert (added.mass_kg, added.grasps) == (pytest.approx(0.25), ("grasp_0",))
    assert {*added.sites} == {"top", "bottom", "place", "grasp_0"}
    _, data, seen_m, felt_m = compiled("gadget")
    assert seen_m == pytest.approx(np.array([[-0.015, -0.025, 0], [0.015, 0.025, 0.07]]), abs=1e-5)
    assert felt_m == pytest.approx(seen_m, abs=1e-5)
    assert data.site("asset/place").xpos == pytest.approx([0.01, 0, 0.07], abs=1e-5)
    pixels = np.array(portrait(find_asset("gadget"), 64, 0, 0))
    assert (pixels[16, 32].argmax(), pixels[48, 32].argmax()) == (0, 2)


def test_a_concave_mesh_is_cut(add, tmp_path):
    write(tmp_path / "cup.obj", obj_text(cup(8)))
    add(mjcf('<geom type="mesh" mesh="cup"/>', '<asset><mesh file="cup.obj"/></asset>'))
    assert compiled("gadget")[1].site("asset/place").xpos[2] < 0.012


@pytest.mark.parametrize(
    "geom",
    [
        'type="sphere" size=".02"',
        'type="cylinder" size=".03 .05"',
        'type="capsule" size=".012" fromto="0 0 0 .1 0 0"',
        'type="ellipsoid" size=".04 .03 .02"',
    ],
)
def test_each_primitive_rests_and_is_lifted(add, geom):
    assert add(mjcf(f"<geom {geom}/>")).grasps


@pytest.mark.parametrize(("given", "mass_kg"), [('mass=".1"', 0.1), ('density="2000"', 0.192), ("", 0.048)])
def test_a_stated_mass_stays_and_a_density_scales(add, given, mass_kg):
    added = add(mjcf(f'<geom type="box" size="2 2 3" {given}/>'), scale=0.01)
    assert (added.mass_kg, added.is_mass_guessed) == (pytest.approx(mass_kg), not given)


def test_a_door_keeps_its_hinge_and_scales(add):
    door = """<body pos="-.1 .1 0"><joint name="door" axis="0 0 -1" range="0 100" damping=".2"/>
      <geom type="box" size=".005 .1 .1" pos="-.005 -.1 0"/><site name="handle" pos="-.02 -.18 0"/></body>"""
    add(mjcf(f'<geom type="box" size=".1 .1 .1"/>{door}'), scale=2, fixed=True)
    model, data, *_ = compiled("gadget")
    hinge = model.joint("asset/door")
    assert np.degrees(hinge.range) == pytest.approx([0, 100])
    assert (hinge.axis.tolist(), hinge.damping[0]) == ([0, 0, -1], pytest.approx(0.2))
    assert data.site("asset/handle").xpos - data.xanchor[0] == pytest.approx([-0.04, -0.36, 0])
    assert model.site("asset/handle").bodyid == hinge.bodyid


def test_a_registered_model_can_be_imported_again(add, folder):
    first = add(mjcf(BLOCK))
    again = robotrial.add_asset(folder / "gadget" / "model.xml", "gadget", overwrite=True)
    assert (again.sites, again.mass_kg) == (first.sites, pytest.approx(first.mass_kg))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<mujoco><worldbody>", "cannot compile"),
        ("<mujoco/>", "empty"),
        (mjcf(BLOCK, '<include file="gone.xml"/>'), "gone.xml"),
        (mjcf(BLOCK, '<include file="thing.xml"/>'), "cannot compile"),
        (mjcf('<geom type="mesh" mesh="gone"/>', '<asset><mesh file="gone.obj"/></asset>'), "gone.obj"),
        (mjcf(f"<freejoint/>{BLOCK}</body><body>{BLOCK}"), "several objects"),
        (mjcf(f'<joint name="j"/>{BLOCK}', after='<actuator><motor joint="j"/></actuator>'), "actuators"),
        (mjcf(BLOCK * 257), "past the limit"),
        (mjcf(f'{BLOCK}<site name="grasp_0" pos="0 .2 0" euler="180 0 0"/>'), "cannot be grasped"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_broken_file_names_the_object_and_the_cause(add, folder, text, cause):
    with pytest.raises(ConfigError, match=f"gadget was not added.*{cause}"):
        add(text)
    assert not folder.exists()
