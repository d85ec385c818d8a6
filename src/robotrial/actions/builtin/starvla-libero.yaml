format: 1
description: LIBERO, with a StarVLA model
extends: _libero
family: starvla
policy:
  state: []
  action:
    grippers:
      gripper: {open: 1, closed: 0}
resize_by_dialect: {starvla-1: area, starvla-2: area}
normalization: {rule: starvla_client, mode: min_max, binary_columns: [6]}
gripper: {kind: threshold}
