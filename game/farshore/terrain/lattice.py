"""The lattice of equilateral triangles that the arc is built on.

Lattice point (i, j) lies at i * (1, 0) + j * (1/2, sqrt(3)/2) edges from the origin.
"""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints

ROW_HEIGHT = math.sqrt(3) / 2  # edges from one row of points to the next
BASIS = np.array([[1.0, 0.0], [0.5, ROW_HEIGHT]])  # (i, j) @ BASIS is (x, y) in edges
NEIGHBOURS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))  # the offsets from a point to the six around it

LatticePoint = tuple[int, int]


class WeightedCorner(NamedTuple):
    """A corner of a lattice triangle, with its barycentric weight at some position."""

    i: int
    j: int
    weight: float


def hex_norm(ij: Floats | Ints) -> Floats:
    """Return the radius, in edges, of the hexagon that passes through each (..., 2) lattice position."""
    i = ij[..., 0]
    j = ij[..., 1]
    radius: Floats = np.maximum(np.maximum(np.abs(i), np.abs(j)), np.abs(i + j))
    return radius


def triangles_from(i: int, j: int) -> list[list[LatticePoint]]:
    """Return the corners of the two counter-clockwise triangles between (i, j) and (i + 1, j + 1)."""
    return [[(i, j), (i + 1, j), (i, j + 1)], [(i + 1, j), (i + 1, j + 1), (i, j + 1)]]


def triangle_at(i: float, j: float) -> list[WeightedCorner]:
    """Return the three corners of the triangle that holds a lattice position."""
    whole_i = math.floor(i)
    whole_j = math.floor(j)
    u = i - whole_i
    v = j - whole_j
    if u + v <= 1:
        return [
            WeightedCorner(whole_i, whole_j, 1 - u - v),
            WeightedCorner(whole_i + 1, whole_j, u),
            WeightedCorner(whole_i, whole_j + 1, v),
        ]
    return [
        WeightedCorner(whole_i + 1, whole_j + 1, u + v - 1),
        WeightedCorner(whole_i, whole_j + 1, 1 - u),
        WeightedCorner(whole_i + 1, whole_j, 1 - v),
    ]
