"""Layouts, drawn from seeds."""

from collections import Counter

import numpy as np
import pytest

from robotrial.core.episode import EpisodeId
from robotrial.core.errors import ConfigError
from robotrial.sim.layout import draw_layout
from tests.sim.worlds import make_env, wait

CROWDED = """
    instruction: {en: ["Take the {item}", "Lift the {item}"], zh: ["拿起{item}", "举起{item}"]}
    components:
      tray: {asset: tray, x_m: [0.4, 0.6], y_m: [-0.2, 0.2], yaw_deg: [0, 360]}
      cup: {asset: mug, on: tray}
      fruit: {asset: [apple, banana], x_m: [0.3, 0.7], y_m: [-0.3, 0.3], yaw_deg: [0, 360]}
      left: {asset: red_cube, x_m: 0.8, y_m: [0.4, 0.5]}
      right: {asset: blue_cube, x_m: 0.8, y_m: [-0.5, -0.4]}
      late: {asset: green_cube, x_m: 0.8, y_m: 0, z_m: 0.8, after_s: [0.3, 0.5]}
    shuffle: [[left, right]]
    roles:
      item: {one_of: [fruit, cup]}
      to: {by: fruit, then: {apple: left, banana: right}}
"""


@pytest.fixture(scope="module")
def env():
    return make_env(CROWDED)


def test_every_choice_is_drawn_evenly_and_the_instruction_follows(env):
    seen = Counter()
    for seed in range(400):
        layout = draw_layout(env.task, env.world.scene, seed)
        fruit, item = (
            layout.placements["fruit"].part.asset,
            layout.placements[layout.roles["item"]].part.asset,
        )
        left_y_m, right_y_m = (layout.placements[name].pose.pos_m[1] for name in ("left", "right"))
        verb = layout.instruction("en").removesuffix(f" the {item.english}")
        assert layout.instruction("zh") == {"Take": "拿起", "Lift": "举起"}[verb] + item.chinese
        assert layout.roles["to"] == {"apple": "left", "banana": "right"}[fruit.name]
        assert left_y_m * right_y_m < 0
        seen.update([fruit.name, layout.roles["item"], verb, left_y_m > 0])
    assert len(seen) == 8
    assert all(160 < count < 240 for count in seen.values())


def test_things_start_on_their_supports_and_touch_nothing_else(env):
    for number in range(40):
        env.reset(EpisodeId("test", number))
        touching = {name: [*map(str, env.world.touching(env.world.thing(name)))] for name in ("cup", "fruit")}
        assert touching == {"cup": ["tray"], "fruit": ["table"]}


def test_an_asset_that_was_not_drawn_stays_away_and_a_late_one_appears(env):
    env.reset(EpisodeId("test", 0))
    world, late = env.world, env.world.thing("late")
    (spare,) = set(world.all_things) - set(world.things.values())
    parked_m = spare.pos_m.copy()
    wait(env, 2)
    assert late not in world.present
    assert late.pos_m[2] > 50
    wait(env, 10)
    assert world.touching(late) == [world.thing("table")]
    np.testing.assert_allclose(spare.pos_m, parked_m, atol=1e-9)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("x_m: [0.45, 0.55], y_m: [-0.03, 0.03]", "b has no room beside a"),
        ("x_m: 0.5, y_m: 0.05", "b has no room beside a"),
        ("x_m: 1.5, y_m: 0", "b is off the edge of table"),
    ],
)
def test_an_impossible_layout_names_the_object_and_the_cause(second, message):
    with pytest.raises(ConfigError, match=message):
        make_env(f"components: {{a: {{asset: tray, x_m: 0.5, y_m: 0}}, b: {{asset: mug, {second}}}}}")
