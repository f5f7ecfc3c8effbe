"""A cell's prims into one model. Each distinct shape is meshed once, and then placed for all prims at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, cross, ranges, starts_of, unit
from farshore.formats.errors import FormatError
from farshore.formats.objects.llmesh import MOST_FACES as MOST_MESH_FACES
from farshore.formats.objects.llmesh import read_mesh
from farshore.formats.objects.object_warnings import ObjectWarning
from farshore.formats.objects.textures import decode_texture
from farshore.geometry import prim_shapes, sculpts
from farshore.geometry.materials import MOST_FACES, Material
from farshore.geometry.meshes import FaceMesh, PrimMesh, triangle_count
from farshore.geometry.model import GRADES, Model
from farshore.geometry.plants import plant_meshes
from farshore.geometry.prim_measures import materials_of, prim_sizes, rotation_matrices
from farshore.geometry.prims import CIRCLE, HALF_ROUND, Prim, PrimShape, Sculpt
from farshore.lod.grades import GONE, choose_grades

MOST_TRIANGLES = 3_000_000  # of a cell, at the finest grades; its 200,000 prims are 2.4 million as boxes
_CHUNK = 4096  # runs that are placed at a time
_SPHERE = PrimShape(HALF_ROUND, CIRCLE)

Fetch = Callable[[str], bytes | None]  # the content of a grid's UUID


class _Meshed(NamedTuple):
    pieces: list[tuple[int, int, int]]  # a surface's number, its face, and its grades as bits
    triangles: list[int]  # at each grade
    fate: str  # what could not be kept of it, and why; or nothing


class BuiltModel(NamedTuple):
    model: Model
    reductions: tuple[ObjectWarning, ...]


def build_model(prims: Sequence[Prim], textures: Sequence[str], fetch: Fetch) -> BuiltModel:
    """Mesh the prims, within MOST_TRIANGLES. textures: the UUID in each slot."""
    surfaces: list[FaceMesh] = []
    meshed: dict[Hashable, _Meshed] = {}
    for prim in prims:
        if _key(prim) not in meshed:
            meshed[_key(prim)] = _pieces(*_solids(prim, fetch), surfaces)
    shapes = [meshed[_key(prim)] for prim in prims]
    scales = prim_sizes(prims)
    table = np.array([shape.triangles for shape in shapes], np.int64).reshape(-1, GRADES)
    finest = _finest_grades(table, np.linalg.norm(scales, axis=1)).tolist()
    numbers: dict[Material, int] = {}
    runs = [
        (number, piece, face, _from_grade(grades, first), numbers.setdefault(materials[face], len(numbers)))
        for number, (shape, materials, first) in enumerate(zip(shapes, map(materials_of, prims), finest, strict=True))
        for piece, face, grades in shape.pieces
        if grades >> first and not materials[face].invisible
    ]
    model = _placed(prims, scales, surfaces, np.array(runs, np.int32).reshape(-1, 5), list(numbers), textures)
    return BuiltModel(model, _reductions(prims, shapes, finest))


def _finest_grades(table: Ints, sizes: Floats) -> Ints:
    """Choose the finest grade of each prim that the budget allows, or GONE. table: (prims, GRADES) triangles.

    No prim goes while any could still be made coarser. In both steps the smallest give way first.
    """
    if table[:, 0].sum() <= MOST_TRIANGLES:
        return np.zeros(len(table), int)
    coarsest = table[:, -1]
    largest_first = np.argsort(-sizes, kind="stable")
    kept = largest_first[np.cumsum(coarsest[largest_first]) <= MOST_TRIANGLES]
    extra = np.column_stack([table[kept] - coarsest[kept, None], np.zeros(len(kept), int)])
    grades = np.full(len(table), GONE)
    # As if each were seen from a millimetre away, so that only the budget takes anything from a prim.
    chosen = choose_grades(extra, sizes[kept] * 1000, MOST_TRIANGLES - coarsest[kept].sum())
    grades[kept] = np.minimum(chosen, GRADES - 1)
    return grades


def _reductions(prims: Sequence[Prim], shapes: Sequence[_Meshed], finest: Sequence[int]) -> tuple[ObjectWarning, ...]:
    budget = f"because its cell has more than the limit of {MOST_TRIANGLES:,} triangles"
    by_fate = defaultdict(list)
    for prim, shape, grade in zip(prims, shapes, finest, strict=True):
        if shape.fate:
            by_fate[shape.fate].append(prim)
        if grade == GONE:
            by_fate[f"is left out, {budget}"].append(prim)
        elif shape.triangles[grade] < shape.triangles[0]:
            by_fate[f"is drawn coarser, {budget}"].append(prim)
    return tuple(ObjectWarning.of(fate, sharing) for fate, sharing in by_fate.items())


def _key(prim: Prim) -> Hashable:
    return prim.plant, prim.sculpt, prim.shape


def _from_grade(grades: int, first: int) -> int:
    """The prim's finest grade that is kept also serves for those that were not."""
    return grades >> first << first | ((1 << first) - 1 if grades >> first & 1 else 0)


