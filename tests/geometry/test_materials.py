"""Reading and writing a TextureEntry. The entries that are read come from the tests' own writer."""

from farshore.geometry.materials import Material, read_materials, write_materials
from tests.support import archives

ENTRY = archives.texture_entry(tint=(1, 2, 3, 4), repeats=(-2, 3), flags=0x20, mapping=2, glow=51, faces={2: [9] * 4})


def test_one_face_can_differ_from_the_others():
    usual = Material(tint=(1, 2, 3, 4), repeats=(-2, 3), fullbright=True, planar=True, glow=0.2)
    assert read_materials(ENTRY)[:4] == (usual, usual, usual._replace(tint=(9,) * 4), usual)


def test_written_materials_are_read_back():
    materials = read_materials(ENTRY)[::-1]
    assert read_materials(write_materials(materials)) == materials


def test_a_mask_of_faces_can_take_two_bytes():
    mask_of_face_7 = b"\x81\x00"
    materials = read_materials(bytes(16) + mask_of_face_7 + b"\x11" * 16)
    assert materials[7].texture.startswith("1111")
