"""TIFFs whose values are heights rather than shades: elevation models, and OpenSimulator's floats."""

import re
from typing import Any

import numpy as np
from PIL import TiffImagePlugin
from PIL.TiffImagePlugin import STRIPOFFSETS, TILEOFFSETS, TiffImageFile

from farshore.formats.errors import FormatError
from farshore.formats.heights import geotiff
from farshore.formats.heights.heightmap import (
    GRID_WATER,
    MAX_8_BIT,
    MAX_16_BIT,
    HeightMap,
    ReadOptions,
    from_floats,
    is_fraction,
    scale_to_metres,
)

MAGIC = (b"II", b"MM")  # the starts of a little-endian and of a big-endian file
REMEDY = "If it is whole, rewrite it with: gdal_translate -b 1 -co COMPRESS=DEFLATE IN.tif OUT.tif"

_GDAL_METADATA_TAG = 42112
_GDAL_NO_DATA_TAG = 42113
_GDAL_SCALE_OR_OFFSET = re.compile(r'sample="0" role="(scale|offset)">([^<]+)<')
_OPENSIM_RANGE = (-256.0, 3840.0)  # metres of 0 and of 1

# Pillow can decode float64, but does not list it. The key is: byte order, grey, floats, fill order, bits, extras.
TiffImagePlugin.OPEN_INFO[TiffImagePlugin.II, 1, (3,), 1, (64,), ()] = ("F", "F;64F")


def prepare(picture: TiffImageFile) -> None:
    """Refuse or mend what Pillow would decode wrongly. Call this before the pixels are decoded."""
    data_offsets = picture.tag_v2.get(TILEOFFSETS, picture.tag_v2.get(STRIPOFFSETS, ()))
    if 0 in data_offsets:
        raise FormatError(f"it is a sparse TIFF. {REMEDY}")
    if picture.use_load_libtiff:
        # libtiff gives big-endian numbers in the machine's own order, but Pillow would swap them again.
        decoder_arguments: Any = picture.tile[0].args
        raw_mode, *others = decoder_arguments
        native_mode = re.sub(r"(?<=\d)B", "N", raw_mode)
        picture.tile = [picture.tile[0]._replace(args=(native_mode, *others))]


def read_heights(picture: TiffImageFile, options: ReadOptions) -> HeightMap | None:
    """Return a TIFF's heights, or None if it is an ordinary picture."""
    tags = picture.tag_v2
    is_georeferenced = geotiff.is_georeferenced(tags)
    top = _top_of_unsigned(picture.mode)
    if not (picture.mode in ("F", "I") or (top and is_georeferenced)):
        return None
    values = np.asarray(picture, np.float32)
    if _GDAL_NO_DATA_TAG in tags:
        values = np.where(values == np.float32(tags[_GDAL_NO_DATA_TAG]), np.float32(np.nan), values)
    if top and options.range:
        return HeightMap(scale_to_metres(values[::-1], top, options.range), ranged=True)
    if picture.mode == "F" and not options.range and not is_georeferenced and is_fraction(values):
        # OpenSimulator writes the south row first.
        note = "its values lie within 0..1, so it is read as OpenSimulator saves it; --range MIN,MAX scales it instead"
        return HeightMap(scale_to_metres(values, 1, _OPENSIM_RANGE), water=GRID_WATER, notes=[note])
    heightmap = from_floats(values[::-1], options)
    _convert_to_metres(heightmap, tags)
    return heightmap


def _top_of_unsigned(mode: str) -> int | None:
    """Return the highest value of a grey picture of 8 or 16 bits, and None for any other of Pillow's modes."""
    if mode.startswith("I;16"):
        return MAX_16_BIT
    return MAX_8_BIT if mode == "L" else None


def _convert_to_metres(heightmap: HeightMap, tags: geotiff.Tags) -> None:
    """Apply the scale, offset and unit that a file states for its heights, unless the user has given a range."""
    stated = dict(_GDAL_SCALE_OR_OFFSET.findall(tags.get(_GDAL_METADATA_TAG, "")))
    unit = geotiff.units_of(tags).vertical
    if heightmap.ranged or (not stated and unit == 1):
        return
    scale = float(stated.get("scale", 1))
    offset = float(stated.get("offset", 0))
    heightmap.heights = heightmap.heights * np.float32(scale * unit) + np.float32(offset * unit)
    if unit != 1:
        heightmap.notes.append("its heights were read as feet")
