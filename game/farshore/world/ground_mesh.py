"""The unit mesh of an impostor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.world.packing import pack, unpack

_STEPS = 65535  # the precision of a Second Life mesh asset


class GroundMesh(NamedTuple):
    vertices: Floats  # (n, 3), within -0.5..0.5
    triangles: Ints  # (m, 3), counter-clockwise from above


def pack_grades(grades: Sequence[GroundMesh]) -> bytes:
    """One shape at several accuracies, finest first."""
    arrays: list[Ints] = []
    for vertices, triangles in grades:
        arrays += [np.rint((vertices.T + 0.5) * _STEPS).astype(np.uint16), triangles.astype(np.uint32)]
    return pack(arrays)


def unpack_grades(content: bytes) -> list[GroundMesh]:
    arrays = unpack(content)
    return [
        GroundMesh(points.T / np.float32(_STEPS) - np.float32(0.5), triangles)
        for points, triangles in zip(arrays[::2], arrays[1::2], strict=True)
    ]
