# Conveyor sorting. Four blocks come down the belt in any order, the first at once.
format: 1
robot: kuavo
scene: workshop
max_steps: 650
instruction:
  en: Sort the blocks on the belt, the red ones into the red bin and the black ones into the black bin
  zh: 分拣传送带上的积木：红色的放进红色料箱，黑色的放进黑色料箱
ready_deg:
  left: [0, 0, 0, 0, 0, 0, 0]
  right: [18, 0, 0, -110, 90, 0, 0]
components:
  # The contest has the belt at x 0.5, where it hides the bins from the head camera.
  belt: {asset: conveyor, x_m: 0.54, y_m: 0, z_m: [0, 0.1], yaw_deg: 90, belt_m_s: 0.012}
  red_bin: {asset: red_bin, x_m: 0.26, y_m: 0.01, z_m: 0}
  black_bin: {asset: black_bin, x_m: 0.26, y_m: -0.2, z_m: 0}
  # The contest's blocks lie out to x 0.5, which on a low belt is past the end of the arm.
  red_1: {asset: red_block, on: belt, x_m: [0.38, 0.47], y_m: -0.37, yaw_deg: [-20, 20], after_s: 0}
  red_2: {asset: red_block, on: belt, x_m: [0.38, 0.47], y_m: -0.37, yaw_deg: [-20, 20], after_s: [10, 14]}
  black_1: {asset: black_block, on: belt, x_m: [0.38, 0.47], y_m: -0.37, yaw_deg: [-20, 20], after_s: [10, 14]}
  black_2: {asset: black_block, on: belt, x_m: [0.38, 0.47], y_m: -0.37, yaw_deg: [-20, 20], after_s: [10, 14]}
shuffle: [[red_1, red_2, black_1, black_2]]
goal: &all
  all_of:
    - &red_1 {put_in: {item: red_1, container: red_bin}}
    - &red_2 {put_in: {item: red_2, container: red_bin}}
    - &black_1 {put_in: {item: black_1, container: black_bin}}
    - &black_2 {put_in: {item: black_2, container: black_bin}}
awards:
  red_1: {when: *red_1, points: 20}
  red_2: {when: *red_2, points: 20}
  black_1: {when: *black_1, points: 20}
  black_2: {when: *black_2, points: 20}
  all_four: {when: *all, points: 10}
time_bonus: {points: 10, limit_s: 55}
expert:
  - pick: red_1
  - place: {into: red_bin}
  - pick: red_2
  - place: {into: red_bin}
  - pick: black_1
  - place: {into: black_bin}
  - pick: black_2
  - place: {into: black_bin}
