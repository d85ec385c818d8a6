format: 1
description: RoboCasa's GR1 tabletop tasks, with a StarVLA model
family: starvla
environment:
  cameras: [video.ego_view]
  state: &joints [left_arm_0..6, right_arm_0..6, left_hand_0..5, right_hand_0..5, waist_0..2]
  action: {names: *joints, mode: absolute, units: rad, control_hz: 20}
policy:
  image_size: [224, 224]
  state: [
    sin(left_arm_0..6), cos(left_arm_0..6),
    sin(right_arm_0..6), cos(right_arm_0..6),
    sin(left_hand_0..5), cos(left_hand_0..5),
    sin(right_hand_0..5), cos(right_hand_0..5),
    sin(waist_0..2), cos(waist_0..2),
  ]
resize: area
unnorm_key: gr1
normalization: {rule: starvla_client, mode: min_max}
schedule: {rows: 12, allow_shorter: true}  # As its README and batch script have it.
