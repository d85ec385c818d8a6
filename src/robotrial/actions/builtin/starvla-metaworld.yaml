format: 1
description: Meta-World, with a StarVLA model
family: starvla
environment:
  cameras: [corner2]
  image_orientation: turned  # This camera is mounted upside down.
  action:
    names: [dx, dy, dz, gripper]
    mode: delta
    units: fraction of 0.01 m
    control_hz: 80
    grippers:
      gripper: {open: -1, closed: 1}
policy:
  image_size: [224, 224]
  image_orientation: upright
crop: 0.6666666666666666
resize: linear
unnorm_key: new_embodiment
normalization: {rule: starvla_client, mode: min_max}
clip: [-1, 1]
