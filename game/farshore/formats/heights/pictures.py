"""Heights in pictures, north row first: grey of 8 or 16 bits, or a number spread over red, green and blue."""

import warnings

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from farshore.formats.errors import FormatError
from farshore.formats.heights import tiff
from farshore.formats.heights.heightmap import (
    GRID_WATER,
    File,
    HeightMap,
    ReadOptions,
    check_size,
    from_16_bits,
    metres,
)
from farshore.formats.pictures import decoding

_KINDS = ("PNG", "BMP", "GIF", "TIFF", "JPEG", "WEBP")
_OPENSIM_RANGE = (0.0, 128.0)
_TINT = 8  # levels by which the channels of a "grey" pixel may differ after editing
# Metres of one step of blue, and of black.
_ENCODINGS = {"Terrain-RGB": (0.1, -10_000.0), "Terrarium": (1 / 256, -32_768.0)}
_PNG_DEPTH = 24  # where the header holds the bit depth, which Pillow does not pass on


def read(file: File, options: ReadOptions) -> HeightMap:
    start = file.read(_PNG_DEPTH + 1)
    remedy = {"remedy": tiff.REMEDY} if start[:2] in (b"II", b"MM") else {}
    with decoding(**remedy), warnings.catch_warnings(action="ignore"):  # of odd TIFF tags
        picture = Image.open(file, formats=_KINDS)
        check_size(*picture.size)
        if not isinstance(picture, TiffImageFile):
            return _from_picture(picture, start[_PNG_DEPTH:] == b"\x10", options)
        tiff.prepare(picture)
        heightmap = tiff.read(picture, options) or _from_picture(picture, False, options)
        if tiff.is_placed(picture.tag_v2):
            tiff.apply_scale(heightmap, picture.tag_v2)
        return heightmap


def _from_picture(picture: Image.Image, deep: bool, options: ReadOptions) -> HeightMap:
    if picture.mode.startswith("I;16"):
        return from_16_bits(np.asarray(picture), options)
    if deep and picture.format == "PNG":
        raise FormatError("it has 16-bit colour or alpha channels. Save it as plain 16-bit greyscale.")
    if picture.mode in ("1", "L", "LA"):
        return _from_grey(np.asarray(picture.getchannel(0).convert("L")), 255, options)
    pixels = np.asarray(picture.convert("RGBA"))
    sample = pixels[:: max(len(pixels) // 128, 1), :, :3]
    if np.count_nonzero(np.ptp(sample, axis=2) > _TINT) <= sample[..., 0].size / 100:
        red, green, blue = (pixels[..., channel] for channel in range(3))
        most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
        return _from_grey(np.add(most, least, dtype=np.uint16), 510, options)
    if picture.format == "JPEG":
        raise FormatError(
            "it is a colour picture, not a height map; OpenSimulator's .jpg is only a preview. "
            "Save the terrain as .r32 instead."
        )
    return _from_colour(pixels)


def _from_grey(values: np.ndarray, white: int, options: ReadOptions) -> HeightMap:
    notes = [] if options.range else ["black is 0 m and white 128 m, as in OpenSimulator; --range changes that"]
    heights = metres(values[::-1], white, options.range or _OPENSIM_RANGE)
    return HeightMap(heights, water=GRID_WATER, terraced=True, ranged=True, notes=notes)


def _from_colour(pixels: np.ndarray) -> HeightMap:
    """Encoded heights keep to the few reds that Earth needs, and change slowly; a photograph does neither."""
    values = (pixels.view(">u4")[::-1, :, 0] >> 8).astype(np.float32)
    values[pixels[::-1, :, 3] == 0] = np.nan
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    for name, (step, black) in _ENCODINGS.items():
        if -11_500 < black + low * step <= black + high * step < 9_000 and low > 0:
            values += np.float32(black / step)
            values *= np.float32(step)
            if np.nanmean(np.abs(np.diff(values[::8]))) < 150:
                return HeightMap(values, notes=[f"read as {name}"])
            break
    raise FormatError("it is a colour picture, not a grey or Terrain-RGB height map. Export the heights as greyscale.")
