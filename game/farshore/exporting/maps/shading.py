"""How a map lights the land, and how it colours water."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farshore.common.arrays import Bytes, Floats
from farshore.terrain.relief import DEPTH_CHANNEL, DRY

SEA = (26, 62, 96)

_SUN = np.array([-0.5, 0.5, 0.7], np.float32)  # from the north-west, as on any map
# Level ground gets 0.57 + 0.9 * 0.7 of its colour, which is about what a shot gives it at the usual hour.
_AMBIENT_LIGHT = 0.57
_SUN_LIGHT = 0.9
_OPEN_SEA_DEPTH = 95  # the value of a relief's depth channel, above DRY, at which water has its deep colour


class WaterColours(NamedTuple):
    """The sRGB of water at the shore, and far from it."""

    shallow: tuple[int, int, int]
    deep: tuple[int, int, int]


MAP_WATER = WaterColours(shallow=(84, 168, 176), deep=SEA)
# A grid's viewer fills empty cells with `maptiles.WATER`. A region's sea is a little lighter, as a server draws it.
TILE_WATER = WaterColours(shallow=(60, 104, 118), deep=(34, 78, 102))


def brightness(east: Floats, north: Floats, up: Floats) -> Floats:
    """Return the factor for the colour of surfaces whose unit normals have these three parts."""
    light: Floats = _AMBIENT_LIGHT + _SUN_LIGHT * (east * _SUN[0] + north * _SUN[1] + up * _SUN[2])
    return light


def shaded_ground(
    colour: NDArray[np.uint8 | np.float32], relief: NDArray[np.uint8 | np.float32], water: WaterColours
) -> Floats:
    """Return (n, n, 3) colours with hill shading and water, from those of the ground and its (n, n, 5) relief."""
    # A relief's first two channels hold the normal's east and north parts as signed bytes.
    east = (relief[..., 0] - np.float32(128)) / 127
    north = (relief[..., 1] - np.float32(128)) / 127
    up = np.sqrt((1 - east * east - north * north).clip(0))
    levels = relief[..., DEPTH_CHANNEL] - np.float32(DRY)
    is_wet = levels > 0.5  # An enlarged relief has its shore between two whole values.
    depth = (levels / _OPEN_SEA_DEPTH).clip(0, 1)
    light = brightness(east, north, up)
    channels = [
        np.where(is_wet, shallow + (deep - shallow) * depth, colour[..., channel] * light)
        for channel, (shallow, deep) in enumerate(zip(water.shallow, water.deep, strict=True))
    ]
    return np.stack(channels, axis=-1)


def north_up(colours: Floats) -> Bytes:
    """Return (n, n, 3) colours, whose row 0 is south, as bytes with the top row first."""
    return (colours[::-1] + 0.5).clip(0, 255).astype(np.uint8)
