format: 1
environment:  # What loop.py gives and takes.
  cameras: [top]
  state: [shoulder_rad, elbow_rad, hand_x_m, hand_y_m]
  action: {names: [shoulder_rad, elbow_rad], mode: absolute, units: rad, control_hz: 50}
policy:  # Where model.py differs.
  image_size: [64, 64]
  state: [hand_x_m, hand_y_m]
  action: {names: [hand_x_m, hand_y_m], units: m}
controller:
  source: controller.py:InverseKinematics
  options: {link_m: 0.25}
  takes: {}  # The policy's own actions.
