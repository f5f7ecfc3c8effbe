"""Which models can be in view together. The engine culls the others, so only those have to fit a frame's budget."""

import math
from functools import lru_cache

import numpy as np

from farshore.common.arrays import Mask
from farshore.geometry.frustum import Boxes, Frustum
from farshore.geometry.pose import Pose

_HEADING_STEP = 10  # degrees between the directions that are tried
_PITCH_STEP = 15
_MAX_HALF_ANGLE = math.radians(89)


def sightings(boxes: Boxes, half_width: float, half_height: float) -> Mask:
    """Return (views, boxes): the boxes that each view may hold. A view in any direction holds no more than one of them.

    The boxes are measured from the eye. `half_width` and `half_height` are as in a Frustum.
    """
    seen = np.array([frustum.sees(boxes) for frustum in _all_round(half_width, half_height)])
    distinct: Mask = np.unique(seen, axis=0)
    return distinct


@lru_cache(maxsize=2)
def _all_round(half_width: float, half_height: float) -> list[Frustum]:
    """Return frustums in every direction, each widened to reach half way to the next."""
    across = min(math.atan(half_width) + math.radians(_HEADING_STEP), _MAX_HALF_ANGLE)
    upward = min(math.atan(half_height) + math.radians(_PITCH_STEP / 2), _MAX_HALF_ANGLE)
    return [
        Frustum(Pose(0, 0, 0, heading, pitch), math.degrees(2 * across), math.tan(across) / math.tan(upward))
        for heading in range(0, 360, _HEADING_STEP)
        for pitch in range(-90, 91, _PITCH_STEP)
    ]
