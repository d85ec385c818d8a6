# The instruction alone tells which cube goes where.
format: 1
robot: franka
scene: kitchen
max_steps: 120
instruction:
  en:
    - Put the {item} in the {destination}
    - Pick up the {item} and place it in the {destination}
    - Move the {item} into the {destination}
    - Drop the {item} off in the {destination}
  zh:
    - 把{item}放进{destination}里
    - 拿起{item}，放到{destination}里
    - 将{item}移到{destination}中
components:
  bowl: {asset: bowl, x_m: [0.44, 0.52], y_m: [-0.26, 0.26], fixed: true, gap_m: 0.04}
  basket: {asset: basket, x_m: [0.44, 0.52], y_m: [-0.26, 0.26], yaw_deg: [70, 110], fixed: true, gap_m: 0.04}
  red: {asset: red_cube, x_m: [0.28, 0.42], y_m: [-0.26, 0.26], yaw_deg: [-25, 25], gap_m: 0.05}
  green: {asset: green_cube, x_m: [0.28, 0.42], y_m: [-0.26, 0.26], yaw_deg: [-25, 25], gap_m: 0.05}
  blue: {asset: blue_cube, x_m: [0.28, 0.42], y_m: [-0.26, 0.26], yaw_deg: [-25, 25], gap_m: 0.05}
roles:
  item: {one_of: [red, green, blue]}
  destination: {one_of: [bowl, basket]}
goal:
  all_of:
    - put_in: {item: item, container: destination}
    # It must be alone there, or tipping all three in would pass.
    - not: {all_of: [contain: {item: red, container: destination}, contain: {item: green, container: destination}]}
    - not: {all_of: [contain: {item: red, container: destination}, contain: {item: blue, container: destination}]}
    - not: {all_of: [contain: {item: green, container: destination}, contain: {item: blue, container: destination}]}
expert:
  - pick: item
  - place: {into: destination}
