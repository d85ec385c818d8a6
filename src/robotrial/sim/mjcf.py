"""A part of a scene as MJCF: a room, a robot or an object."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import mujoco

VISUAL_GROUP, COLLISION_GROUP, SITE_GROUP = 2, 3, 4
"""MuJoCo draws groups 0 to 2."""
UNFELT = {"contype": "0", "conaffinity": "0", "mass": "0", "group": str(VISUAL_GROUP)}
"""The attributes of a visual geom."""


@dataclass(frozen=True)
class Mjcf:
    """A whole `<mujoco>` document, and the mesh and texture files that it names.

    It sets no `<option>`: the scene does. Name each file with `file_name`.
    """

    xml: str
    files: Mapping[str, bytes] = field(default_factory=dict)

    def parse(self) -> "mujoco.MjSpec":
        import mujoco

        # MuJoCo 4 warns when a part with no files is attached to a scene that has some.
        return mujoco.MjSpec.from_string(self.xml, assets=dict(self.files) or {"nothing": b" "})


def file_name(content: bytes, suffix: str) -> str:
    """A name from the content. MuJoCo takes two files of one name for the same file, in any model."""
    return sha256(content).hexdigest()[:16] + suffix
