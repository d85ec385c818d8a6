import numpy as np
import pytest

import robotrial
from robotrial.core.errors import ConfigError
from robotrial.core.policy import Reply
from robotrial.data.names import ACTION, STATE, image_key
from robotrial.data.reader import Dataset
from tests.wire.support import RecordingPolicy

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


@pytest.mark.exhaustive
def test_a_picture_reaches_the_model_alike_from_the_dataset_and_the_simulator(tmp_path):
    from robotrial.data.samples import Samples

    robotrial.collect("pick_place", 1, tmp_path / "data", preset="starvla-libero", **OPTIONS)
    key, model = image_key("agentview"), RecordingPolicy(lambda _: Reply(np.zeros((1, 7))))
    options = {"episodes": 1, "max_steps": 1, "videos": "none", "workers": 1}
    robotrial.evaluate("pick_place", model, tmp_path / "run", preset="starvla-libero", **options)
    served = model.seen[-1].images["agentview"].astype(int)
    trained = Samples(Dataset(tmp_path / "data"), image_size=served.shape[:2], pictures=[key]).batch([0])[
        key
    ][0]
    views = trained, trained[::-1], trained[:, ::-1], trained[::-1, ::-1], trained[..., ::-1]
    alike, *others = (abs(view - served).mean() for view in views)
    assert alike < 0.8 * min(others)
