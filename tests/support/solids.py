"""Hands a prim's mesh to trimesh, which measures it independently."""

import trimesh

from farshore.geometry.meshes import POSITION, join_meshes


def mesh_of(solid):
    """Return all the faces of a prim as one Trimesh, welded where they meet."""
    vertices, triangles = join_meshes([face for face in solid if face])
    mesh = trimesh.Trimesh(vertices[:, POSITION].astype(float), triangles, process=False)
    mesh.merge_vertices(digits_vertex=5)
    return mesh
