"""OBJ files, from the text to the registered asset."""

import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.shapes import box, ellipsoid, extrusion, lathe, panel
from robotrial.sim.assets.sheet import portrait
from tests.commands import run
from tests.sim.worlds import make_env, task_text, wait

from .files import CUBE, compiled, cup, ear, knife, obj_text, write

pytestmark = pytest.mark.assets

BRICK = box(0.03, 0.05, 0.07)
TETRAHEDRON = "v 0 0 0\nv .05 0 0\nv 0 .05 0\nv 0 0 .05\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def site_m(model, data, name):
    return data.site(f"asset/{name}").xpos


def test_a_mug_stays_hollow_and_the_expert_picks_it_in_a_worker(tmp_path, folder):
    parts = {"glaze": cup(), "handle": ear()}
    in_mm = {
        name: shape.turned(x=-90).scaled(1000, 1000, 1000).at(500, 40, 0) for name, shape in parts.items()
    }
    write(tmp_path / "mug.mtl", "newmtl glaze\nKd 0 0 1\nnewmtl handle\nKd 1 1 0\n")
    file = write(tmp_path / "mug.obj", obj_text(library="mug.mtl", **in_mm))
    options = "--scale 0.001 --up y --mass 0.2 --property holds_liquid --alias my-cup --chinese 蓝杯子"
    added = run("asset", "add", file, "--name", "Blue Mug", *options.split())
    assert "Added blue_mug" in added.stdout, added.stderr
    assert Image.open(folder / "blue_mug" / "preview.png").height == 480
    mug = find_asset("My Cup")
    assert (mug.english, mug.chinese, mug.properties, mug.round) == (
        "blue mug",
        "蓝杯子",
        {"holds_liquid"},
        False,
    )
    model, data, *_ = compiled("blue_mug")
    assert model.body("asset/root").mass == pytest.approx(0.2)
    assert site_m(model, data, "top") == pytest.approx([0, 0, 0.09], abs=0.003)
    assert model.site("asset/top").size[0] == pytest.approx(0.028, abs=0.002)

    env = make_env("""
        components:
          mug: {asset: blue_mug, x_m: 0.5, y_m: 0, fixed: true}
          ring: {asset: gold_ring, x_m: 0.5, y_m: 0, z_m: 0.9}
        """)
    wait(env, 15)
    assert env.world.thing("ring").pos_m[2] - env.world.thing("mug").pos_m[2] < 0.03

    task = """
        components: {cup: {asset: my_cup, x_m: [0.45, 0.55], y_m: [-0.1, 0.1], yaw_deg: [-180, 180]}}
        goal: {lifted: cup}
        expert: [pick: cup, lift]
        """
    file, out = write(tmp_path / "lift.yaml", task_text(task)), tmp_path / "run"
    result = run(
        "eval", file, "--policy=expert", "--episodes=6", "--workers=2", "--videos=none", "--out", out
    )
    assert result.returncode == 0, result.stderr
    assert json.loads((out / "summary.json").read_text(encoding="utf-8"))["successes"] == 6


def test_one_scale_serves_what_is_seen_and_what_collides(add):
    added = add(obj_text(BRICK.scaled(7, 7, 7).at(3, 4, 5)), height_m=0.07, mass_kg=0.3)
    model, _, seen_m, felt_m = compiled("gadget")
    assert seen_m == pytest.approx(np.array([[-0.015, -0.025, 0], [0.015, 0.025, 0.07]]), abs=1e-5)
    assert felt_m == pytest.approx(seen_m, abs=1e-5)
    body = model.body("asset/root")
    assert body.ipos == pytest.approx([0, 0, 0.035], abs=1e-5)
    assert sorted(body.inertia) == pytest.approx(0.3 / 12 * np.array([34e-4, 58e-4, 74e-4]), rel=1e-3)
    assert added.grasps
    assert not added.is_mass_guessed


def test_a_size_in_millimetres_suggests_the_scale(add, folder):
    with pytest.raises(ConfigError, match=r"gadget.*70 m long.*--scale 0.001 if it is in millimetres"):
        add(obj_text(BRICK.scaled(1000, 1000, 1000)))
    assert not folder.exists()


def test_a_leaning_scan_is_stood_level(add):
    add(obj_text(BRICK.turned(x=4, y=-3)))
    assert compiled("gadget")[2][:, 2] == pytest.approx([0, 0.07], abs=1e-4)


def test_a_rounded_thing_rests_and_is_round(add):
    add(obj_text(ellipsoid(0.03, 0.03, 0.025, 24)))
    assert find_asset("gadget").round


@pytest.mark.parametrize("turn_deg", [0, 130])
def test_a_knife_has_its_tip_and_edge(add, turn_deg):
    add(obj_text(*(part.turned(z=turn_deg) for part in knife())), properties="sharp")
    model, data, *_ = compiled("gadget")
    c, s = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))
    assert data.site("asset/tip").xmat[2::3] @ (-c, -s, 0) > 0.98
    assert data.site("asset/edge").xmat[2::3] @ (s, -c, 0) > 0.95
    assert np.linalg.norm(site_m(model, data, "tip")) == pytest.approx(0.171, abs=0.005)


