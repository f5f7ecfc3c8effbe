"""The meshes of prim shapes and sculpts, checked by their volumes as trimesh finds them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from farshore.geometry.meshes import NORMAL, POSITION, UV
from farshore.geometry.prim_shapes import swept
from farshore.geometry.prims import PrimShape
from farshore.geometry.sculpts import INVERT, MIRROR, sculpted
from tests.support import archives
from tests.support.solids import mesh_of

# The bits of a profile that choose its hole.
ROUND_HOLE = 0x10
SQUARE_HOLE = 0x20
TRIANGULAR_HOLE = 0x30


def shape(name, hole=0, **changes):
    """Return one of the seven shapes as a viewer's editor first makes it, with these changes."""
    tags = archives.SHAPES[name]
    plain = PrimShape(tags["ProfileCurve"] | hole, tags["PathCurve"], path_scale_y=tags["PathScaleY"])
    return replace(plain, **changes)


TRIANGLE = 0.75 * math.sqrt(3) / 4  # the area of an equilateral triangle in a circle of diameter 1


@pytest.mark.parametrize(
    ("prim", "faces", "volume"),
    [
        (shape("box"), 6, 1),
        (shape("cylinder"), 3, math.pi / 4),
        (shape("prism"), 5, TRIANGLE),
        (shape("sphere"), 1, math.pi / 6),
        (shape("torus"), 1, 0.463),
        (shape("tube"), 4, math.pi * (0.25 - 0.0625)),
        (shape("ring"), 3, TRIANGLE * 0.25 * math.tau * 0.375),
        (shape("box", profile_hollow=25000), 7, 0.75),
        (shape("box", profile_hollow=47500, hole=ROUND_HOLE), 7, 1 - math.pi / 4 * 0.95**2),
        (shape("box", profile_hollow=25000, hole=TRIANGULAR_HOLE), 7, 1 - TRIANGLE / 4),
        (shape("cylinder", profile_hollow=25000, hole=SQUARE_HOLE), 4, math.pi / 4 - 0.25),
        (shape("prism", profile_hollow=25000), 6, TRIANGLE * (1 - 1 / 16)),
        (shape("box", profile_begin=12500), 7, 0.75),
        (shape("cylinder", profile_end=25000, profile_hollow=25000), 6, math.pi / 8 * 0.75),
        (shape("box", path_begin=12500, path_end=12500), 6, 0.5),
        (shape("box", path_scale_x=200, path_scale_y=200), 6, 1 / 3),
        (shape("box", path_scale_x=0), 6, 0.5),
        (shape("box", path_shear_x=206), 6, 1),
        (shape("cylinder", path_twist=50), 3, math.pi / 4),
        (shape("sphere", path_end=25000), 3, math.pi / 12),
        (shape("sphere", profile_hollow=25000, path_end=25000), 6, math.pi / 12 * 7 / 8),
        (shape("torus", path_begin=25000), 3, 0.463 / 2),
        (shape("torus", profile_hollow=25000), 2, 0.463 * 0.75),
    ],
)
def test_face_counts_and_volumes(prim, faces, volume):
    solid = swept(prim, 24)
    assert len(solid) == faces
    assert mesh_of(solid).volume == pytest.approx(volume, rel=0.01)


def test_a_boxs_faces_are_numbered_and_mapped_as_in_the_viewer():
    outward = [(0, 0, 1), (0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, 0, -1)]
    for (vertices, _), normal in zip(swept(shape("box"), 4), outward, strict=True):
        np.testing.assert_allclose(vertices[:, POSITION].mean(axis=0) * 2, normal, atol=1e-6)
        np.testing.assert_allclose(np.sign(vertices[:, NORMAL].round(5)), [normal] * 4)
        right, up, _ = np.linalg.lstsq(np.column_stack([vertices[:, UV], [1] * 4]), vertices[:, POSITION])[0]
        np.testing.assert_allclose(np.cross(right, up), normal, atol=1e-5)  # so that no texture is mirrored
        assert normal[2] or up == pytest.approx((0, 0, 1), abs=1e-5)


@settings(max_examples=150)
@given(
    st.sampled_from(["box", "cylinder", "prism"]),
    st.sampled_from([0, ROUND_HOLE, SQUARE_HOLE, TRIANGULAR_HOLE]),
    st.sampled_from([0, 5000, 20000, 34000]),
    st.integers(0, 20).map(lambda n: n * 1000),
    st.integers(0, 20).map(lambda n: n * 1000),
    st.sampled_from([1.0, 2.5, 4.0]),
)
def test_any_cut_and_hole_is_watertight_with_no_folded_cap(name, hole, hollow, begin, end, detail):
    hollow = min(hollow, 20000) if name != "box" and hole == SQUARE_HOLE else hollow
    solid = swept(shape(name, hole=hole, profile_hollow=hollow, profile_begin=begin, profile_end=end), detail)
    assert mesh_of(solid).is_watertight
    a, b, c = solid[0].vertices[solid[0].triangles.T, POSITION]
    assert np.cross(b - a, c - a)[:, 2].min() > -1e-6


@settings(max_examples=150)
@given(st.builds(PrimShape, *[st.integers(0, 255) | st.integers(0, 65535)] * len(PrimShape.__struct_fields__)))
def test_any_numbers_give_a_finite_shape(prim):
    solid = swept(prim, 1.5)
    assert len(solid) <= 9
    assert all(np.isfinite(face.vertices).all() and face.triangles.max() < len(face.vertices) for face in solid)


@pytest.mark.parametrize(
    ("flags", "sign", "middle"), [(0, 1, 0.1), (INVERT, -1, 0.1), (MIRROR, 1, -0.1), (INVERT | MIRROR, -1, -0.1)]
)
def test_a_sculpted_ball_obeys_its_flags(flags, sign, middle):
    around, up = np.meshgrid(np.arange(64) / 64 * math.tau, np.arange(64) / 63 * math.pi)
    points = 0.4 * np.dstack([np.sin(up) * np.cos(around), np.sin(up) * np.sin(around), -np.cos(up)]) + (0.1, 0, 0)
    mesh = mesh_of(sculpted(np.rint((points + 0.5) * 255).astype(np.uint8), 1 | flags, 32))
    assert (mesh.volume, mesh.center_mass[0]) == pytest.approx((sign * 4 / 3 * math.pi * 0.4**3, middle), abs=0.006)
