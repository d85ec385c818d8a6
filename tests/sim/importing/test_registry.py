"""The user's folder, and what is refused before any mesh is read. None of this needs the extra."""

import sys

import pytest

from robotrial.core.errors import ConfigError
from robotrial.sim.assets.catalogue import all_assets, find_asset
from robotrial.sim.assets.imported import assets_folder, imported_assets

from .files import write

DESCRIPTION = "format: 1\nenglish: garden gnome\nchinese: 小矮人\naliases: [dwarf]\nproperties: [fragile]\n"


def test_a_description_is_read_as_saved_and_again_when_edited(folder):
    assert imported_assets() == {}
    file = write(folder / "gnome" / "asset.yaml", "\ufeff" + DESCRIPTION.replace("\n", "\r\n"))
    gnome = find_asset("Dwarf")
    assert (gnome.name, gnome.chinese, gnome.properties) == ("gnome", "小矮人", {"fragile"})
    assert gnome in all_assets()
    write(file, DESCRIPTION.replace("fragile", "metal, small"))
    assert find_asset("gnome").properties == {"metal", "small"}


def test_the_default_folder_is_the_users(monkeypatch):
    monkeypatch.setenv("ROBOTRIAL_ASSETS", "")
    assert assets_folder().is_absolute()
    assert assets_folder().parts[-2:] == ("robotrial", "assets")


@pytest.mark.parametrize(
    ("description", "model", "cause"),
    [
        ("{", "", "not valid YAML"),
        (DESCRIPTION.replace("format: 1", "format: 2"), "", "line 1, format"),
        (DESCRIPTION.replace("fragile", "fragil"), "", "Did you mean 'fragile'"),
        (DESCRIPTION, None, "model.xml"),
        (DESCRIPTION, '<mujoco><asset><mesh name="m" file="gone.msh"/></asset></mujoco>', "gone.msh"),
    ],
)
def test_a_damaged_asset_says_why_when_used_and_spoils_no_other(folder, description, model, cause):
    write(folder / "damaged" / "asset.yaml", description.replace("dwarf", "other"))
    if model is not None:
        write(folder / "damaged" / "model.xml", model)
    write(folder / "gnome" / "asset.yaml", DESCRIPTION)
    write(folder / "notes.txt", "")
    assert find_asset("mug").build().xml
    assert find_asset("dwarf").name == "gnome"
    with pytest.raises(ConfigError, match=cause):
        find_asset("damaged").build()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(
            ({"name": name}, "cannot name an asset")
            for name in ("", "..", "../up", "/a", "a\\b", "C:a", "a" * 65)
        ),
        ({"name": "Mug"}, "built-in asset mug"),
        ({"aliases": ["fine", "SD card"]}, "built-in asset memory_card"),
        ({"name": "dwarf"}, "your asset gnome"),
        ({"name": "gnome"}, "--overwrite"),
        ({"name": "photos", "overwrite": True}, "is not an asset"),
        ({"properties": "sharpe"}, "Did you mean 'sharp'"),
        ({"contents": "juise"}, "Did you mean 'juice'"),
        ({"up": "x"}, "no axis 'x'"),
        ({"scale": 1, "height_m": 1}, "Give one"),
        ({"scale": 0}, "above 0"),
        ({"mass_kg": float("nan")}, "above 0"),
    ],
)
def test_bad_arguments_are_refused_and_change_nothing(add, folder, options, cause):
    files = {write(folder / "gnome" / "asset.yaml", DESCRIPTION), write(folder / "photos" / "a.txt", "")}
    with pytest.raises(ConfigError, match=cause):
        add("", **options)
    assert {*folder.glob("*/*")} == files


def test_a_missing_extra_gives_the_install_command(add, monkeypatch):
    monkeypatch.setitem(sys.modules, "obj2mjcf", None)
    with pytest.raises(ConfigError, match=r'pip install.* "robotrial\[assets\]"'):
        add("")
