"""The grades of a miniature's mesh, from fine to coarse, put together from the impostors of its levels.

Each grade lies in the unit cube, from -0.5 to 0.5, and has one face for each of the miniature's materials. A face
that the grade does not use is None.
"""

import numpy as np

from farshore.common.arrays import Floats
from farshore.exporting.miniatures import Miniature, structure_materials
from farshore.geometry.meshes import PrimMesh, face_mesh, join_meshes, triangle_count, vertex_normals
from farshore.geometry.model_editing import only_runs
from farshore.geometry.reduction import FaceReducer
from farshore.terrain.cell_models import cropped_to_cell
from farshore.terrain.walls import is_wall, only_walls
from farshore.world.cells import CELL
from farshore.world.export_queries import StoredImpostor
from farshore.world.ground_mesh import GroundMesh, unpack_grades
from farshore.world.models import in_metres, unpack_model
from farshore.world.records import Level
from farshore.world.store import AssetId, Store

# What the uploader's Medium and Low slots may spend on ground. A quarter of the triangles is half the detail.
MEDIUM_TRIANGLES = 2_000
LOW_TRIANGLES = 500

_FACE_FROM_ABOVE = 0  # The first of a miniature's materials is its picture from above.


def has_structures(miniature: Miniature) -> bool:
    """Return whether anything stands on the miniature's ground as a mesh of its own."""
    medium = miniature.impostors.get(Level.MEDIUM)
    return medium is not None and medium.viewer_data.structures is not None


def grades_of(store: Store, miniature: Miniature) -> list[PrimMesh]:
    """Return a miniature's grades, finest first.

    With structures, the first three are its `high`, its `medium` and a reduced `medium`. The others are height
    fields under the picture from above.
    """
    tile = miniature.impostors[Level.TILE]
    if not has_structures(miniature):
        finest = miniature.impostors.get(Level.MEDIUM, tile)
        return _height_fields(store, miniature, finest, finest.mesh)
    grades = _grades_with_structures(store, miniature)
    coarsest = triangle_count(grades[-1])
    height_fields = _height_fields(store, miniature, tile, tile.mesh)
    return grades + [mesh for mesh in height_fields if triangle_count(mesh) < coarsest]


def sloped_grades(store: Store, miniature: Miniature) -> list[PrimMesh]:
    """Return cheaper grades with slopes in place of the walls between regions. Only a tile with walls has any."""
    tile = miniature.impostors[Level.TILE]
    sloped = tile.viewer_data.sloped
    return _height_fields(store, miniature, tile, sloped) if sloped else []


def _height_fields(store: Store, miniature: Miniature, impostor: StoredImpostor, asset: AssetId) -> list[PrimMesh]:
    grounds = unpack_grades(store.get(asset))
    return [_ground_mesh(miniature, impostor, ground, _FACE_FROM_ABOVE) for ground in grounds]


def _grades_with_structures(store: Store, miniature: Miniature) -> list[PrimMesh]:
    medium = miniature.impostors[Level.MEDIUM]
    high = miniature.impostors.get(Level.HIGH, medium)
    grounds = unpack_grades(store.get(medium.mesh))
    ground_face = miniature.materials.index(miniature.ground_material)

    def grade(impostor: StoredImpostor, ground_triangles: int, structure_triangles: int | None = None) -> PrimMesh:
        ground = next((ground for ground in grounds if len(ground.triangles) <= ground_triangles), grounds[-1])
        structures = impostor.viewer_data.structures
        if structures and structures.owns_ground:
            ground = only_walls(ground)
        mesh = _ground_mesh(miniature, medium, ground, ground_face)
        return _with_structures(store, miniature, impostor, mesh, structure_triangles)

    return [
        grade(high, ground_triangles=MEDIUM_TRIANGLES),
        grade(medium, ground_triangles=MEDIUM_TRIANGLES),
        grade(medium, ground_triangles=LOW_TRIANGLES // 2, structure_triangles=LOW_TRIANGLES),
    ]


def _ground_mesh(miniature: Miniature, impostor: StoredImpostor, ground: GroundMesh, face: int) -> PrimMesh:
    """Return a grade that has only this ground, on one face. The ground is stored between the impostor's heights."""
    mesh: PrimMesh = [None] * len(miniature.materials)
    if not len(ground.triangles):
        return mesh
    shares = ground.vertices + 0.5
    heights = impostor.low + shares[:, 2] * (impostor.high - impostor.low)
    positions = _in_unit_cube(miniature, shares[:, :2], heights)
    triangles = ground.triangles.astype(np.int32)
    normals = vertex_normals(positions, triangles)

    # A wall takes the colour of the ground above it, from one texel behind its top.
    on_wall = np.unique(triangles[is_wall(ground)])
    sampled_at = ground.vertices[:, :2].copy()
    sampled_at[on_wall] -= np.sign(normals[on_wall, :2]) / CELL
    # A grid repeats textures, so the uvs stay a texel inside each edge, or the far edge would bleed in.
    uvs = 0.5 + sampled_at * (1 - 2 / CELL)
    mesh[face] = face_mesh(positions, normals, uvs, triangles)
    return mesh


def _with_structures(
    store: Store, miniature: Miniature, impostor: StoredImpostor, ground: PrimMesh, max_triangles: int | None
) -> PrimMesh:
    """Return a grade with an impostor's structures added, each on the face of its material."""
    structures = impostor.viewer_data.structures
    if structures is None:
        return ground
    model = in_metres(unpack_model(store.get(structures.model)), structures.low, structures.high)
    model = only_runs(model, np.flatnonzero(model.run_texture))  # Texture 0 is for the ground.
    model = cropped_to_cell(model)
    if max_triangles and len(model.triangles) > max_triangles:
        reducer = FaceReducer(model)
        model, _ = reducer.reduced(reducer.areas, max_triangles)

    mesh: PrimMesh = list(ground)
    for texture, material in enumerate(structure_materials(impostor), 1):
        part = only_runs(model, np.flatnonzero(model.run_texture == texture))
        if not len(part.triangles):
            continue
        positions = _in_unit_cube(miniature, part.positions[:, :2] / CELL, part.positions[:, 2])
        normals = part.normals * np.array([CELL, CELL, miniature.span.height])
        added = face_mesh(positions, normals, part.uvs, part.triangles)
        face = miniature.materials.index(material)
        present = mesh[face]
        mesh[face] = join_meshes([present, added]) if present else added
    return mesh


def _in_unit_cube(miniature: Miniature, shares: Floats, heights: Floats) -> Floats:
    """Return (n, 3) positions from (n, 2) shares of the miniature's width and depth, and (n,) heights in metres."""
    span = miniature.span
    positions: Floats = np.column_stack([shares, (heights - span.base) / span.height]).clip(0, 1) - 0.5
    return positions
