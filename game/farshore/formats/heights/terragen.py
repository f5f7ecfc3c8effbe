"""Terragen's .ter: tagged chunks, then signed 16-bit samples, south row first. Its lengths are in terrain units."""

import math
import struct
from typing import NamedTuple

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import GRID_WATER, File, HeightMap, ReadOptions, check_size

_MAGIC = b"TERRAGENTERRAIN "
_TAG_BYTES = 4
_CHUNK_LAYOUTS = {
    b"SIZE": "<H2x",  # the shorter side, less one
    b"XPTS": "<H2x",  # the width
    b"YPTS": "<H2x",  # the height
    b"SCAL": "<3f",  # the metres of a unit to the east, to the north and upward
    b"CRAD": "4x",  # the planet's radius
    b"CRVM": "4x",  # whether the terrain is curved
    b"ALTW": "<2h",  # the scale and the base of the samples, which follow at once
}
_DEFAULT_UNIT = 30.0  # metres
_SAMPLE_DIVISOR = 65536


class _TerragenHeader(NamedTuple):
    width: int
    height: int
    unit_metres: tuple[float, ...]  # east, north and up
    height_scale: float
    base_height: float


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read a .ter file. The user's spacing is the metres of a terrain unit, so it scales the heights too."""
    header = _read_header(file)
    check_size(header.width, header.height)
    length = 2 * header.width * header.height
    data = file.read(length)
    if len(data) < length:
        raise FormatError("it ends too soon, so it is truncated. Export or copy it again.")
    east, north, up = (options.spacing,) * 3 if options.spacing else header.unit_metres
    if not all(0 < metres < math.inf for metres in (east, north, up)):
        raise FormatError("its scale is damaged. Give the metres of a terrain unit with --spacing.")

    samples = np.frombuffer(data, "<i2").reshape(header.height, header.width)
    heights = np.multiply(samples, header.height_scale / _SAMPLE_DIVISOR * up, dtype=np.float32)
    heights += np.float32(header.base_height * up)
    is_as_opensim_saves = up == 1
    heightmap = HeightMap(heights, (east, north), water=GRID_WATER if is_as_opensim_saves else 0.0)
    if not is_as_opensim_saves and not options.spacing:
        heightmap.notes.append(f"a unit is {up:g} m, as in Terragen; --spacing 1 reads it as OpenSimulator does")
    return heightmap


def _read_header(file: File) -> _TerragenHeader:
    if file.read(len(_MAGIC)) != _MAGIC:
        raise FormatError("it does not start with 'TERRAGEN', so it is another format. Check its extension.")
    chunks = _read_chunks(file)
    (size,) = chunks.get(b"SIZE", (0,))
    (width,) = chunks.get(b"XPTS", (size + 1,))
    (height,) = chunks.get(b"YPTS", (size + 1,))
    height_scale, base_height = chunks[b"ALTW"]
    return _TerragenHeader(
        width=int(width),
        height=int(height),
        unit_metres=chunks.get(b"SCAL", (_DEFAULT_UNIT,) * 3),
        height_scale=height_scale,
        base_height=base_height,
    )


def _read_chunks(file: File) -> dict[bytes, tuple[float, ...]]:
    """Return the numbers of each chunk by its tag, up to the start of the samples."""
    chunks: dict[bytes, tuple[float, ...]] = {}
    while b"ALTW" not in chunks:
        tag = file.read(_TAG_BYTES)
        try:
            layout = _CHUNK_LAYOUTS[tag]
            chunks[tag] = struct.unpack(layout, file.read(struct.calcsize(layout)))
        except (KeyError, struct.error):
            raise FormatError(f"its header is truncated or damaged at {tag!r}. Export or copy it again.") from None
    return chunks
