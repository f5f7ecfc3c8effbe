"""Where the overflight takes its photographs from.

A `box` is the lowest x, y and z of what is photographed and then the highest, in metres.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.geometry.directions import direction_vector
from farshore.geometry.pose import Pose


class _Circle(NamedTuple):
    """A level circle of viewpoints around the box."""

    elevation: float  # degrees above the box's middle
    photographs: int


FOV = 2 * math.degrees(math.atan(0.5))  # a 36 mm lens on 36 mm film, which EXIF can state exactly

_SIDE_CIRCLES = (_Circle(12, 14), _Circle(28, 16))
_ROOF_CIRCLES = (_Circle(45, 14), _Circle(62, 10))
_CIRCLE_DISTANCE = 1.9  # in radii of the box; from there it about fills the picture
_CIRCLE_STAGGER = 3  # Each circle is turned by a third of its spacing, so that it sees past what hid the last's view.
_OVERHEAD_SHARES = (0.2, 0.5, 0.8)  # of the box's width and depth
_MIN_RADIUS = 25.0  # metres; this keeps the camera clear of its near plane

_LOW_PHOTOGRAPHS = 8
_LOW_DISTANCE = 1.7  # in radii of the box
_LOW_FIRST_HEADING = 11  # degrees; most builds follow the compass, and would be seen edge on from 0
_EYE_HEIGHT = 2  # metres


def viewpoints(box: Sequence[float]) -> list[Pose]:
    """Return poses in circles around the box that take in the whole of it, and then nine closer ones above it."""
    return _on_circles(box, _SIDE_CIRCLES + _ROOF_CIRCLES) + _overhead(box)


def low_viewpoints(box: Sequence[float], floor: float) -> list[Pose]:
    """Return poses as from a boat or on foot, over a floor of so many metres. They see the undersides of things."""
    middle, radius = _bounding_sphere(box)
    distance = _LOW_DISTANCE * radius
    elevation = math.degrees(math.atan2(floor + _EYE_HEIGHT - middle[2], distance))
    headings = [_LOW_FIRST_HEADING + number * 360 / _LOW_PHOTOGRAPHS for number in range(_LOW_PHOTOGRAPHS)]
    return [_facing(middle, distance, heading, elevation) for heading in headings]


def _on_circles(box: Sequence[float], circles: Sequence[_Circle]) -> list[Pose]:
    middle, radius = _bounding_sphere(box)
    poses = []
    for circle_number, circle in enumerate(circles):
        for number in range(circle.photographs):
            heading = (number + circle_number / _CIRCLE_STAGGER) * 360 / circle.photographs
            poses.append(_facing(middle, _CIRCLE_DISTANCE * radius, heading, circle.elevation))
    return poses


def _overhead(box: Sequence[float]) -> list[Pose]:
    low, high = np.reshape(box, (2, 3))
    _, radius = _bounding_sphere(box)
    poses = []
    for east, north in product(_OVERHEAD_SHARES, repeat=2):
        x, y, top = (low + (high - low) * (east, north, 1)).tolist()
        poses.append(Pose(x, y, top + radius, heading=0.0, pitch=-90.0))
    return poses


def _bounding_sphere(box: Sequence[float]) -> tuple[Floats, float]:
    """Return the (3,) middle of a box, and a radius of at least _MIN_RADIUS that holds it."""
    low, high = np.reshape(box, (2, 3))
    return (low + high) / 2, max(math.dist(low, high) / 2, _MIN_RADIUS)


def _facing(target: Floats, distance: float, heading: float, elevation: float) -> Pose:
    """Return the pose that looks at a point along a heading, from so many metres away and degrees above it."""
    pitch = -elevation
    x, y, z = (target - distance * np.array(direction_vector(heading, pitch))).tolist()
    return Pose(x, y, z, heading % 360, pitch)
