"""A checkpoint played as LeRobot's own manual plays one: a step at a time, by `select_action`."""

import numpy as np
import pytest

from robotrial.data.names import STATE, depth_key, image_key
from tests.training.made_up import DEPTH, SPEC, observation


def stock_actions(folder, observations, with_depth=False):
    import torch
    from lerobot.configs.policies import PreTrainedConfig
    from lerobot.policies.factory import get_policy_class, make_pre_post_processors
    from lerobot.processor.relative_action_processor import bind_relative_anchor

    from robotrial.models.lerobot.policy import seed_of

    config = PreTrainedConfig.from_pretrained(folder)
    policy = get_policy_class(config.type).from_pretrained(folder, strict=True).eval()
    preprocessor, postprocessor = make_pre_post_processors(config, folder)
    bind_relative_anchor(policy, preprocessor)
    actions = []
    for seen in observations:
        frame = {STATE: torch.tensor(seen.state)[None], "task": seen.instruction}
        for name, image in seen.images.items():
            frame[image_key(name)] = torch.tensor(image).permute(2, 0, 1)[None] / 255
            if with_depth:
                frame[depth_key(name)] = torch.tensor(DEPTH.normalized(seen.depth_m[name])).repeat(1, 3, 1, 1)
        torch.manual_seed(seed_of(seen))
        actions.append(postprocessor(policy.select_action(preprocessor(frame)))[0].numpy())
    return np.array(actions)


def assert_plays_as_stock(policy, folder, steps=7, **options):
    """Three streams share calls. One starts late, and each call is made twice, as after a failure."""
    starts = {"a": 0, "b": 0, "late": 2}
    played = {stream: [] for stream in starts}
    for tick in range(steps + 2):
        due = [
            observation(stream, tick - start, SPEC)
            for stream, start in starts.items()
            if len(played[stream]) == tick - start < steps
        ]
        if policy.can_repeat:
            policy.infer(due[::-1])
        for seen, reply in zip(due, policy.infer(due), strict=True):
            played[seen.stream].extend(reply.actions)
    for stream in ("a", "late"):
        wanted = stock_actions(folder, [observation(stream, step) for step in range(steps)], **options)
        assert np.array(played[stream][:steps]) == pytest.approx(wanted, abs=1e-4)
    assert np.abs(np.subtract(played["a"][0], played["b"][0])).max() > 1e-3
    policy.reset("a")
    assert policy.infer([observation("a", 0)])[0].actions[0] == pytest.approx(played["a"][0], abs=1e-4)
