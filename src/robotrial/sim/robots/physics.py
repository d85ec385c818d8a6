"""The physics and view settings that every scene shares."""

TIMESTEP_S = 0.01
MAX_ARMS = 2

# `znear` and `zfar` are in extents: cameras see from 1 cm to 30 m.
SETTINGS = f"""
<mujoco>
  <option timestep="{TIMESTEP_S}" integrator="Euler" cone="pyramidal" tolerance="1e-6" iterations="30">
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
