# Parcel weighing. Only the parcel's colour tells where it goes, and it must have been weighed first.
format: 1
robot: kuavo
scene: workshop
max_steps: 300
instruction:
  en: >-
    Take the parcel from the right belt and weigh it on the scale. Then put it on the left belt if it is black,
    and otherwise in the bin
  zh: 从右侧传送带上拿起包裹，放到秤上称重；黑色包裹再放到左侧传送带上，其他包裹放进收纳箱
ready_deg:
  left: [-10, 0, 0, -100, -90, -40, 0]
  right: [10, 0, -35, -110, 90, 40, 0]
components:
  right_belt: {asset: conveyor, x_m: 0, y_m: -0.6, z_m: 0, belt_m_s: 0.02}
  left_belt: {asset: conveyor, x_m: 0, y_m: 0.6, z_m: 0, belt_m_s: -0.02}
  # The contest has the table at x 0.55, the scale at 0.40 and the bin at 0.26, which leaves 0.11 m of the bin
  # uncovered. Its parcel folds to fit; this one is rigid, so they are 7 cm further apart.
  table: {asset: weighing_table, x_m: 0.58, y_m: 0, z_m: 0}
  scale: {asset: scale, on: table, x_m: 0.42, y_m: 0}
  bin: {asset: bin, x_m: 0.22, y_m: 0.15, z_m: 0}
  # The contest drops it at x 0.25, where the right hand hides it, and out to y -0.7, which from here is out
  # of reach.
  parcel:
    asset: [black_parcel, fabric_parcel]
    on: right_belt
    x_m: 0.31
    y_m: [-0.65, -0.5]
    yaw_deg: [-180, 180]
roles:
  destination: {by: parcel, then: {black_parcel: left_belt, fabric_parcel: bin}}
goal:
  stages:
    - &weighed {put_on: {item: parcel, support: scale}}
    - &sorted
      all_of:
        - put_on: {item: parcel, support: destination}
        - any_of: [on: {item: parcel, support: left_belt}, contain: {item: parcel, container: bin}]
awards:
  weighed: {when: *weighed, points: 40}
  sorted: {when: *sorted, points: 40}
time_bonus: {points: 20, limit_s: 20}
expert:
  - pick: parcel
  - place: {on: scale, offset_m: [-0.045, 0, 0], earns: weighed}
  - pick: parcel
  - place: {into: destination}
