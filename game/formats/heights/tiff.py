"""TIFFs that hold metres: GeoTIFF, and OpenSimulator's floats."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image, TiffImagePlugin

from game.formats.heights.heightmap import (
    GRID_WATER,
    METRES_A_DEGREE,
    HeightMap,
    ReadOptions,
    from_floats,
    is_fraction,
    metres,
)

# Pillow can decode float64, but does not list it. The key: order, grey, floats, fill order, bits, extra samples.
TiffImagePlugin.OPEN_INFO[TiffImagePlugin.II, 1, (3,), 1, (64,), ()] = ("F", "F;64F")

_SCALE, _TIE_POINT, _TRANSFORM, _GEO_KEYS, _NO_DATA = 33550, 33922, 34264, 34735, 42113
_MODEL, _PROJECTION, _LINEAR_UNIT, _VERTICAL_UNIT = 1024, 3072, 3076, 4099
_DEGREES, _WEB_MERCATOR, _EARTH_RADIUS = 2, 3857, 6_378_137
_UNITS = {9002: 0.3048, 9003: 1200 / 3937}  # feet
_OPENSIM_RANGE = (-256.0, 3840.0)


def read(picture: Image.Image, options: ReadOptions) -> HeightMap | None:
    """None if it is an ordinary picture."""
    assert isinstance(picture, TiffImagePlugin.TiffImageFile)
    tags = picture.tag_v2
    placed = _SCALE in tags or _TRANSFORM in tags
    if not (picture.mode in ("F", "I") or (picture.mode.startswith("I;16") and placed and not options.range)):
        return None
    values = np.asarray(picture, np.float32)
    if _NO_DATA in tags:
        values = np.where(values == np.float32(tags[_NO_DATA]), np.float32(np.nan), values)
    if placed:
        return _georeferenced(values, tags, options)
    if picture.mode == "F" and not options.range and is_fraction(values):
        note = "its values lie within 0..1, so it is read as OpenSimulator saves it; --range MIN,MAX scales it instead"
        return HeightMap(metres(values, 1, _OPENSIM_RANGE), water=GRID_WATER, notes=[note])
    return from_floats(values[::-1], options)


def _georeferenced(values: np.ndarray, tags: Mapping[int, Any], options: ReadOptions) -> HeightMap:
    table = tags.get(_GEO_KEYS, ())
    keys = dict(zip(table[4::4], table[7::4], strict=False))
    if _SCALE in tags:
        (east, south), top = tags[_SCALE][:2], tags.get(_TIE_POINT, (0,) * 6)[4]
    else:
        matrix = tags[_TRANSFORM]
        east, south = math.hypot(matrix[0], matrix[4]), -math.copysign(math.hypot(matrix[1], matrix[5]), matrix[5])
        top = matrix[7]
    middle, unit = top - south * len(values) / 2, _UNITS.get(keys.get(_LINEAR_UNIT, 0), 1.0)
    if keys.get(_MODEL) == _DEGREES:
        across, along = METRES_A_DEGREE * math.cos(math.radians(middle)), METRES_A_DEGREE
    elif keys.get(_PROJECTION) == _WEB_MERCATOR:
        across = along = 1 / math.cosh(middle / _EARTH_RADIUS)
    else:
        across = along = unit
    heightmap = from_floats(values[::-1] if south > 0 else values, options)
    heightmap.spacing = abs(east * across), abs(south * along)
    rise = _UNITS.get(keys[_VERTICAL_UNIT], 1.0) if _VERTICAL_UNIT in keys else unit
    if rise != 1 and not heightmap.ranged:
        heightmap.heights = heightmap.heights * np.float32(rise)
        heightmap.notes.append("its heights were read as feet")
    return heightmap
