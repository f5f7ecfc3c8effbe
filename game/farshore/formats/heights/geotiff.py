"""The tags that say how large a GeoTIFF's pixels are on the ground. The numbers are GeoTIFF 1.1's, and EPSG's."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from farshore.formats.heights.heightmap import METRES_A_DEGREE, HeightMap

Tags = Mapping[int, Any]

_PIXEL_SCALE_TAG = 33550
_TIE_POINT_TAG = 33922
_TRANSFORMATION_TAG = 34264
_KEY_DIRECTORY_TAG = 34735
_CITATION_TAG = 34737

_MODEL_TYPE_KEY = 1024
_PROJECTION_KEY = 3072
_HORIZONTAL_UNIT_KEY = 3076
_VERTICAL_SYSTEM_KEY = 4096
_VERTICAL_UNIT_KEY = 4099

_MODEL_IN_DEGREES = 2
_WEB_MERCATOR = 3857
_UNITS_THAT_ARE_FEET = (9002, 9003)
_VERTICAL_SYSTEMS_IN_FEET = (5702, 5754, 6130, 6358, 6360, 8050, 8052, 8228)

_EARTH_RADIUS = 6_378_137  # metres, as Web Mercator has it
_FOOT = 0.3048  # metres; the US survey foot is two parts in a million longer


class GeoUnits(NamedTuple):
    """The metres of a file's units."""

    horizontal: float
    vertical: float


class _PixelGrid(NamedTuple):
    """How a file's pixels lie, in its own map coordinates."""

    column_width: float
    row_height: float  # It is negative if the first row is the southmost.
    first_row_northing: float


def is_georeferenced(tags: Tags) -> bool:
    """Return whether a TIFF says how large its pixels are."""
    return _PIXEL_SCALE_TAG in tags or _TRANSFORMATION_TAG in tags


def apply_spacing(heightmap: HeightMap, tags: Tags) -> None:
    """Set a georeferenced terrain's spacing to what it is at its middle, and turn it over if it is stored south up."""
    keys = _geo_keys(tags)
    grid = _pixel_grid(tags)
    middle_northing = grid.first_row_northing - grid.row_height * len(heightmap.heights) / 2
    if keys.get(_MODEL_TYPE_KEY) == _MODEL_IN_DEGREES:
        east_unit = METRES_A_DEGREE * math.cos(math.radians(middle_northing))
        north_unit = METRES_A_DEGREE
    elif keys.get(_PROJECTION_KEY) == _WEB_MERCATOR:  # Its metres are true only on the equator.
        east_unit = north_unit = 1 / math.cosh(middle_northing / _EARTH_RADIUS)
    else:
        east_unit = north_unit = units_of(tags).horizontal
        if _HORIZONTAL_UNIT_KEY not in keys and _CITATION_TAG not in tags:
            heightmap.notes.append("it names no unit, so it was read as metres; --spacing changes its width")
    heightmap.spacing = (abs(grid.column_width * east_unit), abs(grid.row_height * north_unit))
    is_north_up = grid.row_height > 0
    if not is_north_up:
        heightmap.heights = heightmap.heights[::-1]


def units_of(tags: Tags) -> GeoUnits:
    """Return a file's units. Newer files name them only in their citation, as "HORIZONTAL + VERTICAL"."""
    keys = _geo_keys(tags)
    horizontal_name, _, vertical_name = tags.get(_CITATION_TAG, "").partition(" + ")
    horizontal_in_feet = keys.get(_HORIZONTAL_UNIT_KEY) in _UNITS_THAT_ARE_FEET or "(ft" in horizontal_name
    vertical_is_unstated = _VERTICAL_SYSTEM_KEY not in keys and _VERTICAL_UNIT_KEY not in keys
    vertical_in_feet = (
        keys.get(_VERTICAL_UNIT_KEY) in _UNITS_THAT_ARE_FEET
        or keys.get(_VERTICAL_SYSTEM_KEY) in _VERTICAL_SYSTEMS_IN_FEET
        or "(ft" in vertical_name
        or (horizontal_in_feet and vertical_is_unstated)
    )
    return GeoUnits(horizontal=_FOOT if horizontal_in_feet else 1.0, vertical=_FOOT if vertical_in_feet else 1.0)


def _pixel_grid(tags: Tags) -> _PixelGrid:
    if _PIXEL_SCALE_TAG in tags:
        column_width, row_height, *_ = tags[_PIXEL_SCALE_TAG]
        # A tie point is a pixel's three coordinates, and then its easting, northing and height.
        northing = tags[_TIE_POINT_TAG][4] if _TIE_POINT_TAG in tags else 0
        return _PixelGrid(column_width, row_height, northing)
    matrix = tags[_TRANSFORMATION_TAG]  # 4 x 4, row by row, from pixels to map coordinates
    east_by_column, east_by_row, _, _, north_by_column, north_by_row, _, northing, *_ = matrix
    column_width = math.hypot(east_by_column, north_by_column)
    row_height = -math.copysign(math.hypot(east_by_row, north_by_row), north_by_row)
    return _PixelGrid(column_width, row_height, northing)


def _geo_keys(tags: Tags) -> dict[int, int]:
    """Return each key's value. After a header of four numbers, each four start with a key and end with its value."""
    directory = tags.get(_KEY_DIRECTORY_TAG, ())
    return dict(zip(directory[4::4], directory[7::4], strict=False))
