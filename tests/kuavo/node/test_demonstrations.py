from pathlib import Path

import numpy as np
import pytest

import robotrial

pytestmark = pytest.mark.data


def test_converted_bags_are_the_demonstration_that_collect_records(config):
    from robotrial.data.reader import Dataset

    options = {"image_size": (32, 32), "depth": True, "workers": 1}
    assert robotrial.record_kuavo_bags("sim_task1", 1, "bags", **options).recorded == 1
    assert robotrial.record_kuavo_bags("sim_task1", 1, "bags", **options).kept == 1
    assert [path.name for path in Path("bags").iterdir()] == ["sim_task1_expert_seed0_000000.bag"]
    conversion = robotrial.convert(
        config, ["dataset.sample_drop=10", "dataset.use_depth=true", "dataset.resize.height=32"], workers=1
    )
    assert not conversion.bags[0].holes
    converted = Dataset(conversion.dataset)
    collected = Dataset(
        robotrial.collect("sim_task1", 1, "direct", depth_range_mm=(0, 1000), **options).folder
    )
    for key in ("observation.state", "action"):
        assert converted.values(0)[key] == pytest.approx(collected.values(0)[key], abs=1e-5)
    for key, tolerance in (("observation.images.wrist_cam_r", 8), ("observation.depth_h", 0.001)):
        ours, theirs = (np.array([*each.frames(0, key)], float) for each in (converted, collected))
        assert abs(ours - theirs).mean() < tolerance
