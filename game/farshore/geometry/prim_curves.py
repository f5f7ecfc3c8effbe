"""What a prim's profile and its path share: both can be cut short, and both draw a circle as a polygon."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats

STORED_WHOLE = 50_000  # the integer that a grid stores for a share of 1

_MIN_KEPT = 0.01  # the share of a curve that any cut leaves
_AT_A_CORNER = 1e-3  # sides; an end that is this near a corner takes its place
# A grid's viewer enlarges polygons of few sides, so that they fill about as much of the unit square as a circle does.
_RADIUS_BY_SIDES = {4: math.sqrt(0.5), 5: 0.53, 6: 0.525}


class KeptPart(NamedTuple):
    """The part of a curve that a cut leaves, in shares of the whole."""

    begin: float
    end: float

    @classmethod
    def from_stored(cls, begin: int, end: int) -> "KeptPart":
        """Decode the two fields of a PrimShape. Whatever they hold, a little of the curve is kept."""
        last = min(max(1 - end / STORED_WHOLE, _MIN_KEPT), 1.0)
        return cls(begin=min(begin / STORED_WHOLE, last - _MIN_KEPT), end=last)

    @property
    def is_whole(self) -> bool:
        return self.begin == 0 and self.end == 1

    def corners(self, sides: int) -> Floats:
        """Return the shares at which a curve of so many sides gets a point: both ends, and the corners between them."""
        first = math.floor(self.begin * sides + _AT_A_CORNER) + 1
        stop = math.ceil(self.end * sides - _AT_A_CORNER)
        return np.array([self.begin, *(corner / sides for corner in range(first, stop)), self.end])


def circle_sides(detail: float, turns: float = 1) -> int:
    """Return the sides that a grid's viewer gives to so many turns of a circle, at one of its levels of detail."""
    return math.floor(6 * turns * detail)


def polygon_radius(sides: int) -> float:
    """Return the distance from the middle to the corners of a polygon with so many sides to a full turn."""
    return _RADIUS_BY_SIDES.get(sides, 0.5)
