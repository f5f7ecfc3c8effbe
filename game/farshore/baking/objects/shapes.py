"""The meshes of each distinct shape among a cell's prims, in the prim's unit cube."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.objects.llmesh import MAX_MESH_FACES, read_mesh
from farshore.formats.objects.textures import decode_texture
from farshore.geometry import prim_shapes, sculpts
from farshore.geometry.grading.grades import usable_grades
from farshore.geometry.materials import MAX_FACES
from farshore.geometry.meshes import FaceMesh, PrimMesh, triangle_count
from farshore.geometry.model import GRADES
from farshore.geometry.plants import plant_meshes
from farshore.geometry.prims import CIRCLE, HALF_ROUND, Prim, PrimShape, Sculpt

ShapeReader = Callable[[str], bytes | None]  # from the grid's UUID to a mesh or a sculpt map, or None if it is missing

_MAX_SCULPT_MAP_SIDE = 1024  # pixels; a sculpt takes only a few dozen samples a side from its map
_BOX = PrimShape()
_SPHERE = PrimShape(HALF_ROUND, CIRCLE)


class ShapeFace(NamedTuple):
    """One face of a shape, at the grades that have the same mesh for it."""

    mesh_number: int  # in ShapeLibrary.meshes
    face: int
    grades: int  # bit g is set for grade g


class MeshedShape(NamedTuple):
    """A shape at all its grades."""

    faces: list[ShapeFace]
    triangles: list[int]  # how many it has at each grade
    loss: str  # what could not be kept of it and why, to follow an object's name in a warning; or nothing


class ShapeLibrary:
    """The shapes of many prims. Each distinct one is meshed once."""

    def __init__(self, read_shape: ShapeReader) -> None:
        self.meshes: list[FaceMesh] = []
        self._read_shape = read_shape
        self._shapes: dict[Hashable, MeshedShape] = {}

    def shape_of(self, prim: Prim) -> MeshedShape:
        """Return a prim's shape, and mesh it if it is new."""
        key = prim.plant, prim.sculpt, prim.shape
        if key not in self._shapes:
            grades, loss = _mesh_grades(prim, self._read_shape)
            assert len(grades) == GRADES
            self._shapes[key] = MeshedShape(self._add_faces(grades), [triangle_count(mesh) for mesh in grades], loss)
        return self._shapes[key]

    def _add_faces(self, grades: list[PrimMesh]) -> list[ShapeFace]:
        """Add the mesh of each face at each grade. One that consecutive grades share is added once."""
        faces: list[ShapeFace] = []
        face_count = min(max(len(prim_mesh) for prim_mesh in grades), MAX_FACES)
        for face in range(face_count):
            finer_mesh = None
            for grade, prim_mesh in enumerate(grades):
                mesh = prim_mesh[face] if face < len(prim_mesh) else None
                if mesh is None or not len(mesh.triangles):
                    finer_mesh = None
                elif mesh is finer_mesh:
                    faces[-1] = faces[-1]._replace(grades=faces[-1].grades | 1 << grade)
                else:
                    faces.append(ShapeFace(len(self.meshes), face, grades=1 << grade))
                    self.meshes.append(mesh)
                    finer_mesh = mesh
        return faces


def _mesh_grades(prim: Prim, read_shape: ShapeReader) -> tuple[list[PrimMesh], str]:
    """Return a prim's mesh at each grade, and its `loss` as in MeshedShape."""
    if prim.plant is not None:
        return plant_meshes(prim.plant), ""
    if prim.sculpt is None:
        return prim_shapes.grades_of(prim.shape), ""
    stand_in = _BOX if prim.sculpt.is_mesh else _SPHERE
    content = read_shape(prim.sculpt.asset)
    if not content:
        return prim_shapes.grades_of(stand_in), ""  # The import has warned that it is missing.
    try:
        grades = _decode_grades(prim.sculpt, content)
    except FormatError as error:
        cause = str(error).removesuffix(".")
        return prim_shapes.grades_of(stand_in), f"has a stand-in for the asset {prim.sculpt.asset}: {cause}"
    loss = ""
    if any(len(prim_mesh) > MAX_MESH_FACES for prim_mesh in grades):
        loss = f"has a mesh with more than the limit of {MAX_MESH_FACES} faces, and the others are left out"
        grades = [prim_mesh[:MAX_MESH_FACES] for prim_mesh in grades]
    return usable_grades(grades, np.array(prim.scale)), loss


def _decode_grades(sculpt: Sculpt, content: bytes) -> list[PrimMesh]:
    if sculpt.is_mesh:
        return read_mesh(content, sculpt.type)
    sculpt_map = np.asarray(decode_texture(content, _MAX_SCULPT_MAP_SIDE))[::-1]
    return [sculpts.sculpted(sculpt_map, sculpt.type, side) for side in sculpts.SIDES]
