"""L3DT's .hf2, and .hfz, which is the same in gzip.

After its header come square chunks (L3DT says tiles), south row first. Each has a scale and an offset. Each row of a
chunk has its first value, and then the difference from each value to the next.
"""

import gzip
import io
import math
import struct
import zlib
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.compression import is_gzip
from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import File, HeightMap, ReadOptions, check_size

_MAGIC = b"HF2\0"
_HEADER = struct.Struct("<4xHIIHffI")
_CHUNK_HEADER = struct.Struct("<ff")  # scale, offset
_ROW_HEADER = struct.Struct("<Bi")  # bytes of each difference, first value
_DIFFERENCE_TYPES = {1: "<i1", 2: "<i2", 4: "<i4"}  # by their bytes
_MIN_CHUNK_SIDE = 8  # samples, by the format's definition
_MAX_EXTENSION_BYTES = 1 << 24  # An extension holds a few notes, so a longer one is damage.
_BUFFER_BYTES = 1 << 18  # Rows are short, and gzip is slow to give a little at a time.


class _Hf2Header(NamedTuple):
    version: int
    width: int
    height: int
    chunk_side: int
    precision: float
    spacing: float  # metres
    extension_bytes: int


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read an .hf2 file, whether or not it is compressed."""
    try:
        stream = io.BufferedReader(gzip.GzipFile(fileobj=file), _BUFFER_BYTES) if is_gzip(file) else file
        heightmap = _read_stream(stream)
        stream.read(1)  # gzip checks its CRC on reaching the end.
        return heightmap
    except EOFError:
        raise FormatError("it ends too soon, so it is truncated. Export or copy it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise FormatError(f"its compression is damaged ({error}). Export or copy it again.") from error


def _read_stream(stream: File) -> HeightMap:
    header = _read_header(stream)
    check_size(header.width, header.height)
    _read_exactly(stream, header.extension_bytes)
    heights = np.empty((header.height, header.width), np.float32)
    side = header.chunk_side
    for y in range(0, header.height, side):
        for x in range(0, header.width, side):
            _read_chunk(stream, heights[y : y + side, x : x + side])
    spacing = float(str(np.float32(header.spacing)))  # This gives 0.1, where the float32 itself is 0.10000000149.
    return HeightMap(heights, (spacing, spacing))


def _read_header(stream: File) -> _Hf2Header:
    data = stream.read(_HEADER.size)
    if not data.startswith(_MAGIC):
        raise FormatError("it does not start with 'HF2', so it is another format. Check its extension.")
    if len(data) < _HEADER.size:
        raise EOFError
    header = _Hf2Header._make(_HEADER.unpack(data))
    if (
        header.version != 0
        or header.chunk_side < _MIN_CHUNK_SIDE
        or not 0 < header.spacing < math.inf
        or header.extension_bytes > _MAX_EXTENSION_BYTES
    ):
        raise FormatError(
            f"its header is damaged (version {header.version}, tile side {header.chunk_side}, "
            f"spacing {header.spacing:g}, extension of {header.extension_bytes} bytes). Export it again."
        )
    return header


def _read_chunk(stream: File, heights: Floats) -> None:
    """Read the next chunk into `heights`, which is its part of the terrain."""
    scale, offset = _CHUNK_HEADER.unpack(_read_exactly(stream, _CHUNK_HEADER.size))
    differences = np.empty(heights.shape, np.int32)
    for row in differences:
        size, first_value = _ROW_HEADER.unpack(_read_exactly(stream, _ROW_HEADER.size))
        if size not in _DIFFERENCE_TYPES:
            raise FormatError(f"a row claims {size}-byte steps, so it is damaged. Export or copy it again.")
        row[0] = first_value
        row[1:] = np.frombuffer(_read_exactly(stream, size * (len(row) - 1)), _DIFFERENCE_TYPES[size])
    heights[:] = differences.cumsum(axis=1) * scale + offset


def _read_exactly(stream: File, count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
