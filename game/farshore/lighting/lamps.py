"""Where lamps shine on a cell: a map from above, which ground and objects share."""

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.common.voids import filled
from farshore.world.cells import CELL

SIDE = CELL // 2
HIGHEST = 64.0  # metres above the cell's highest ground; the map has one height a texel, which is kept for street lamps
_STRENGTH = 0.55


def lamp_map(lights: Floats) -> Bytes | None:
    """(SIDE, SIDE, 4): the light's colour, and the metres, modulo 256, at which it is brightest. None if dark."""
    sums = np.zeros((SIDE, SIDE, 5), np.float32)
    middles = (np.arange(SIDE) + 0.5) * (CELL / SIDE)
    for x, y, z, *colour, radius in lights.tolist():
        xs, ys = (slice(*np.searchsorted(middles, (at - radius, at + radius))) for at in (x, y))
        share = (1 - np.hypot(middles[xs] - x, middles[ys, None] - y) / radius).clip(0) ** 2
        sums[ys, xs] += share[..., None] * (*np.square(colour), z * max(colour), max(colour))
    if not sums[..., :3].any():
        return None
    light = _STRENGTH * np.sqrt(1 - np.exp(-2 * sums[..., :3]))
    heights = np.rint(sums[..., 3] / (sums[..., 4] + 1e-9))
    # Filtering must not blend a lit texel's height with a dark one's.
    heights = filled(np.where(sums[..., 4] > 0, heights, np.nan).astype(np.float32))
    return np.dstack([light * 255 + 0.5, np.rint(heights) % 256]).astype(np.uint8)
