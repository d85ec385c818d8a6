# A tower of three cubes, each let go and at rest.
format: 1
robot: franka
scene: study
max_steps: 200
instruction:
  en:
    - Stack the {middle} on the {base}, then the {top} on top
    - Build a tower with the {base} at the bottom, the {middle} in the middle and the {top} on top
  zh:
    - 把{middle}叠在{base}上，再把{top}放在最上面
    - 搭一座塔：{base}在最下面，{middle}在中间，{top}在最上面
components:
  base: {asset: [red_cube, yellow_cube], x_m: [0.35, 0.6], y_m: [-0.25, 0.25], yaw_deg: [-45, 45], gap_m: 0.06}
  middle: {asset: green_cube, x_m: [0.35, 0.6], y_m: [-0.25, 0.25], yaw_deg: [-45, 45], gap_m: 0.06}
  top: {asset: blue_cube, x_m: [0.35, 0.6], y_m: [-0.25, 0.25], yaw_deg: [-45, 45], gap_m: 0.06}
goal:
  all_of:
    - put_on: {item: base, support: table}
    - put_on: {item: middle, support: base}
    - put_on: {item: top, support: middle}
expert:
  - pick: middle
  - place: {on: base}
  - pick: top
  - place: {on: middle}
