"""The physics and view settings that every scene shares, and how a robot's surfaces meet things."""

TIMESTEP_S = 0.005
"""At twice this, a thing carried along a curve slides millimetres a second: see `RUBBER`."""
MAX_ARMS = 2

# `znear` and `zfar` are in extents: cameras see from 1 cm to 30 m. `userdata` holds each arm's last grip.
SETTINGS = f"""
<mujoco>
  <option timestep="{TIMESTEP_S}" integrator="Euler" cone="elliptic" impratio="30"
    tolerance="1e-10" iterations="30">
    <flag multiccd="enable"/>
  </option>
  <size nuserdata="{MAX_ARMS}"/>
  <statistic extent="2" center="0.5 0 0.8"/>
  <visual>
    <global offwidth="1920" offheight="1440"/>
    <map znear="0.005" zfar="15"/>
    <headlight ambient="0.4 0.4 0.4" diffuse="0.35 0.35 0.35" specular="0 0 0"/>
    <quality numslices="16" numstacks="8" numquads="1"/>
  </visual>
</mujoco>
"""

HARD = f'priority="2" friction="0.5" solref="{2 * TIMESTEP_S} 1" solimp="0.95 0.999 0.001"'

RUBBER = (
    f'priority="2" condim="4" friction="1.2 0.012" solref="{-0.15 / TIMESTEP_S**2} {-1.4 / TIMESTEP_S}" '
    'solimp="0.99 0.9999 0.0005"'
)
"""A finger's pad.

MuJoCo's contacts ignore centripetal acceleration, so a held thing slides outwards at that acceleration over
the damping. The damping is therefore as high as the time step bears: from 1.6 a step, grasps chatter. A
contact also gives way in proportion to force over mass, so the pad hardens with depth: a heavy thing still
sinks in far enough to stay in touch, and a light one is not crushed through.
"""
