"""An estimate of what a mesh object costs on a grid.

Land impact is the largest of three weights, and for a miniature that is the download weight. A viewer works it out
from the bytes of each slot, weighted by the area of ground from which that slot is seen. The constants are a viewer's.
"""

import math
from collections.abc import Sequence

import numpy as np

from farshore.exporting.targets.interface import MIN_LAND_IMPACT

_SWITCH_RATIOS = (0.24, 0.06, 0.03)  # radius over distance, at which High, Medium and Low give way to the next slot
_MAX_DISTANCE = 512  # metres
_MAX_AREA = 102_944.0  # square metres of the circle around a region
_MIN_AREA = 1  # square metres
_FREE_BYTES = 384  # of each slot, for its header
_MIN_BYTES = 16
_BYTES_PER_TRIANGLE = 16
_IMPACT_PER_TRIANGLE = 0.06  # A region's 15,000 of land impact are meant to buy 250,000 triangles.


def estimate_land_impact(slot_bytes: Sequence[int], size: Sequence[float]) -> float:
    """Return the land impact of an object from the packed bytes of its four slots, and its three sides in metres."""
    radius = math.hypot(*size) / 2
    distances = [min(radius / ratio, _MAX_DISTANCE) for ratio in _SWITCH_RATIOS]
    discs = [min(math.pi * distance**2, _MAX_AREA) for distance in distances]
    areas = np.maximum(np.diff([0, *discs, _MAX_AREA]), _MIN_AREA)
    charged_bytes = np.maximum(np.subtract(slot_bytes, _FREE_BYTES), _MIN_BYTES)
    mean_triangles = float(areas @ charged_bytes / _BYTES_PER_TRIANGLE / areas.sum())
    return max(_IMPACT_PER_TRIANGLE * mean_triangles, MIN_LAND_IMPACT)
