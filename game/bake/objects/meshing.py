"""A cell's prims into one model. Each distinct shape is meshed once, and then placed for all prims at a time."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from game.arrays import Floats, Ints, cross, ranges, starts_of, unit
from game.formats.errors import FormatError
from game.formats.objects import sculpt, sweep
from game.formats.objects.faces import MOST_FACES, Paint, read_paints
from game.formats.objects.llmesh import read_mesh
from game.formats.objects.prim import CIRCLE, HALF_ROUND, Prim, Sculpt, Shape
from game.formats.objects.surface import Solid, Surface, triangle_count
from game.formats.objects.textures import decode_texture
from game.terrain.grades import choose_grades
from game.terrain.plants import plant_paints, plant_size, plant_solids
from game.world.model import GRADES, Model

MOST_TRIANGLES = 2_000_000  # of a cell, with each prim at its finest grade
_CHUNK = 4096  # runs that are placed at a time
_SPHERE = Shape(HALF_ROUND, CIRCLE)

Fetch = Callable[[str], bytes | None]  # the content of a grid's UUID


class _Meshed(NamedTuple):
    pieces: list[tuple[int, int, int]]  # a surface's number, its face, and its grades as bits
    triangles: list[int]  # at each grade


def paints_of(prim: Prim) -> tuple[Paint, ...]:
    return read_paints(prim.faces) if prim.plant is None else plant_paints(prim.plant)


def build_model(prims: Sequence[Prim], textures: Sequence[str], fetch: Fetch) -> Model:
    """textures: the UUID in each slot."""
    surfaces: list[Surface] = []
    meshed: dict[Hashable, _Meshed] = {}
    for prim in prims:
        if _key(prim) not in meshed:
            meshed[_key(prim)] = _pieces(_solids(prim, fetch), surfaces)
    shapes = [meshed[_key(prim)] for prim in prims]
    scales = _scales(prims)
    table = np.array([[*shape.triangles, 0] for shape in shapes])
    # As if each were seen from a millimetre away, so that only the budget takes anything from a prim.
    finest = choose_grades(table, np.linalg.norm(scales, axis=1) * 1000, MOST_TRIANGLES).tolist()
    numbers: dict[Paint, int] = {}
    runs = [
        (number, piece, face, _from_grade(grades, first), numbers.setdefault(paints[face], len(numbers)))
        for number, (shape, paints, first) in enumerate(zip(shapes, map(paints_of, prims), finest, strict=True))
        for piece, face, grades in shape.pieces
        if grades >> first and not paints[face].invisible
    ]
    return _placed(prims, scales, surfaces, np.array(runs, np.int32).reshape(-1, 5), list(numbers), textures)


def extents(prims: Sequence[Prim]) -> Floats:
    """(n, 2, 2): the west and south, then east and north, of each prim and the light that it gives."""
    turns = _matrices(np.array([prim.rotation for prim in prims]))
    # A sheared or twisted prim, or a tree, reaches beyond its box.
    margin = np.array([0.5 if prim.shape == Shape() and prim.plant is None else 0.9 for prim in prims])
    half = np.einsum("nij,nj->ni", np.abs(turns[:, :2]), _scales(prims)) * margin[:, None]
    half = np.maximum(half, [[prim.light.radius if prim.light else 0] for prim in prims])
    middles = np.array([prim.position[:2] for prim in prims])
    return np.stack([middles - half, middles + half], axis=1)


def _scales(prims: Sequence[Prim]) -> Floats:
    scales = np.array([p.scale if p.plant is None else plant_size(p.plant, p.scale) for p in prims], np.float32)
    sizes: Floats = np.abs(scales).clip(1e-3)
    return sizes


def _key(prim: Prim) -> Hashable:
    return prim.plant, prim.sculpt, prim.shape


def _from_grade(grades: int, first: int) -> int:
    """The prim's finest grade that is kept also serves for those that were not."""
    return grades >> first << first | ((1 << first) - 1 if grades >> first & 1 else 0)


def _solids(prim: Prim, fetch: Fetch) -> list[Solid]:
    if prim.plant is not None:
        return plant_solids(prim.plant)
    shape = prim.shape
    if prim.sculpt:
        with suppress(FormatError):
            if content := fetch(prim.sculpt.asset):
                return _sculpt_solids(prim.sculpt, content)
        shape = Shape() if prim.sculpt.is_mesh else _SPHERE  # stand-ins
    return sweep.grades_of(shape)


