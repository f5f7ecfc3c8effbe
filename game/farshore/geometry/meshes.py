"""The meshes of a prim's faces, and the triangles and normals of grids of points, from which most are made."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, cross, starts_of

# The columns of a vertex.
POSITION = slice(0, 3)
NORMAL = slice(3, 6)  # of any length
UV = slice(6, 8)
_COLUMNS = 8


class FaceMesh(NamedTuple):
    """One face of a prim, in the prim's own cube from -0.5 to 0.5."""

    vertices: Floats  # (n, 8) float32
    triangles: Ints  # (m, 3), counter-clockwise from outside


PrimMesh = list[FaceMesh | None]  # a prim at one grade, by face number


def face_mesh(positions: Floats, normals: Floats, uvs: Floats, triangles: Ints) -> FaceMesh:
    """Make a face from (..., 3) positions, whose leading axes are flattened. Normals and uvs are broadcast to them."""
    vertices = np.empty((*positions.shape[:-1], _COLUMNS), np.float32)
    vertices[..., POSITION] = positions
    vertices[..., NORMAL] = normals
    vertices[..., UV] = uvs
    return FaceMesh(vertices.reshape(-1, _COLUMNS), triangles)


def join_meshes(parts: list[FaceMesh]) -> FaceMesh:
    """Return one face that holds the vertices and the triangles of all these."""
    first_vertices = starts_of(np.array([len(part.vertices) for part in parts]))
    triangles = [part.triangles + first for part, first in zip(parts, first_vertices, strict=True)]
    return FaceMesh(np.concatenate([part.vertices for part in parts]), np.concatenate(triangles))


def triangle_count(solid: PrimMesh) -> int:
    """Return the number of triangles in all the faces of a prim."""
    return sum(len(face.triangles) for face in solid if face)


@lru_cache(maxsize=1024)
def grid_triangles(rows: int, cols: int) -> Ints:
    """Return the (m, 3) triangles of a grid of points that are numbered row by row.

    They face the side from which columns run to the right and rows upward.
    """
    lower_left = (np.arange(rows - 1)[:, None] * cols + np.arange(cols - 1)).reshape(-1, 1)
    squares: Ints = lower_left + np.array([0, 1, cols + 1, 0, cols + 1, cols])
    return squares.reshape(-1, 3).astype(np.int32)


def grid_uvs(rows: int, cols: int) -> Floats:
    """Return the (rows, cols, 2) uvs that stretch a texture once over a grid of points."""
    return np.stack(np.meshgrid(np.linspace(0, 1, cols), np.linspace(0, 1, rows)), axis=-1)


def grid_normals(points: Floats, closed_rows: bool, closed_cols: bool) -> Floats:
    """Return smooth normals, of any length, for a (rows, cols, 3) grid of points.

    Where the grid is closed, its last row or column repeats the first, and both get the same normals.
    """
    falling_diagonals = points[:-1, 1:] - points[1:, :-1]
    rising_diagonals = points[1:, 1:] - points[:-1, :-1]
    square_normals = cross(falling_diagonals, rising_diagonals)
    normals = np.zeros_like(points)
    for rows in (slice(None, -1), slice(1, None)):
        normals[rows, :-1] += square_normals
        normals[rows, 1:] += square_normals
    if closed_rows:
        normals[0] = normals[-1] = normals[0] + normals[-1]
    if closed_cols:
        normals[:, 0] = normals[:, -1] = normals[:, 0] + normals[:, -1]
    return normals


def vertex_normals(positions: Floats, triangles: Ints) -> Floats:
    """Return (n, 3) normals of any length, to which each triangle at a vertex adds by its area."""
    a, b, c = positions[triangles.T]
    at_corners = np.repeat(cross(b - a, c - a), 3, axis=0)
    return np.stack([np.bincount(triangles.ravel(), axis, len(positions)) for axis in at_corners.T], axis=1)
