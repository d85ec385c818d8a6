# Left and right are the robot's own.
format: 1
robot: franka
scene: study
max_steps: 250
instruction:
  en:
    - "Line up the toys from left to right: the {first}, the {second}, then the {third}"
    - Put the {first}, the {second} and the {third} in a row, in that order from the left
  zh:
    - 把玩具从左到右排成一行：{first}、{second}、{third}
    - 按{first}、{second}、{third}的顺序，从左往右排好
components:
  first: {asset: [toy_elephant, toy_pig], x_m: [0.32, 0.42], y_m: [-0.3, -0.1], yaw_deg: [-40, 40], gap_m: 0.05}
  second: {asset: [toy_car, toy_bus], x_m: [0.64, 0.7], y_m: [-0.2, 0.2], yaw_deg: [-40, 40], gap_m: 0.05}
  third: {asset: [toy_duck, toy_turtle], x_m: [0.32, 0.42], y_m: [0.1, 0.3], yaw_deg: [-40, 40], gap_m: 0.05}
shuffle: [[first, second, third]]
goal:
  all_of:
    - order: {items: [third, second, first], axis: y, within_m: 0.04}
    - put_on: {item: first, support: table}
    - put_on: {item: second, support: table}
    - put_on: {item: third, support: table}
expert:
  - pick: first
  - place: {at_m: [0.53, 0.12], yaw_deg: 0}
  - pick: second
  - place: {at_m: [0.53, 0], yaw_deg: 0}
  - pick: third
  - place: {at_m: [0.53, -0.12], yaw_deg: 0}
