"""Decoding a region's heights as a simulator's database holds them. A blob's *revision* is the code of its format."""

import struct
import zlib

import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.errors import FormatError
from farshore.formats.grid import REGION_METRES
from farshore.formats.heights.heightmap import HeightMap
from farshore.formats.heights.readers import check_heights, without_voids

START_BYTES = 1024  # So many of a blob's first bytes give its size, even in gzip.
MAX_SIDE = 8192  # metres; the most that any version of the server has allowed

_FLOATS = 22
_FLOATS_IN_GZIP = 23
_SCALED_INTEGERS = 27
_FLOATS_HEADER = struct.Struct("<2i")  # width, depth
_INTEGERS_HEADER = struct.Struct("<4i")  # a code, width, depth, units to a metre
_GZIP_WINDOW = zlib.MAX_WBITS | 16


def terrain_size(revision: int, start: bytes) -> tuple[int, int]:
    """Return a terrain's width and depth in metres, from the start of its blob."""
    try:
        if revision == _FLOATS_IN_GZIP:
            width, depth = _FLOATS_HEADER.unpack_from(_inflated(start, _FLOATS_HEADER.size))
        elif revision == _FLOATS:
            width, depth = _FLOATS_HEADER.unpack_from(start)
        elif revision == _SCALED_INTEGERS:
            _, width, depth, _ = _INTEGERS_HEADER.unpack_from(start)
        else:
            width = depth = REGION_METRES
    except struct.error:
        raise _damaged("it is cut short") from None
    if not (0 < width <= MAX_SIDE and 0 < depth <= MAX_SIDE):
        raise _damaged(f"it claims {width:,} x {depth:,} m, and the limit is {MAX_SIDE:,} m a side")
    return width, depth


def read_terrain(revision: int, blob: bytes) -> HeightMap:
    """Return a terrain with its voids filled."""
    width, depth = terrain_size(revision, blob[:START_BYTES])
    if revision == _FLOATS_IN_GZIP:
        blob = _inflated(blob, _FLOATS_HEADER.size + 4 * width * depth)
    if revision in (_FLOATS, _FLOATS_IN_GZIP):
        heights = _samples(blob[_FLOATS_HEADER.size :], "<f4", width, depth)
    elif revision == _SCALED_INTEGERS:
        *_, units = _INTEGERS_HEADER.unpack_from(blob)
        if units <= 0:
            raise _damaged(f"it has {units} units to a metre")
        heights = _samples(blob[_INTEGERS_HEADER.size :], "<i2", width, depth) / np.float32(units)
    else:  # The oldest servers wrote the time as the revision, and ran from south to north first.
        heights = _samples(blob, "<f8", width, depth).T
    check_heights(heights)
    return without_voids(HeightMap(heights))


def _inflated(data: bytes, length: int) -> bytes:
    """Return the first bytes of a stream in gzip. The server often leaves out its trailer."""
    try:
        return zlib.decompressobj(_GZIP_WINDOW).decompress(data, length)
    except zlib.error as error:
        raise _damaged(str(error)) from error


def _samples(data: bytes, kind: str, width: int, depth: int) -> Floats:
    if len(data) < width * depth * np.dtype(kind).itemsize:
        raise _damaged("it is cut short")
    return np.frombuffer(data, kind, width * depth).reshape(depth, width).astype(np.float32)


def _damaged(cause: str) -> FormatError:
    return FormatError(f"its terrain is damaged: {cause}. Load the terrain into the simulator again.")
