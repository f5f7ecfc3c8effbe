"""Reading and writing a grid's mesh asset.

The asset is a header in binary LLSD, and then a compressed block for each of up to four *slots*, from fine to coarse.
A block is a list of faces. A face's vectors are 16-bit shares of a *domain*, which is the box around them.
"""

import io
import math
import re
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from llsd.base import LLSDParseError
from llsd.serde_binary import LLSDBinaryParser, format_binary

from farshore.common.arrays import Floats, unit
from farshore.formats.errors import FormatError
from farshore.geometry.meshes import FaceMesh, PrimMesh, face_mesh, vertex_normals
from farshore.geometry.sculpts import INVERT, MIRROR

MAX_MESH_FACES = 8  # A grid allows no more.
MAX_FACE_TRIANGLES = 21_844  # A face's vertices are numbered in 16 bits, and each triangle may have three of its own.

_SLOT_KEYS = ("high_lod", "medium_lod", "low_lod", "lowest_lod")
_FORMAT_LINE = re.compile(rb"\A<\? ?LLSD/Binary ?\?>\s*", re.IGNORECASE)
_MAX_SHARE = 65535
_UNIT_CUBE = {"Min": [-0.5] * 3, "Max": [0.5] * 3}
_NORMAL_DOMAIN = {"Min": [-1] * 3, "Max": [1] * 3}
_MIN_DOMAIN_SIDE = 1e-12  # This keeps a domain with no width from dividing by zero.

_MAX_HEADER = 1 << 16  # bytes
_MAX_BLOCK = 32 << 20  # bytes; eight full faces take 15 MB
_MAX_DOMAIN = 1e6  # A damaged domain is clipped to this, so that no value overflows.
_MAX_REACH = 16  # times its size; an uploader fits a mesh within 0.5


