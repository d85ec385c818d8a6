<mujoco model="two-link arm">
  <compiler angle="radian"/>
  <option timestep="0.005" integrator="implicitfast" gravity="0 0 0"/>
  <default>
    <geom contype="0" conaffinity="0" rgba="0.6 0.6 0.7 1"/>
    <joint axis="0 0 1" damping="0.1"/>
    <position kp="200" dampratio="1"/>
  </default>
  <worldbody>
    <light pos="0 0 2" directional="true" castshadow="false"/>
    <!-- It sees one square metre of the table. -->
    <camera name="top" pos="0 0 1" fovy="53.13"/>
    <geom type="plane" size="1 1 0.1" pos="0 0 -0.05" rgba="0.2 0.2 0.2 1"/>
    <body name="goal" mocap="true">
      <geom type="cylinder" size="0.03 0.001" pos="0 0 0.012" rgba="1 0 0 1"/>
    </body>
    <body>
      <joint name="shoulder"/>
      <geom type="capsule" size="0.01" fromto="0 0 0 0.25 0 0"/>
      <body pos="0.25 0 0">
        <joint name="elbow"/>
        <geom type="capsule" size="0.01" fromto="0 0 0 0.25 0 0"/>
        <site name="hand" pos="0.25 0 0"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="shoulder"/>
    <position joint="elbow"/>
  </actuator>
  <keyframe>
    <key qpos="-0.8 1.6" ctrl="-0.8 1.6"/>
  </keyframe>
</mujoco>
