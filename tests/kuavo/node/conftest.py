import pytest

# It succeeds by itself a second after the start, so that no test over ROS depends on timing.
WAITING = """\
format: 1
robot: kuavo
scene: workshop
max_steps: 30
instruction: {en: Wait for the block}
components:
  belt: {asset: conveyor, x_m: 0.6, y_m: 0, z_m: [0, 0.1], yaw_deg: 90, belt_m_s: 0.02}
  first: {asset: black_block, on: belt, x_m: [0.5, 0.7], y_m: 0.2}
  block: {asset: red_block, on: belt, x_m: [0.5, 0.7], y_m: -0.2, after_s: 1}
goal: &there {on: {item: block, support: belt}}
awards:
  there: {when: *there, points: 80}
time_bonus: {points: 20, limit_s: 1000}
"""


@pytest.fixture(scope="session")
def waiting(tmp_path_factory):
    (path := tmp_path_factory.mktemp("tasks") / "waiting.yaml").write_text(WAITING, encoding="utf-8")
    return path
