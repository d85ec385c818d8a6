format: 1
description: VLA-Arena, with a StarVLA model
extends: starvla-libero
policy:
  action:
    grippers:
      gripper: {open: 0, closed: 1}  # The opposite of its LIBERO models.
resize: area
normalization: {binary_columns: [], raw_columns: [6]}
