"""Putting an asset in the user's folder: whole or not at all, and never in another's place unasked."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import yaml
from PIL import Image

from robotrial.core.errors import ConfigError
from robotrial.core.files import storage_errors
from robotrial.sim.assets.catalogue import built_in_names, plain_name
from robotrial.sim.assets.imported import DESCRIPTION, MODEL, PREVIEW, Description, assets_in
from robotrial.sim.mjcf import Mjcf

MAX_NAME_LENGTH = 64


def checked_name(name: str) -> str:
    """As tasks and the folder will spell it."""
    if not re.fullmatch(rf"[^\W_]\w{{,{MAX_NAME_LENGTH - 1}}}", plain := plain_name(name)):
        raise ConfigError(
            f"{name!r} cannot name an asset. Use up to {MAX_NAME_LENGTH} letters, digits and `_`."
        )
    return plain


def check_free(home: Path, aliases: Sequence[str], overwrite: bool) -> None:
    """That the name, which is `home`'s, and the aliases would stand for nothing else."""
    others = [asset for asset in assets_in(home.parent).values() if asset.name != home.name]
    users = {plain_name(word): asset for asset in others for word in (asset.name, *asset.aliases)}
    for word in (home.name, *aliases):
        for owner, names in (("the built-in", built_in_names()), ("your", users)):
            if taken := names.get(plain_name(word)):
                raise ConfigError(
                    f"{word!r} already stands for {owner} asset {taken.name}. Choose another word."
                )
    with storage_errors(home):
        if home.exists() and not (home / DESCRIPTION).is_file():
            raise ConfigError(f"{home} exists, and is not an asset. Move it, or choose another name.")
        if home.exists() and not overwrite:
            raise ConfigError(f"{home} exists. Pass --overwrite to replace it, or choose another name.")


def register(home: Path, description: Description, mjcf: Mjcf, preview: Image.Image, overwrite: bool) -> None:
    text = yaml.safe_dump(asdict(description), allow_unicode=True, sort_keys=False, default_flow_style=None)
    with storage_errors(home):
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=home.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            for name, content in {**mjcf.files, MODEL: mjcf.xml.encode(), DESCRIPTION: text.encode()}.items():
                (new / name).write_bytes(content)
            preview.save(new / PREVIEW, compress_level=3)
            check_free(home, description.aliases, overwrite)  # Another import may have finished meanwhile.
            if home.exists():
                home.rename(old)
            try:
                new.rename(home)
            except BaseException:
                if old.exists():
                    old.rename(home)
                raise
