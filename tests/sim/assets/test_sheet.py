import numpy as np
import pytest

from robotrial.sim.assets.catalogue import find_asset
from robotrial.sim.assets.sheet import contact_sheet, portrait


@pytest.mark.parametrize("name", ["pill", "knife", "conveyor"])
def test_a_portrait_shows_all_of_an_object_of_any_size(name):
    picture = np.array(portrait(find_asset(name), 64), int)
    is_object = abs(picture - picture[0, 0]).sum(axis=2) > 6
    places = np.argwhere(is_object)
    assert places.min() > 0
    assert places.max() < 63
    assert np.ptp(places, axis=0).max() > 44


def test_a_sheet_has_each_asset_in_its_cell():
    sheet = contact_sheet([find_asset(f"{colour}_cube") for colour in ("red", "green", "blue")], 2, 64)
    assert sheet.size == (128, 144)
    assert [np.argmax(sheet.getpixel(centre)) for centre in ((32, 32), (96, 32), (32, 104))] == [0, 1, 2]
