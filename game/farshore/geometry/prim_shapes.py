"""Meshes a prim's shape, by sweeping its flat profile along its path.

A square, a circle or a triangle gives a box, a cylinder or a prism along a line, and a tube, a torus or a ring around a
circle. Half a circle around a circle gives a sphere.
"""

import numpy as np

from farshore.common.arrays import cross
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, grid_normals, grid_triangles, join_meshes
from farshore.geometry.prim_paths import SweepPath, is_curved, path_of
from farshore.geometry.prim_profiles import Cap, ProfileShape, Side, cap_of, cut_sides, profile_of, sides_of
from farshore.geometry.prims import PrimShape

DETAILS = (4.0, 2.5, 1.5, 1.0)  # the level of detail of each grade, as a grid's viewer has them


def grades_of(shape: PrimShape) -> list[PrimMesh]:
    """Return a shape's mesh at each grade. If they would all be the same, they are one object."""
    if ProfileShape.of(shape).is_curved or is_curved(shape):
        return [swept(shape, detail) for detail in DETAILS]
    return [swept(shape, DETAILS[0])] * len(DETAILS)


def swept(shape: PrimShape, detail: float) -> PrimMesh:
    """Return the faces of a shape at one level of detail.

    Those that it has are numbered as a grid numbers them: the end cap, the outer sides, the inside of the hole, the
    start cap, and the two sides of a cut.
    """
    profile_shape = ProfileShape.of(shape)
    profile = profile_of(profile_shape, detail)
    path = path_of(shape, detail)

    faces: PrimMesh = [_swept_side(side, path) for side in sides_of(profile.outside)]
    if profile.hole:
        faces.append(join_meshes([_swept_side(side.reversed(), path) for side in sides_of(profile.hole)]))
    if path.is_open:
        cap = cap_of(profile_shape, detail)
        faces = [_placed_cap(cap, path, at_end=True), *faces, _placed_cap(cap, path, at_end=False)]
    if profile.is_open:
        faces += [_swept_side(side, path) for side in cut_sides(profile)]
    return faces


def _swept_side(side: Side, path: SweepPath) -> FaceMesh:
    """Return a grid with a row for each station of the path, and a column for each point of the side."""
    positions = side.points @ path.axes + path.origins[:, None]
    rows, cols, _ = positions.shape
    uvs = np.empty((rows, cols, 2))
    uvs[..., 0] = side.u
    uvs[..., 1] = path.t[:, None]
    normals = grid_normals(positions, closed_rows=not path.is_open, closed_cols=side.is_closed)
    return face_mesh(positions, normals, uvs, grid_triangles(rows, cols))


def _placed_cap(cap: Cap, path: SweepPath, at_end: bool) -> FaceMesh:
    """Put a cap at the end of the path or, mirrored so that it faces outward, at its start."""
    station = -1 if at_end else 0
    outward = 1 if at_end else -1
    axes = path.axes[station]
    x_axis, y_axis = axes
    positions = cap.points @ axes + path.origins[station]
    uvs = cap.points * (1, outward) + 0.5
    return face_mesh(positions, cross(x_axis, y_axis) * outward, uvs, cap.triangles[:, ::outward])
