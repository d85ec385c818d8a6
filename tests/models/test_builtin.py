from dataclasses import replace

import numpy as np
import pytest

from robotrial.actions.presets import get_preset
from robotrial.core.errors import ConfigError
from robotrial.models.builtin import IdlePolicy, RandomPolicy
from tests.wire.support import observation

SPEC = get_preset("starvla-libero").spec


@pytest.mark.parametrize(("preset", "open_value"), [("starvla-libero", 1), ("openpi-libero", -1)])
def test_idle_holds_still_with_the_gripper_open(preset, open_value):
    policy = IdlePolicy(get_preset(preset).spec)
    (reply,) = policy.infer([observation()])
    assert reply.actions.tolist() == [[0, 0, 0, 0, 0, 0, open_value]] * policy.action_chunk_size
    assert (policy.spec.cameras, policy.spec.action) == ((), get_preset(preset).spec.action)


def test_random_depends_on_seed_stream_and_step_alone():
    def chunk(seed=0, stream="a", step=0):
        return RandomPolicy(SPEC, seed).infer([observation(stream=stream, step=step)])[0].actions

    later = RandomPolicy(SPEC, 0).infer([observation(stream="b"), observation("other words", stream="a")])[1]
    np.testing.assert_array_equal(later.actions, chunk())
    assert len({each.tobytes() for each in (chunk(), chunk(seed=1), chunk(stream="b"), chunk(step=8))}) == 4
    actions = np.concatenate([chunk(step=step) for step in range(20)])
    assert 0.9 < np.abs(actions[:, :6]).max() <= 1
    assert set(actions[:, 6]) == {0, 1}


def test_zero_is_not_sent_as_an_absolute_target():
    with pytest.raises(ConfigError, match="absolute"):
        IdlePolicy(replace(SPEC, action=replace(SPEC.action, mode="absolute")))
