format: 1
description: LIBERO, with StarVLA's pi0.5
extends: _libero
family: starvla
policy:
  action:
    grippers:
      gripper: {open: 1, closed: 0}
resize: pad
normalize_state: true
normalization: {rule: openpi, mode: q99}
schedule: {rows: 5}
gripper: {kind: threshold}
