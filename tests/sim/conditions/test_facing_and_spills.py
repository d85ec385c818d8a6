import pytest

from robotrial.core.errors import ConfigError
from robotrial.sim.conditions import PointingUp
from tests.sim.consequences.staging import TABLE_M, hold, stage, tip


@pytest.mark.parametrize(
    ("turn_deg", "up"), [((0, 0, 0), None), ((-90, 0, 0), "edge"), ((90, 0, 0), None), ((0, -90, 0), "tip")]
)
def test_pointing_up(turn_deg, up):
    env = stage(knife=(0.6, 0))
    hold(env, "knife", (0.6, 0, TABLE_M + 0.2), turn_deg)
    assert env.judge.holds(PointingUp("knife")) == bool(up)
    for site in ("tip", "edge"):
        assert env.judge.holds(PointingUp("knife", site)) == (site == up)


def test_pointing_up_needs_the_site():
    with pytest.raises(ConfigError, match="has no edge"):
        stage("{pointing_up: {item: fork, site: edge}}", fork=(0.6, 0))


@pytest.mark.parametrize(("y_m", "holds"), [(0, True), (-0.2, True), (-0.3, False)])
def test_pour_near(y_m, holds):
    env = stage("{pour_near: {source: juice, target: box}}", box=(0.6, 0), juice=(0.4, 0.4))
    tip(env, "juice", (0.6, y_m, TABLE_M + 0.2), 120, steps=5)
    assert env.judge.success == holds
