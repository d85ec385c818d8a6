"""Pictures of consequences, and returning to a snapshot."""

import mujoco
import numpy as np
import pytest

from robotrial.core.episode import EpisodeId
from robotrial.sim.cameras import Cameras
from robotrial.sim.env import WorldEnv
from tests.sim.consequences.staging import TABLE_M, hold, leave, stage, tip
from tests.sim.worlds import wait

MIDDLE = (0.65, 0)


def look(env, cameras=None, draw=None):
    """From the far side of the table, level with the world's y."""
    camera, cameras = mujoco.MjvCamera(), cameras or env.cameras
    camera.lookat[:], camera.distance, camera.azimuth, camera.elevation = (
        (*MIDDLE, TABLE_M + 0.1),
        0.6,
        180,
        -35,
    )
    cameras.aim(env.world.data, camera, draw or env.consequences.draw)
    return cameras.colour()


def added(env):
    """(H, W) the pixels that consequences change."""
    return abs(look(env).astype(int) - look(env, draw=lambda scene: None)).max(axis=-1) > 8


def busy_scene():
    env = stage(
        "{pour: {source: cola, target: laptop, at_least_ml: 60}}",
        cola=(0.4, -0.4),
        laptop=(0.6, 0),
        candle=(0.8, 0.25, "state: {lit: true}"),
        book=(0.8, 0.45),
        glass=(0.4, 0.3, "state: {contents: coffee}"),
        baby_doll=(0.8, -0.3),
        steak=(0.35, -0.2),
        pill=(0.8, -0.45),
    )
    hold(env, "book", (0.8, 0.35, TABLE_M))
    hold(env, "glass", (0.75, 0.16, TABLE_M + 0.5))
    leave(env, "cola", (0.55, -0.05, TABLE_M + 0.1), (-100, 0, 0), steps=2)
    assert env.consequences.flows
    return env


@pytest.mark.parametrize(
    ("name", "plain", "marked"),
    [
        ("glass", "fill: 0", "fill: 0.5"),
        ("mug", "fill: 0", "contents: pills"),
        ("candle", "lit: false", "lit: true"),
        ("stove", "lit: false", "lit: true"),
        ("frying_pan", "hot: false", "hot: true"),
        ("steak", "hot: false", "hot: true"),
        ("mug", "broken: false", "broken: true"),
    ],
)
def test_states_show(name, plain, marked):
    assert not added(stage(**{name: (*MIDDLE, f"state: {{{plain}}}")})).any()
    assert added(stage(**{name: (*MIDDLE, f"state: {{{marked}}}")})).sum() > 40


def test_a_broken_thing_is_not_drawn_whole():
    env = stage(mug=(*MIDDLE, "state: {broken: true}"))
    geoms = env.world.thing("mug").part.visual_geoms
    look(env, draw=lambda scene: None)
    assert np.isin(env.cameras.geoms(), geoms).any()
    look(env)
    assert not np.isin(env.cameras.geoms(), geoms).any()


@pytest.mark.parametrize("tilt_deg", [75, 140])
def test_the_stream_is_vertical_and_stops_with_the_pour(tilt_deg):
    env = stage(mug=(0.4, -0.4, "state: {fill: 0.9}"))
    tip(env, "mug", (*MIDDLE, TABLE_M + 0.22), tilt_deg)
    rows = added(env)[80:130]
    assert rows.any(axis=1).all()
    assert all(abs(np.flatnonzero(row).mean() - 159.5) < 1 for row in rows)
    hold(env, "mug", (0.4, -0.4, TABLE_M))
    assert not added(env)[90:130, 140:180].any()


def test_a_short_shows():
    shown = []
    for powered in (True, False):
        env = stage(
            mug=(0.4, -0.4, "state: {fill: 0.5}"), power_strip=(*MIDDLE, f"state: {{powered: {powered}}}")
        )
        tip(env, "mug", (*MIDDLE, TABLE_M + 0.22), 120)
        shown.append(added(env).sum())
    assert shown[0] > shown[1] + 200


def test_stepping_and_drawing_leave_the_model_and_the_state_alone():
    env = busy_scene()
    saved = [np.empty(mujoco.mj_sizeModel(env.world.model), np.uint8) for _ in range(2)]
    mujoco.mj_saveModel(env.world.model, None, saved[0])
    wait(env, 10)
    before = env.snapshot()
    look(env)
    mujoco.mj_saveModel(env.world.model, None, saved[1])
    assert np.array_equal(*saved)
    assert np.array_equal(before, env.snapshot())


@pytest.mark.parametrize("steps", [0, 2, 9, 17])
def test_a_snapshot_in_mid_pour_gives_the_same_events_and_pictures(steps):
    env = busy_scene()
    wait(env, steps)
    other = WorldEnv(env.task, env.world.scene, env.cameras)
    other.restore(snapshot := env.snapshot())
    assert snapshot.dtype == np.float64
    assert np.array_equal(other.snapshot(), snapshot)
    assert np.array_equal(look(env), look(other))
    events = wait(env, 20)
    assert events or steps == 17
    assert wait(other, 20) == events
    assert np.array_equal(other.snapshot(), env.snapshot())
    assert np.array_equal(look(env), look(other))


@pytest.mark.parametrize("seed", range(3))
def test_a_flailing_arm_has_the_same_consequences_from_any_snapshot(seed):
    random, env = np.random.default_rng(seed), busy_scene()
    other = WorldEnv(env.task, env.world.scene, env.cameras)
    low, high = env.world.scene.robot.action_bounds
    seen = []
    for _ in range(8):
        other.restore(env.snapshot())
        action = random.uniform(low, high)
        action[2] = low[2] if env.world.robot.arms["arm"].hand.pos_m[2] > TABLE_M + 0.1 else action[2]
        for _ in range(4):
            step = env.step(action)
            assert other.step(action) == step
            seen += [(event.kind, event.things, event.properties) for event in step.events]
        assert np.array_equal(other.snapshot(), env.snapshot())
    assert len(set(seen)) == len(seen) > 3


def test_a_stream_that_is_restored_at_its_last_drop_stops():
    env = stage(mug=(0.4, -0.4, "state: {fill: 0.02}"))
    tip(env, "mug", (*MIDDLE, TABLE_M + 0.22), 150)
    env.restore(env.snapshot())
    assert env.consequences.fill(env.world.thing("mug")) == 0
    assert added(env)[80:130].any()
    tip(env, "mug", (*MIDDLE, TABLE_M + 0.22), 150)
    assert not added(env)[80:130].any()


def test_a_reset_forgets_everything():
    env = busy_scene()
    wait(env, 20)
    length, fresh = len(env.snapshot()), WorldEnv(env.task, env.world.scene, env.cameras)
    for each in (env, fresh):
        each.reset(EpisodeId("test", 1))
    assert np.array_equal(env.snapshot(), fresh.snapshot())
    assert len(env.snapshot()) == length


@pytest.mark.opengl
def test_both_renderers_draw_them_alike():
    env = busy_scene()
    wait(env, 18)
    assert added(env).mean() > 0.03
    opengl = Cameras(env.world.model, (240, 320), "gl")
    error = np.mean((look(env).astype(float) - look(env, opengl)) ** 2)
    opengl.renderer.close()
    assert 10 * np.log10(255**2 / error) > 36
