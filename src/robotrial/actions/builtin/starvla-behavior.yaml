format: 1
description: BEHAVIOR's R1 Pro, with a StarVLA model that is sent no state
family: starvla
environment:
  cameras: [head, left_wrist, right_wrist]
  state: [joint_0..21]  # Its joint_qpos, without the base's six.
  action:
    names: [base_velocity_0..2, torso_0..3, left_arm_0..6, left_gripper, right_arm_0..6, right_gripper]
    mode: absolute
    except_for: [base_velocity_0..2]
    units: rad
    control_hz: 30
    grippers:
      left_gripper: {open: 1, closed: -1}
      right_gripper: {open: 1, closed: -1}
policy:
  image_size: [224, 224]
  state: []
resize: area
unnorm_key: R1Pro
normalization: {rule: starvla_client, mode: min_max}
schedule: {rows: 2}
ensemble: {weights: adaptive, alpha: 0.1}
