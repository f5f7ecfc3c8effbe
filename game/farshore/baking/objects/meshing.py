"""A cell's prims as one model, within a budget of triangles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.baking.objects.assembly import Runs, assemble_model
from farshore.baking.objects.back_faces import with_back_faces
from farshore.baking.objects.shapes import MeshedShape, ShapeLibrary
from farshore.common.arrays import Floats, Ints
from farshore.formats.objects.object_warnings import ObjectWarning
from farshore.geometry.appearances import Appearance, AppearanceLibrary, Appearances, MaterialReader, TextureVariant
from farshore.geometry.model import GRADES, Model
from farshore.geometry.prim_measures import prim_sizes
from farshore.geometry.prims import Prim
from farshore.lod.grades import GONE, choose_grades

MAX_TRIANGLES = 3_000_000  # of a cell, at the finest grades; its 200,000 prims are 2.4 million as boxes
_CLOSE_UP = 1000  # Each prim's size is as seen from a millimetre away, so that only the budget coarsens it.


class BuiltModel(NamedTuple):
    """A model, and a warning for each way in which some of its prims could not be kept whole."""

    model: Model
    texture_slots: tuple[TextureVariant, ...]
    reductions: tuple[ObjectWarning, ...]


def build_model(
    prims: Sequence[Prim],
    library: ShapeLibrary,
    read_material: MaterialReader,
    texture_slots: tuple[TextureVariant, ...] | None = None,
) -> BuiltModel:
    """Mesh the prims, within MAX_TRIANGLES. A part of another model can be given that model's `texture_slots`."""
    appearance_library = AppearanceLibrary(read_material)
    appearances = [appearance_library.appearances_of(prim) for prim in prims]
    shapes = [library.shape_of(prim) for prim in prims]
    shapes = with_back_faces(prims, shapes, appearances, library.meshes)
    if texture_slots is None:
        texture_slots = _textures_shown(shapes, appearances)
    sizes = prim_sizes(prims)
    triangles = np.array([shape.triangles for shape in shapes], np.int64).reshape(-1, GRADES)
    finest_grades = _finest_grades(triangles, np.linalg.norm(sizes, axis=1)).tolist()
    runs, distinct_appearances = _list_runs(appearances, shapes, finest_grades)
    model = assemble_model(prims, sizes, runs, library.meshes, distinct_appearances, texture_slots)
    return BuiltModel(model, texture_slots, _reductions(prims, shapes, finest_grades))


def _textures_shown(shapes: Sequence[MeshedShape], appearances: Sequence[Appearances]) -> tuple[TextureVariant, ...]:
    """Return the textures on the faces that these prims have, in an order that does not depend on the prims'."""
    textures = set()
    for shape, by_face in zip(shapes, appearances, strict=True):
        for face in {shape_face.face for shape_face in shape.faces}:
            if appearance := by_face[face]:
                textures.add(appearance.texture)
    return tuple(sorted(textures))


def _finest_grades(triangles: Ints, diagonals: Floats) -> Ints:
    """Choose the finest grade of each prim that the budget allows, or GONE.

    `triangles` is (prims, GRADES) counts, and `diagonals` is (prims,) metres. No prim goes while any could still be
    made coarser. The smallest prims are the first to be made coarser, and the first to go.
    """
    if triangles[:, 0].sum() <= MAX_TRIANGLES:
        return np.zeros(len(triangles), int)
    coarsest = triangles[:, -1]
    largest_first = np.argsort(-diagonals, kind="stable")
    kept = largest_first[np.cumsum(coarsest[largest_first]) <= MAX_TRIANGLES]
    # The coarsest grades are paid for, so only what the finer ones add is shared out. The last column is for GONE.
    added = np.column_stack([triangles[kept] - coarsest[kept, None], np.zeros(len(kept), int)])
    chosen = choose_grades(added, diagonals[kept] * _CLOSE_UP, MAX_TRIANGLES - coarsest[kept].sum())
    grades = np.full(len(triangles), GONE)
    grades[kept] = np.minimum(chosen, GRADES - 1)
    return grades


def _list_runs(
    appearances: Sequence[Appearances], shapes: Sequence[MeshedShape], finest_grades: Sequence[int]
) -> tuple[Runs, list[Appearance]]:
    """Return a run for each visible face of each prim at the grades that it keeps, and the distinct appearances."""
    appearance_numbers: dict[Appearance, int] = {}
    rows = []  # These are plain tuples in the order of the fields of Runs, since a cell may have a million.
    for prim_number, (by_face, shape, finest) in enumerate(zip(appearances, shapes, finest_grades, strict=True)):
        for mesh_number, face, grades in shape.faces:
            kept_grades = _kept_grades(grades, finest)
            if kept_grades and (appearance := by_face[face]):
                appearance_number = appearance_numbers.setdefault(appearance, len(appearance_numbers))
                rows.append((prim_number, mesh_number, face, kept_grades, appearance_number))
    columns = np.array(rows, np.int32).reshape(-1, len(Runs._fields)).T
    return Runs(*columns), list(appearance_numbers)


def _kept_grades(grades: int, finest: int) -> int:
    """Return the bits of a face's grades once those before `finest` are dropped. That grade serves for them."""
    finer_bits = (1 << finest) - 1
    has_finest = grades & (1 << finest)
    return grades | finer_bits if has_finest else grades & ~finer_bits


def _reductions(
    prims: Sequence[Prim], shapes: Sequence[MeshedShape], finest_grades: Sequence[int]
) -> tuple[ObjectWarning, ...]:
    over_budget = f"because its cell has more than the limit of {MAX_TRIANGLES:,} triangles"
    prims_by_loss = defaultdict(list)
    for prim, shape, finest in zip(prims, shapes, finest_grades, strict=True):
        if shape.loss:
            prims_by_loss[shape.loss].append(prim)
        if finest == GONE:
            prims_by_loss[f"is left out, {over_budget}"].append(prim)
        elif shape.triangles[finest] < shape.triangles[0]:
            prims_by_loss[f"is drawn coarser, {over_budget}"].append(prim)
    return tuple(ObjectWarning.of(loss, affected) for loss, affected in prims_by_loss.items())
