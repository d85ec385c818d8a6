format: 1
description: RoboTwin or DOMINO, with a StarVLA model trained with action_mode delta
extends: starvla-robotwin
policy:
  action: {mode: delta}
absolute:  # From the state at the chunk's start, as in training. Grippers are 0 or 1 already.
  base: current_state_summed
  state: [left_joint_0..5, right_joint_0..5]
