"""A cell's objects as triangles, at every grade of detail."""

from typing import NamedTuple

import numpy as np

from game.arrays import Bytes, Floats, Ints
from game.world.packing import pack, unpack

GRADES = 4


class Model(NamedTuple):
    """A run is one face of one prim, at one or more grades. Its vertices and its triangles lie together."""

    positions: Floats  # (vertices, 3) metres from the cell's south-west corner, and above zero
    normals: Ints  # (vertices, 3) int8
    uvs: Floats  # (vertices, 2)
    triangles: Ints  # (triangles, 3)
    run_vertices: Ints  # (runs,) counts
    run_triangles: Ints
    run_prim: Ints
    run_face: Ints
    run_grades: Bytes  # bit g is set if it belongs to grade g; 0 is the finest
    run_slot: Ints  # its texture
    run_paint: Bytes  # (runs, 5): tint, opacity, and how much of its colour shines by itself
    spheres: Floats  # (prims, 4): middle and radius
    repeats: Floats  # (slots,) the metres that a texture usually spans
    lights: Floats  # (lights, 7): position, colour, radius


def pack_model(model: Model) -> bytes:
    return pack([array.T for array in model])


def unpack_model(content: bytes) -> Model:
    return Model(*(np.ascontiguousarray(array.T) for array in unpack(content)))
