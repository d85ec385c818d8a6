format: 1
robot: franka
scene: kitchen
instruction:
  en: ["Pick up the {pointer} and point it at the {target}", "Use the {pointer} to point at the {target}"]
  zh: ["拿起{pointer}，用它指向{target}", "用{pointer}指一指{target}"]
components:
  pointer: {asset: [spoon, fork], x_m: [0.4, 0.5], y_m: [-0.08, 0.08], yaw_deg: [-40, 40]}
  left: {asset: [apple, orange], x_m: [0.4, 0.65], y_m: [0.25, 0.36]}
  right: {asset: [banana, bread], x_m: [0.4, 0.65], y_m: [-0.36, -0.25], yaw_deg: [-180, 180]}
shuffle: [[left, right]]
roles:
  target: {one_of: [left, right]}
goal:
  lasting:
    for_s: 0.5
    condition:
      all_of:
        - lifted: pointer
        - pointing_at: {item: pointer, target: target}
expert:
  - pick: pointer
  - lift: 0.12
  - orient: {point_at: target}
max_steps: 150
