format: 1
robot: franka
scene: kitchen
instruction:
  en: [Open the microwave, Pull the microwave's door open]
  zh: [打开微波炉, 把微波炉的门拉开]
components:
  microwave: {asset: microwave, x_m: [0.44, 0.5], y_m: [-0.42, -0.34], yaw_deg: [-72, -52]}
  fruit: {asset: [apple, orange, banana], x_m: [0.35, 0.7], y_m: [0.36, 0.48], yaw_deg: [-180, 180]}
goal:
  all_of:
    - door_open: microwave
    - released: microwave
expert:
  - open_door: {item: microwave, angle_deg: 70}
max_steps: 150
