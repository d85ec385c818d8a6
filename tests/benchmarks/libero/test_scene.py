import mujoco
import numpy as np
from PIL import Image

from robotrial.benchmarks.libero.scene import drawing_xml

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
SCENE = """
<mujoco>
  <asset>
    <texture name="a" type="2d" file="{0}/a.png"/> <material name="a" texture="a"/>
    <texture name="b" type="2d" file="{0}/a.png"/> <material name="b" texture="b"/>
    <texture name="c" type="2d" file="{0}/a.png" vflip="true"/> <material name="c" texture="c"/>
    <mesh name="a" file="{0}/a.obj"/> <mesh name="b" file="{0}/a.obj"/>
    <mesh name="c" file="{0}/a.obj" scale="2 2 2"/>
  </asset>
  <worldbody>
    <geom type="mesh" mesh="a" material="a"/> <geom type="mesh" mesh="b" material="b"/>
    <geom type="mesh" mesh="c" material="c"/>
  </worldbody>
</mujoco>
"""


def test_only_assets_that_are_alike_in_all_but_name_are_merged(tmp_path):
    Image.fromarray(np.arange(48, dtype=np.uint8).reshape(4, 4, 3)).save(tmp_path / "a.png")
    (tmp_path / "a.obj").write_text(TETRAHEDRON, encoding="utf-8")
    model = mujoco.MjModel.from_xml_string(drawing_xml(SCENE.format(tmp_path)))
    assert (model.ntex, model.nmesh) == (2, 2)
    assert model.geom_dataid.tolist() == model.mat_texid.max(axis=1).tolist() == [0, 0, 1]
