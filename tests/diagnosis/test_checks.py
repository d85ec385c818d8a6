import json

import numpy as np
import pytest

from robotrial.actions.checkpoint import read_checkpoint
from robotrial.actions.conventions import resolve_conventions
from robotrial.actions.environments import LIBERO_SPEC
from robotrial.core.policy import Observation, Reply
from robotrial.diagnosis.checks import check_statistics
from robotrial.diagnosis.heats import Trial, TrialId
from robotrial.diagnosis.reactions import measure_reactions
from robotrial.diagnosis.suspects import KEY, MODE
from tests.actions.helpers import ACTION_STATISTICS


class OneEyed:
    """It looks at the front camera and the state, and at nothing else."""

    def __init__(self, noise, seed=0):
        self.noise, self.random, self.open = noise, np.random.default_rng(seed), set()

    def infer(self, observations):
        (seen,) = observations
        self.open.add(seen.stream)
        chunk = np.concatenate([seen.images["front"].ravel() / 255, seen.state])[None]
        return [Reply(chunk + self.random.normal(0, self.noise, chunk.shape))]

    def reset(self, stream):
        self.open.remove(stream)


def observations():
    random = np.random.default_rng(1)
    pictures = random.integers(0, 256, (8, 2, 2, 2, 3), np.uint8)
    return [
        Observation({"front": front, "wrist": wrist}, "go", random.random(8)) for front, wrist in pictures
    ]


@pytest.mark.parametrize("noise", [0, 0.1])
def test_reactions_are_told_from_noise(noise):
    policies = [OneEyed(noise, seed) for seed in range(20)]
    found = [{each.to: each for each in measure_reactions(policy, observations())} for policy in policies]
    real = {name: sum(each[name].is_real for each in found) for name in found[0]}
    assert real["camera front"] == real["the state"] == 20
    assert real["camera wrist"] + real["the instruction"] <= (5 if noise else 0)
    assert found[0]["camera wrist"].is_ignored == (not noise)
    assert not any(policy.open for policy in policies)


@pytest.mark.parametrize(("key", "value", "pointers"), [("near", 0.5, set()), ("far", 3.0, {KEY, MODE})])
def test_states_and_actions_are_set_against_the_statistics(tmp_path, key, value, pointers):
    states = {"near": {"min": [0] * 8, "max": [1] * 8}, "far": {"mean": [0.5] * 7 + [9], "std": [0.1] * 8}}
    file = tmp_path / "dataset_statistics.json"
    file.write_text(
        json.dumps({name: {"action": ACTION_STATISTICS, "state": it} for name, it in states.items()})
    )
    given = resolve_conventions(
        LIBERO_SPEC, policy=LIBERO_SPEC, checkpoint=file, unnorm_key=key, norm_mode="q99"
    )
    trial = Trial(TrialId("task", 0), observations=[Observation({}, "", np.full(8, 0.5))])
    replies = [Reply(normalized_actions=np.full((2, 7), value))]
    found = list(check_statistics(read_checkpoint(file), given, [trial], replies))
    assert {check.points_to for check in found} - {None} == pointers
    assert [check.is_worrying for check in found[:2]] == [bool(pointers)] * 2
    assert ("finger_right_m reaches 0.5, against 8.7 to 9.3. They fit near" in found[0].words) == bool(
        pointers
    )