def test_properties_bring_their_sites(add):
    assert {"heat", "reach"} <= {*add(obj_text(BRICK), properties=["hot", "Doll"]).sites}
    assert not {"heat", "reach", "interior", "tip"} & {*add(obj_text(BRICK), "plain").sites}
    add(obj_text(lathe([(0, 0), (0.03, 0), (0.03, 0.11), (0, 0.11)])), "tin", contents="juice", glass=True)
    model, *_ = compiled("tin")
    assert 0.02 < model.site("asset/interior").size[0] < 0.03
    assert model.mat_rgba[:, 3].max() < 0.5
    assert find_asset("tin").properties == {"fragile"}


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        (box(0.15, 0.15, 0.15), {}, "no part of it fits"),
        (BRICK, {"mass_kg": 60}, "cannot be grasped: the Franka tried"),
        (box(0.02, 0.02, 0.2).turned(y=40), {}, "does not rest"),
        (BRICK, {"properties": "microwave"}, "joint `door`"),
    ],
)
def test_what_fails_a_check_is_not_registered(add, folder, shape, options, cause):
    with pytest.raises(ConfigError, match=f"gadget was not added.*{cause}"):
        add(obj_text(shape), **options)
    assert not folder.exists()
    with pytest.raises(ConfigError):
        find_asset("gadget")


def test_a_cup_on_its_side_suggests_the_axis(add):
    with pytest.raises(ConfigError, match="--up y"):
        add(obj_text(cup(6).turned(x=-90)), properties="holds_liquid")


def test_a_wide_bowl_is_taken_down_its_flaring_wall(add):
    bowl = lathe([(0, 0), (0.04, 0), (0.09, 0.07), (0.086, 0.07), (0.038, 0.005), (0, 0.005)], 12)
    add(obj_text(bowl), mass_kg=0.2)
    model, data, *_ = compiled("gadget")
    assert model.site("asset/grasp_0").size[0] < 0.01
    assert -0.95 < data.site("asset/grasp_0").xmat[8] < -0.7


def test_furniture_need_not_be_grasped(add):
    assert add(obj_text(box(1, 0.5, 0.9)), fixed=True).grasps == ()
    assert find_asset("gadget").fixed


def test_only_overwrite_replaces_an_asset_and_only_with_a_good_one(add, folder):
    add(obj_text(CUBE), aliases="widget")
    before = find_asset("gadget").build()
    with pytest.raises(ConfigError, match="--overwrite"):
        add(obj_text(BRICK))
    with pytest.raises(ConfigError, match="flat"):
        add(obj_text(panel(0.1, 0.1)), overwrite=True)
    assert find_asset("gadget").build() == before
    add(obj_text(BRICK), aliases="widget", overwrite=True)
    assert find_asset("widget").build() != before
    assert [each.name for each in folder.iterdir()] == ["gadget"]


def test_a_file_as_windows_saves_it_gives_the_same_asset(tmp_path, folder):
    picture = Image.new("RGB", (16, 16), "red")
    picture.paste("blue", (0, 8, 16, 16))
    shape = BRICK.projected(axes="yz")
    write(tmp_path / "a.mtl", "newmtl paint\nKd .5 .5 .5\nmap_Kd a.png\n")
    picture.save(tmp_path / "a.png")
    robotrial.add_asset(write(tmp_path / "a.obj", obj_text(library="a.mtl", paint=shape)), "clean")

    def as_saved(text):
        return "\ufeff" + text.replace("\n", " \r\n\r\n").replace("v ", "v\t").replace("Kd .5 ", "Kd\t.5  ")

    home = tmp_path / "我的 模型"
    write(home / "My 材质.MTL", as_saved("newmtl 红 漆\nKd .5 .5 .5\nmap_Kd -bm 1 .\\贴图 maps\\A.PNG\n"))
    (home / "贴图 maps").mkdir()
    picture.save(home / "贴图 maps" / "a.png")
    file = write(home / "杯 子.OBJ", as_saved(obj_text(library="my 材质.mtl", **{"红 漆": shape})))
    robotrial.add_asset(str(file), "saved")
    assert find_asset("saved").build() == find_asset("clean").build()
    pixels = np.array(portrait(find_asset("saved"), 64, 0, 0))
    assert (pixels[16, 32].argmax(), pixels[48, 32].argmax()) == (0, 2)


