"""A sculpted prim: a picture whose colours are positions."""

import math

import numpy as np

from farshore.common.arrays import Bytes
from farshore.geometry.meshes import PrimMesh, face_mesh, grid_normals, grid_triangles

SIDES = (32, 16, 8, 6)  # the viewer's four levels, in squares
INVERT, MIRROR = 0x40, 0x80
_SPHERE, _TORUS, _CYLINDER = 1, 2, 4


def sculpted(picture: Bytes, type_: int, side: int) -> PrimMesh:
    """picture: (h, w, 3 or more), bottom row first."""
    height, width, _ = picture.shape
    stitch, squares = type_ & 7, min(side * side, width * height // 4)
    cols = max(4, squares // max(4, math.isqrt(squares * height // width)))
    rows = max(4, squares // cols)
    xs, ys = np.arange(cols + 1) * width // cols, np.arange(rows + 1) * height // rows
    wraps = stitch in (_SPHERE, _TORUS, _CYLINDER)
    xs[-1], ys[-1] = 0 if wraps else width - 1, 0 if stitch == _TORUS else height - 1
    pixels = picture[ys[:, None], xs, :3]
    if stitch == _SPHERE:
        pixels[[0, -1]] = picture[[0, -1], width // 2, None, :3]
    points = (pixels / 255 - 0.5) * (-1 if type_ & MIRROR else 1, 1, 1)
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, cols + 1), np.linspace(0, 1, rows + 1)), axis=-1)
    if bool(type_ & INVERT) != bool(type_ & MIRROR):
        points, uvs = points[:, ::-1], uvs[:, ::-1]
    normals = grid_normals(points, stitch == _TORUS, wraps)
    triangles = grid_triangles(rows + 1, cols + 1)
    # Builders fold unused rows into a point or a line, and those need not be drawn.
    a, b, c = points.reshape(-1, 3)[triangles.T]
    return [
        face_mesh(points, normals, uvs, triangles[(a != b).any(axis=1) & (b != c).any(axis=1) & (c != a).any(axis=1)])
    ]
