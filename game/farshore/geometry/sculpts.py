"""Meshes a sculpted prim, whose asset is a picture in which red, green and blue are x, y and z."""

import math

import numpy as np

from farshore.common.arrays import Bytes, Floats, Ints
from farshore.geometry.meshes import PrimMesh, face_mesh, grid_normals, grid_triangles, grid_uvs
from farshore.geometry.prims import SCULPT_KIND_BITS

SIDES = (32, 16, 8, 6)  # squares along the side of a sculpt at each grade, as a grid's viewer has them

# The flags of `Sculpt.type`.
INVERT = 0x40  # turns it inside out
MIRROR = 0x80  # mirrors it along x
# The kinds of sculpt whose picture's edges are joined. A plane's are not.
_SPHERE = 1  # left to right, and the top and the bottom each to a point
_TORUS = 2  # left to right, and top to bottom
_CYLINDER = 4  # left to right

_PIXELS_PER_SQUARE = 4  # a viewer reads at most every other pixel each way
_MIN_SQUARES_ACROSS = 4


def sculpted(picture: Bytes, type_: int, side: int) -> PrimMesh:
    """Return the one face of a sculpt, with about side² squares.

    `picture` is (height, width, 3 or more), with its bottom row first. `type_` is its `Sculpt.type`.
    """
    kind = type_ & SCULPT_KIND_BITS
    is_mirrored = bool(type_ & MIRROR)
    points = _sampled(picture, kind, side) / 255 - 0.5
    if is_mirrored:
        points = points * (-1, 1, 1)
    rows, cols, _ = points.shape
    uvs = grid_uvs(rows, cols)
    # Mirroring turns it inside out too, so the two flags undo each other.
    if bool(type_ & INVERT) != is_mirrored:
        points = points[:, ::-1]
        uvs = uvs[:, ::-1]
    normals = grid_normals(points, closed_rows=kind == _TORUS, closed_cols=_joins_left_to_right(kind))
    return [face_mesh(points, normals, uvs, _unfolded_triangles(points))]


def _joins_left_to_right(kind: int) -> bool:
    return kind in (_SPHERE, _TORUS, _CYLINDER)


def _sampled(picture: Bytes, kind: int, side: int) -> Bytes:
    """Return the (rows + 1, cols + 1, 3) pixels that become vertices. The grid keeps the picture's proportions."""
    height, width, _ = picture.shape
    squares = min(side * side, width * height // _PIXELS_PER_SQUARE)
    ideal_rows = max(_MIN_SQUARES_ACROSS, math.isqrt(squares * height // width))
    cols = max(_MIN_SQUARES_ACROSS, squares // ideal_rows)
    rows = max(_MIN_SQUARES_ACROSS, squares // cols)

    xs = np.arange(cols + 1) * width // cols
    ys = np.arange(rows + 1) * height // rows
    xs[-1] = 0 if _joins_left_to_right(kind) else width - 1
    ys[-1] = 0 if kind == _TORUS else height - 1
    pixels: Bytes = picture[ys[:, None], xs, :3]
    if kind == _SPHERE:
        pixels[0] = picture[0, width // 2, :3]
        pixels[-1] = picture[-1, width // 2, :3]
    return pixels


def _unfolded_triangles(points: Floats) -> Ints:
    """Return a grid's triangles, less those with two corners in one place. Builders fold unused rows away like that."""
    rows, cols, _ = points.shape
    triangles = grid_triangles(rows, cols)
    a, b, c = points.reshape(-1, 3)[triangles.T]
    is_unfolded = (a != b).any(axis=1) & (b != c).any(axis=1) & (c != a).any(axis=1)
    unfolded: Ints = triangles[is_unfolded]
    return unfolded
