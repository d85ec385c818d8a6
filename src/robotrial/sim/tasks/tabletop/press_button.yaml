format: 1
robot: franka
scene: kitchen
instruction:
  en: ["Press the button on the {target}", "Start the {target}"]
  zh: ["按下{target}的按钮", "启动{target}"]
components:
  microwave: {asset: microwave, x_m: [0.55, 0.66], y_m: [-0.45, -0.38], yaw_deg: [-90, -70]}
  machine: {asset: coffee_machine, x_m: [0.45, 0.65], y_m: [0.3, 0.42], yaw_deg: [50, 100]}
  mug: {asset: mug, on: machine, yaw_deg: [-180, 180]}
roles:
  target: {one_of: [microwave, machine]}
goal:
  all_of:
    # An arm that flails at random comes down on a button in about one episode of twelve.
    - lasting: {condition: {pressed: target}, for_s: 0.1}
    - never: {happened: impact}
    # Pressing both would pass otherwise.
    - not: {all_of: [once: {pressed: microwave}, once: {pressed: machine}]}
expert:
  - press: {item: target, seconds: 0.2}
max_steps: 150
