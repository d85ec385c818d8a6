"""The bounds on LIBERO's pictures, on a sample. `bench/pictures.py` checks every task against stock."""

import pytest

pytestmark = [pytest.mark.libero, pytest.mark.opengl]


def check(suite_name, index, reference_physics):
    import pictures

    task = pictures.LiberoSuite(suite_name).tasks[index].name
    psnr_db = pictures.psnr_db(pictures.picture_pairs(suite_name, task, reference_physics))
    assert psnr_db.mean(axis=0).min() >= pictures.MEAN_PSNR_BOUND_DB
    assert psnr_db.min() >= pictures.WORST_PSNR_BOUND_DB


def test_a_task_looks_as_in_unmodified_libero():
    check("libero_spatial", 0, "stock")


@pytest.mark.exhaustive
@pytest.mark.parametrize("index", range(0, 10, 2))
@pytest.mark.parametrize("suite_name", ["libero_spatial", "libero_object", "libero_goal", "libero_10"])
def test_a_task_looks_as_in_opengl(suite_name, index):
    check(suite_name, index, "fast")
