"""A grid's mesh asset: an LLSD header, then a compressed block for each level of detail."""

import io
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

LEVELS = ("high_lod", "medium_lod", "low_lod", "lowest_lod")
MOST_FACES = 8
MAX_FACE_TRIANGLES = 21_844  # of a face, whose vertices are numbered in 16 bits
_MAX_BLOCK = 32 << 20  # bytes; eight full faces take 15 MB
_MAX_HEADER = 1 << 16
_MAX_REACH = 16  # times its size; an uploader fits a mesh within 0.5


def read_mesh(content: bytes, type_: int = 0) -> list[PrimMesh]:
    """Its four levels, finest first. A missing one is the next finer that exists."""
    content = re.sub(rb"\A<\? ?LLSD/Binary ?\?>\s*", b"", content, flags=re.IGNORECASE)
    try:
        start = io.BytesIO(content[:_MAX_HEADER])
        header = LLSDBinaryParser().parse(start)
        body = memoryview(content)[start.tell() :]
        levels = [_level(body, header.get(name), type_) for name in LEVELS]
    except (LLSDParseError, zlib.error, AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise FormatError(f"it is not a whole mesh ({error}).") from error
    present = [level for level in levels if level is not None]
    if not present:
        raise FormatError("it holds no geometry.")
    solids = present[:1]
    for level in levels[1:]:
        solids.append(solids[-1] if level is None else level)
    return solids


def _level(body: memoryview, place: Any, type_: int) -> PrimMesh | None:
    if not place or place["size"] <= 0:
        return None
    block = zlib.decompressobj().decompress(body[place["offset"] : place["offset"] + place["size"]], _MAX_BLOCK + 1)
    if len(block) > _MAX_BLOCK:
        raise FormatError(f"a level of it unpacks to more than the limit of {_MAX_BLOCK >> 20} MB.")
    faces = LLSDBinaryParser().parse(block)
    return [_face(face, type_) if "Position" in face and not face.get("NoGeometry") else None for face in faces]


def _face(face: Any, type_: int) -> FaceMesh:
    positions = _decoded(face["Position"], face.get("PositionDomain", {"Min": [-0.5] * 3, "Max": [0.5] * 3}))
    indices = np.frombuffer(face["TriangleList"], "<u2")
    triangles = indices[: len(indices) // 3 * 3].reshape(-1, 3).astype(np.int32)
    triangles = triangles[triangles.max(axis=1) < len(positions)]
    if face.get("Normal"):
        normals = _decoded(face["Normal"], {"Min": [-1] * 3, "Max": [1] * 3})
    else:
        normals = vertex_normals(positions, triangles)
    uvs = _decoded(face["TexCoord0"], face["TexCoord0Domain"]) if face.get("TexCoord0") else np.zeros(2)
    if np.abs(positions).max(initial=0) > _MAX_REACH:
        raise FormatError(f"its points lie farther from its middle than the limit of {_MAX_REACH} times its size.")
    mirror, invert = (-1 if type_ & flag else 1 for flag in (MIRROR, INVERT))
    return face_mesh(positions * mirror, normals * mirror * invert, uvs, triangles[:, :: mirror * invert])


def _decoded(data: bytes, domain: Any) -> Floats:
    low, high = (np.nan_to_num(np.array(domain[key], np.float32)).clip(-1e6, 1e6) for key in ("Min", "Max"))
    values: Floats = low + np.frombuffer(data, "<u2").reshape(-1, len(low)) * ((high - low) / 65535)
    return values


def write_mesh(levels: Sequence[PrimMesh]) -> bytes:
    """levels: finest first, within the unit cube, with at most MAX_FACE_TRIANGLES in a face."""
    blocks = {name: [_submesh(face) for face in solid] for name, solid in zip(LEVELS, levels, strict=False)}
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * 65535
    hull = {"BoundingVerts": corners.astype("<u2").tobytes(), "Min": [-0.5] * 3, "Max": [0.5] * 3}
    header: dict[str, Any] = {"version": 1}
    body = b""
    for name, block in {**blocks, "physics_convex": hull}.items():
        packed = zlib.compress(_llsd(block))
        header[name], body = {"offset": len(body), "size": len(packed)}, body + packed
    return _llsd(header) + body


def packed_size(solid: PrimMesh) -> int:
    """Bytes of it as one level, from which a grid reckons its cost."""
    return len(zlib.compress(_llsd([_submesh(face) for face in solid])))


def _llsd(value: Any) -> bytes:
    content: bytes = format_binary(value)
    return content.partition(b"\n")[2]  # without its first line, which names the format


def _submesh(face: FaceMesh | None) -> dict[str, Any]:
    if face is None:
        return {"NoGeometry": True}

    def coded(values: Floats, low: Any, high: Any) -> bytes:
        data: bytes = np.rint(((values - low) / (high - low + 1e-12)).clip(0, 1) * 65535).astype("<u2").tobytes()
        return data

    positions, normals, uvs = np.split(face.vertices, (3, 6), axis=1)
    low, high = uvs.min(axis=0), uvs.max(axis=0)
    return {
        "Position": coded(positions, -0.5, 0.5),
        "PositionDomain": {"Min": [-0.5] * 3, "Max": [0.5] * 3},
        "Normal": coded(unit(normals), -1, 1),
        "TexCoord0": coded(uvs, low, high),
        "TexCoord0Domain": {"Min": low.tolist(), "Max": high.tolist()},
        "TriangleList": face.triangles.astype("<u2").tobytes(),
    }
