from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.images import ImageTransform
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Observation
from robotrial.core.spec import ActionSpec, Spec

ENV = Spec(
    ActionSpec(("x",), "absolute", "m", 10), ("head", "wrist"), (8, 12), depth_cameras=("head", "wrist")
)


@pytest.mark.parametrize("method", ["pil_bilinear", "pad"])
def test_depth_lines_up_with_its_picture(method):
    near = np.zeros((16, 32), bool)
    near[:8, :8] = True
    transform = ImageTransform(target="turned", size=(8, 8), method=method)
    picture = transform(np.repeat(near[..., None], 3, axis=2).astype(np.uint8) * 255)
    depth_m = transform.depth(np.where(near, 0.5, 2).astype(np.float32))
    assert ((depth_m == 0.5) == (picture[..., 0] > 127)).all()
    assert set(depth_m.flat) <= {0, 0.5, 2}


def test_a_policy_is_shown_only_the_depth_that_it_declares():
    images = dict.fromkeys(ENV.cameras, np.zeros((8, 12, 3), np.uint8))
    seen = Observation(images, "", depth_m=dict.fromkeys(ENV.cameras, np.ones((8, 12), np.float32)))
    conventions = resolve_conventions(ENV, policy=replace(ENV, depth_cameras=("wrist",)))
    assert list(conventions.prepare(seen).depth_m) == ["wrist"]
    with pytest.raises(ConfigError, match="needs depth from wrist"):
        conventions.prepare(replace(seen, depth_m={}))


def test_an_environment_without_depth_is_refused():
    with pytest.raises(ConfigError, match="depth_cameras: the policy has"):
        resolve_conventions(replace(ENV, depth_cameras=()), policy=ENV)
