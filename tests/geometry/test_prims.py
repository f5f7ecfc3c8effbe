"""Shapes, checked by their volumes as trimesh finds them."""

import math

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from farshore.formats.errors import FormatError
from farshore.formats.objects.llmesh import read_mesh
from farshore.formats.objects.scene_xml import read_object
from farshore.formats.objects.textures import decode_texture
from farshore.geometry.materials import Material, read_materials, write_materials
from farshore.geometry.meshes import join_meshes, triangle_count
from farshore.geometry.prim_shapes import swept
from farshore.geometry.prims import PrimShape
from farshore.geometry.sculpts import sculpted
from tests.support import archives
from tests.support.files import SAMPLES, needs_samples


def shape(name, **changes):
    profile, path, hole = archives.SHAPES[name]
    return PrimShape(profile | changes.pop("hole", 0), path, path_scale_y=hole)._replace(**changes)


def mesh_of(solid):
    vertices, triangles = join_meshes([face for face in solid if face])
    mesh = trimesh.Trimesh(vertices[:, :3].astype(float), triangles, process=False)
    mesh.merge_vertices(digits_vertex=5)
    return mesh


TRIANGLE = 0.75 * math.sqrt(3) / 4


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
        (shape("box", profile_hollow=47500, hole=0x10), 7, 1 - math.pi / 4 * 0.95**2),
        (shape("box", profile_hollow=25000, hole=0x30), 7, 1 - TRIANGLE / 4),
        (shape("cylinder", profile_hollow=25000, hole=0x20), 4, math.pi / 4 - 0.25),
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
    assert (len(solid), mesh_of(solid).volume) == (faces, pytest.approx(volume, rel=0.01))


def test_a_boxs_faces_are_numbered_and_mapped_as_in_the_viewer():
    outward = [(0, 0, 1), (0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, 0, -1)]
    for (vertices, _), normal in zip(swept(shape("box"), 4), outward, strict=True):
        np.testing.assert_allclose(vertices[:, :3].mean(axis=0) * 2, normal, atol=1e-6)
        np.testing.assert_allclose(np.sign(vertices[:, 3:6].round(5)), [normal] * 4)
        right, up, _ = np.linalg.lstsq(np.column_stack([vertices[:, 6:], [1] * 4]), vertices[:, :3])[0]
        np.testing.assert_allclose(np.cross(right, up), normal, atol=1e-5)  # so that no picture is mirrored
        assert normal[2] or up == pytest.approx((0, 0, 1), abs=1e-5)


@settings(max_examples=150)
@given(
    st.sampled_from(["box", "cylinder", "prism"]),
    st.sampled_from([0, 0x10, 0x20, 0x30]),
    st.sampled_from([0, 5000, 20000, 34000]),
    st.integers(0, 20).map(lambda n: n * 1000),
    st.integers(0, 20).map(lambda n: n * 1000),
    st.sampled_from([1.0, 2.5, 4.0]),
)
def test_any_cut_and_hole_is_watertight_with_no_folded_cap(name, hole, hollow, begin, end, detail):
    hollow = min(hollow, 20000) if name != "box" and hole == 0x20 else hollow
    solid = swept(shape(name, hole=hole, profile_hollow=hollow, profile_begin=begin, profile_end=end), detail)
    assert mesh_of(solid).is_watertight
    a, b, c = solid[0].vertices[solid[0].triangles.T, :3]
    assert np.cross(b - a, c - a)[:, 2].min() > -1e-6


@settings(max_examples=150)
@given(st.builds(PrimShape, *[st.integers(0, 255) | st.integers(0, 65535)] * len(PrimShape._fields)))
def test_any_numbers_give_a_finite_shape(prim):
    solid = swept(prim, 1.5)
    assert len(solid) <= 9
    assert all(np.isfinite(face.vertices).all() and face.triangles.max() < len(face.vertices) for face in solid)


