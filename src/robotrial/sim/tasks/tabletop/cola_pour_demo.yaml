# The cola must land in the cup, and the bottle be stood down again.
format: 1
robot: franka
scene: kitchen
instruction:
  en: [Pour the cola into the measuring cup, Empty the cola bottle into the measuring cup]
  zh: [把可乐倒进量杯里, 把瓶里的可乐倒入量杯]
components:
  cola: {asset: cola, x_m: [0.44, 0.58], y_m: [-0.28, -0.1], yaw_deg: [-180, 180], gap_m: 0.08, state: {fill: 0.7}}
  cup: {asset: measuring_cup, x_m: [0.44, 0.58], y_m: [0.1, 0.28], yaw_deg: [-180, 180], gap_m: 0.08}
shuffle: [[cola, cup]]
goal:
  all_of:
    - pour: {source: cola, target: cup, at_least_ml: 150}
    - filled: {item: cup, at_least: 0.24}  # Those 150 ml must stay in it.
    - put_on: {item: cola, support: table}
    - upright: cola
    - upright: cup
expert:
  - pick: cola
  - lift: 0.08
  - pour: cup
  - place: {beside: cup, gap_m: 0.12}
max_steps: 200
