"""Textured meshes, as the writers of COLLADA and glTF take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, unit
from farshore.geometry.material_assets import AlphaMode
from farshore.geometry.meshes import FaceMesh

_MIN_UNIT_LENGTH = 0.999  # A normal that is shorter after scaling had no length to begin with.


class SceneTexture(NamedTuple):
    """A texture's file."""

    file_name: str  # It ends in .png if the texture has alpha, and else in .jpg.
    content: bytes

    @property
    def has_alpha(self) -> bool:
        """Whether it is a PNG."""
        return self.file_name.endswith(".png")


class SceneMaterial(NamedTuple):
    """How one face looks."""

    name: str  # The uploader numbers faces in the order of these names.
    colour: SceneTexture | None
    emissive: SceneTexture | None = None
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # RGBA
    alpha_mode: AlphaMode = AlphaMode.NONE
    cutoff: float = 0.5  # the least alpha that a mask keeps
    # Only glTF has these.
    normal_map: SceneTexture | None = None  # for a level face: east, north and up
    roughness: float = 1.0
    roughness_map: SceneTexture | None = None  # a factor for that


class SceneObject(NamedTuple):
    """A named mesh, in metres with Z up."""

    name: str
    faces: Sequence[tuple[FaceMesh, SceneMaterial]]
    origin: tuple[float, float] | None = None  # metres east and north, in double precision; only glTF has it


def unit_normals(normals: Floats) -> Floats:
    """Return (n, 3) normals at length 1, as these formats require. One that has no length points up."""
    scaled = unit(normals)
    has_length = np.linalg.norm(scaled, axis=1, keepdims=True) > _MIN_UNIT_LENGTH
    return np.where(has_length, scaled, np.array([0, 0, 1], np.float32))
