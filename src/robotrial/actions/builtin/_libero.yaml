format: 1
environment:
  cameras: [agentview, robot0_eye_in_hand]
  image_orientation: upside_down  # As robosuite gives them.
  state: [eef_x_m, eef_y_m, eef_z_m, eef_qx, eef_qy, eef_qz, eef_qw, finger_left_m, finger_right_m]
  action:
    names: [dx, dy, dz, drx, dry, drz, gripper]
    mode: delta
    units: fraction of 0.05 m and 0.5 rad
    control_hz: 20
    rotation: axis_angle
    grippers:
      gripper: {open: -1, closed: 1}
policy:
  image_size: [224, 224]
  image_orientation: mirrored  # Every client turns the raw frames by 180 degrees.
  state: [eef_x_m, eef_y_m, eef_z_m, eef_rx_rad, eef_ry_rad, eef_rz_rad, finger_left_m, finger_right_m]
