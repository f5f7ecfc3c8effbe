"""A cell's objects as one mesh with materials, at every grade of detail."""

from typing import NamedTuple

from farshore.common.arrays import Bytes, Floats, Ints

GRADES = 4  # as many as a grid's viewer has
ALL_GRADES = (1 << GRADES) - 1  # the `run_grades` of a run that belongs to every grade


class Model(NamedTuple):
    """A mesh that is divided into runs. A run is one face of one prim, at one or more grades.

    Vertices and triangles are stored run after run, and no two runs share a vertex. A world stores these arrays by
    their names, so a change to them is a change of its format.
    """

    positions: Floats  # (vertices, 3) metres from the cell's south-west corner, and above zero
    normals: Ints  # (vertices, 3) int8, with 127 for 1
    uvs: Floats  # (vertices, 2)
    triangles: Ints  # (triangles, 3)
    run_vertices: Ints  # (runs,) how many vertices each run has
    run_triangles: Ints  # (runs,) how many triangles
    run_prim: Ints  # (runs,) its prim, as a row of `spheres`
    run_face: Ints  # (runs,) its face number in that prim
    run_grades: Ints  # (runs,) bit g is set if it belongs to grade g; 0 is the finest
    run_texture: Ints  # (runs,) its texture, as an index into the list of textures that goes with the model
    run_colour: Bytes  # (runs, 5) sRGB tint, opacity, and how much of its colour shines by itself
    spheres: Floats  # (prims, 5) the middle and the radius of each prim's bounds, and 1 if it is solid
    repeats: Floats  # (textures,) the metres that one repeat of each texture usually spans
    lights: Floats  # (lights, 7) position, colour and radius


VERTEX_FIELDS = ("positions", "normals", "uvs")
RUN_FIELDS = [name for name in Model._fields if name.startswith("run_")]