@pytest.mark.parametrize(("flags", "sign", "middle"), [(0, 1, 0.1), (0x40, -1, 0.1), (0x80, 1, -0.1), (0xC0, -1, -0.1)])
def test_a_sculpted_ball(flags, sign, middle):
    around, up = np.meshgrid(np.arange(64) / 64 * math.tau, np.arange(64) / 63 * math.pi)
    points = 0.4 * np.dstack([np.sin(up) * np.cos(around), np.sin(up) * np.sin(around), -np.cos(up)]) + (0.1, 0, 0)
    mesh = mesh_of(sculpted(np.rint((points + 0.5) * 255).astype(np.uint8), 1 | flags, 32))
    assert (mesh.volume, mesh.center_mass[0]) == pytest.approx((sign * 4 / 3 * math.pi * 0.4**3, middle), abs=0.006)


def test_a_mesh_keeps_its_face_numbers_and_fills_missing_levels():
    box = trimesh.creation.box((1, 0.5, 0.5))
    levels = read_mesh(b"<? LLSD/Binary ?>\n" + archives.llmesh([None, (box.vertices, box.faces)]))
    assert [[face and len(face.triangles) for face in level] for level in levels] == [[None, 12]] * 4
    assert mesh_of(levels[0]).volume == pytest.approx(0.25, rel=1e-3)


@needs_samples
def test_a_mesh_that_a_viewer_wrote():
    levels = read_mesh((SAMPLES / "objects/viewer-written.llmesh").read_bytes())
    assert list(map(triangle_count, levels)) == [12, 2, 2, 2]
    assert mesh_of(levels[0]).volume == pytest.approx(1, rel=1e-3)


def test_a_child_turns_with_its_root():
    quarter = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
    child = archives.part((2, 0, 1), (1, 1, 1), (math.sqrt(0.5), 0, 0, math.sqrt(0.5)))
    _, prim = read_object(archives.linked(archives.part((10, 20, 30), (5, 5, 5), quarter), child).encode())
    assert (*prim.position, *prim.rotation, *prim.scale) == pytest.approx((10, 22, 31, 0.5, 0.5, 0.5, 0.5, 1, 1, 1))


def test_a_texture_entry():
    entry = archives.texture_entry(
        tint=(1, 2, 3, 4), repeats=(-2, 3), flags=0x20, mapping=2, glow=51, faces={2: [9] * 4}
    )
    usual = Material(tint=(1, 2, 3, 4), repeats=(-2, 3), fullbright=True, planar=True, glow=0.2)
    materials = read_materials(entry)
    assert materials[:4] == (usual, usual, usual._replace(tint=(9,) * 4), usual)
    assert read_materials(write_materials(materials[::-1] + materials[:0])) == materials[::-1]
    assert read_materials(bytes(16) + b"\x81\x00" + b"\x11" * 16)[7].texture.startswith("1111")


def test_a_texture_that_was_cut_short_still_shows_its_colour():
    pixels = np.random.default_rng(0).normal((200, 90, 30), 12, (256, 256, 3)).clip(0, 255)
    decoded = np.asarray(decode_texture(archives.jpeg2000(pixels)[:600], 512))
    assert decoded.mean(axis=(0, 1)) == pytest.approx((200, 90, 30, 255), abs=8)


_BOX = trimesh.creation.box()
ASSETS = {
    read_mesh: archives.llmesh([(_BOX.vertices, _BOX.faces)]),
    lambda content: decode_texture(content, 8): archives.jpeg2000(np.zeros((32, 32, 3))),
    read_object: archives.linked(archives.part((1, 2, 3), (1, 1, 1), light=(1, 2, 3))).encode(),
    read_materials: archives.texture_entry(faces={1: [0] * 4}),
}


@settings(max_examples=600)
@given(
    st.sampled_from(list(ASSETS)), st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1, max_size=4)
)
def test_a_mutated_asset_gives_a_result_or_a_clear_error(read, changes):
    content = bytearray(ASSETS[read])
    for place, value in changes:
        content[place % len(content)] = value
    try:
        assert read(bytes(content)) is not None
    except FormatError as error:
        assert str(error).endswith(".")
