"""A prim's faces as one surface, divided into its connected parts."""

from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask, connected_labels, cross, unit
from farshore.geometry.meshes import POSITION, FaceMesh, PrimMesh, join_meshes

_WELD_STEPS = 1 << 14  # across the unit cube; four of a mesh asset's own steps, so that rounding opens few seams
_AXIS_BITS = 20  # in the key of a cube
_DIRECTION_STEP = 0.125  # of a unit normal, within which two count as one direction
_BUILT_DIRECTIONS = 6  # Most of what is built of flat pieces faces in so few, while plants face every way.
_MIN_SHARE_IN_BUILT_DIRECTIONS = 0.6


class Surface(NamedTuple):
    """All faces of a prim. A *point* is a place that vertices share, and a *part* is triangles joined at points."""

    vertices: Floats  # (vertices, 8), as in a FaceMesh
    triangles: Ints  # (triangles, 3) vertices
    faces: Ints  # (triangles,) the face number of each
    points: Floats  # (points, 3) in the prim's proportions
    vertex_points: Ints  # (vertices,)
    point_parts: Ints  # (points,)
    parts: Ints  # (triangles,) the part of each
    area_vectors: Floats  # (triangles, 3) normals that are as long as the triangles are large
    areas: Floats  # (triangles,)
    proportions: Floats  # (3,) by which the unit cube was multiplied


class Distinct(NamedTuple):
    """The distinct values among n keys, in ascending order."""

    firsts: Ints  # (values,) the index of the first key with each
    numbers: Ints  # (n,) the value of each key, counted from 0


def distinct(keys: Ints) -> Distinct:
    """Find the distinct keys. np.unique gives the same, but by a stable sort, which takes several times as long."""
    order = keys.argsort()
    ascending = keys[order]
    is_new = np.ones(len(keys), bool)
    is_new[1:] = ascending[1:] != ascending[:-1]
    numbers = np.empty(len(keys), np.intp)
    numbers[order] = is_new.cumsum() - 1
    firsts = np.full(np.count_nonzero(is_new), len(keys))
    np.minimum.at(firsts, numbers, np.arange(len(keys)))
    return Distinct(firsts, numbers)


def surface_of(mesh: PrimMesh, proportions: Floats) -> Surface:
    """Join the faces of a prim that has some triangles. `proportions` is its (3,) sides, with a diagonal of 1."""
    present = {number: face for number, face in enumerate(mesh) if face}
    vertices, triangles = join_meshes(list(present.values()))
    keys = cube_keys(vertices[:, POSITION] + 0.5 / _WELD_STEPS, 1 / _WELD_STEPS)
    first_vertices, vertex_points = distinct(keys)
    points = vertices[first_vertices, POSITION] * proportions
    corners = vertex_points[triangles]
    point_parts = parts_of(corners, len(points))
    vectors = area_vectors(points, corners)
    return Surface(
        vertices=vertices,
        triangles=triangles,
        faces=np.repeat(list(present), [len(face.triangles) for face in present.values()]),
        points=points,
        vertex_points=vertex_points,
        point_parts=point_parts,
        parts=point_parts[corners[:, 0]],
        area_vectors=vectors,
        areas=np.linalg.norm(vectors, axis=1),
        proportions=proportions,
    )


def is_built(surface: Surface, chosen: Mask) -> bool:
    """Return whether these triangles face mostly in a few directions, as boards, tiles and bricks do."""
    keys = cube_keys(unit(surface.area_vectors[chosen]) + _DIRECTION_STEP / 2, _DIRECTION_STEP)
    directions = distinct(keys).numbers
    areas = np.sort(np.bincount(directions, surface.areas[chosen]))
    return bool(areas[-_BUILT_DIRECTIONS:].sum() >= _MIN_SHARE_IN_BUILT_DIRECTIONS * areas.sum())


def parts_of(triangles: Ints, corner_count: int) -> Ints:
    """Return for each corner the number of its connected part. The numbers run from 0 with no gap."""
    edges = np.repeat(triangles[:, 0], 2), triangles[:, 1:].ravel()
    labels = connected_labels([edges], corner_count)
    is_lowest = labels == np.arange(corner_count)
    numbers: Ints = np.cumsum(is_lowest) - 1
    return numbers[labels]


def cube_keys(points: Floats, side: float) -> Ints:
    """Return one number for the cube of a lattice that each of (n, 3) points lies in."""
    x, y, z = (np.floor(points / side).astype(np.int64) & (1 << _AXIS_BITS) - 1).T
    keys: Ints = (x << _AXIS_BITS | y) << _AXIS_BITS | z
    return keys


def area_vectors(points: Floats, triangles: Ints) -> Floats:
    """Return (triangles, 3) normals whose lengths are the triangles' areas."""
    a, b, c = points.take(triangles.T, axis=0)
    return cross(b - a, c - a) / 2


def sums_by(groups: Ints, values: Floats, count: int) -> Floats:
    """Return the (count, columns) sums of (n, columns) values within each group."""
    return np.array([np.bincount(groups, column, count) for column in values.T], float).T


def means_by(groups: Ints, values: Floats, count: int) -> Floats:
    """Return the (count, columns) means of (n, columns) values within each group. An empty group gets 0."""
    means: Floats = sums_by(groups, values, count) / np.bincount(groups, minlength=count).clip(1)[:, None]
    return means


class Piece(NamedTuple):
    """Triangles of any of a prim's faces, in its unit cube."""

    vertices: Floats  # (vertices, 8), as in a FaceMesh; some may be unused
    triangles: Ints  # (triangles, 3)
    faces: Ints  # (triangles,)


def prim_mesh_of(pieces: list[Piece], face_count: int) -> PrimMesh:
    """Sort the triangles of some pieces into faces."""
    vertices, triangles = join_meshes([FaceMesh(piece.vertices, piece.triangles) for piece in pieces])
    faces = np.concatenate([piece.faces for piece in pieces])
    mesh: PrimMesh = [None] * face_count
    for face in np.unique(faces).tolist():
        own = triangles.compress(faces == face, axis=0)
        is_used = np.zeros(len(vertices), bool)
        is_used[own] = True
        new_numbers = is_used.cumsum(dtype=np.int32) - 1
        mesh[face] = FaceMesh(vertices.compress(is_used, axis=0).astype(np.float32), new_numbers[own])
    return mesh
