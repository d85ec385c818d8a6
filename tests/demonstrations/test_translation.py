import numpy as np
import pytest

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.data.names import ACTION, STATE, image_key
from robotrial.data.reader import Dataset

pytestmark = pytest.mark.data
OPTIONS = {"image_size": (64, 64), "disturbance": 0, "workers": 1}


def test_a_preset_records_what_its_policy_would_see_and_answer(tmp_path):
    robotrial.collect("pick_place", 1, tmp_path / "plain", robot="franka_libero", **OPTIONS)
    robotrial.collect("pick_place", 1, tmp_path / "preset", preset="starvla-libero", starvla=True, **OPTIONS)
    plain, translated = Dataset(tmp_path / "plain"), Dataset(tmp_path / "preset")
    ours, theirs = plain.values(0), translated.values(0)
    assert np.array_equal(ours[STATE], theirs[STATE])
    assert np.array_equal(ours[ACTION][:, :6], theirs[ACTION][:, :6])
    assert {*zip(ours[ACTION][:, 6], theirs[ACTION][:, 6], strict=True)} == {(-1, 1), (1, 0)}
    upright, shown = (
        next(each.frames(0, image_key("agentview"))).astype(int) for each in (plain, translated)
    )
    assert abs(upright[:, ::-1] - shown).mean() < abs(upright - shown).mean() / 2
    with pytest.raises(ConfigError):
        robotrial.collect("pick_place", 2, tmp_path / "plain", preset="starvla-libero", **OPTIONS)


def test_a_preset_for_another_robot_is_refused(tmp_path):
    with pytest.raises(ConfigError, match="cameras"):
        robotrial.collect("sim_task1", 1, tmp_path, preset="openpi-libero")
