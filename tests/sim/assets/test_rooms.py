import subprocess
import sys

import numpy as np
import pytest

from robotrial.core.errors import ConfigError
from robotrial.render import make_renderer
from robotrial.sim.assets.rooms import ROOMS, find_room
from tests.sim.assets.stage import put, run, stage


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("kitchen_0", "kitchen"),
        ("living_room_0", "living_room"),
        ("studyroom_0", "study"),
        ("Living Room", "living_room"),
        ("书房", "study"),
    ],
)
def test_rooms_answer_to_their_other_names(typed, name):
    assert find_room(typed) is ROOMS[name]


def test_an_unknown_room_gets_the_nearest():
    with pytest.raises(ConfigError, match="Did you mean 'kitchen'"):
        find_room("kitchn")


@pytest.mark.parametrize("room", ["kitchen", "living_room", "study"])
def test_things_stand_on_the_table_and_fall_from_its_edges(room):
    world, cube = stage("red_cube", room=room)
    floor, table = world.all_things[:2]
    for inside_m, beyond_m in (
        ((0.87, 0), (0.93, 0)),
        ((0.5, 0.57), (0.5, 0.63)),
        ((0.21, -0.57), (0.21, -0.63)),
    ):
        for xy_m, support in ((inside_m, table), (beyond_m, floor)):
            put(world, cube, (*xy_m, 0.78))
            run(world, 1.5)
            assert world.touching(cube) == [support]
            assert cube.centre_m[2] - 0.02 == pytest.approx(support.site("place").pos_m[2], abs=0.001)


@pytest.mark.opengl
@pytest.mark.parametrize("room", ROOMS)
def test_pictures_match_opengl(room):
    world, *things = stage("glass", "cola", "coffee_machine", "tray", room=room)
    for thing, y in zip(things, (-0.3, -0.2, 0.35, 0), strict=True):
        put(world, thing, (0.5, y, 0.78), 1)
    pictures = []
    for name in ("cpu", "gl"):
        with make_renderer(name, world.model, 224, 224) as renderer:
            for camera in range(world.model.ncam):
                renderer.update_scene(world.data, camera)
                pictures.append(renderer.render())
    ours, theirs = np.split(np.array(pictures, float), 2)
    assert (10 * np.log10(255**2 / ((ours - theirs) ** 2).mean(axis=(1, 2, 3)))).min() > 36


@pytest.mark.exhaustive
def test_every_process_builds_the_same_bytes():
    script = """
import hashlib
from robotrial.sim.assets.catalogue import built_in_assets
from robotrial.sim.assets.rooms import ROOMS
parts = [part for room in ROOMS.values() for part in (room, *room.parts.values())]
print(hashlib.sha256("".join(each.build().xml for each in (*built_in_assets(), *parts)).encode()).hexdigest())
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(2))
    assert first == second
