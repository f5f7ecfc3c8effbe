"""Material assets and overrides are read in every form that a grid writes, and damage gives one kind of error."""

import random
import tarfile
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest

from farshore.formats.errors import FormatError
from farshore.formats.objects.materials import read_material, read_override
from farshore.formats.objects.scene_xml import read_object
from farshore.geometry.material_assets import AlphaMode, GltfMaterial, LegacyMaterial, TextureTransform
from tests.support.archives import new_uuid
from tests.support.files import SAMPLES, needs_samples
from tests.support.materials import gltf_document, gltf_material, legacy_material, wall

FIELDS = {"base": new_uuid(1), "normal": new_uuid(2), "alphaMode": "MASK", "transform": {"scale": [2, 3]}}
DOCUMENT = gltf_document(**FIELDS)
MATERIAL = GltfMaterial(new_uuid(1), base_transform=TextureTransform(scale=(2, 3)), alpha_mode=AlphaMode.MASK)
IN_XML = f"<llsd><map><key>data</key><string>{escape(DOCUMENT)}</string></map></llsd>"
OVERRIDE = (
    f"{{'tex':[uffffffff-ffff-ffff-ffff-ffffffffffff,!,!,u{new_uuid(4)}],'bc':[r1,r0.5,r1E-05,r1],'mf':r0,"
    "'ec':[r1,r1,i0],'am':i1,'ac':r0.25,'ds':t,'ti':[{'o':[r0.5,r0]},!,{},{'r':r1.5}]}"
).encode()


@pytest.mark.parametrize(
    "content",
    [
        gltf_material(**FIELDS),
        gltf_material(**FIELDS).partition(b"\n")[2],
        IN_XML.encode(),
        f'<? LLSD/XML ?>\n<?xml version="1.0" ?>{IN_XML}\0'.encode(),
        f"<? llsd/notation ?>\n{{'data':'{DOCUMENT}','version':'1.1'}}".encode(),
        DOCUMENT.encode(),
    ],
    ids=["binary", "bare binary", "bare XML", "XML", "notation", "JSON"],
)
def test_a_gltf_material_is_read_in_any_form(content):
    assert read_material(content) == MATERIAL


def test_a_legacy_material_has_its_mode_and_cutoff():
    assert read_material(legacy_material(2, 77)) == LegacyMaterial(AlphaMode.MASK, 77)


def test_an_override_changes_only_what_it_states():
    assert MATERIAL.overridden(read_override(b"{}")) == MATERIAL
    assert MATERIAL.overridden(read_override(OVERRIDE)) == GltfMaterial(
        base_colour=(1, 0.5, 1e-5, 1),
        base_transform=TextureTransform(offset=(0.5, 0), scale=(2, 3)),
        emissive_texture=new_uuid(4),
        emissive_colour=(1, 1, 0),
        emissive_transform=TextureTransform(rotation=1.5),
        alpha_mode=AlphaMode.BLEND,
        cutoff=0.25,
        double_sided=True,
    )


def test_a_damaged_override_costs_only_itself():
    fates = []
    (prim,) = read_object(wall(gltf=new_uuid(1), override="{'bc':[r1").encode(), lambda _, fate: fates.append(fate))
    assert [face.material for face in prim.gltf_faces] == [new_uuid(1)]
    assert fates == ["has a glTF material without its override, which is damaged"]


@pytest.mark.parametrize(
    ("read", "content"),
    [(read_material, gltf_material(**FIELDS)), (read_material, legacy_material(2)), (read_override, OVERRIDE)],
    ids=["glTF", "legacy", "override"],
)
def test_damage_is_a_format_error(read, content):
    for length in range(1, len(content) - 1):
        with pytest.raises(FormatError):
            read(content[:length])
    generator = random.Random(1)
    for _ in range(300):
        damaged = bytearray(content)
        damaged[generator.randrange(len(content))] = generator.randrange(256)
        with suppress(FormatError):
            read(bytes(damaged))


@needs_samples
def test_a_real_material_is_read():
    with tarfile.open(SAMPLES / "oar/var512.oar") as tar:
        content = tar.extractfile("assets/017ca17a-3115-41c2-bc86-4b04b5441401_prmat.dat").read()
    assert read_material(content) == GltfMaterial("01fc2f66-ee57-4a38-a5d4-b942052e15d2")
