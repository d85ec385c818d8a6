format: 1
description: RoboTwin, with a StarVLA model that gives joint targets
family: starvla
environment:
  cameras: [head_camera, left_camera, right_camera]
  state: &joints [left_joint_0..5, left_gripper, right_joint_0..5, right_gripper]
  action:
    names: *joints
    mode: absolute
    units: rad
    control_hz: 15  # Nominal: the simulator takes as long as it needs to reach each target.
    grippers:
      left_gripper: {open: 1, closed: 0}
      right_gripper: {open: 1, closed: 0}
policy:
  image_size: [224, 224]
  state: []
  action:
    names: [left_joint_0..5, right_joint_0..5, left_gripper, right_gripper]
resize: area
unnorm_key: new_embodiment
normalization: {rule: starvla_client, mode: min_max, binary_columns: [12, 13]}
