# The longest task: open, put in, shut and start.
format: 1
robot: franka
scene: kitchen
instruction:
  en: [Heat the milk in the microwave, "Put the milk in the microwave, shut the door and press start"]
  zh: [用微波炉把牛奶热一下, 把牛奶放进微波炉，关上门，再按下启动键]
components:
  microwave: {asset: microwave, x_m: [0.54, 0.6], y_m: [0.37, 0.44], yaw_deg: [80, 88]}
  milk: {asset: mug, x_m: [0.52, 0.64], y_m: [-0.36, -0.24], yaw_deg: [30, 65], state: {contents: milk, fill: 0.6}}
goal:
  all_of:
    - put_in: {item: milk, container: microwave}
    - filled: {item: milk, at_least: 0.5}
    - door_shut: microwave
    - pressed: microwave
expert:
  - open_door: {item: microwave, angle_deg: 75}
  - go_home
  - pick: {item: milk, specific_keypoint: 0}
  - lift: 0.05
  - place: {into: microwave, yaw_deg: 85}
  - close_door: microwave
  - press: microwave
max_steps: 400
