<mujoco>
  <asset>
    <material name="skin_0" rgba="0.8 0.6 0.2 1" />
  </asset>
  <worldbody>
    <body name="root">
      <inertial pos="0 0 0.03" mass="0.05" fullinertia="2.16667e-05 2.16667e-05 1.33333e-05 0 0 0" />
      <geom type="box" size="0.02 0.02 0.03" pos="0 0 0.03" quat="1 0 0 0" contype="0" conaffinity="0" mass="0" group="2" material="skin_0" />
      <geom type="box" size="0.02 0.02 0.03" pos="0 0 0.03" quat="1 0 0 0" friction="0.7 0.005 0.001" solref="0.01 1" solimp="0.95 0.99 0.001" group="3" />
      <site name="bottom" type="sphere" size="0.002" pos="0 0 0" quat="1 0 0 0" group="4" />
      <site name="top" type="sphere" size="0.002" pos="0 0 0.06" quat="1 0 0 0" group="4" />
      <site name="place" type="sphere" size="0.002" pos="0 0 0.06" quat="1 0 0 0" group="4" />
      <site name="grasp_0" type="sphere" size="0.02" pos="0 0 0.034" quat="0 0 1 0" group="4" />
      <site name="grasp_1" type="sphere" size="0.02" pos="0 0 0.034" quat="0 -0.707107 0.707107 0" group="4" />
      <site name="grasp_2" type="sphere" size="0.02" pos="-0.002 0 0.045" quat="0.707107 0 0.707107 0" group="4" />
      <site name="grasp_3" type="sphere" size="0.02" pos="-0 -0.002 0.045" quat="0.5 -0.5 0.5 0.5" group="4" />
    </body>
  </worldbody>
</mujoco>
