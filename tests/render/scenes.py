"""Small models that between them use everything that the renderer draws."""

import io

import mujoco
import numpy as np
from PIL import Image

_ASSETS = """
<texture name="grid" type="2d" builtin="checker" width="96" height="60" rgb1=".2 .3 .5" rgb2=".8 .7 .5"
         mark="cross" markrgb="1 0 0"/>
<texture name="picture" type="2d" file="picture.png"/>
<texture name="dice" type="cube" builtin="gradient" width="64" rgb1="1 .5 0" rgb2="0 .4 1" mark="cross"/>
<texture name="wrap" type="cube" file="square.png"/>
<material name="grid" texture="grid" texrepeat="3 2"/>
<material name="tiles" texture="grid" texrepeat="2 2" texuniform="true"/>
<material name="mirror" texture="grid" texrepeat="2 2" texuniform="true" reflectance=".4"/>
<material name="picture" texture="picture"/>
<material name="dice" texture="dice"/>
<material name="wrap" texture="wrap" texuniform="true"/>
<material name="glow" emission=".6" specular="1" shininess=".1" rgba=".2 .8 .3 1"/>
<mesh name="gem" scale=".2 .2 .3" vertex="1 0 0  0 1 0  -1 0 0  0 -1 0  0 0 1  0 0 -1  .6 .6 .5"/>
<mesh name="tent" scale=".3 .3 .4" vertex="-1 -1 0  1 -1 0  0 1 0  0 0 1" face="0 2 1  0 1 3  1 2 3  2 0 3"
      texcoord="0 0  2 0  .5 1  1 -.5"/>
<mesh name="swatch" scale=".6 .6 .8" vertex="-1 -1 0  1 -1 0  0 1 0  0 0 1" face="0 2 1  0 1 3  1 2 3  2 0 3"
      texcoord="1.3 -.2  1.3 -.2  .5 1  1.3 -.2"/>
<hfield name="hills" nrow="3" ncol="4" size=".4 .3 .3 .05" elevation="0 .5 .2 1  .3 1 0 .4  .8 .1 .6 0"/>
"""
_SKY = '<texture type="skybox" builtin="gradient" rgb1=".3 .5 .9" rgb2=".9 .6 .2" width="64"/>'
_FLOOR = '<geom name="floor" type="plane" size="2 1.7 .3" {}/>'
_SUN = '<light pos="1 -1 3" dir="-.4 .3 -1" directional="true" castshadow="{}"/>'
_SPOT = """<light pos="-1 -1 2.5" dir=".4 .4 -1" cutoff="40" attenuation=".5 .1 .05" ambient=".1 0 0"
                  castshadow="{}"/>"""


def _solids(look=""):
    return f"""
    <geom name="ball" type="sphere" size=".25" pos="-.8 -.4 .3" {look}/>
    <geom type="capsule" size=".15 .25" pos="-.2 -.5 .35" euler="50 20 0" {look}/>
    <geom type="ellipsoid" size=".3 .15 .2" pos=".5 -.6 .3" euler="0 20 30" {look}/>
    <geom type="cylinder" size=".2 .25" pos="-.7 .5 .35" euler="20 0 0" {look}/>
    <body name="crate" pos="0 .4 .35" euler="10 20 30">
      <freejoint/><geom name="crate" type="box" size=".25 .2 .15" {look}/>
    </body>
    <geom type="mesh" mesh="gem" pos=".7 .2 .35" {look}/>
    """


_GLASS = """
<geom type="box" size=".5 .05 .3" pos="0 -1 .4" rgba="0 .5 1 .3"/>
<geom type="mesh" mesh="gem" pos=".3 -1.3 .5" rgba="1 0 0 .5"/>
<site name="a" pos="-.6 -.9 .8" size=".1" rgba="1 1 0 .6"/>
<site name="b" pos=".6 0 1" type="box" size=".05 .1 .1"/>
"""
_TENDON = '<tendon><spatial width=".02" rgba="1 0 1 1"><site site="a"/><site site="b"/></spatial></tendon>'
_PLAIN = _FLOOR.format("") + _solids() + _SUN.format("false")