@pytest.mark.parametrize(
    ("text", "library", "cause"),
    [
        ("", None, "empty"),
        ("v 0 0 0\nv 1 1 1\n", None, "empty"),
        (TETRAHEDRON.replace("v .05 0", "v nan 0"), None, "vertex 2 .*NaN"),
        (TETRAHEDRON.replace("v .05 0", "v 0,05 0"), None, "vertex that is not 3 numbers"),
        (TETRAHEDRON.replace("v 0 0 .05", "v .01 .01 0"), None, "flat"),
        (TETRAHEDRON.replace(".05", "0"), None, "flat"),
        (TETRAHEDRON.replace(".05", "1e200"), None, "vertex 2"),
        (TETRAHEDRON + "f 1 2 5", None, "uses vertex 5, but there are 4"),
        (TETRAHEDRON + "f 0 1 2", None, "uses vertex 0"),
        (TETRAHEDRON + "f 1 2 -5", None, "uses vertex -5"),
        (TETRAHEDRON + "f 1/1 2/1 3/1", None, "uses texture coordinate 1"),
        (TETRAHEDRON + "f 1 2", None, "under 3 corners"),
        (TETRAHEDRON + "f", None, "under 3 corners"),
        (TETRAHEDRON + "f 1 2 x", None, "not whole numbers"),
        (TETRAHEDRON + "f 1/0/0/1 2 3", None, "not whole numbers"),
        (TETRAHEDRON + "f" + " 1 2" * 500_001, None, "past the limit"),
        (obj_text(library="m.mtl", paint=CUBE), None, "material file m.mtl, which is missing"),
        (obj_text(library="m.mtl", paint=CUBE), "newmtl other", "no material 'paint'"),
        (obj_text(library="m.mtl", paint=CUBE), "newmtl paint\nKd red", "Kd red"),
        (
            obj_text(library="m.mtl", paint=CUBE),
            "newmtl paint\nmap_Kd C:\\t.png",
            r"t\.png, which is missing",
        ),
        (obj_text(library="m.mtl", paint=CUBE), "newmtl paint\nmap_Kd m.mtl", "cannot be read"),
        (
            "mtllib m.mtl\nusemtl paint\n" + TETRAHEDRON,
            "newmtl paint\nmap_Kd t.png",
            "no texture coordinates",
        ),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_broken_mesh_names_the_object_and_the_cause(add, tmp_path, folder, text, library, cause):
    if library:
        write(tmp_path / "m.mtl", library)
    with pytest.raises(ConfigError, match=f"gadget was not added.*{cause}"):
        add(text)
    assert not folder.exists()


def test_negative_numbers_count_back_from_their_own_line(tmp_path):
    from robotrial.sim.importing.obj_file import read_obj

    corners = np.random.default_rng(0).random((20, 3, 3))
    text = "".join("".join(f"v {x} {y} {z}\n" for x, y, z in each) + "f -3 -2// -1/\n" for each in corners)
    assert read_obj(write(tmp_path / "a.obj", text)).felt_m == pytest.approx(corners)


@pytest.mark.parametrize("seed", range(8))
def test_a_concave_polygon_keeps_its_area(tmp_path, seed):
    from robotrial.sim.importing.obj_file import read_obj

    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    outline = np.random.default_rng(seed).uniform(0.2, 1, (9, 1)) * np.column_stack(
        [np.cos(angles), np.sin(angles)]
    )
    text = "".join(f"v {x} 2 {z}\n" for x, z in outline) + "f 1 2 3 4 5 6 7 8 9"
    first, second, third = read_obj(write(tmp_path / "a.obj", text)).felt_m.swapaxes(0, 1)
    area = np.linalg.det(np.stack([outline, np.roll(outline, -1, axis=0)], axis=1)).sum() / 2
    assert np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2 == pytest.approx(area)


def test_a_mesh_that_is_inside_out_can_be_seen(add):
    inside_out = add(obj_text(BRICK.scaled(x=-1)), "inside_out")
    assert inside_out.mass_kg == pytest.approx(add(obj_text(BRICK)).mass_kg)
    first, second = (np.array(portrait(find_asset(name), 48), int) for name in ("inside_out", "gadget"))
    assert abs(first - second).mean() < 1


def test_cutting_has_a_deadline(add, monkeypatch):
    monkeypatch.setattr("robotrial.sim.importing.hulls.MAX_CUTTING_S", 0.01)
    with pytest.raises(ConfigError, match="not cut into convex pieces within"):
        add(obj_text(extrusion([(0, 0), (0.1, 0), (0.1, 0.02), (0.02, 0.02), (0.02, 0.1), (0, 0.1)], 0.03)))


def test_a_fan_of_thousands_keeps_its_creases_in_little_memory():
    from robotrial.sim.importing.model import PLAIN, Mesh, Model
    from robotrial.sim.importing.writing import Writer

    can = Mesh(lathe([(0, 0), (0.03, 0), (0.03, 0.1), (0, 0.1)], 3000).corners_m)
    tracemalloc.start()
    (msh,) = Writer(Model(((can, PLAIN),), ())).with_sites({}).files.values()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 30e6
    count = np.frombuffer(msh, "<i4", 1).item()
    vertices_m, normals = np.frombuffer(msh, "<f4", 6 * count, 16).reshape(2, count, 3)
    on_wall = abs(normals[:, 2]) < 0.5
    assert on_wall.mean() == pytest.approx(0.5, abs=0.01)
    assert normals[on_wall] == pytest.approx(vertices_m[on_wall] * (1, 1, 0) / 0.03, abs=0.002)
    assert normals[~on_wall, 2] == pytest.approx(np.sign(vertices_m[~on_wall, 2] - 0.05))
