"""SRTM's .hgt: one degree of big-endian metres, north row first. Its name gives the place."""

import math
import re

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import METRES_A_DEGREE, File, HeightMap, ReadOptions, size_of

_SHAPES = {2 * rows * cols: (rows, cols) for rows, cols in ((1201, 1201), (3601, 3601), (3601, 1801))}
MAX_BYTES = max(_SHAPES)
_VOID = -32768


def corner_of(name: str) -> tuple[int, int] | None:
    """Degrees east and north of the south-west corner."""
    if not (match := re.search(r"([NS])([0-8]\d)_?([EW])(\d{3})", name.upper())):
        return None
    return int(match[4]) * (1 if match[3] == "E" else -1), int(match[2]) * (1 if match[1] == "N" else -1)


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    size = size_of(file)
    if size not in _SHAPES:
        raise FormatError(f"its {size:,} bytes are not 1201² or 3601² heights, so it may be truncated. Copy it again.")
    corner = corner_of(name)
    if corner is None and not options.spacing:
        raise FormatError(
            "its name lacks the place, which sets its width. Name it like N44W072.hgt, or give --spacing."
        )
    rows, cols = _SHAPES[size]
    values = np.frombuffer(file.read(), ">i2").reshape(rows, cols)[::-1]
    heights = values.astype(np.float32)
    heights[values == _VOID] = np.nan
    narrowing = math.cos(math.radians(corner[1] + 0.5)) if corner else 1.0
    return HeightMap(heights, (METRES_A_DEGREE * narrowing / (cols - 1), METRES_A_DEGREE / (rows - 1)))
