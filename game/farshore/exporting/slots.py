"""Choosing a grade of a miniature for each *slot* of a grid's mesh: High, Medium, Low and Lowest."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from farshore.exporting.grades import LOW_TRIANGLES, MEDIUM_TRIANGLES, budget_grades, grades_of, has_structures
from farshore.exporting.land_impact import estimate_land_impact
from farshore.exporting.miniatures import Miniature
from farshore.exporting.targets.interface import MAX_PRIM_SIZE, ExportOptions
from farshore.formats.objects.llmesh import packed_size
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, join_meshes, triangle_count
from farshore.world.store import Store

_MIN_PRIM_SIZE = 0.01  # metres, as on a grid
_SPECK_SIZE = 0.002  # of the unit cube, which is 3 cm on a miniature of the usual size

_Choice = list[int]  # the number of a grade for each slot


class FilledSlots(NamedTuple):
    """A miniature's mesh as a grid takes it."""

    meshes: list[PrimMesh]  # High, Medium, Low and Lowest. Each has every face, and fills the unit cube.
    land_impact: float


def prim_size(miniature: Miniature, longer_side: float) -> tuple[float, float, float]:
    """Return the width, depth and height of a miniature's prim, in metres and within a grid's limits."""
    scale = longer_side / max(miniature.size)

    def scaled(metres: float) -> float:
        return min(max(metres * scale, _MIN_PRIM_SIZE), MAX_PRIM_SIZE)

    width, depth = miniature.size
    return scaled(width), scaled(depth), scaled(miniature.span.height)


def fill_slots(store: Store, miniature: Miniature, options: ExportOptions) -> FilledSlots:
    """Choose a grade for each slot. Under a budget of land impact, take coarser ones until they fit or none is left."""
    grades = grades_of(store, miniature)
    choice = _usual_choice(miniature, grades)
    size = prim_size(miniature, options.size)

    @cache
    def uploadable(grade: int) -> PrimMesh:
        return _with_specks(grades[grade])

    @cache
    def packed_bytes(grade: int) -> int:
        return packed_size(uploadable(grade))

    def impact_of(choice: _Choice) -> float:
        return estimate_land_impact([packed_bytes(grade) for grade in choice], size)

    if options.land_impact:
        coarsest = triangle_count(grades[-1])
        grades += [mesh for mesh in budget_grades(store, miniature) if triangle_count(mesh) < coarsest]
        choice = _within_budget(choice, len(grades) - 1, impact_of, options.land_impact)
    return FilledSlots([uploadable(grade) for grade in choice], impact_of(choice))


def _usual_choice(miniature: Miniature, grades: Sequence[PrimMesh]) -> _Choice:
    last = len(grades) - 1
    if has_structures(miniature):
        return [0, 1, 2, last]

    def finest_within(triangles: int) -> int:
        return next((grade for grade, mesh in enumerate(grades) if triangle_count(mesh) <= triangles), last)

    return [0, finest_within(MEDIUM_TRIANGLES), finest_within(LOW_TRIANGLES), last]


def _within_budget(choice: _Choice, last_grade: int, impact_of: Callable[[_Choice], float], budget: float) -> _Choice:
    """Coarsen whichever of High, Medium and Low saves the most, again and again. End on the least step that fits."""
    while impact_of(choice) > budget and choice[0] < last_grade:
        trials = [_coarsened(choice, slot) for slot in range(len(choice) - 1)]
        trials = [trial for trial in trials if max(trial) <= last_grade]
        fitting = [trial for trial in trials if impact_of(trial) <= budget]
        choice = max(fitting, key=impact_of) if fitting else min(trials, key=impact_of)
    return choice


def _coarsened(choice: _Choice, slot: int) -> _Choice:
    """Give one slot the next grade, and also any lower slot that would be left finer than that."""
    next_grade = choice[slot] + 1
    return choice[:slot] + [max(grade, next_grade) for grade in choice[slot:]]


def _with_specks(mesh: PrimMesh) -> PrimMesh:
    """Add a tiny triangle in two opposite corners of the cube, and to each empty face.

    The uploader stretches every slot to the same box, and it refuses an empty face.
    """
    first, *others = mesh
    pinned = join_meshes([face for face in (first, _speck(-1), _speck(1)) if face])
    return [pinned, *(face or _speck(-1) for face in others)]


def _speck(corner: int) -> FaceMesh:
    """Return a level triangle in the unit cube's lower south-west corner (-1) or upper north-east corner (1)."""
    positions = corner * (0.5 - _SPECK_SIZE * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]]))
    uv = np.full(2, 0.5 + corner / 2)
    return face_mesh(positions, np.array([0.0, 0, 1]), uv, np.array([[0, 1, 2]]))