def _solids(prim: Prim, fetch: Fetch) -> tuple[list[PrimMesh], str]:
    """Return the prim's shape at each grade, and its fate if it could not be kept whole."""
    if prim.plant is not None:
        return plant_meshes(prim.plant), ""
    if prim.sculpt is None:
        return prim_shapes.grades_of(prim.shape), ""
    stand_in = prim_shapes.grades_of(PrimShape() if prim.sculpt.is_mesh else _SPHERE)
    if not (content := fetch(prim.sculpt.asset)):
        return stand_in, ""  # the import has told of it
    try:
        solids = _sculpt_solids(prim.sculpt, content)
    except FormatError as error:
        return stand_in, f"has a stand-in for the asset {prim.sculpt.asset}: {str(error).removesuffix('.')}"
    if max(map(len, solids)) > MOST_MESH_FACES:
        fate = f"has a mesh with more than the limit of {MOST_MESH_FACES} faces, and the others are left out"
        return [solid[:MOST_MESH_FACES] for solid in solids], fate
    return solids, ""


def _sculpt_solids(entry: Sculpt, content: bytes) -> list[PrimMesh]:
    if entry.is_mesh:
        return read_mesh(content, entry.type)
    picture = np.asarray(decode_texture(content, 1024))[::-1]
    return [sculpts.sculpted(picture, entry.type, side) for side in sculpts.SIDES]


def _pieces(solids: list[PrimMesh], fate: str, surfaces: list[FaceMesh]) -> _Meshed:
    """A face that several grades share is kept once."""
    pieces: list[tuple[int, int, int]] = []
    for face in range(min(max(map(len, solids)), MOST_FACES)):
        before = None
        for grade, solid in enumerate(solids):
            part = solid[face] if face < len(solid) else None
            if part is None or not len(part.triangles):
                before = None
            elif part is before:
                pieces[-1] = (*pieces[-1][:2], pieces[-1][2] | 1 << grade)
            else:
                pieces.append((len(surfaces), face, 1 << grade))
                surfaces.append(before := part)
    assert len(solids) == GRADES
    return _Meshed(pieces, list(map(triangle_count, solids)), fate)


