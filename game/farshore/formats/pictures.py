"""Opening pictures that may be damaged or hostile, and encoding our own."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError

from farshore.formats.errors import FormatError

Image.MAX_IMAGE_PIXELS = None  # Every reader states its own limit, and checks it before decoding.

MAX_SIDE = 8192  # pixels of a texture or a map tile; a grid allows 2048
_PILLOW_FORMATS = ("JPEG2000", "JPEG", "PNG", "TGA")
_DAMAGE_ERRORS = (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, OverflowError, struct.error)


@contextmanager
def decoding(kind: str = "picture", remedy: str = "Export or copy it again.") -> Iterator[None]:
    """Turn any of the many errors by which Pillow reports damage into a FormatError."""
    try:
        yield
    except UnidentifiedImageError:
        raise FormatError(f"it is not a whole {kind}. {remedy}") from None
    except _DAMAGE_ERRORS as error:
        raise FormatError(f"it is not a whole {kind} ({error}). {remedy}") from error


def open_picture(content: bytes) -> Image.Image:
    """Read a picture's header, and check its size. Call this, and use the result, within `decoding`."""
    picture = Image.open(io.BytesIO(content), formats=_PILLOW_FORMATS)
    if max(picture.size) > MAX_SIDE:
        raise FormatError(f"it is {picture.width} x {picture.height} pixels, and the limit is {MAX_SIDE} a side.")
    return picture


def encode_png(picture: Image.Image) -> bytes:
    """Return a picture as a PNG that is quick to write rather than small."""
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()
