"""Coarser grades cover what the finest covers, as Pillow draws them."""

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw

from farshore.geometry.grading.grades import usable_grades
from farshore.geometry.meshes import POSITION, face_mesh, triangle_count
from tests.support.dense_archive import Look
from tests.support.dense_buildings import house
from tests.support.dense_shapes import rectangles, tube, two_sided, unit

CUBE = np.ones(3)
SIDE = 200  # pixels
PLAIN = Look("texture")


def prim_mesh(*shapes):
    """Return shapes as the faces of one mesh, fitted into the unit cube."""
    points = np.concatenate([shape.positions for shape in shapes])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    size = np.ptp(points, axis=0).max()
    return [face_mesh((shape.positions - middle) / size, shape.normals, shape.uvs, shape.triangles) for shape in shapes]


def with_one_triangle_below(mesh):
    return [mesh, *[[face._replace(triangles=face.triangles[:1]) for face in mesh]] * 3]


def silhouette(mesh, heading):
    """Return the pixels that the fronts of a mesh's triangles cover, from a little above."""
    rotation = trimesh.transformations.euler_matrix(heading, 0.4, 0, "szxy")[:3, :3]
    picture = Image.new("1", (SIDE, SIDE))
    draw = ImageDraw.Draw(picture)
    for face in filter(None, mesh):
        corners = face.vertices[:, POSITION][face.triangles] @ rotation.T
        faces_us = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] < 0
        for triangle in (corners[faces_us][..., ::2] * 0.6 + 0.5) * SIDE:
            draw.polygon(triangle.ravel().tolist(), fill=1)
    return np.asarray(picture)


def ball(subdivisions):
    sphere = trimesh.creation.icosphere(subdivisions, radius=0.5)
    return [face_mesh(sphere.vertices, sphere.vertices, np.zeros(2), np.array(sphere.faces))]


def tree():
    rng = np.random.default_rng(0)
    centres = unit(rng.normal(size=(3000, 3))) * rng.random((3000, 1)) ** (1 / 3) * 4 + (0, 0, 8)
    across = unit(rng.normal(size=(3000, 3)))
    along = unit(np.cross(across, rng.normal(size=(3000, 3))))
    trunk = tube(np.linspace((0, 0, 0), (0, 0, 8), 40), np.full(40, 0.4), sides=16)
    return prim_mesh(trunk, two_sided(rectangles(centres, across * 0.2, along * 0.2)))


def board_house():
    return prim_mesh(*(face[0] for face in house((14, 8, 6), PLAIN, PLAIN, detail=1)))


@pytest.mark.parametrize(("make", "min_overlap"), [(tree, 0.6), (board_house, 0.9), (lambda: ball(4), 0.8)])
def test_useless_grades_are_replaced_by_light_ones_of_the_same_shape(make, min_overlap):
    finest = make()
    grades = usable_grades(with_one_triangle_below(finest), CUBE)
    counts = [triangle_count(mesh) for mesh in grades]
    assert grades[0] is finest
    assert counts[1] < counts[0] / 3
    assert counts[3] < counts[0] / 25
    for heading in (0.3, 2.0):
        whole = silhouette(finest, heading)
        for mesh in grades[1:]:
            coarse = silhouette(mesh, heading)
            assert (whole & coarse).sum() / (whole | coarse).sum() > min_overlap
            assert all(mesh), "a face was lost"


def test_a_trunk_stays_as_thick():
    trunks = [silhouette(mesh[:1], heading=0.3).sum() for mesh in usable_grades([tree()] * 4, CUBE)]
    assert trunks == pytest.approx([trunks[0]] * 4, rel=0.25)


def test_a_makers_sound_grades_are_kept():
    given = [ball(subdivisions) for subdivisions in (4, 3, 2, 1)]
    assert all(kept is own for kept, own in zip(usable_grades(given, CUBE), given, strict=True))


def test_a_mesh_with_no_area_survives():
    (face,) = ball(3)
    point = [face._replace(vertices=np.zeros_like(face.vertices))]
    for mesh in usable_grades(with_one_triangle_below(point), np.zeros(3)):
        assert np.isfinite(mesh[0].vertices).all()
