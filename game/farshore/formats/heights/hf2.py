"""L3DT's HF2, and HFZ, which is the same in gzip: tiles of row differences, south row first."""

import gzip
import io
import math
import struct
import zlib

import numpy as np

from farshore.common.arrays import Floats
from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import File, HeightMap, ReadOptions, check_size

_HEADER = struct.Struct("<4sHIIHffI")
_TILE = struct.Struct("<ff")
_ROW = struct.Struct("<Bi")
_STEP_TYPES = {1: "<i1", 2: "<i2", 4: "<i4"}
_MAX_EXTENSION = 1 << 24


def read(raw: File, options: ReadOptions) -> HeightMap:
    packed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    try:
        file = io.BufferedReader(gzip.GzipFile(fileobj=raw), 1 << 18) if packed else raw
        heightmap = _read_stream(file)
        file.read(1)  # gzip checks its CRC on reaching the end
        return heightmap
    except EOFError:
        raise FormatError("it ends too soon, so it is truncated. Export or copy it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise FormatError(f"its compression is damaged ({error}). Export or copy it again.") from error


def _read_stream(file: File) -> HeightMap:
    header = file.read(_HEADER.size)
    if not header.startswith(b"HF2\0"):
        raise FormatError("it does not start with 'HF2', so it is another format. Check its extension.")
    if len(header) < _HEADER.size:
        raise EOFError
    _, version, width, height, side, _, spacing, extension = _HEADER.unpack(header)
    if version != 0 or side < 8 or not 0 < spacing < math.inf or extension > _MAX_EXTENSION:
        raise FormatError(
            f"its header is damaged (version {version}, tile side {side}, spacing {spacing:g}, "
            f"extension of {extension} bytes). Export it again."
        )
    check_size(width, height)
    _take(file, extension)
    heights = np.empty((height, width), np.float32)
    for y in range(0, height, side):
        for x in range(0, width, side):
            _read_tile(file, heights[y : y + side, x : x + side])
    return HeightMap(heights, (float(str(np.float32(spacing))),) * 2)


def _read_tile(file: File, tile: Floats) -> None:
    scale, offset = _TILE.unpack(_take(file, _TILE.size))
    steps = np.empty(tile.shape, np.int32)
    for row in steps:
        size, row[0] = _ROW.unpack(_take(file, _ROW.size))
        if size not in _STEP_TYPES:
            raise FormatError(f"a row claims {size}-byte steps, so it is damaged. Export or copy it again.")
        row[1:] = np.frombuffer(_take(file, size * (len(row) - 1)), _STEP_TYPES[size])
    tile[:] = steps.cumsum(axis=1) * scale + offset


def _take(file: File, count: int) -> bytes:
    data = file.read(count)
    if len(data) < count:
        raise EOFError
    return data
