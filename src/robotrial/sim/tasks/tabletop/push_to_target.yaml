format: 1
robot: franka
scene: study
instruction:
  en: ["Push the {block} up to the {target}", "Without lifting it, slide the {block} next to the {target}"]
  zh: ["把{block}推到{target}旁边", "不要拿起来，把{block}推向{target}"]
components:
  block:
    asset: [red_cube, green_cube, blue_cube, yellow_cube]
    x_m: [0.42, 0.56]
    y_m: [-0.06, 0.06]
    yaw_deg: [-180, 180]
  left: {asset: [mug, glass], x_m: [0.38, 0.64], y_m: [0.24, 0.32], yaw_deg: [0, 90]}
  right: {asset: [bowl, vase], x_m: [0.38, 0.64], y_m: [-0.34, -0.26]}
shuffle: [[left, right]]
roles:
  target: {one_of: [left, right]}
goal:
  all_of:
    - near: {item: block, other: target, within_m: 0.04}
    - put_on: {item: block, support: table}
    - never: {grasped: block}
    - never: {not: {released: target}}  # Bringing the target to the block would pass otherwise.
    - upright: target  # And so would knocking it over.
expert:
  - push: {item: block, near: target}
max_steps: 150
