"""Reading an MJCF. MuJoCo compiles it, so includes, classes and folders mean what they do there."""

from collections import defaultdict
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

from robotrial.core.errors import ConfigError
from robotrial.core.files import read_limited
from robotrial.sim.assets.imported import MAX_FILE_BYTES
from robotrial.sim.assets.meshes import numbers
from robotrial.sim.assets.shapes import frame
from robotrial.sim.geom_extents import solid_geoms
from robotrial.sim.geometry import Pose
from robotrial.sim.importing.model import (
    MAX_GEOMS,
    MAX_TRIANGLES,
    ROOT,
    Geom,
    Inertia,
    Joint,
    Look,
    Mesh,
    Model,
    Primitive,
    combined,
)
from robotrial.sim.mjcf import VISUAL_GROUP

_KINDS = {
    int(getattr(mujoco.mjtGeom, f"mjGEOM_{kind.upper()}")): kind
    for kind in ("sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh")
}
_JOINTS = ("free", "ball", "slide", "hinge")
_MECHANISMS = {"nu": "actuators", "neq": "equality constraints", "ntendon": "tendons", "nflex": "flexes"}
_DEFAULT_DENSITY, _DEFAULT_RGBA = 1000, (0.5, 0.5, 0.5, 1)


def read_mjcf(file: Path) -> tuple[Model, bool]:
    """The object, and whether its mass comes from densities, and so grows with it.

    Where the file has a body, the floor, lights and all else in the world's body are left behind.
    """
    try:
        # From memory, since MuJoCo 4 chooses its reader by the suffix, in lower case.
        name = file.with_suffix(".xml")
        spec = mujoco.MjSpec.from_file(str(name), include={name.name: read_limited(file, MAX_FILE_BYTES)})
        states_mass = any(body.explicitinertial for body in spec.bodies) or any(
            g.mass > 0 for g in spec.geoms
        )
        states_density = any(geom.density not in (0, _DEFAULT_DENSITY) for geom in spec.geoms)
        model = spec.compile()
    except ConfigError:
        raise
    except (ValueError, mujoco.FatalError) as error:
        raise ConfigError(f"MuJoCo cannot compile {file}: {' '.join(str(error).split())}") from None
    reader = _Reader(file, model)
    return reader.read(states_mass or states_density), not states_mass


