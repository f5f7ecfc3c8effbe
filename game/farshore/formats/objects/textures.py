"""Decoding a grid's textures, which are nearly always bare JPEG 2000 codestreams."""

import math
import struct
from typing import NamedTuple

from PIL import Image

from farshore.formats.errors import FormatError
from farshore.formats.pictures import decoding, open_picture

# The markers of a codestream, and where their fields lie, are those of ITU-T T.800, annex A.
_START = b"\xff\x4f\xff\x51"
_CODING_STYLE = b"\xff\x52"
_TILE_PART = b"\xff\x90\x00\x0a"
_END = b"\xff\xd9"
_HALVINGS_OFFSET = 9  # from the coding style's marker to its number of decomposition levels
_LENGTH_OFFSET = 6  # from a tile-part's marker to its length

_MAX_PADDING = 1 << 24  # bytes; no real texture lacks more


class TextureHeader(NamedTuple):
    """What is known of a texture before it is decoded."""

    side: int  # pixels along the longer side
    has_alpha: bool


def decode_texture(content: bytes, side: int) -> Image.Image:
    """Return a texture as RGBA. JPEG 2000 is decoded only as far as `side` pixels need, which saves most work."""
    with decoding("texture"):
        if not content.startswith(_START):
            return open_picture(content).convert("RGBA")
        picture = open_picture(_completed(content))
        picture.reduce = _halvings(content, picture.size, side)  # type: ignore[assignment,method-assign]
        picture.load()
        return picture.convert("RGBA")


def read_header(content: bytes) -> TextureHeader:
    """Return what a texture's first bytes say of it."""
    with decoding("texture"):
        picture = open_picture(content)
        return TextureHeader(max(picture.size), picture.has_transparency_data)


def is_cut_short(content: bytes) -> bool:
    """Return whether a texture is a codestream that lacks its end."""
    return content.startswith(_START) and not content.rstrip(b"\0").endswith(_END)


def _halvings(content: bytes, size: tuple[int, int], side: int) -> int:
    """Return how often a codestream of this size can be halved, with its longer side still `side` pixels or more."""
    available = content[content.index(_CODING_STYLE) + _HALVINGS_OFFSET]
    wanted = max(int(math.log2(max(size) / side)), 0)
    halvings = min(wanted, available)
    # Pillow and OpenJPEG round a halved odd size differently, so only even sizes are halved.
    while halvings and any(pixels % (1 << halvings) for pixels in size):
        halvings -= 1
    return halvings


def _completed(content: bytes) -> bytes:
    """Fill a codestream that is cut short with zeros. Viewers fetch only a coarse start, which reaches archives."""
    if not is_cut_short(content):
        return content
    part_start = content.rindex(_TILE_PART)
    (part_length,) = struct.unpack_from(">I", content, part_start + _LENGTH_OFFSET)
    if part_length == 0:  # This means that the part runs to the end.
        return content + _END
    part_end = part_start + part_length
    if part_end > len(content) + _MAX_PADDING:
        raise FormatError("it is not a whole texture.")
    return content[:part_end].ljust(part_end, b"\0") + _END
