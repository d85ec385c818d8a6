format: 1
description: RoboCasa 365, with a StarVLA model
family: starvla
environment:
  cameras: [video.robot0_agentview_left]
  state: [base_position_0..2, base_rotation_0..3, eef_position_0..2, eef_rotation_0..3, finger_0..1]
  action:
    names: [dx, dy, dz, drx, dry, drz, gripper_close, base_motion_0..3, control_mode]
    mode: delta
    except_for: [control_mode]
    units: fraction of the controller's range
    control_hz: 20
    rotation: axis_angle
    grippers:
      gripper_close: {open: -1, closed: 1}
policy:
  image_size: [224, 224]
  state: [  # Part by part, as in training. StarVLA's client puts all the sines first.
    sin(base_position_0..2), cos(base_position_0..2),
    sin(base_rotation_0..3), cos(base_rotation_0..3),
    sin(eef_position_0..2), cos(eef_position_0..2),
    sin(eef_rotation_0..3), cos(eef_rotation_0..3),
    sin(finger_0..1), cos(finger_0..1),
  ]
resize: area
unnorm_key: new_embodiment
normalization: {rule: starvla_client, mode: min_max}
schedule: {rows: 8, allow_shorter: true}
