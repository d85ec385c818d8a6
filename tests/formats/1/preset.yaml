format: 1
description: SimplerEnv's WidowX (Bridge), with a StarVLA model
family: starvla
environment:
  cameras: [image]
  action:
    names: [dx_m, dy_m, dz_m, drx_rad, dry_rad, drz_rad, gripper]
    mode: delta
    units: m and rad
    control_hz: 5
    rotation: axis_angle
    grippers:
      gripper: {open: 1, closed: -1}
policy:
  image_size: [224, 224]
  action:
    names: [dx_m, dy_m, dz_m, droll_rad, dpitch_rad, dyaw_rad, gripper]
    rotation: euler_xyz
    grippers:
      gripper: {open: 1, closed: 0}
resize: area
unnorm_key: oxe_bridge
normalization: {rule: starvla_client, mode: q99, binary_columns: [6]}
schedule: {rows: 1}
ensemble: {weights: adaptive, alpha: 0.1, horizon: 7}
gripper: {kind: threshold}
