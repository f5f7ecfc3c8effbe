"""Pictures from strangers."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError

from farshore.formats.errors import FormatError

Image.MAX_IMAGE_PIXELS = None  # every reader states its own limit, and checks it before decoding

MAX_SIDE = 8192  # of a texture or a map tile; a grid allows 2048
_KINDS = ("JPEG2000", "JPEG", "PNG", "TGA")


@contextmanager
def decoding(kind: str = "picture", remedy: str = "Export or copy it again.") -> Iterator[None]:
    """Pillow reports damage in many ways."""
    try:
        yield
    except UnidentifiedImageError:
        raise FormatError(f"it is not a whole {kind}. {remedy}") from None
    except (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, OverflowError, struct.error) as error:
        raise FormatError(f"it is not a whole {kind} ({error}). {remedy}") from error


def open_picture(content: bytes) -> Image.Image:
    """Reads only the header. Call it, and use the result, within `decoding`."""
    picture = Image.open(io.BytesIO(content), formats=_KINDS)
    if max(picture.size) > MAX_SIDE:
        raise FormatError(f"it is {picture.width} x {picture.height} pixels, and the limit is {MAX_SIDE} a side.")
    return picture
