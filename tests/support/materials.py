"""Writers for a grid's materials, and for walls that have them. They use none of our code."""

import base64
import json
import struct
import uuid

from tests.support.archives import WHITE, linked, oar_files, part, texture_entry, write_tar

SOUTH_FACE = 1  # of a box
FULLBRIGHT = 0x20


def legacy_material(mode, cutoff=0, normal_map=WHITE):
    """Return a legacy material's asset. Its modes are 0 none, 1 blend, 2 mask and 3 emissive mask."""
    return f"<llsd>{legacy_map(mode, cutoff, normal_map)}</llsd>".encode()


def legacy_map(mode, cutoff=0, normal_map=WHITE):
    """Return the XML of a legacy material's fields."""
    return (
        f"<map><key>NormMap</key><uuid>{normal_map}</uuid><key>SpecMap</key><uuid /><key>DiffuseAlphaMode</key>"
        f"<integer>{mode}</integer><key>AlphaMaskCutoff</key><integer>{cutoff}</integer></map>"
    )


def gltf_document(base=None, colour=None, transform=None, emissive=None, normal=None, **material):
    """Return a glTF material as JSON. Textures are UUIDs, `transform` is the base's, and other keywords are glTF's."""
    images = []

    def texture(name):
        images.append({"uri": name})
        return {"index": len(images) - 1}

    surface = {"baseColorFactor": colour} if colour else {}
    if normal:
        material["normalTexture"] = texture(normal)
    if base:
        surface["baseColorTexture"] = texture(base) | {"extensions": {"KHR_texture_transform": transform or {}}}
    if emissive:
        material["emissiveTexture"] = texture(emissive)
    textures = [{"source": number} for number in range(len(images))]
    materials = [material | {"pbrMetallicRoughness": surface}]
    return json.dumps({"asset": {"version": "2.0"}, "images": images, "materials": materials, "textures": textures})


def gltf_material(**fields):
    """Return a glTF material's asset in binary LLSD, from the arguments of `gltf_document`."""
    pairs = {"data": gltf_document(**fields), "type": "GLTF 2.0", "version": "1.1"}
    body = b"".join(b"k" + _counted(key) + b"s" + _counted(value) for key, value in pairs.items())
    return b"<? LLSD/Binary ?>\n{" + struct.pack(">I", len(pairs)) + body + b"}\0"


def _counted(text):
    return struct.pack(">I", len(text)) + text.encode()


def wall(at=(100, 100, 50), size=(8, 4, 8), legacy=None, gltf=None, override=None, **entry):
    """Return the XML of a box. `legacy` and `gltf` are the UUIDs of materials, of which the latter is on its south."""
    faces = texture_entry(**entry) + (b"\0" + uuid.UUID(legacy).bytes if legacy else b"")
    fields = {}
    if override:
        overrides = struct.pack("<BBH", 1, SOUTH_FACE, len(override)) + override.encode()
        fields["MatOvrd"] = base64.b64encode(overrides).decode()
    xml = linked(part(at, size, entry=faces, **fields))
    if gltf:
        extras = struct.pack("<BHIBB", 1, 0x80, 18, 1, SOUTH_FACE) + uuid.UUID(gltf).bytes
        xml = xml.replace("<ExtraParams>AA==", f"<ExtraParams>{base64.b64encode(extras).decode()}")
    return xml


def write_material_oar(path, objects=(), textures=None, materials=None, **region):
    """Write an archive whose materials, which are given by UUID, come after their textures. Return its path."""
    files = oar_files(objects=objects, assets=textures, **region)
    for name, content in (materials or {}).items():
        files[f"assets/{name}_{'material.xml' if content.startswith(b'<llsd') else 'prmat.dat'}"] = content
    return write_tar(path, files)
