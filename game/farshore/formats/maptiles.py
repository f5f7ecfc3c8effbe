"""The pictures of a grid's map, which are north up. At zoom 1 a *map tile* shows one cell."""

import io
import re
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes
from farshore.formats.pictures import decoding, open_picture

SIDE = 256  # pixels
ZOOMS = range(1, 9)  # Each has tiles of twice as many cells a side as the one before.
MAX_BYTES = 16 << 20
WATER = (29, 72, 96)  # the colour of a map where there is no region

_WATER_TOLERANCE = 3  # by how much JPEG may shift a channel of a plain colour
_JPEG_QUALITY = 88  # It is above a server's own, since each coarser tile is made from the files of the finer ones.
_NAME = re.compile(r"map-(?P<zoom>\d)-(?P<col>\d{1,8})-(?P<row>\d{1,8})-objects\.(?:jpe?g|png)", re.IGNORECASE)


class MapTilePlace(NamedTuple):
    """What a map tile's name says."""

    zoom: int
    col: int
    row: int

    @property
    def name(self) -> str:
        """The name under which a map server has it."""
        return f"map-{self.zoom}-{self.col}-{self.row}-objects.jpg"

    @property
    def span(self) -> int:
        """The number of cells along a side."""
        return 1 << (self.zoom - 1)

    def parent(self) -> "MapTilePlace":
        """Return the tile of the next zoom that holds this one."""
        span = 2 * self.span
        return MapTilePlace(self.zoom + 1, self.col - self.col % span, self.row - self.row % span)


def tile_name(col: int, row: int) -> str:
    """Return the name under which a map server has one cell's tile."""
    return MapTilePlace(1, col, row).name


def tile_place(name: str) -> MapTilePlace | None:
    """Return the place in a file's name, or None if it is not named as a map tile."""
    match = _NAME.fullmatch(name)
    return MapTilePlace(int(match["zoom"]), int(match["col"]), int(match["row"])) if match else None


def decode_tile(content: bytes) -> Bytes:
    """Return a map tile of any size as (SIDE, SIDE, 3) pixels, with row 0 south."""
    with decoding():
        picture = open_picture(content).convert("RGB").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    return np.asarray(picture)[::-1]


def encode_tile(picture: Image.Image) -> bytes:
    """Return a north-up RGB picture of SIDE pixels a side as a baseline JPEG, which every viewer reads."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return file.getvalue()


def is_no_region(tile: Bytes) -> bool:
    """Return whether a tile is plain water, as OpenSimulator serves for an empty cell. A region's sea is lighter."""
    for channel, water in enumerate(WATER):
        values = tile[..., channel]
        if values.min() < water - _WATER_TOLERANCE or values.max() > water + _WATER_TOLERANCE:
            return False
    return True
