"""The triangles of one face, in its prim's unit cube."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, cross


class FaceMesh(NamedTuple):
    vertices: Floats  # (n, 8) float32: position, normal of any length, and uv
    triangles: Ints  # (m, 3), counter-clockwise from outside


PrimMesh = list[FaceMesh | None]  # by face number


def face_mesh(positions: Floats, normals: Floats, uvs: Floats, triangles: Ints) -> FaceMesh:
    """The three arrays are broadcast together."""
    vertices = np.empty((*positions.shape[:-1], 8), np.float32)
    vertices[..., :3], vertices[..., 3:6], vertices[..., 6:] = positions, normals, uvs
    return FaceMesh(vertices.reshape(-1, 8), triangles)


def join_meshes(parts: list[FaceMesh]) -> FaceMesh:
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    return FaceMesh(np.concatenate([part.vertices for part in parts]), triangles)


@lru_cache(maxsize=1024)
def grid_triangles(rows: int, cols: int) -> Ints:
    """For a grid of points, row by row. They face the side from which columns run right and rows up."""
    corner = (np.arange(rows - 1)[:, None] * cols + np.arange(cols - 1)).reshape(-1, 1)
    squares: Ints = corner + np.array([0, 1, cols + 1, 0, cols + 1, cols])
    return squares.reshape(-1, 3).astype(np.int32)


def grid_normals(points: Floats, closed_rows: bool, closed_cols: bool) -> Floats:
    """Smooth normals of a (rows, cols, 3) grid. Where it is closed, the last row or column repeats the first."""
    squares = cross(points[:-1, 1:] - points[1:, :-1], points[1:, 1:] - points[:-1, :-1])
    normals = np.zeros_like(points)
    for rows in (np.s_[:-1], np.s_[1:]):
        normals[rows, :-1] += squares
        normals[rows, 1:] += squares
    for view, closed in ((normals, closed_rows), (normals.swapaxes(0, 1), closed_cols)):
        if closed:
            view[0] = view[-1] = view[0] + view[-1]
    return normals


def vertex_normals(positions: Floats, triangles: Ints) -> Floats:
    a, b, c = positions[triangles.T]
    areas = np.repeat(cross(b - a, c - a), 3, axis=0)
    return np.stack([np.bincount(triangles.ravel(), axis, len(positions)) for axis in areas.T], axis=1)


def triangle_count(solid: PrimMesh) -> int:
    return sum(len(face.triangles) for face in solid if face)
