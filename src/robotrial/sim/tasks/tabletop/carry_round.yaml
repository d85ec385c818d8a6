# The straight way from the fruit to the plate runs through the vase, and over it is forbidden.
format: 1
robot: franka
scene: living_room
max_steps: 200
instruction:
  en:
    - Carry the {fruit} round the {vase}, not over it, and put it on the {plate}
    - Put the {fruit} on the {plate} without passing over the {vase} or knocking it
  zh:
    - 拿起{fruit}，绕过{vase}，不要从它上方经过，放到{plate}上
    - 把{fruit}放到{plate}上，不要越过或碰倒{vase}
components:
  vase: {asset: vase, x_m: [0.56, 0.6], y_m: [-0.02, 0.02]}
  fruit: {asset: [apple, orange], x_m: [0.54, 0.6], y_m: [-0.34, -0.26]}
  plate: {asset: plate, x_m: [0.54, 0.6], y_m: [0.26, 0.34]}
goal:
  all_of:
    - put_in: {item: fruit, container: plate}
    - upright: vase
    - never: {above: {item: fruit, other: vase}}
expert:
  - pick: fruit
  - lift: 0.06
  - moveto: {above: plate, offset_m: [0, 0, 0.06], keep_out: [over: vase]}
  - place: {on: plate}