class _Reader:
    def __init__(self, file: Path, model: mujoco.MjModel) -> None:
        self._file, self._model, self._data = file, model, mujoco.MjData(model)
        self._pictures: dict[int, Image.Image] = {}
        mujoco.mj_kinematics(model, self._data)
        self._links = [ROOT]
        for body in map(model.body, range(1, model.nbody)):
            is_hinged = body.jntnum[0] and _JOINTS[model.jnt_type[body.jntadr[0]]] != "free"
            parent = body.parentid[0]
            self._links.append(f"link_{body.id}" if is_hinged and parent else self._links[parent])
        geoms = [geom for geom in range(model.ngeom) if model.geom_type[geom] in _KINDS]
        self._geoms = [geom for geom in geoms if model.geom_bodyid[geom]] or geoms
        self._bodies = range(1 if model.geom_bodyid[self._geoms].any() else 0, model.nbody)

    def read(self, with_mass: bool) -> Model:
        model = self._model
        self._check()
        collides, groups = solid_geoms(model), model.geom_group
        drawn = [geom for geom in self._geoms if groups[geom] <= VISUAL_GROUP and self._rgba(geom)[3] > 0]
        # A file that keeps a group for its looks hides the others, as robosuite's do.
        for_looks = {groups[geom] for geom in drawn if not collides[geom]}
        seen = [geom for geom in drawn if groups[geom] in for_looks or not for_looks] or self._geoms
        felt = [geom for geom in self._geoms if collides[geom]] or seen
        return Model(
            tuple((self._geom(geom), self._look(geom)) for geom in seen),
            tuple(map(self._geom, felt)),
            self._sites(),
            tuple(joint for index in range(model.njnt) if (joint := self._joint(index))),
            self._inertias() if with_mass else {},
        )

    def _check(self) -> None:
        model, file = self._model, self._file
        if not self._geoms:
            raise ConfigError(f"{file} is empty: it has no mesh or solid shape. Give it a geom.")
        if len(self._geoms) > MAX_GEOMS or model.nmeshface > MAX_TRIANGLES:
            raise ConfigError(
                f"{file} has {len(self._geoms)} geoms and {model.nmeshface:,} triangles, past the limit of "
                f"{MAX_GEOMS} and {MAX_TRIANGLES:,}. Simplify it."
            )
        if used := [noun for count, noun in _MECHANISMS.items() if getattr(model, count)]:
            raise ConfigError(f"{file} has {' and '.join(used)}, which an asset cannot have. Remove them.")
        roots = np.unique(model.body_rootid[model.geom_bodyid[self._geoms]])
        if len(roots) > 1 and model.body_jntnum[roots].any():
            names = ", ".join(model.body(root).name or "one with no name" for root in roots)
            raise ConfigError(f"{file} holds several objects: {names}. Give each a file of its own.")

    def _geom(self, geom: int) -> Geom:
        model, link = self._model, self._links[self._model.geom_bodyid[geom]]
        pose = Pose(self._data.geom_xpos[geom].copy(), self._data.geom_xmat[geom].reshape(3, 3).copy())
        if (kind := _KINDS[model.geom_type[geom]]) != "mesh":
            return Primitive(kind, model.geom_size[geom].copy(), pose, link)
        mesh = model.mesh(model.geom_dataid[geom])
        faces = slice(mesh.faceadr[0], mesh.faceadr[0] + mesh.facenum[0])
        has_uv = (first_uv := model.mesh_texcoordadr[mesh.id]) >= 0
        return Mesh(
            model.mesh_vert[mesh.vertadr[0] + model.mesh_face[faces]].astype(float),
            model.mesh_normal[model.mesh_normaladr[mesh.id] + model.mesh_facenormal[faces]],
            model.mesh_texcoord[first_uv + model.mesh_facetexcoord[faces]] if has_uv else None,
            link,
        ).moved(pose, 1)

    def _rgba(self, geom: int) -> np.ndarray:
        own, material = self._model.geom_rgba[geom], self._model.geom_matid[geom]
        return own if material < 0 or (own != _DEFAULT_RGBA).any() else self._model.mat_rgba[material]

    def _look(self, geom: int) -> Look:
        model, attributes = self._model, {"rgba": numbers(self._rgba(geom))}
        if (material := model.geom_matid[geom]) < 0:
            return Look(attributes)
        for name in ("specular", "shininess", "emission", "texrepeat"):
            attributes[name] = numbers(getattr(model, f"mat_{name}")[material])
        attributes["texuniform"] = str(bool(model.mat_texuniform[material])).lower()
        if (texture := model.mat_texid[material, int(mujoco.mjtTextureRole.mjTEXROLE_RGB)]) < 0:
            return Look(attributes)
        if texture not in self._pictures:
            shape = model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture]
            pixels = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
            self._pictures[texture] = Image.fromarray(pixels[..., [0, 1, 2] if shape[2] > 2 else [0, 0, 0]])
        is_cube = model.tex_type[texture] != int(mujoco.mjtTexture.mjTEXTURE_2D)
        return Look(attributes, self._pictures[texture], is_cube)

    def _sites(self) -> dict[str, Primitive]:
        return {
            site.name: Primitive(
                _KINDS[site.type[0]],
                site.size.copy(),
                Pose(
                    self._data.site_xpos[site.id].copy(), self._data.site_xmat[site.id].reshape(3, 3).copy()
                ),
                self._links[site.bodyid[0]],
            )
            for site in map(self._model.site, range(self._model.nsite))
            if site.name and site.bodyid[0] in self._bodies
        }

    def _joint(self, index: int) -> Joint | None:
        """None for one between the object and the world."""
        model, joint = self._model, self._model.joint(index)
        body, dof = model.jnt_bodyid[index], model.jnt_dofadr[index]
        if (link := self._links[body]) == ROOT:
            return None
        kind, rest = _JOINTS[model.jnt_type[index]], model.qpos0[model.jnt_qposadr[index]]
        settings = {
            name: getattr(model, f"dof_{name}")[dof] for name in ("damping", "frictionloss", "armature")
        }
        settings["stiffness"] = model.jnt_stiffness[index]
        settings["springref"] = model.qpos_spring[model.jnt_qposadr[index]] - rest
        limits = (
            model.jnt_range[index] - (0 if kind == "ball" else rest) if model.jnt_limited[index] else None
        )
        pose = Pose(self._data.xanchor[index].copy(), frame(self._data.xaxis[index]))
        parent = self._links[model.body_parentid[body]]
        return Joint(joint.name or f"joint_{index}", kind, link, parent, pose, limits, settings)

    def _inertias(self) -> dict[str, Inertia]:
        members = defaultdict(list)
        for body in np.flatnonzero(self._model.body_mass):
            mass_kg, axes = self._model.body_mass[body], self._data.ximat[body].reshape(3, 3)
            tensor_m2 = axes * self._model.body_inertia[body] / mass_kg @ axes.T
            members[self._links[body]].append(Inertia(mass_kg, self._data.xipos[body], tensor_m2))
        return {link: combined(inertias) for link, inertias in members.items()}
