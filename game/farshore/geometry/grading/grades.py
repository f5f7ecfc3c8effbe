"""Judges the coarser grades that came with a mesh, and replaces those that will not do."""

from functools import cached_property

import numpy as np

from farshore.common.arrays import Floats
from farshore.geometry.grading.leaves import Leaves, leaf_triangles
from farshore.geometry.grading.solids import Solids
from farshore.geometry.grading.surface import area_vectors, prim_mesh_of, surface_of
from farshore.geometry.meshes import POSITION, PrimMesh, triangle_count

_SHARES = (1.0, 1 / 5, 1 / 20, 1 / 80)  # of the finest grade's triangles, that each grade aims for
_MAX_CUBE_SIDES = (0.0, 1 / 24, 1 / 8, 1 / 4)  # of the prim's diagonal, within which each grade may merge points
_MIN_TARGETS = (0, 200, 80, 32)  # triangles; to go below these would save too little for what is lost
_MAX_EXCESS = 3  # A maker's grade may have this many times the target, since it was made with more care than ours.
_MIN_AREA_SHARE = 0.55  # A grade with less of the finest one's area has holes. Its inverse bounds the area above.
_MIN_TRIANGLES_PER_FACE = 2  # Makers leave a single triangle in each face, to lower what a grid charges.
_MIN_SAVING = 0.8  # A grade with a larger share of the last one's triangles is not worth its memory.
_MIN_PROPORTION = 0.01  # of the diagonal; the proportions are divided by


def usable_grades(given: list[PrimMesh], size: Floats) -> list[PrimMesh]:
    """Return a mesh at each grade: the given one where it is sound and light, and otherwise one that is made here.

    `size` is the (3,) metres of a prim that has the mesh. Only its proportions matter.
    """
    proportions = (size / (np.linalg.norm(size) + 1e-9)).clip(_MIN_PROPORTION).astype(np.float32)
    finest = _FinestGrade(given[0], proportions)
    if not finest.triangles:
        return given
    grades = [given[0]]
    for grade in range(1, len(given)):
        target = max(finest.triangles * _SHARES[grade], _MIN_TARGETS[grade])
        is_sound = finest.resembles(given[grade])
        best = min(given[grade], grades[-1], key=triangle_count) if is_sound else grades[-1]
        if triangle_count(best) > target * (_MAX_EXCESS if is_sound else 1 / _MIN_SAVING):
            made = finest.reduced(target / finest.triangles, _MAX_CUBE_SIDES[grade])
            if 0 < triangle_count(made) < _MIN_SAVING * triangle_count(best):
                best = made
        grades.append(best)
    return grades


class _FinestGrade:
    """The mesh that the other grades are judged by and made from. It is taken apart only if one must be made."""

    def __init__(self, mesh: PrimMesh, proportions: Floats) -> None:
        self.triangles = triangle_count(mesh)
        self._mesh = mesh
        self._proportions = proportions
        self._area = self._area_of(mesh)

    def resembles(self, other: PrimMesh) -> bool:
        """Return whether another mesh has enough triangles and area to stand for this one."""
        if other is self._mesh:
            return True
        if triangle_count(other) < _MIN_TRIANGLES_PER_FACE * sum(face is not None for face in other):
            return False
        return _MIN_AREA_SHARE * self._area <= self._area_of(other) <= self._area / _MIN_AREA_SHARE

    def reduced(self, share: float, max_cube_side: float) -> PrimMesh:
        """Return the mesh with about this share of its triangles. Ask for the finest first."""
        all_leaves, solids = self._reducers
        pieces = [leaves.thinned(share) for leaves in all_leaves]
        if solids:
            pieces.append(solids.reduced(share, max_cube_side))
        return prim_mesh_of(pieces, len(self._mesh))

    @cached_property
    def _reducers(self) -> tuple[list[Leaves], Solids | None]:
        surface = surface_of(self._mesh, self._proportions)
        is_leaf = leaf_triangles(surface)
        leaves = [Leaves(surface, is_leaf & (surface.faces == face)) for face in np.unique(surface.faces[is_leaf])]
        return leaves, None if is_leaf.all() else Solids(surface, ~is_leaf)

    def _area_of(self, mesh: PrimMesh) -> float:
        faces = [area_vectors(face.vertices[:, POSITION] * self._proportions, face.triangles) for face in mesh if face]
        return sum(float(np.linalg.norm(vectors, axis=1).sum()) for vectors in faces)
