import pytest

from robotrial.core.errors import ConfigError
from tests.sim.skills.attempts import attempt
from tests.sim.worlds import make_task


def placing(place, others="", item="asset: red_cube, x_m: 0.45, y_m: -0.25", robot="franka", **options):
    done = attempt(
        f"""
        robot: {robot}
        components: {{it: {{{item}}}, {others}}}
        goal: {{stages: [lifted: {{item: it, height_m: 0.02}}, all_of: [released: it, at_rest: it]]}}
        expert: [pick: it, place: {place}]
        """,
        **options,
    )
    return done, done.thing("it")


def test_at_a_point_and_turn_gently():
    speeds_m_s = []

    def watch(env):
        if (it := env.world.thing("it")).pos_m[2] < 0.79:
            speeds_m_s.append(-it.velocity[2])

    done, it = placing("{at_m: [0.6, 0.2], yaw_deg: 60}", watch=watch)
    assert it.pos_m == pytest.approx([0.6, 0.2, 0.78], abs=0.003)
    assert it.rot[:, 0] == pytest.approx([0.5, 0.866, 0], abs=0.03)
    assert max(speeds_m_s) < 0.25
    assert not done.events - {"stage"}


def test_on_a_thing_with_an_offset():
    done, it = placing("{on: tray, offset_m: [0.04, -0.05, 0]}", "tray: {asset: tray, x_m: 0.5, y_m: 0.2}")
    assert it.pos_m - done.thing("tray").site("place").pos_m == pytest.approx([0.04, -0.05, 0], abs=0.003)


def test_beside_a_thing_on_the_side_that_it_comes_from():
    _, it = placing("{beside: cube, gap_m: 0.05}", "cube: {asset: blue_cube, x_m: 0.45, y_m: 0.2}")
    assert it.pos_m == pytest.approx([0.45, 0.11, 0.78], abs=0.004)


def test_into_a_free_part_of_a_container():
    done, it = placing(
        "{into: tray}", "tray: {asset: tray, x_m: 0.5, y_m: 0.2}, apple: {asset: apple, on: tray}"
    )
    assert done.env.world.touching(it) == [done.thing("tray")]
    assert done.thing("apple").pos_m[:2] == pytest.approx([0.5, 0.2], abs=0.002)


def test_a_full_mug_is_carried_over_an_obstacle_without_spilling():
    mug = "asset: mug, x_m: 0.6, y_m: -0.3, state: {fill: 0.9, contents: water}"
    done, it = placing("{at_m: [0.6, 0.3]}", "vase: {asset: vase, x_m: 0.6, y_m: 0}", mug)
    assert it.pos_m[:2] == pytest.approx([0.6, 0.3], abs=0.02)
    assert done.env.consequences.fill(it) == pytest.approx(0.9)
    assert done.thing("vase").pos_m[:2] == pytest.approx([0.6, 0], abs=0.001)


def test_one_arm_leaves_it_for_the_other_when_neither_reaches_both_places():
    done = attempt("""
    robot: kuavo
    components: {it: {asset: red_cube, x_m: 0.35, y_m: -0.35}, plate: {asset: plate, x_m: 0.38, y_m: 0.35}}
    goal: {put_on: {item: it, support: plate}}
    expert: [pick: it, place: plate]
    """)
    assert done.env.judge.success, done.alert


@pytest.mark.parametrize(
    ("place", "why"),
    [
        ("{at_m: [0.88, 0.58]}", "it is out of reach"),
        ("{beside: vase, offset_m: [0.03, 0, 0]}", "vase is in the way"),
    ],
)
def test_a_place_that_cannot_be_used_says_why_and_the_item_is_kept(place, why):
    done, it = placing(place, "vase: {asset: vase, x_m: 0.5, y_m: 0.2}")
    assert "place failed" in done.alert
    assert why in done.alert
    assert done.env.world.holder(it)


def test_with_an_empty_hand_it_says_so():
    done = attempt("components: {}\nexpert: [place: table]")
    assert "the hand is empty" in done.alert


@pytest.mark.parametrize("skill", ["place", "place: {on: table, at_m: [0.5, 0]}", "moveto", "wait: -1"])
def test_a_skill_that_says_too_little_or_too_much_is_refused_with_its_line(skill):
    with pytest.raises(ConfigError, match=r"line \d+, expert"):
        make_task(f"components: {{}}\nexpert:\n  - {skill}")
