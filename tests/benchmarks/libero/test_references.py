"""The two things that later versions of MuJoCo are known to change, as they are with the pinned one."""

import pytest

from robotrial.core.episode import EpisodeId

pytestmark = pytest.mark.libero

STOCK = {"physics": "stock", "renderer": "gl"}
WAYS = [{}, pytest.param(STOCK, marks=[pytest.mark.exhaustive, pytest.mark.opengl], id="stock")]


@pytest.mark.parametrize("settings", WAYS)
def test_the_floor_of_libero_object_keeps_its_brightness(make_env, settings):
    env = make_env("libero_object", 0, **settings)
    env.reset(EpisodeId(env.task.info.name, 0))
    floor = env.observe(["agentview"]).images["agentview"][-40:]
    assert floor.mean(axis=(0, 1)) == pytest.approx([186.6, 177.9, 169.3], abs=3)


@pytest.mark.parametrize("settings", WAYS)
def test_the_bowl_settles_on_the_ramekin(make_env, settings):
    env = make_env("libero_spatial", 5, **settings)
    env.reset(EpisodeId(env.task.info.name, 0))
    bowl_m = env.sim.data.xpos[env.task.model.body("akita_black_bowl_1_main").id]
    assert bowl_m == pytest.approx([-0.2114, 0.2022, 0.9344], abs=0.002)
