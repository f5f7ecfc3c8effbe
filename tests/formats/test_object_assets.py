"""Reading the assets of objects: meshes, textures, and the XML of linked prims."""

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
from farshore.geometry.materials import read_materials
from farshore.geometry.meshes import triangle_count
from tests.support import archives
from tests.support.files import SAMPLES, needs_samples
from tests.support.solids import mesh_of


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


def test_a_linked_prim_turns_with_its_root():
    quarter = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
    child = archives.part((2, 0, 1), (1, 1, 1), (math.sqrt(0.5), 0, 0, math.sqrt(0.5)))
    _, prim = read_object(archives.linked(archives.part((10, 20, 30), (5, 5, 5), quarter), child).encode())
    assert prim.position == pytest.approx((10, 22, 31))
    assert prim.rotation == pytest.approx((0.5, 0.5, 0.5, 0.5))
    assert prim.scale == pytest.approx((1, 1, 1))


def test_a_texture_that_was_cut_short_still_shows_its_colour():
    pixels = np.random.default_rng(0).normal((200, 90, 30), 12, (256, 256, 3)).clip(0, 255)
    decoded = np.asarray(decode_texture(archives.jpeg2000(pixels)[:600], 512))
    assert decoded.mean(axis=(0, 1)) == pytest.approx((200, 90, 30, 255), abs=8)


_BOX = trimesh.creation.box()
# Each reader, with a sound asset for it.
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
