"""Where the overflight takes its photographs from."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from farshore.geometry.pose import Pose

FOV = 2 * math.degrees(math.atan(0.5))  # a 36 mm lens on 36 mm film, which EXIF can state exactly
_RINGS = ((12, 14), (28, 16), (45, 14), (62, 10))  # degrees above the horizontal, and photographs
_SMALLEST = 25.0  # metres of radius


def viewpoints(box: Sequence[float]) -> list[Pose]:
    """Rings all round the box that take in the whole of it, and a closer grid from straight above."""
    low, high = np.reshape(box, (2, 3))
    radius = max(math.dist(low, high) / 2, _SMALLEST)
    poses = [
        _facing((low + high) / 2, 1.9 * radius, (step + number / 3) * 360 / count, elevation)
        for number, (elevation, count) in enumerate(_RINGS)
        for step in range(count)
    ]
    for east, north in product((0.2, 0.5, 0.8), repeat=2):
        x, y, z = (low + (high - low) * (east, north, 1)).tolist()
        poses.append(Pose(x, y, z + radius, 0.0, -90.0))
    return poses


def low_viewpoints(box: Sequence[float], floor: float) -> list[Pose]:
    """From a boat or on foot, where the undersides of things show."""
    low, high = np.reshape(box, (2, 3))
    radius, middle = max(math.dist(low, high) / 2, _SMALLEST), (low + high) / 2
    dip = math.degrees(math.atan2(floor + 2 - middle[2], 1.7 * radius))
    return [_facing(middle, 1.7 * radius, 11 + step * 45, dip) for step in range(8)]


def _facing(middle: np.ndarray, distance: float, heading: float, elevation: float) -> Pose:
    bearing, rise = math.radians(heading), math.radians(elevation)
    back = np.array([-math.sin(bearing) * math.cos(rise), -math.cos(bearing) * math.cos(rise), math.sin(rise)])
    x, y, z = (middle + distance * back).tolist()
    return Pose(x, y, z, heading % 360, -elevation)
