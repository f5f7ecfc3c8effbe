"""Valleys and ridges from the balance of uplift and river erosion.

At the steady state of the stream power law a river's slope falls with the area that it drains, so heights
follow from the drainage tree, and the tree from the heights. Iterating the two from coarse to fine is the
method of Tzathas et al., "Physically-based analytical erosion for fast terrain generation" (2024).
"""

import math

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.common.sampling import resample
from farshore.terrain.filters import smoothed
from farshore.world.cells import AROUND

_NEIGHBOURS = [step for step in AROUND if step != (0, 0)]
_STEEPEST = 0.95  # loose rock slides off anything steeper
_CONCAVITY = 0.36


def erode(uplift: Floats, spacing: float, seed: int, halvings: int = 4) -> Floats:
    """Heights in metres. uplift: square; the slope of a stream that drains one hectare, and 0 at sea."""
    rng = np.random.default_rng(seed)
    heights = None
    for halving in range(halvings, -1, -1):
        stride = 2**halving
        rising = uplift[::stride, ::stride]
        if heights is None:
            heights = _dome(rising > 0)
        else:
            positions = np.arange(len(rising)) / 2
            heights = resample(heights, positions, positions)
        whims = rng.uniform(0.45, 1, (len(_NEIGHBOURS), *rising.shape)).astype(np.float32)
        for _ in range(3 + 4 * halving):
            heights = 0.6 * heights + 0.4 * _steady_heights(heights, rising, whims, spacing * stride)
            heights = _slumped(heights, spacing * stride)
    assert heights is not None
    return smoothed(heights)


def _dome(land: Mask) -> Floats:
    """Rises from every shore, so that all of it drains to the sea."""
    heights = land.astype(np.float32)
    for _ in range(len(land) // 2):
        heights = smoothed(heights + 1) * land
    return heights


def _steady_heights(heights: Floats, uplift: Floats, whims: Floats, spacing: float) -> Floats:
    receivers, run = _drainage(heights, uplift > 0, whims)
    # Pointer jumping: each pass doubles the length of river that has been summed.
    jumps = [receivers]
    while not np.array_equal(further := jumps[-1][jumps[-1]], jumps[-1]):
        jumps.append(further)
    area = np.ones(len(receivers))
    for jump in jumps:
        area += np.bincount(jump, area, len(area))
    slope = np.minimum(uplift.ravel() * (area * spacing**2 / 1e4) ** -_CONCAVITY, _STEEPEST)
    rise = slope * run * spacing
    for jump in jumps:
        rise += rise[jump]
    outlets = (heights * (uplift > 0)).ravel()[jumps[-1]]
    return (outlets + rise).reshape(heights.shape).astype(np.float32)


def _drainage(heights: Floats, land: Mask, whims: Floats) -> tuple[Ints, Floats]:
    """Each point's downhill neighbour and the distance to it. Whims keep rivers off the grid's axes."""
    falls = np.stack([(heights - _shifted(heights, dx, dy)) / math.hypot(dx, dy) for dx, dy in _NEIGHBOURS]) * whims
    best, flows = falls.argmax(axis=0).ravel(), ((falls.max(axis=0) > 0) & land).ravel()
    dx, dy = np.array(_NEIGHBOURS).T
    return np.arange(heights.size) + (dy * len(heights) + dx)[best] * flows, np.hypot(dx, dy)[best] * flows


def _slumped(heights: Floats, spacing: float) -> Floats:
    """Wears down the steps where two basins meet, and fills single pits."""
    lowest = np.min([_shifted(heights, dx, dy) + math.hypot(dx, dy) * spacing * 1.2 for dx, dy in _NEIGHBOURS], 0)
    worn: Floats = 0.7 * np.minimum(heights, lowest) + 0.3 * smoothed(heights)
    return worn


def _shifted(grid: Floats, dx: int, dy: int) -> Floats:
    return np.pad(grid, 1, "edge")[1 + dy : 1 + dy + len(grid), 1 + dx : 1 + dx + len(grid)]
