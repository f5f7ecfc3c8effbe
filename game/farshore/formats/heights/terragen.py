"""Terragen's .ter: tagged chunks, then 16-bit samples, south row first."""

import math
import struct

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import GRID_WATER, File, HeightMap, ReadOptions, check_size

_MAGIC = b"TERRAGENTERRAIN "
_CHUNKS = {
    b"SIZE": "<H2x",
    b"XPTS": "<H2x",
    b"YPTS": "<H2x",
    b"SCAL": "<3f",
    b"CRAD": "4x",
    b"CRVM": "4x",
    b"ALTW": "<2h",
}
_DEFAULT_SCALE = (30.0,) * 3


def read(file: File, options: ReadOptions) -> HeightMap:
    if file.read(len(_MAGIC)) != _MAGIC:
        raise FormatError("it does not start with 'TERRAGEN', so it is another format. Check its extension.")
    chunks = _header(file)
    side = chunks.get(b"SIZE", (0,))[0] + 1
    width, height = (int(chunks.get(tag, (side,))[0]) for tag in (b"XPTS", b"YPTS"))
    check_size(width, height)
    data = file.read(2 * width * height)
    if len(data) < 2 * width * height:
        raise FormatError("it ends too soon, so it is truncated. Export or copy it again.")
    east, north, up = (options.spacing,) * 3 if options.spacing else chunks.get(b"SCAL", _DEFAULT_SCALE)
    if not all(0 < scale < math.inf for scale in (east, north, up)):
        raise FormatError("its scale is damaged. Give the metres of a terrain unit with --spacing.")
    scale, base = chunks[b"ALTW"]
    heights = np.multiply(np.frombuffer(data, "<i2").reshape(height, width), scale / 65536 * up, dtype=np.float32)
    heights += np.float32(base * up)
    heightmap = HeightMap(heights, (east, north), GRID_WATER if up == 1 else 0.0)
    if up != 1 and not options.spacing:
        heightmap.notes.append(f"a unit is {up:g} m, as in Terragen; --spacing 1 reads it as OpenSimulator does")
    return heightmap


def _header(file: File) -> dict[bytes, tuple[float, ...]]:
    chunks: dict[bytes, tuple[float, ...]] = {}
    while b"ALTW" not in chunks:
        tag = file.read(4)
        try:
            chunks[tag] = struct.unpack(_CHUNKS[tag], file.read(struct.calcsize(_CHUNKS[tag])))
        except (KeyError, struct.error):
            raise FormatError(f"its header is truncated or damaged at {tag!r}. Export or copy it again.") from None
    return chunks