# World, further sections, and the camera's attributes.
SCENES = {
    "solids": (_PLAIN + _SPOT.format("false"), "", ""),
    "palette": (
        _PLAIN + '<geom type="mesh" mesh="swatch" material="picture" pos="0 -1 .3" euler="0 0 40"/>',
        "",
        "",
    ),
    "glow": (_solids('material="glow"'), "", ""),
    "no_lights": (_solids(), '<visual><headlight active="0"/></visual>', ""),
    "flat_textures": (_FLOOR.format('material="grid"') + _solids('material="grid"'), "", ""),
    "uniform_textures": (_FLOOR.format('material="tiles"') + _solids('material="tiles"'), "", ""),
    "cube_textures": (_solids('material="dice"') + _SUN.format("false"), "", ""),
    "repeated_cube": (_solids('material="wrap"') + _SUN.format("false"), "", ""),
    "mesh_uvs": (
        '<geom type="mesh" mesh="tent" pos="0 -1.2 .8" material="picture"/>' + _SUN.format("false"),
        "",
        "",
    ),
    "heightfield": (
        '<geom type="hfield" hfield="hills" pos="0 -1 .7" euler="0 0 30" material="grid"/>',
        "",
        "",
    ),
    "sun_shadows": (_FLOOR.format('material="tiles"') + _solids() + _SUN.format("true"), "", ""),
    "two_shadows": (
        _FLOOR.format("") + _solids() + _GLASS + _SUN.format("true") + _SPOT.format("true"),
        "",
        "",
    ),
    "transparency": (_PLAIN + _GLASS, _TENDON, ""),
    "floor_mirror": (_FLOOR.format('material="mirror"') + _solids() + _GLASS + _SUN.format("true"), "", ""),
    "box_mirror": (
        '<geom type="box" size="1 .8 .2" material="mirror"/>' + _solids() + _SUN.format("false"),
        "",
        "",
    ),
    "horizon": (
        '<geom type="plane" size="0 0 .1" material="mirror"/>' + _solids() + _SPOT.format("true"),
        f'<asset>{_SKY}</asset><visual><rgba haze=".9 .9 1 1"/></visual>',
        'fovy="100"',
    ),
    "under_a_plane": (
        '<geom type="plane" size="1 1 .1" pos="0 0 1.8"/>' + _solids(),
        f"<asset>{_SKY}</asset>",
        'fovy="100"',
    ),
    "near_clipping": (_PLAIN, '<visual><map znear=".9"/></visual>', ""),
    "one_sample": (
        _PLAIN,
        '<visual><quality offsamples="0" numslices="9" numstacks="6" numquads="1"/></visual>',
        "",
    ),
    "intrinsics": (
        _PLAIN,
        "",
        'resolution="160 120" sensorsize=".04 .03" focal=".03 .04" principal=".004 -.003"',
    ),
    "orthographic": (
        _FLOOR.format('material="mirror"') + _solids() + _SUN.format("true"),
        "",
        'fovy="2.5" '
        + ('projection="orthographic"' if hasattr(mujoco, "mjtProjection") else 'orthographic="true"'),
    ),
}


def _png(height, width):
    coarse = np.random.default_rng(0).integers(0, 256, (5, 5, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(coarse).resize((width, height)).save(file, "png")
    return file.getvalue()


def build(world, sections="", camera=""):
    xml = f"""
    <mujoco>
      <statistic extent="3"/><visual><quality shadowsize="1024"/></visual><asset>{_ASSETS}</asset>
      <worldbody><camera name="front" pos=".3 -2.6 1.6" xyaxes="1 .1 0 0 .5 1" {camera}/>{world}</worldbody>
      {sections}
    </mujoco>"""
    model = mujoco.MjModel.from_xml_string(xml, {"picture.png": _png(50, 75), "square.png": _png(64, 64)})
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data


def scene(name):
    return build(*SCENES[name])


def psnr_db(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-6))
