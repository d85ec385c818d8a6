format: 1
description: SimplerEnv's Google robot (RT-1), with a StarVLA model
extends: starvla-simpler-widowx
environment:
  action:
    control_hz: 3
    grippers:
      gripper: {open: -1, closed: 1}
policy:
  action: {control_hz: 3}
unnorm_key: oxe_rt1
ensemble: {horizon: 2}
gripper: {kind: sticky, hold_steps: 10}
