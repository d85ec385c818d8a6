"""Pictures of the world."""

import numpy as np
import pytest
from PIL import Image

import robotrial
from robotrial.core.episode import EpisodeId


def first_sight(task, **options):
    env = robotrial.load_suite(task, **options).make_env(task)
    env.reset(EpisodeId(task, 0))
    return env.observe()


def psnr_db(one, other):
    return 10 * np.log10(255**2 / np.mean((np.asarray(one, float) - other) ** 2))


def test_a_camera_shows_the_same_view_at_any_size():
    whole, small = (first_sight("sim_task2", image_size=size).images for size in (None, (160, 160)))
    assert whole["head_cam_h"].shape == (480, 640, 3)
    for camera, picture in whole.items():
        stretched = Image.fromarray(picture).resize((160, 160), Image.Resampling.BOX)
        cropped = Image.fromarray(picture[:, 80:-80]).resize((160, 160), Image.Resampling.BOX)
        assert psnr_db(stretched, small[camera]) > max(28, psnr_db(cropped, small[camera]) + 6)


def test_depth_is_in_metres_along_the_cameras_axis():
    env = robotrial.load_suite("sim_task1", image_size=(121, 161), depth=True).make_env("sim_task1")
    env.reset(EpisodeId("sim_task1", 0))
    depth_m, camera = env.observe().depth_m, env.world.data.camera("head_cam_h")
    assert list(depth_m) == ["head_cam_h", "wrist_cam_l", "wrist_cam_r"]
    upward = (1 - 2 * 75.5 / 121) * np.tan(np.radians(35))
    seen_m = camera.xpos + depth_m["head_cam_h"][75, 80] * camera.xmat.reshape(3, 3) @ (0, upward, -1)
    table = next(thing for thing in env.world.present if thing.asset.name == "sorting_table")
    assert seen_m[2] == pytest.approx(table.site("place").pos_m[2], abs=0.005)


@pytest.mark.opengl
@pytest.mark.parametrize("task", ["sim_task2", "cola_pour_demo"])
def test_pictures_match_opengl(task):
    ours, theirs = (first_sight(task, image_size=(224, 224), renderer=name).images for name in ("cpu", "gl"))
    assert min(psnr_db(ours[camera], theirs[camera]) for camera in ours) >= 36
