# The mug is taken from the side, since a hand on top of it would not fit under the nozzle.
format: 1
robot: franka
scene: kitchen
instruction:
  en: [Make a mug of coffee, Put the mug under the coffee machine and press its button]
  zh: [做一杯咖啡, 把马克杯放到咖啡机下面，然后按下按钮]
components:
  machine: {asset: coffee_machine, x_m: [0.56, 0.66], y_m: [0.26, 0.34], yaw_deg: [75, 95]}
  mug: {asset: mug, x_m: [0.5, 0.66], y_m: [-0.26, -0.05], yaw_deg: [30, 70], gap_m: 0.08}
goal:
  all_of:
    - filled: {item: mug, contents: coffee, at_least: 0.5}
    - put_on: {item: mug, support: machine}
expert:
  - pick: {item: mug, specific_keypoint: 0}
  - lift: 0.05
  - place: {on: machine, offset_m: [0, 0, 0], yaw_deg: 90}
  - press: machine
max_steps: 200