def read_mesh(content: bytes, type_: int = 0) -> list[PrimMesh]:
    """Return the meshes of all four slots, finest first. `type_` is the prim's sculpt type, with its flags.

    An empty slot gets the mesh of the next finer one, or of the finest that there is.
    """
    content = _FORMAT_LINE.sub(b"", content)
    try:
        header_stream = io.BytesIO(content[:_MAX_HEADER])
        header = LLSDBinaryParser().parse(header_stream)
        body = memoryview(content)[header_stream.tell() :]
        slots = [_read_slot(body, header.get(key), type_) for key in _SLOT_KEYS]
    except (LLSDParseError, zlib.error, AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise FormatError(f"it is not a whole mesh ({error}).") from error
    latest = next((mesh for mesh in slots if mesh is not None), None)
    if latest is None:
        raise FormatError("it holds no geometry.")
    meshes = []
    for mesh in slots:
        if mesh is not None:
            latest = mesh
        meshes.append(latest)
    return meshes


def write_mesh(slots: Sequence[PrimMesh]) -> bytes:
    """Return the asset of up to four meshes, finest first. Its shape for physics is the unit cube.

    The meshes must lie within that cube, and have at most MAX_FACE_TRIANGLES in a face.
    """
    blocks = {key: _slot_block(mesh) for key, mesh in zip(_SLOT_KEYS, slots, strict=False)}
    cube_corners = np.indices((2, 2, 2)).reshape(3, -1).T * _MAX_SHARE
    hull = {"BoundingVerts": cube_corners.astype("<u2").tobytes(), **_UNIT_CUBE}
    blocks["physics_convex"] = zlib.compress(_to_llsd(hull))

    header: dict[str, Any] = {"version": 1}
    body = b""
    for key, block in blocks.items():
        header[key] = {"offset": len(body), "size": len(block)}
        body += block
    return _to_llsd(header) + body


def packed_size(mesh: PrimMesh) -> int:
    """Return the bytes that a mesh takes in one slot, from which a grid works out its cost."""
    return len(_slot_block(mesh))


def _read_slot(body: memoryview, place: Any, type_: int) -> PrimMesh | None:
    """Read the block that an entry of the header points to, if there is one."""
    if not place or place["size"] <= 0:
        return None
    packed = body[place["offset"] : place["offset"] + place["size"]]
    block = zlib.decompressobj().decompress(packed, _MAX_BLOCK + 1)
    if len(block) > _MAX_BLOCK:
        raise FormatError(f"a level of it unpacks to more than the limit of {_MAX_BLOCK >> 20} MB.")
    return [_read_face(face, type_) for face in LLSDBinaryParser().parse(block)]


def _read_face(face: Any, type_: int) -> FaceMesh | None:
    if "Position" not in face or face.get("NoGeometry"):
        return None
    positions = _from_shares(face["Position"], face.get("PositionDomain", _UNIT_CUBE))
    indices = np.frombuffer(face["TriangleList"], "<u2")
    triangles = indices[: len(indices) // 3 * 3].reshape(-1, 3).astype(np.int32)
    if indices.max(initial=0) >= len(positions):
        triangles = triangles[triangles.max(axis=1) < len(positions)]
    has_normals = bool(face.get("Normal"))
    normals = _from_shares(face["Normal"], _NORMAL_DOMAIN) if has_normals else vertex_normals(positions, triangles)
    uvs = _from_shares(face["TexCoord0"], face["TexCoord0Domain"]) if face.get("TexCoord0") else np.zeros(2)
    if np.abs(positions).max(initial=0) > _MAX_REACH:
        raise FormatError(f"its points lie farther from its middle than the limit of {_MAX_REACH} times its size.")

    # Mirroring turns a mesh inside out, as inverting does, so each of them reverses the triangles.
    mirror = -1 if type_ & MIRROR else 1
    invert = -1 if type_ & INVERT else 1
    return face_mesh(positions * mirror, normals * mirror * invert, uvs, triangles[:, :: mirror * invert])


def _from_shares(data: bytes, domain: Any) -> Floats:
    """Return (n, 2) or (n, 3) vectors, according to the domain."""
    low = _domain_corner(domain["Min"])
    high = _domain_corner(domain["Max"])
    shares = np.frombuffer(data, "<u2").reshape(-1, len(low))
    # Axis by axis, which numpy does many times faster than all of a vector at once.
    axes = shares.T.astype(np.float32, order="C")
    axes *= ((high - low) / _MAX_SHARE)[:, None]
    axes += low[:, None]
    return axes.T


def _domain_corner(values: Any) -> Floats:
    bounded = [0 if math.isnan(value) else min(max(value, -_MAX_DOMAIN), _MAX_DOMAIN) for value in values]
    return np.array(bounded, np.float32)


def _slot_block(mesh: PrimMesh) -> bytes:
    return zlib.compress(_to_llsd([_face_fields(face) for face in mesh]))


def _face_fields(face: FaceMesh | None) -> dict[str, Any]:
    if face is None:
        return {"NoGeometry": True}
    positions, normals, uvs = np.split(face.vertices, (3, 6), axis=1)
    lowest_uv = uvs.min(axis=0)
    highest_uv = uvs.max(axis=0)
    return {
        "Position": _to_shares(positions, -0.5, 0.5),
        "PositionDomain": _UNIT_CUBE,
        "Normal": _to_shares(unit(normals), -1, 1),
        "TexCoord0": _to_shares(uvs, lowest_uv, highest_uv),
        "TexCoord0Domain": {"Min": lowest_uv.tolist(), "Max": highest_uv.tolist()},
        "TriangleList": face.triangles.astype("<u2").tobytes(),
    }


def _to_shares(values: Floats, low: Floats | float, high: Floats | float) -> bytes:
    shares = ((values - low) / (high - low + _MIN_DOMAIN_SIDE)).clip(0, 1)
    data: bytes = np.rint(shares * _MAX_SHARE).astype("<u2").tobytes()
    return data


def _to_llsd(value: Any) -> bytes:
    """Return a value as binary LLSD, without the first line, which names the format."""
    return _FORMAT_LINE.sub(b"", format_binary(value))
