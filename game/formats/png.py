"""Grey PNG height maps, north row first."""

from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from game.arrays import Floats
from game.formats.heightmap import GRID_WATER, FormatError, HeightMap, ReadOptions, check_size

_OPENSIM_RANGE = (0.0, 128.0)
_BIT_DEPTH_AT = 24  # in the header, which Pillow does not pass on
_TINT = 8  # levels by which the channels of a "grey" pixel may differ after editing


def read(path: Path, options: ReadOptions) -> HeightMap:
    with path.open("rb") as file:
        deep = file.read(_BIT_DEPTH_AT + 1)[_BIT_DEPTH_AT:] == b"\x10"
        file.seek(0)
        try:
            # Not Image.open, whose size limit is below ours.
            picture = PngImagePlugin.PngImageFile(file)
            check_size(*picture.size)
            picture.load()
        except (OSError, SyntaxError, ValueError) as error:
            raise FormatError(f"it is not a whole PNG picture ({error}). Export or copy it again.") from error
    if not deep:
        notes = [] if options.range else ["black is 0 m and white 128 m, as in OpenSimulator; --range changes that"]
        heights = _metres(_lightness(picture) / 255, options.range or _OPENSIM_RANGE)
        return HeightMap(heights, water=GRID_WATER, terraced=True, notes=notes)
    if picture.mode != "I;16":
        raise FormatError("it has 16-bit colour or alpha channels. Save it as plain 16-bit greyscale.")
    if options.range is None:
        raise FormatError("a 16-bit picture holds no scale. Give the metres of black and white with --range MIN,MAX.")
    return HeightMap(_metres(np.asarray(picture) / np.float32(65535), options.range))


def _lightness(picture: Image.Image) -> Floats:
    if picture.mode in ("1", "L", "LA"):
        return np.asarray(picture.getchannel(0).convert("L"), np.float32)
    red, green, blue, _ = map(np.asarray, picture.convert("RGBA").split())
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    if (most - least > _TINT).mean() > 0.01:
        raise FormatError("it is a colour picture, not a grey height map. Export the heights as greyscale.")
    lightness: Floats = (most.astype(np.float32) + least) / 2
    return lightness


def _metres(fractions: Floats, span: tuple[float, float]) -> Floats:
    low, high = span
    return fractions[::-1] * np.float32(high - low) + np.float32(low)