def _sculpt_solids(entry: Sculpt, content: bytes) -> list[Solid]:
    if entry.is_mesh:
        return read_mesh(content, entry.type)
    picture = np.asarray(decode_texture(content, 1024))[::-1]
    return [sculpt.sculpted(picture, entry.type, side) for side in sculpt.SIDES]


def _pieces(solids: list[Solid], surfaces: list[Surface]) -> _Meshed:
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
    return _Meshed(pieces, list(map(triangle_count, solids)))


def _placed(
    prims: Sequence[Prim],
    scales: Floats,
    surfaces: list[Surface],
    runs: Ints,
    paints: list[Paint],
    uuids: Sequence[str],
) -> Model:
    prim, piece, face, grades, paint = runs.T
    sizes = np.array([(len(s.vertices), len(s.triangles)) for s in surfaces], np.int32).reshape(-1, 2)
    vertex_starts, triangle_starts = (starts_of(counts)[piece] for counts in sizes.T)
    vertex_counts, triangle_counts = sizes[piece].T
    library = np.concatenate([np.empty((0, 8), np.float32), *(s.vertices for s in surfaces)])
    origins, turns = np.array([p.position for p in prims], np.float32), _matrices(np.array([p.rotation for p in prims]))
    mappings = np.array([_mapping(p) for p in paints], np.float32).reshape(-1, 7)
    parts: list[tuple[Floats, Ints, Floats]] = [
        (np.empty((0, 3), np.float32), np.empty((0, 3), np.int8), np.empty((0, 2), np.float32))
    ]
    for start in range(0, len(runs), _CHUNK):
        counts = vertex_counts[start : start + _CHUNK]
        vertices = library[ranges(vertex_starts[start : start + _CHUNK], counts)]
        owner, painted = (np.repeat(column[start : start + _CHUNK], counts) for column in (prim, paint))
        parts.append(_transformed(vertices, scales[owner], turns[owner], origins[owner], mappings[painted]))
    positions, normals, uvs = (np.concatenate(column) for column in zip(*parts, strict=True))
    triangles = np.concatenate([np.empty((0, 3), np.int32), *(s.triangles for s in surfaces)], dtype=np.int32)
    triangles = triangles[ranges(triangle_starts, triangle_counts)]
    triangles += np.repeat(starts_of(vertex_counts), triangle_counts)[:, None]
    slot_of = {uuid: slot for slot, uuid in enumerate(uuids)}
    slots = np.array([slot_of[p.texture] for p in paints], np.int32)[paint]
    colours = np.array([(*p.tint, 255 * min(p.fullbright + 3 * p.glow, 1)) for p in paints], np.uint8).reshape(-1, 5)
    lights = [(*p.position, *p.light.colour, p.light.radius) for p in prims if p.light]
    solid = [p.plant is None and not p.phantom for p in prims]
    upright = np.array([p.plant is not None for p in prims])[:, None] * turns[:, :, 2] * scales / 2
    return Model(
        *(positions, normals, uvs, triangles, vertex_counts, triangle_counts, prim),
        *(face, grades, slots, colours[paint]),
        spheres=np.column_stack([origins + upright, np.linalg.norm(scales, axis=1) / 2, solid]).astype(np.float32),
        repeats=_usual_repeats(positions, uvs, starts_of(vertex_counts), slots, len(uuids)),
        lights=np.array(lights, np.float32).reshape(-1, 7),
    )


def _matrices(quaternions: Floats) -> Floats:
    """(n, 3, 3), whose columns are the turned axes."""
    vector, w, axes = quaternions[:, None, :3], quaternions[:, None, 3:], np.eye(3)[None]
    turned: Floats = axes + 2 * cross(vector, cross(vector, axes) + w * axes)
    return turned.transpose(0, 2, 1).astype(np.float32)


def _mapping(paint: Paint) -> tuple[float, ...]:
    """The rows of the matrix that turns and repeats a texture, its offset, and whether it is planar."""
    (u, v), cos, sin = paint.repeats, np.cos(paint.rotation), np.sin(paint.rotation)
    return cos * u, sin * u, -sin * v, cos * v, *paint.offset, paint.planar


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
