"""The grades of a miniature's mesh, from fine to coarse, put together from the impostors of its levels.

Each grade lies in the unit cube, from -0.5 to 0.5, and has one face for each of the miniature's materials. A face
that the grade does not use is None.
"""

from collections import defaultdict

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.exporting.face_materials import MiniatureMaterial, ground_material, structure_materials
from farshore.exporting.miniatures import Miniature
from farshore.formats.objects.llmesh import MAX_FACE_TRIANGLES
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, triangle_count, vertex_normals
from farshore.geometry.model import Model
from farshore.geometry.model_editing import only_runs, triangle_areas, triangle_runs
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
    return any(impostor.viewer_data.structures for impostor in miniature.impostors.values())


def grades_of(store: Store, miniature: Miniature) -> list[PrimMesh]:
    """Return a miniature's grades, finest first.

    With structures, the first three have those of its `high`, its `medium` and its `tile`. A larger tile has only
    the last of these, and all three stand it on ever coarser ground. The others are height fields under the picture
    from above.
    """
    tile = miniature.impostors[Level.TILE]
    if not has_structures(miniature):
        finest = miniature.impostors.get(Level.MEDIUM, tile)
        return _height_fields(store, miniature, finest, finest.mesh)
    grades = _grades_with_structures(store, miniature)
    coarsest = triangle_count(grades[-1])
    height_fields = _height_fields(store, miniature, tile, tile.mesh)
    return grades + [mesh for mesh in height_fields if triangle_count(mesh) < coarsest]


def budget_grades(store: Store, miniature: Miniature) -> list[PrimMesh]:
    """Return the grades that only a budget of land impact calls for, finest first.

    A built-up region's are its bare ground. A tile's have slopes in place of the walls between its regions.
    """
    tile = miniature.impostors[Level.TILE]
    if tile.viewer_data.on_medium_ground:
        medium = miniature.impostors[Level.MEDIUM]
        return _height_fields(store, miniature, medium, medium.mesh)
    sloped = tile.viewer_data.sloped
    return _height_fields(store, miniature, tile, sloped) if sloped else []


def _height_fields(store: Store, miniature: Miniature, impostor: StoredImpostor, asset: AssetId) -> list[PrimMesh]:
    grounds = unpack_grades(miniature.unstored_meshes.get(asset) or store.get(asset))
    return [_ground_mesh(miniature, impostor, ground, _FACE_FROM_ABOVE) for ground in grounds]


def _grades_with_structures(store: Store, miniature: Miniature) -> list[PrimMesh]:
    tile = miniature.impostors[Level.TILE]
    medium = miniature.impostors.get(Level.MEDIUM, tile)
    high = miniature.impostors.get(Level.HIGH, medium)
    grounds = unpack_grades(store.get(medium.mesh))
    ground_face = miniature.materials.index(ground_material(medium))

    def grade(impostor: StoredImpostor, ground_triangles: int) -> PrimMesh:
        ground = next((ground for ground in grounds if len(ground.triangles) <= ground_triangles), grounds[-1])
        structures = impostor.viewer_data.structures
        if structures and structures.owns_ground:
            ground = only_walls(ground)
        mesh = _ground_mesh(miniature, medium, ground, ground_face)
        return _with_structures(store, miniature, impostor, mesh)

    # A larger tile's High slot is all that a far viewer has of many regions' hills, so it takes the finest of them.
    high_ground_triangles = MAX_FACE_TRIANGLES if miniature.lod else MEDIUM_TRIANGLES
    return [grade(high, high_ground_triangles), grade(medium, MEDIUM_TRIANGLES), grade(tile, LOW_TRIANGLES)]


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


def _with_structures(store: Store, miniature: Miniature, impostor: StoredImpostor, ground: PrimMesh) -> PrimMesh:
    """Return a grade with an impostor's structures added, on the faces of their materials."""
    structures = impostor.viewer_data.structures
    if structures is None:
        return ground
    # This makes a larger tile one cell wide too, which is all the same in the unit cube.
    model = in_metres(unpack_model(store.get(structures.model)), structures.low, structures.high)
    model = only_runs(model, np.flatnonzero(model.run_texture))  # Texture 0 is for the ground.
    model = cropped_to_cell(model)
    largest_first = np.argsort(-triangle_areas(model), kind="stable")
    textures = model.run_texture[triangle_runs(model)[largest_first]]

    mesh: PrimMesh = list(ground)
    for material, own_textures in _textures_by_material(miniature, impostor).items():
        waiting = largest_first[np.isin(textures, own_textures)]
        for face in (face for face, own in enumerate(miniature.materials) if own == material):
            # Should a material's faces not hold all its triangles, the smallest are left out.
            taken, waiting = np.split(waiting, [MAX_FACE_TRIANGLES])
            if len(taken):
                mesh[face] = _structure_face(miniature, model, np.sort(taken))
    return mesh


def _textures_by_material(miniature: Miniature, impostor: StoredImpostor) -> dict[MiniatureMaterial, list[int]]:
    """Return the numbers of the textures that each material shows. One with no face joins the impostor's other one."""
    materials = structure_materials(impostor)
    with_faces = [material for material in materials if material in miniature.materials]
    textures = defaultdict(list)
    for texture, material in enumerate(materials, 1):
        textures[material if material in with_faces else with_faces[0]].append(texture)
    return textures


def _structure_face(miniature: Miniature, model: Model, triangles: Ints) -> FaceMesh:
    """Return the triangles with these numbers as one face in the unit cube."""
    vertices, corners = np.unique(model.triangles[triangles], return_inverse=True)
    metres = model.positions[vertices]
    positions = _in_unit_cube(miniature, metres[:, :2] / CELL, metres[:, 2])
    normals = model.normals[vertices] * np.array([*miniature.size, miniature.span.height])
    return face_mesh(positions, normals, model.uvs[vertices], corners.reshape(-1, 3).astype(np.int32))


def _in_unit_cube(miniature: Miniature, shares: Floats, heights: Floats) -> Floats:
    """Return (n, 3) positions from (n, 2) shares of the miniature's width and depth, and (n,) heights in metres."""
    span = miniature.span
    positions: Floats = np.column_stack([shares, (heights - span.base) / span.height]).clip(0, 1) - 0.5
    return positions
