"""TIFFs that hold metres: GeoTIFF, and OpenSimulator's floats."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import TiffImagePlugin

from farshore.formats.errors import FormatError
from farshore.formats.heights.heightmap import (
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

_STRIPS, _TILES = 273, 324
_SCALE, _TIE_POINT, _TRANSFORM, _GEO_KEYS, _CITATION, _METADATA, _NO_DATA = (
    33550,
    33922,
    34264,
    34735,
    34737,
    42112,
    42113,
)
_MODEL, _PROJECTION, _LINEAR_UNIT, _VERTICAL, _VERTICAL_UNIT = 1024, 3072, 3076, 4096, 4099
_DEGREES, _WEB_MERCATOR, _EARTH_RADIUS = 2, 3857, 6_378_137
_FOOT = 0.3048  # the survey foot is two parts in a million longer
_FEET, _HEIGHTS_IN_FEET = (9002, 9003), (5702, 5754, 6130, 6358, 6360, 8050, 8052, 8228)
_OPENSIM_RANGE = (-256.0, 3840.0)

REMEDY = "If it is whole, rewrite it with: gdal_translate -b 1 -co COMPRESS=DEFLATE IN.tif OUT.tif"


def prepare(picture: TiffImagePlugin.TiffImageFile) -> None:
    """Call it before the pixels are decoded."""
    if 0 in picture.tag_v2.get(_TILES, picture.tag_v2.get(_STRIPS, ())):
        raise FormatError(f"it is a sparse TIFF. {REMEDY}")
    if picture.use_load_libtiff:  # which has swapped big-endian numbers already, though Pillow would do so again
        args: Any = picture.tile[0].args
        picture.tile = [picture.tile[0]._replace(args=(re.sub(r"(?<=\d)B", "N", args[0]), *args[1:]))]


def read(picture: TiffImagePlugin.TiffImageFile, options: ReadOptions) -> HeightMap | None:
    """None if it is an ordinary picture."""
    tags = picture.tag_v2
    top = 65535 if picture.mode.startswith("I;16") else 255 if picture.mode == "L" else None
    if not (picture.mode in ("F", "I") or (top and is_placed(tags))):
        return None
    values = np.asarray(picture, np.float32)
    if _NO_DATA in tags:
        values = np.where(values == np.float32(tags[_NO_DATA]), np.float32(np.nan), values)
    if top and options.range:
        return HeightMap(metres(values[::-1], top, options.range), ranged=True)
    if picture.mode == "F" and not (options.range or is_placed(tags)) and is_fraction(values):
        note = "its values lie within 0..1, so it is read as OpenSimulator saves it; --range MIN,MAX scales it instead"
        return HeightMap(metres(values, 1, _OPENSIM_RANGE), water=GRID_WATER, notes=[note])
    heightmap = from_floats(values[::-1], options)
    stated = dict(re.findall(r'sample="0" role="(scale|offset)">([^<]+)<', tags.get(_METADATA, "")))
    unit = _units(tags)[1]
    if (stated or unit != 1) and not heightmap.ranged:
        scale, offset = float(stated.get("scale", 1)), float(stated.get("offset", 0))
        heightmap.heights = heightmap.heights * np.float32(scale * unit) + np.float32(offset * unit)
        heightmap.notes += ["its heights were read as feet"] * (unit != 1)
    return heightmap


def is_placed(tags: Mapping[int, Any]) -> bool:
    return _SCALE in tags or _TRANSFORM in tags


def apply_scale(heightmap: HeightMap, tags: Mapping[int, Any]) -> None:
    keys, heights = _keys(tags), heightmap.heights
    if _SCALE in tags:
        (east, south), top = tags[_SCALE][:2], tags.get(_TIE_POINT, (0,) * 6)[4]
    else:
        matrix = tags[_TRANSFORM]
        east, south = math.hypot(matrix[0], matrix[4]), -math.copysign(math.hypot(matrix[1], matrix[5]), matrix[5])
        top = matrix[7]
    middle = top - south * len(heights) / 2
    if keys.get(_MODEL) == _DEGREES:
        across, along = METRES_A_DEGREE * math.cos(math.radians(middle)), METRES_A_DEGREE
    elif keys.get(_PROJECTION) == _WEB_MERCATOR:
        across = along = 1 / math.cosh(middle / _EARTH_RADIUS)
    else:
        across = along = _units(tags)[0]
        if _LINEAR_UNIT not in keys and _CITATION not in tags:
            heightmap.notes.append("it names no unit, so it was read as metres; --spacing changes its width")
    heightmap.spacing, heightmap.heights = (abs(east * across), abs(south * along)), heights[:: 1 if south > 0 else -1]


def _keys(tags: Mapping[int, Any]) -> dict[int, int]:
    table = tags.get(_GEO_KEYS, ())
    return dict(zip(table[4::4], table[7::4], strict=False))


def _units(tags: Mapping[int, Any]) -> tuple[float, float]:
    """Metres of a level unit and of an upright one. Newer files name them only in their citation."""
    keys, (level_name, _, upright_name) = _keys(tags), tags.get(_CITATION, "").partition(" + ")
    level = keys.get(_LINEAR_UNIT) in _FEET or "(ft" in level_name
    upright = keys.get(_VERTICAL_UNIT) in _FEET or keys.get(_VERTICAL) in _HEIGHTS_IN_FEET or "(ft" in upright_name
    unstated = keys.keys().isdisjoint((_VERTICAL, _VERTICAL_UNIT))
    return _FOOT if level else 1.0, _FOOT if upright or (level and unstated) else 1.0
