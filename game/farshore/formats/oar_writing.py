"""Writing a region archive of objects and assets alone, which can be merged into a region without harming it."""

import base64
import gzip
import io
import struct
import tarfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import llsd
from lxml import etree
from msgspec.structs import asdict
from PIL import Image

from farshore.formats.grid import MAX_NAME_BYTES
from farshore.formats.oar import MANIFEST
from farshore.formats.objects.prim_codes import EXTRA_HEADER, PRIM_PCODE, SCULPT_DATA, SCULPT_EXTRA
from farshore.formats.xml import Element
from farshore.geometry.material_assets import LegacyMaterial
from farshore.geometry.prims import Prim

_MANIFEST_XML = b"""<?xml version="1.0" encoding="utf-16"?>
<archive major_version="0" minor_version="8">
  <assets_included>True</assets_included>
  <region_info><is_megaregion>False</is_megaregion><size_in_meters>256,256</size_in_meters></region_info>
</archive>"""
_MAX_DESCRIPTION_BYTES = 127
_ALL_PERMISSIONS = 0x7FFFFFFF
_QUALITY_LAYERS = [160, 40, 10]  # the compression ratio of each layer of a JPEG 2000, coarsest first
# A legacy material also has a normal map and a specular map. These are the fields of one that uses neither.
_NO_MAPS = {
    **{f"{kind}Map": uuid.UUID(int=0) for kind in ("Norm", "Spec")},
    **{f"{kind}{field}": 0 for kind in ("Norm", "Spec") for field in ("OffsetX", "OffsetY", "Rotation")},
    **{f"{kind}Repeat{axis}": 10_000 for kind in ("Norm", "Spec") for axis in "XY"},  # ten-thousandths
    "SpecColor": [255, 255, 255, 255],
    "SpecExp": 51,  # a viewer's default
    "EnvIntensity": 0,
}


class OarWriter:
    """Adds files to an archive. `writing_oar` makes one."""

    def __init__(self, archive: tarfile.TarFile) -> None:
        self._archive = archive
        self._add(MANIFEST, _MANIFEST_XML)

    def add_mesh(self, asset: str, content: bytes) -> None:
        """Add a mesh in a grid's format, under the UUID `asset`."""
        self._add(f"assets/{asset}_mesh.llmesh", content)

    def add_texture(self, asset: str, content: bytes) -> None:
        """Add a texture from `grid_texture`, under the UUID `asset`."""
        self._add(f"assets/{asset}_texture.jp2", content)

    def add_material(self, asset: str, material: LegacyMaterial) -> None:
        """Add a legacy material, under the UUID `asset`."""
        fields = {**_NO_MAPS, "DiffuseAlphaMode": int(material.alpha_mode), "AlphaMaskCutoff": material.cutoff}
        self._add(f"assets/{asset}_material.xml", llsd.format_xml(fields))

    def add_object(self, name: str, description: str, prim: Prim) -> None:
        """Add an object of one prim. Its UUID follows from its place and its mesh."""
        prim_uuid = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{prim.position} {prim.sculpt and prim.sculpt.asset}"))
        place = "-".join(f"{round(metres):03}" for metres in prim.position)
        self._add(f"objects/Miniature_{place}__{prim_uuid}.xml", _object_xml(name, description, prim_uuid, prim))

    def _add(self, name: str, content: bytes) -> None:
        header = tarfile.TarInfo(name)
        header.size = len(content)
        self._archive.addfile(header, io.BytesIO(content))


@contextmanager
def writing_oar(file: IO[bytes]) -> Iterator[OarWriter]:
    """Write an archive to a file. It has no dates, and little compression, since its assets are compressed already."""
    with (
        gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as packed,
        tarfile.open(mode="w", fileobj=packed, format=tarfile.GNU_FORMAT) as tar,
    ):
        yield OarWriter(tar)


def grid_texture(picture: bytes) -> bytes:
    """Return a picture's file as a grid's texture: bare JPEG 2000, in layers that a viewer fetches coarse to fine."""
    file = io.BytesIO()
    with Image.open(io.BytesIO(picture)) as image:
        image.save(file, "JPEG2000", no_jp2=True, irreversible=True, quality_layers=_QUALITY_LAYERS, mct=1)
    return file.getvalue()


def _object_xml(name: str, description: str, prim_uuid: str, prim: Prim) -> bytes:
    part = {
        "UUID": {"UUID": prim_uuid},
        "Name": name.encode()[:MAX_NAME_BYTES].decode(errors="ignore"),
        "Description": description.encode()[:_MAX_DESCRIPTION_BYTES].decode(errors="ignore"),
        "Shape": _shape_fields(prim),
        "GroupPosition": _by_axis(prim.position),
        "OffsetPosition": _by_axis((0, 0, 0)),
        "RotationOffset": _by_axis(prim.rotation),
        "Scale": _by_axis(prim.scale),
        "BaseMask": _ALL_PERMISSIONS,
        "OwnerMask": _ALL_PERMISSIONS,
        "NextOwnerMask": _ALL_PERMISSIONS,
        "Flags": "Phantom" if prim.phantom else "None",
    }
    return etree.tostring(_element("SceneObjectGroup", {"SceneObjectPart": part, "OtherParts": {}}))


def _shape_fields(prim: Prim) -> dict[str, object]:
    fields: dict[str, object] = {name.title().replace("_", ""): value for name, value in asdict(prim.shape).items()}
    fields["PCode"] = PRIM_PCODE
    fields["TextureEntry"] = base64.b64encode(prim.faces).decode()
    fields["ExtraParams"] = base64.b64encode(_extra_params(prim)).decode()
    if prim.sculpt:
        fields["SculptTexture"] = {"UUID": prim.sculpt.asset}
        fields["SculptType"] = prim.sculpt.type
        fields["SculptEntry"] = "true"
    return fields


def _extra_params(prim: Prim) -> bytes:
    """Return a count of extra parameters, and then each of them. Only a sculpt or a mesh has one here."""
    if not prim.sculpt:
        return struct.pack("B", 0)
    data = SCULPT_DATA.pack(uuid.UUID(prim.sculpt.asset).bytes, prim.sculpt.type)
    return struct.pack("B", 1) + EXTRA_HEADER.pack(SCULPT_EXTRA, len(data)) + data


def _by_axis(values: Sequence[float]) -> dict[str, float]:
    """Name the parts of a vector or of a quaternion."""
    return dict(zip("XYZW", values, strict=False))


def _element(tag: str, value: object) -> Element:
    """Return an element that has a child for each item of a dictionary, or any other value as its text."""
    element = etree.Element(tag)
    if isinstance(value, dict):
        element.extend([_element(child_tag, child_value) for child_tag, child_value in value.items()])
    else:
        element.text = str(value)
    return element
