"""A region archive of objects and assets alone, which can be merged into a region without harming it."""

import base64
import gzip
import io
import struct
import tarfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from lxml import etree
from PIL import Image

from farshore.formats.xml import Element
from farshore.geometry.prims import Prim, PrimShape

_MANIFEST = b"""<?xml version="1.0" encoding="utf-16"?>
<archive major_version="0" minor_version="8">
  <assets_included>True</assets_included>
  <region_info><is_megaregion>False</is_megaregion><size_in_meters>256,256</size_in_meters></region_info>
</archive>"""
_ALL_PERMISSIONS = 0x7FFFFFFF
_MASKS = ("BaseMask", "OwnerMask", "NextOwnerMask")


class OarWriter:
    def __init__(self, archive: tarfile.TarFile) -> None:
        self._archive = archive
        self._add("archive.xml", _MANIFEST)

    def add_mesh(self, asset: str, content: bytes) -> None:
        self._add(f"assets/{asset}_mesh.llmesh", content)

    def add_texture(self, asset: str, content: bytes) -> None:
        self._add(f"assets/{asset}_texture.jp2", content)

    def add_object(self, name: str, prim: Prim) -> None:
        key = uuid.uuid5(uuid.NAMESPACE_OID, repr(prim))
        place = "-".join(f"{round(at):03}" for at in prim.position)
        self._add(f"objects/Miniature_{place}__{key}.xml", _object_xml(name, str(key), prim))

    def _add(self, name: str, content: bytes) -> None:
        header = tarfile.TarInfo(name)
        header.size = len(content)
        self._archive.addfile(header, io.BytesIO(content))


def grid_texture(picture: bytes) -> bytes:
    """Viewers fetch a texture coarse to fine, so it needs layers."""
    with Image.open(io.BytesIO(picture)) as image:
        image.save(
            file := io.BytesIO(), "JPEG2000", no_jp2=True, irreversible=True, quality_layers=[160, 40, 10], mct=1
        )
    return file.getvalue()


@contextmanager
def writing_oar(file: IO[bytes]) -> Iterator[OarWriter]:
    with (
        gzip.GzipFile("", "wb", 1, file, mtime=0) as packed,
        tarfile.open(None, "w", packed, format=tarfile.GNU_FORMAT) as tar,
    ):
        yield OarWriter(tar)


def _object_xml(name: str, key: str, prim: Prim) -> bytes:
    extras = (
        struct.pack("<BHI16sB", 1, 0x30, 17, uuid.UUID(prim.sculpt.asset).bytes, prim.sculpt.type)
        if prim.sculpt
        else b"\0"
    )
    shape: dict[str, object] = {
        field.title().replace("_", ""): value for field, value in zip(PrimShape._fields, prim.shape, strict=True)
    }
    shape |= {
        "PCode": 9,
        "TextureEntry": base64.b64encode(prim.faces).decode(),
        "ExtraParams": base64.b64encode(extras).decode(),
    }
    if prim.sculpt:
        shape |= {"SculptTexture": {"UUID": prim.sculpt.asset}, "SculptType": prim.sculpt.type, "SculptEntry": "true"}
    vectors = {
        "GroupPosition": prim.position,
        "OffsetPosition": (0, 0, 0),
        "RotationOffset": prim.rotation,
        "Scale": prim.scale,
    }
    part: dict[str, object] = {
        "UUID": {"UUID": key},
        "Name": name.encode()[:63].decode(errors="ignore"),
        "PrimShape": shape,
    }
    part |= {tag: dict(zip("XYZW", values, strict=False)) for tag, values in vectors.items()}
    part |= dict.fromkeys(_MASKS, _ALL_PERMISSIONS) | {"Flags": "Phantom" if prim.phantom else "None"}
    return etree.tostring(_element("SceneObjectGroup", {"SceneObjectPart": part, "OtherParts": {}}))


def _element(tag: str, value: object) -> Element:
    element = etree.Element(tag)
    if isinstance(value, dict):
        element.extend([_element(*child) for child in value.items()])
    else:
        element.text = str(value)
    return element
