"""A grid's textures, nearly always bare JPEG 2000."""

import math
import struct

from PIL import Image

from farshore.formats.errors import FormatError
from farshore.formats.pictures import decoding, open_picture

_CODESTREAM, _TILE_PART, _END = b"\xff\x4f\xff\x51", b"\xff\x90\x00\x0a", b"\xff\xd9"
_CODING_STYLE = b"\xff\x52"
_MOST_PADDING = 1 << 24


def decode_texture(content: bytes, side: int) -> Image.Image:
    """RGBA. JPEG 2000 is decoded only as far as is needed for `side` pixels, which saves most of the work."""
    with decoding("texture"):
        if not content.startswith(_CODESTREAM):
            return open_picture(content).convert("RGBA")
        picture = open_picture(_completed(content))
        most_halvings = content[content.index(_CODING_STYLE) + 9]
        halvings = min(max(int(math.log2(max(picture.size) / side)), 0), most_halvings)
        # Pillow and OpenJPEG round a halved odd size differently.
        while halvings and any(size % (1 << halvings) for size in picture.size):
            halvings -= 1
        picture.reduce = halvings  # type: ignore[assignment,method-assign]
        picture.load()
        return picture.convert("RGBA")


def is_cut_short(content: bytes) -> bool:
    return content.startswith(_CODESTREAM) and not content.rstrip(b"\0").endswith(_END)


def _completed(content: bytes) -> bytes:
    """Viewers fetch only a texture's coarse start, and such copies reach archives. Zeros stand in for the rest."""
    if not is_cut_short(content):
        return content
    start = content.rindex(_TILE_PART)
    end = start + struct.unpack_from(">I", content, start + 6)[0]
    if end > len(content) + _MOST_PADDING:
        raise FormatError("it is not a whole texture.")
    return (content[:end].ljust(end, b"\0") if end > start else content) + _END
