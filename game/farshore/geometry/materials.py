"""How each face of a prim is painted: the TextureEntry."""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from farshore.common.uuids import uuid_in

PLYWOOD = "89556747-24cb-43ed-920b-47caed15465f"
WHITE = "5748decc-f629-461c-9a36-a35a221fe21f"
TRANSPARENT = "8dcd4a48-2d37-4909-9f78-f7a9eb4ef903"
MOST_FACES = 9

_SECTIONS = [struct.Struct(f"<{kind}") for kind in ("16s", "4s", "f", "f", "h", "h", "h", "B", "B", "B")]
_DEFAULTS = (bytes.fromhex(PLYWOOD.replace("-", "")), bytes(4), 1.0, 1.0, 0, 0, 0, 0, 0, 0)
_FULLBRIGHT, _PLANAR = 0x20, 2


class Material(NamedTuple):
    texture: str = WHITE
    tint: tuple[int, ...] = (255, 255, 255, 255)  # sRGB and opacity
    repeats: tuple[float, float] = (1.0, 1.0)
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0  # radians
    fullbright: bool = False
    planar: bool = False
    glow: float = 0.0

    @property
    def invisible(self) -> bool:
        return self.texture == TRANSPARENT or self.tint[3] < 3


@lru_cache(maxsize=1 << 14)
def read_materials(entry: bytes) -> tuple[Material, ...]:
    """One for each of MOST_FACES. What a short entry lacks is the default."""
    columns, start = [], 0
    for section, default in zip(_SECTIONS, _DEFAULTS, strict=True):
        values, start = _read_section(entry, start, section, default)
        columns.append(values)
    faces = list(zip(*columns, strict=True))
    materials = {face: _material(*face) for face in set(faces)}
    return tuple(materials[face] for face in faces)


def write_materials(materials: Sequence[Material]) -> bytes:
    """The last paint also serves any further faces."""
    entry = b""
    for section, values in zip(_SECTIONS, zip(*map(_stored, materials), strict=True), strict=True):
        entry += section.pack(values[-1])
        for face, value in enumerate(values):
            if value != values[-1]:
                entry += (bytes([1 << face]) if face < 7 else bytes([0x80 | 1 << face - 7, 0])) + section.pack(value)
        entry += b"\0"
    return entry + bytes(16)  # no material


def _read_section(entry: bytes, start: int, section: struct.Struct, default: Any) -> tuple[list[Any], int]:
    """A value for all faces, then pairs of a face mask and a value, then a zero."""
    values, mask = [default] * MOST_FACES, -1
    while mask and start + section.size <= len(entry):
        (value,) = section.unpack_from(entry, start)
        values = [value if mask >> face & 1 else old for face, old in enumerate(values)]
        start, mask, more = start + section.size, 0, True
        while more and start < len(entry):
            mask, more, start = (mask << 7 | entry[start] & 0x7F) & (1 << 63) - 1, entry[start] > 0x7F, start + 1
    return values, len(entry) if mask else start


def _material(texture: bytes, tint: bytes, u: float, v: float, *rest: int) -> Material:
    offset_u, offset_v, rotation, surface, mapping, glow = rest
    return Material(
        uuid_in(texture.hex()) or WHITE,
        tuple(255 - byte for byte in tint),
        (u if abs(u) < 1e5 else 1.0, v if abs(v) < 1e5 else 1.0),
        (offset_u / 32767, offset_v / 32767),
        rotation / 32768 * math.tau,
        bool(surface & _FULLBRIGHT),
        mapping & 6 == _PLANAR,
        glow / 255,
    )


def _stored(material: Material) -> tuple[Any, ...]:
    return (
        bytes.fromhex(material.texture.replace("-", "")),
        bytes(255 - part for part in material.tint),
        *material.repeats,
        *(round(offset * 32767) for offset in material.offset),
        round(material.rotation / math.tau * 32768) % 32768,
        _FULLBRIGHT * material.fullbright,
        _PLANAR * material.planar,
        round(material.glow * 255),
    )
