"""Prims that are too large for their region, or too far from it, to be part of its impostors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Mask
from farshore.geometry.prim_measures import prim_boxes, prim_sizes
from farshore.geometry.prims import Prim

MAX_LENGTH = 1024.0  # metres; four times what OpenSimulator allows by default, and more than any real tower
MAX_OVERHANG = 256.0  # metres beyond the region's edge; a prim of the default limit, standing on that edge, is within
_SLACK = 1.05  # a floor that covers a region is often made a little larger than it


class Rectangle(NamedTuple):
    """The four edges of a rectangle, in metres."""

    west: float
    south: float
    east: float
    north: float


class Strays(NamedTuple):
    """Two (prims,) flags, of which no prim has both."""

    vast: Mask  # whether it is too large
    lost: Mask  # whether it reaches too far outside its region


def find_strays(prims: Sequence[Prim], region: Rectangle) -> Strays:
    """Find the prims that are vast, and those that reach far outside `region`, which is in their own coordinates."""
    _, width, length = np.sort(prim_sizes(prims), axis=1).T
    region_side = max(region.east - region.west, region.north - region.south) * _SLACK
    vast = (width > region_side) | (length > max(MAX_LENGTH, region_side))
    lows, highs = prim_boxes(prims).swapaxes(0, 1)
    before = lows[:, :2] < (region.west - MAX_OVERHANG, region.south - MAX_OVERHANG)
    beyond = highs[:, :2] > (region.east + MAX_OVERHANG, region.north + MAX_OVERHANG)
    return Strays(vast, lost=(before | beyond).any(axis=1) & ~vast)
