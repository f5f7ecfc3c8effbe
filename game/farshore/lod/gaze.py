"""What a zoomed view looks at."""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Mask

_MARGIN = 1.5  # times the view's own angle, so that a camera can turn a little before anything is chosen again


class Gaze(NamedTuple):
    """The cone that a zoomed view magnifies."""

    forward: tuple[float, float, float]  # a unit vector
    half_angle: float  # radians from the middle of the picture to its corners
    zoom: float

    def differs_from(self, old: "Gaze") -> bool:
        """Return whether the view has begun to leave the margin around the old one."""
        return self.zoom != old.zoom or math.dist(self.forward, old.forward) > (_MARGIN - 1) * self.half_angle / 2

    def magnifications(self, centres: Floats, radii: Floats) -> Floats:
        """Return how many times larger each sphere looks. `centres` is (n, 3) metres from the eye."""
        ahead = centres @ self.forward
        aside = np.linalg.norm(centres - ahead[:, None] * self.forward, axis=1)
        return np.where(self.holds(np.arctan2((aside - radii).clip(0), ahead + radii)), self.zoom, 1.0)

    def angles_to(self, lows: Floats, highs: Floats) -> Floats:
        """Return about the radians by which the line of sight misses each box. The corners are (n, 3) from the eye."""
        ahead = ((lows + highs) / 2 @ self.forward).clip(0)
        for _ in range(3):  # The nearest point of the box and that of the line are found from each other in turn.
            nearest = (ahead[:, None] * self.forward).clip(lows, highs)
            ahead = (nearest @ self.forward).clip(0)
        angles: Floats = np.arctan2(np.linalg.norm(nearest - ahead[:, None] * self.forward, axis=1), ahead)
        return angles

    def holds(self, angles: Floats) -> Mask:
        """Flag the radians from the line of sight that are within the view or its margin."""
        return angles < _MARGIN * self.half_angle
