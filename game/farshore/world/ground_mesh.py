"""The unit mesh of an impostor's ground, as a world keeps it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.world.packing import pack, unpack

_MAX_COORDINATE = 65535  # 16 bits, the precision of a Second Life mesh asset


class GroundMesh(NamedTuple):
    """One grade of an impostor's ground."""

    vertices: Floats  # (n, 3), within -0.5..0.5
    triangles: Ints  # (m, 3), counter-clockwise from above


def pack_grades(grades: Sequence[GroundMesh]) -> bytes:
    """Return the grades of one mesh, finest first, as an asset."""
    arrays: list[Ints] = []
    for grade in grades:
        coordinates = np.rint((grade.vertices.T + 0.5) * _MAX_COORDINATE)
        arrays.append(coordinates.astype(np.uint16))
        arrays.append(grade.triangles.astype(np.uint32))
    return pack(arrays)


def unpack_grades(content: bytes) -> list[GroundMesh]:
    """Return the grades that `pack_grades` was given."""
    arrays = unpack(content)
    grades = []
    for coordinates, triangles in zip(arrays[::2], arrays[1::2], strict=True):
        vertices = coordinates.T / np.float32(_MAX_COORDINATE) - np.float32(0.5)
        grades.append(GroundMesh(vertices, triangles))
    return grades
