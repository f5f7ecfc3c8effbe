"""An item's geometry for the uploader's four slots, within a budget of land impact."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.exporting.miniatures import ImpostorRow, Miniature, structure_paints
from farshore.formats.objects.llmesh import packed_size
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, join_meshes, triangle_count, vertex_normals
from farshore.geometry.model_editing import only_runs
from farshore.geometry.reduction import FaceReducer
from farshore.terrain.cell_models import cropped_to_cell
from farshore.terrain.walls import is_wall, only_walls
from farshore.world.cells import CELL
from farshore.world.ground_mesh import GroundMesh, unpack_grades
from farshore.world.models import in_metres, unpack_model
from farshore.world.records import Level
from farshore.world.store import Store

MOST_SIZE = 63.9  # metres of a prim in Second Life
_MEDIUM_GROUND, _LOW = 2_000, 500  # triangles
_SPECK = 0.002  # of the unit cube


class ExportOptions(NamedTuple):
    size: float = 16.0  # metres of a miniature's longer side
    land_impact: float | None = None
    batch: int = 50


def prim_size(item: Miniature, size: float) -> tuple[float, float, float]:
    """size: of its longer side."""
    (width, depth), scale = item.size, size / max(item.size)
    east, north, up = (min(max(side * scale, 0.01), MOST_SIZE) for side in (width, depth, item.span[1]))
    return east, north, up


def slots_of(store: Store, item: Miniature, options: ExportOptions) -> tuple[list[PrimMesh], float]:
    """High, Medium, Low and Lowest, in the unit cube, each with every face and the same bounds; and their impact."""
    ladder, budget = _ladder(store, item), options.land_impact
    counts = list(map(triangle_count, ladder))
    built = Level.MEDIUM in item.rows and item.rows[Level.MEDIUM].viewer_data.structures is not None

    def first_within(triangles: int) -> int:
        return next((step for step, count in enumerate(counts) if count <= triangles), len(ladder) - 1)

    steps = (
        [0, 1, 2, len(ladder) - 1] if built else [0, first_within(_MEDIUM_GROUND), first_within(_LOW), len(ladder) - 1]
    )
    pinned, prim = cache(lambda step: _pinned(ladder[step])), prim_size(item, options.size)
    weighed = cache(lambda step: packed_size(pinned(step)))

    def impact(choice: Sequence[int]) -> float:
        return _impact(list(map(weighed, choice)), prim)

    tile = item.rows[Level.TILE]
    if budget and tile.viewer_data.sloped:
        sloped = (_with_ground(item, tile, mesh, 0) for mesh in unpack_grades(store.get(tile.viewer_data.sloped)))
        ladder += [solid for solid in sloped if triangle_count(solid) < counts[-1]]
    while budget and impact(steps) > budget and steps[0] < len(ladder) - 1:
        # One slot steps down, and takes along any below it that would be left finer.
        trials = [[max(own, steps[slot] + 1) if n >= slot else own for n, own in enumerate(steps)] for slot in range(3)]
        steps = min((trial for trial in trials if trial[-1] < len(ladder)), key=impact)
    return list(map(pinned, steps)), impact(steps)


def finest(store: Store, item: Miniature) -> PrimMesh:
    return _ladder(store, item)[0]


def _impact(packed: Sequence[int], size: Sequence[float]) -> float:
    """Its download weight, as the viewer reckons it from each slot's bytes. It is the largest of the three."""
    radius, whole = math.hypot(*size) / 2, 102_944.0
    discs = [min(math.pi * min(radius / ratio, 512) ** 2, whole) for ratio in (0.24, 0.06, 0.03)]
    weights = np.maximum(np.diff([0, *discs, whole]), 1)
    return max(0.06 * float(weights @ np.maximum(np.subtract(packed, 384), 16) / 16 / weights.sum()), 0.5)


