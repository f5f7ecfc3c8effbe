"""The material of each face of a prim, and the TextureEntry in which a grid stores them.

A TextureEntry has one section for each property. A section holds a value for all faces, then any number of exceptions,
then a zero byte. An exception is a mask of faces followed by their value. A mask is written 7 bits to a byte, highest
first, and the top bit of a byte says that another follows.
"""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from farshore.common.uuids import uuid_in

# Textures that every grid has.
PLYWOOD = "89556747-24cb-43ed-920b-47caed15465f"
WHITE = "5748decc-f629-461c-9a36-a35a221fe21f"
TRANSPARENT = "8dcd4a48-2d37-4909-9f78-f7a9eb4ef903"
# A viewer hides water, and once hid avatars, behind these two. It draws nothing of them.
INVISIPRIM_TEXTURES = ("e97cf410-8e61-7005-ec06-629eba4cd1fb", "38b86f85-2575-52a9-a531-23108d8da837")

MAX_FACES = 9  # a cut and hollow box has this many

_MIN_VISIBLE_OPACITY = 3  # of 255
_MAX_REPEATS = 1e5  # more than this, or NaN, is a damaged value
_OFFSET_UNITS = 32767  # to one repeat of a texture
_ROTATION_UNITS = 32768  # to a full turn
_FULLBRIGHT = 0x20  # a bit of the surface flags
_MAPPING_BITS = 0x06  # of the media flags
_PLANAR = 0x02  # one value of those bits

_MASK_BITS_PER_BYTE = 7
_MASK_CONTINUES = 0x80
_MASK_LIMIT = (1 << 63) - 1  # keeps the mask of a damaged entry from growing without end
_ALL_FACES = -1
_END_OF_SECTION = b"\0"
_NO_UUID = bytes(16)


class Material(NamedTuple):
    """How one face of a prim looks."""

    texture: str = WHITE  # a UUID
    tint: tuple[int, ...] = (255, 255, 255, 255)  # sRGB and opacity
    repeats: tuple[float, float] = (1.0, 1.0)  # of the texture, along u and v
    offset: tuple[float, float] = (0.0, 0.0)  # in repeats
    rotation: float = 0.0  # radians
    fullbright: bool = False  # whether it shows at full brightness in any light
    planar: bool = False  # whether the texture is projected by position, in place of the face's own uvs
    glow: float = 0.0  # from 0 to 1
    legacy_material: str | None = None  # the UUID of the asset that has its alpha mode

    @property
    def invisible(self) -> bool:
        """Whether nothing of the face shows, so that it needs no triangles."""
        *_, opacity = self.tint
        return self.texture in (TRANSPARENT, *INVISIPRIM_TEXTURES) or opacity < _MIN_VISIBLE_OPACITY


class _StoredMaterial(NamedTuple):
    """One face's values as a TextureEntry has them, in the order of its sections. The defaults fill a short entry."""

    texture: bytes = bytes.fromhex(PLYWOOD.replace("-", ""))
    inverted_tint: bytes = bytes(4)  # each part is taken from 255
    repeats_u: float = 1.0
    repeats_v: float = 1.0
    offset_u: int = 0
    offset_v: int = 0
    rotation: int = 0
    surface_flags: int = 0
    media_flags: int = 0
    glow: int = 0
    legacy_material: bytes = _NO_UUID


# How each of those fields is packed.
_SECTION_FORMATS = [struct.Struct(f"<{kind}") for kind in ("16s", "4s", "f", "f", "h", "h", "h", "B", "B", "B", "16s")]


@lru_cache(maxsize=1 << 14)
def read_materials(entry: bytes) -> tuple[Material, ...]:
    """Return a material for every face that a prim can have. Any bytes will do: what they lack is the default."""
    sections = []
    position = 0
    for value_format, default in zip(_SECTION_FORMATS, _StoredMaterial(), strict=True):
        values, position = _read_section(entry, position, value_format, default)
        sections.append(values)
    faces = list(zip(*sections, strict=True))
    materials = {face: _from_stored(_StoredMaterial(*face)) for face in set(faces)}
    return tuple(materials[face] for face in faces)


