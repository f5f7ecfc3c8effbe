"""SRTM's .hgt: one square degree of big-endian 16-bit metres, north row first. Its name says where it lies."""

import io
import math
import re
import zipfile
import zlib
from typing import NamedTuple

import numpy as np

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import METRES_A_DEGREE, File, HeightMap, ReadOptions, size_of

# Rows and columns at three arc-seconds, at one, and at one with half the columns, as near the poles.
_SHAPES = ((1201, 1201), (3601, 3601), (3601, 1801))
_SHAPE_BY_LENGTH = {2 * rows * cols: (rows, cols) for rows, cols in _SHAPES}
_MAX_BYTES = max(_SHAPE_BY_LENGTH)
_VOID = -32768
_PLACE = re.compile(r"(?P<north_south>[NS])(?P<latitude>[0-8]\d)_?(?P<east_west>[EW])(?P<longitude>\d{3})")


class DegreeCorner(NamedTuple):
    """The south-west corner of a file, in degrees east and north."""

    longitude: int
    latitude: int


def corner_of(name: str) -> DegreeCorner | None:
    """Return the corner that a name such as N44W072.hgt gives, if it gives one."""
    match = _PLACE.search(name.upper())
    if match is None:
        return None
    longitude = int(match["longitude"]) * (1 if match["east_west"] == "E" else -1)
    latitude = int(match["latitude"]) * (1 if match["north_south"] == "N" else -1)
    return DegreeCorner(longitude, latitude)


def read(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read an .hgt file. Its latitude sets how far apart its columns are."""
    length = size_of(file)
    if length not in _SHAPE_BY_LENGTH:
        raise FormatError(
            f"its {length:,} bytes are not 1201² or 3601² heights, so it may be truncated. Copy it again."
        )
    corner = corner_of(name)
    if corner is None and not options.spacing:
        raise FormatError(
            "its name lacks the place, which sets its width. Name it like N44W072.hgt, or give --spacing."
        )
    rows, cols = _SHAPE_BY_LENGTH[length]
    values = np.frombuffer(file.read(), ">i2").reshape(rows, cols)[::-1]
    heights = values.astype(np.float32)
    heights[values == _VOID] = np.nan
    middle_latitude = corner.latitude + 0.5 if corner else 0.0
    width = METRES_A_DEGREE * math.cos(math.radians(middle_latitude))
    return HeightMap(heights, (width / (cols - 1), METRES_A_DEGREE / (rows - 1)))


def read_zipped(file: File, name: str, options: ReadOptions) -> HeightMap:
    """Read the one .hgt file in a .zip, as these are downloaded."""
    try:
        with zipfile.ZipFile(file) as archive:
            # macOS adds a "._" file beside each real one.
            members = [member for member in archive.namelist() if member.lower().endswith(".hgt")]
            members = [member for member in members if "/._" not in member]
            if len(members) != 1:
                raise FormatError(f"a .zip must hold one .hgt file, and this has {len(members)}. Unpack it first.")
            with archive.open(members[0]) as packed:
                content = packed.read(_MAX_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise FormatError(f"it is not a whole .zip file ({error}). Copy it again.") from error
    return read(io.BytesIO(content), members[0], options)
