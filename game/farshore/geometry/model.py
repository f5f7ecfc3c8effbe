"""A cell's objects as triangles, at every grade of detail."""

from typing import NamedTuple

from farshore.common.arrays import Bytes, Floats, Ints

GRADES = 4
ALL_GRADES = (1 << GRADES) - 1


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
    run_grades: Ints  # bit g is set if it belongs to grade g; 0 is the finest
    run_texture: Ints  # its texture
    run_colour: Bytes  # (runs, 5): tint, opacity, and how much of its colour shines by itself
    spheres: Floats  # (prims, 5): middle, radius, and 1 if it is solid
    repeats: Floats  # (slots,) the metres that a texture usually spans
    lights: Floats  # (lights, 7): position, colour, radius


RUN_FIELDS = [name for name in Model._fields if name.startswith("run_")]