def _placed(
    prims: Sequence[Prim],
    scales: Floats,
    surfaces: list[FaceMesh],
    runs: Ints,
    materials: list[Material],
    uuids: Sequence[str],
) -> Model:
    prim, piece, face, grades, material = runs.T
    sizes = np.array([(len(s.vertices), len(s.triangles)) for s in surfaces], np.int32).reshape(-1, 2)
    vertex_starts, triangle_starts = (starts_of(counts)[piece] for counts in sizes.T)
    vertex_counts, triangle_counts = sizes[piece].T
    library = np.concatenate([np.empty((0, 8), np.float32), *(s.vertices for s in surfaces)])
    origins = np.array([p.position for p in prims], np.float32).reshape(-1, 3)
    turns = rotation_matrices(np.array([p.rotation for p in prims]))
    mappings = np.array([_mapping(p) for p in materials], np.float32).reshape(-1, 7)
    parts: list[tuple[Floats, Ints, Floats]] = [
        (np.empty((0, 3), np.float32), np.empty((0, 3), np.int8), np.empty((0, 2), np.float32))
    ]
    for start in range(0, len(runs), _CHUNK):
        counts = vertex_counts[start : start + _CHUNK]
        vertices = library[ranges(vertex_starts[start : start + _CHUNK], counts)]
        owner, painted = (np.repeat(column[start : start + _CHUNK], counts) for column in (prim, material))
        parts.append(_transformed(vertices, scales[owner], turns[owner], origins[owner], mappings[painted]))
    positions, normals, uvs = (np.concatenate(column) for column in zip(*parts, strict=True))
    triangles = np.concatenate([np.empty((0, 3), np.int32), *(s.triangles for s in surfaces)], dtype=np.int32)
    triangles = triangles[ranges(triangle_starts, triangle_counts)]
    triangles += np.repeat(starts_of(vertex_counts), triangle_counts)[:, None]
    slot_of = {uuid: slot for slot, uuid in enumerate(uuids)}
    slots = np.array([slot_of[p.texture] for p in materials], np.int32)[material]
    colours = np.array([(*p.tint, 255 * min(p.fullbright + 3 * p.glow, 1)) for p in materials], np.uint8).reshape(-1, 5)
    lights = [(*p.position, *p.light.colour, p.light.radius) for p in prims if p.light]
    solid = [p.plant is None and not p.phantom for p in prims]
    upright = np.array([p.plant is not None for p in prims])[:, None] * turns[:, :, 2] * scales / 2
    return Model(
        *(positions, normals, uvs, triangles, vertex_counts, triangle_counts, prim),
        *(face, grades, slots, colours[material]),
        spheres=np.column_stack([origins + upright, np.linalg.norm(scales, axis=1) / 2, solid]).astype(np.float32),
        repeats=_usual_repeats(positions, uvs, starts_of(vertex_counts), slots, len(uuids)),
        lights=np.array(lights, np.float32).reshape(-1, 7),
    )


def _mapping(material: Material) -> tuple[float, ...]:
    """The rows of the matrix that turns and repeats a texture, its offset, and whether it is planar."""
    (u, v), cos, sin = material.repeats, np.cos(material.rotation), np.sin(material.rotation)
    return cos * u, sin * u, -sin * v, cos * v, *material.offset, material.planar


def _transformed(
    vertices: Floats, scales: Floats, turns: Floats, origins: Floats, mappings: Floats
) -> tuple[Floats, Ints, Floats]:
    local, centred = vertices[:, :3] * scales, vertices[:, 6:] - 0.5
    planar = np.flatnonzero(mappings[:, 6])
    centred[planar] = _planar(local[planar], unit(vertices[planar, 3:6]))
    uvs = mappings[:, 0:4:2] * centred[:, :1] + mappings[:, 1:4:2] * centred[:, 1:] + mappings[:, 4:6] + 0.5
    normals = np.einsum("nij,nj->ni", turns, unit(unit(vertices[:, 3:6]) / scales))
    return np.einsum("nij,nj->ni", turns, local) + origins, np.rint(normals * 127).astype(np.int8), uvs


def _planar(points: Floats, normals: Floats) -> Floats:
    """Two repeats a metre, along the prim's x or y and across that."""
    x, y, _ = normals.T
    sideways = np.abs(x) >= 0.5
    along = np.column_stack([np.where(y > 0, -1, 1) * ~sideways, np.sign(x) * sideways, 0 * x])
    uvs: Floats = 2 * np.column_stack([(along * points).sum(axis=1), (cross(normals, along) * points).sum(axis=1)])
    return uvs


def _usual_repeats(positions: Floats, uvs: Floats, starts: Ints, slots: Ints, count: int) -> Floats:
    """Large faces count for more."""
    metres, repeats = (
        np.linalg.norm(np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts), axis=1)
        for values in (positions, uvs)
    )
    spans = np.minimum(metres / (repeats + 1e-6), 64)
    return (np.bincount(slots, spans * metres, count) / (np.bincount(slots, metres, count) + 1e-9)).astype(np.float32)