def _ladder(store: Store, item: Miniature) -> list[PrimMesh]:
    """Versions of it, finest first."""
    tile, medium, high = (item.rows.get(level) for level in (Level.TILE, Level.MEDIUM, Level.HIGH))
    assert tile is not None
    own_ground = medium if medium and not medium.viewer_data.structures else tile
    from_above = [_with_ground(item, own_ground, mesh, 0) for mesh in unpack_grades(store.get(own_ground.mesh))]
    if not (medium and medium.viewer_data.structures):
        return from_above
    grades, face = unpack_grades(store.get(medium.mesh)), item.materials.index(item.ground)

    def standing(row: ImpostorRow, ground_triangles: int, triangles: int | None = None) -> PrimMesh:
        mesh = next((mesh for mesh in grades if len(mesh.triangles) <= ground_triangles), grades[-1])
        if row.viewer_data.structures and row.viewer_data.structures.owns_ground:
            mesh = only_walls(mesh)
        return _with_structures(store, item, row, _with_ground(item, medium, mesh, face), triangles)

    ladder = [
        standing(high or medium, _MEDIUM_GROUND),
        standing(medium, _MEDIUM_GROUND),
        standing(medium, _LOW // 2, _LOW),
    ]
    return ladder + [solid for solid in from_above if triangle_count(solid) < triangle_count(ladder[-1])]


def _in_cube(item: Miniature, shares: Floats, heights: Floats) -> Floats:
    base, height = item.span
    positions: Floats = np.column_stack([shares, (heights - base) / height]).clip(0, 1) - 0.5
    return positions


def _with_ground(item: Miniature, row: ImpostorRow, mesh: GroundMesh, face: int) -> PrimMesh:
    shares = mesh.vertices + 0.5
    positions = _in_cube(item, shares[:, :2], row.low + shares[:, 2] * (row.high - row.low))
    solid: PrimMesh = [None] * len(item.materials)
    triangles = mesh.triangles.astype(np.int32)
    normals = vertex_normals(positions, triangles)
    # A wall takes the colour of the ground above it, from a texel behind its top.
    on_wall = np.unique(triangles[is_wall(mesh)])
    places = mesh.vertices[:, :2].copy()
    places[on_wall] -= np.sign(normals[on_wall, :2]) / CELL
    uvs = 0.5 + places * (1 - 2 / CELL)  # a grid repeats textures, so the far edge would bleed in
    solid[face] = face_mesh(positions, normals, uvs, triangles) if len(triangles) else None
    return solid


def _with_structures(
    store: Store, item: Miniature, row: ImpostorRow, ground: PrimMesh, triangles: int | None
) -> PrimMesh:
    if (own := row.viewer_data.structures) is None:
        return ground
    model = in_metres(unpack_model(store.get(own.model)), own.low, own.high)
    model = cropped_to_cell(only_runs(model, np.flatnonzero(model.run_texture)))
    if triangles and len(model.triangles) > triangles:
        versions = FaceReducer(model)
        model, _ = versions.reduced(versions.areas, triangles)
    solid: PrimMesh = list(ground)
    for slot, material in enumerate(structure_paints(row), 1):
        part, face = only_runs(model, np.flatnonzero(model.run_texture == slot)), item.materials.index(material)
        if len(part.triangles):
            positions = _in_cube(item, part.positions[:, :2] / CELL, part.positions[:, 2])
            new = face_mesh(positions, part.normals * np.array([CELL, CELL, item.span[1]]), part.uvs, part.triangles)
            solid[face] = join_meshes([old, new]) if (old := solid[face]) else new
    return solid


def _pinned(solid: PrimMesh) -> PrimMesh:
    """The uploader stretches each slot to the same box, and refuses an empty face. So specks sit in the corners."""
    first = join_meshes([face for face in (solid[0], _speck(-1), _speck(1)) if face])
    return [first, *(face or _speck(-1) for face in solid[1:])]


def _speck(side: int) -> FaceMesh:
    positions = side * (0.5 - _SPECK * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]]))
    return face_mesh(positions, np.array([0.0, 0, 1]), np.full(2, 0.5 + side / 2), np.array([[0, 1, 2]]))
