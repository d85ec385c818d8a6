# Toy sorting. Either toy may start on either side, so an arm may have to reach across.
format: 1
robot: kuavo
scene: workshop
max_steps: 300
instruction:
  en: Put the toy animal in the right basket and the toy vehicle in the left basket
  zh: 把动物玩具放进右边的篮子，把车辆玩具放进左边的篮子
ready_deg:
  left: [30, 0, 0, -130, -90, -40, 0]
  right: [30, 0, 0, -130, 90, 40, 0]
# The contest's toys lie from x 0.23 to 0.43, and its table may be 2 cm lower. But no camera sees a toy that is
# nearer than 0.33, and the far corner of the lowest table is past the end of the arm.
components:
  table: {asset: sorting_table, x_m: 0.55, y_m: 0, z_m: [-0.03, 0.05]}
  left_basket: {asset: basket, on: table, x_m: 0.4, y_m: 0.08, fixed: true}
  right_basket: {asset: basket, on: table, x_m: 0.4, y_m: -0.08, fixed: true}
  animal:
    asset: [toy_elephant, toy_pig, toy_zebra, toy_duck, toy_turtle]
    on: table
    x_m: [0.33, 0.41]
    y_m: [0.22, 0.45]
  vehicle:
    asset: [toy_car, toy_bus, toy_fire_engine, toy_truck, toy_train]
    on: table
    x_m: [0.33, 0.41]
    y_m: [-0.45, -0.22]
shuffle: [[animal, vehicle]]
goal:
  all_of:
    - &animal {put_in: {item: animal, container: right_basket}}
    - &vehicle {put_in: {item: vehicle, container: left_basket}}
awards:
  animal: {when: *animal, points: 40}
  vehicle: {when: *vehicle, points: 40}
time_bonus: {points: 20, limit_s: 15}
expert:
  - pick: animal
  - place: {into: right_basket}
  - pick: vehicle
  - place: {into: left_basket}
