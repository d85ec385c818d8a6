format: 1
description: CALVIN, with a StarVLA model
family: starvla
environment:
  cameras: [rgb_static, rgb_gripper]
  action:
    names: [dx, dy, dz, droll, dpitch, dyaw, gripper]
    mode: delta
    units: fraction of 0.02 m and 0.05 rad
    control_hz: 30
    rotation: euler_xyz
    grippers:
      gripper: {open: 1, closed: -1}
policy:
  image_size: [224, 224]
resize: pad
normalization: {rule: starvla_client, mode: min_max, raw_columns: [6]}
gripper: {kind: threshold}