def write_materials(materials: Sequence[Material]) -> bytes:
    """Return the TextureEntry of these materials, by face. The last one also serves any further faces."""
    sections = zip(*map(_to_stored, materials), strict=True)
    entry = b""
    for value_format, values in zip(_SECTION_FORMATS, sections, strict=True):
        usual = values[-1]
        entry += value_format.pack(usual)
        for face, value in enumerate(values):
            if value != usual:
                entry += _mask_of(face) + value_format.pack(value)
        entry += _END_OF_SECTION
    return entry.removesuffix(_END_OF_SECTION)  # A grid leaves the last section open.


def _read_section(entry: bytes, position: int, value_format: struct.Struct, default: Any) -> tuple[list[Any], int]:
    """Return a section's value for each face, and the position after it. A section that is cut short ends the entry."""
    values = [default] * MAX_FACES
    mask = _ALL_FACES
    while mask:
        if position + value_format.size > len(entry):
            return values, len(entry)
        (value,) = value_format.unpack_from(entry, position)
        values = [value if mask >> face & 1 else earlier for face, earlier in enumerate(values)]
        mask, position = _read_mask(entry, position + value_format.size)
    return values, position


def _read_mask(entry: bytes, position: int) -> tuple[int, int]:
    """Return a mask of faces, and the position after it."""
    mask = 0
    while position < len(entry):
        byte = entry[position]
        position += 1
        mask = (mask << _MASK_BITS_PER_BYTE | byte & ~_MASK_CONTINUES) & _MASK_LIMIT
        if not byte & _MASK_CONTINUES:
            break
    return mask, position


def _mask_of(face: int) -> bytes:
    if face < _MASK_BITS_PER_BYTE:
        return bytes([1 << face])
    return bytes([_MASK_CONTINUES | 1 << (face - _MASK_BITS_PER_BYTE), 0])


def _from_stored(stored: _StoredMaterial) -> Material:
    return Material(
        texture=uuid_in(stored.texture.hex()) or WHITE,
        tint=tuple(255 - byte for byte in stored.inverted_tint),
        repeats=(_sound_repeats(stored.repeats_u), _sound_repeats(stored.repeats_v)),
        offset=(stored.offset_u / _OFFSET_UNITS, stored.offset_v / _OFFSET_UNITS),
        rotation=stored.rotation / _ROTATION_UNITS * math.tau,
        fullbright=bool(stored.surface_flags & _FULLBRIGHT),
        planar=stored.media_flags & _MAPPING_BITS == _PLANAR,
        glow=stored.glow / 255,
        legacy_material=uuid_in(stored.legacy_material.hex()),
    )


def _sound_repeats(repeats: float) -> float:
    return repeats if abs(repeats) < _MAX_REPEATS else 1.0


def _to_stored(material: Material) -> _StoredMaterial:
    repeats_u, repeats_v = material.repeats
    offset_u, offset_v = material.offset
    return _StoredMaterial(
        texture=bytes.fromhex(material.texture.replace("-", "")),
        inverted_tint=bytes(255 - part for part in material.tint),
        repeats_u=repeats_u,
        repeats_v=repeats_v,
        offset_u=round(offset_u * _OFFSET_UNITS),
        offset_v=round(offset_v * _OFFSET_UNITS),
        rotation=round(material.rotation / math.tau * _ROTATION_UNITS) % _ROTATION_UNITS,
        surface_flags=_FULLBRIGHT if material.fullbright else 0,
        media_flags=_PLANAR if material.planar else 0,
        glow=round(material.glow * 255),
        legacy_material=bytes.fromhex((material.legacy_material or "").replace("-", "")) or _NO_UUID,
    )
