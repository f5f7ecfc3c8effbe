"""Valleys and ridges from the balance of uplift and river erosion.

At the steady state of the stream power law a river's slope falls with the area that it drains, so heights
follow from the drainage tree, and the tree from the heights. Iterating the two from coarse to fine is the
method of Tzathas et al., "Physically-based analytical erosion for fast terrain generation" (2024).
"""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, Mask
from farshore.common.sampling import resample
from farshore.terrain.filters import smoothed
from farshore.world.cells import AROUND

_NEIGHBOURS = [offset for offset in AROUND if offset != (0, 0)]
_HECTARE = 1e4  # square metres
_CONCAVITY = 0.36  # the power of the drained area by which a river's slope falls
_MAX_RIVER_SLOPE = 0.95  # loose rock slides off anything steeper
_MAX_SLOPE = 1.2  # between any two neighbours, also those of different basins
_MIN_FLOW_BIAS = 0.45  # the least of the random weights by which a point prefers some neighbours
_DAMPING = 0.6  # the share of the old heights that an iteration keeps, so that rivers do not swing to and fro
_SLUMP_SMOOTHING = 0.3  # the share of smoothed heights that is blended in with each iteration


class _Drainage(NamedTuple):
    """Where the water of each point of a flattened grid goes. The sea and a pit drain to themselves."""

    receivers: Ints  # (points,) the downhill neighbour
    distances: Floats  # (points,) to that neighbour, in the grid's spacing


def erode(uplift: Floats, spacing: float, seed: int, halvings: int = 4) -> Floats:
    """Return the heights in metres of eroded land, on a square grid whose points are `spacing` metres apart.

    `uplift` is, for each point, the slope of a stream there that drains one hectare. It is 0 at sea. The work starts on
    a grid whose resolution has been halved so many times.
    """
    rng = np.random.default_rng(seed)
    heights = _dome(uplift[:: 2**halvings, :: 2**halvings] > 0)
    for halving in range(halvings, -1, -1):
        stride = 2**halving
        coarse_uplift = uplift[::stride, ::stride]
        if halving < halvings:
            positions = np.arange(len(coarse_uplift)) / 2
            heights = resample(heights, positions, positions)
        flow_bias = rng.uniform(_MIN_FLOW_BIAS, 1, (len(_NEIGHBOURS), *heights.shape)).astype(np.float32)
        iterations = 3 + 4 * halving  # Coarse grids are cheap, and decide where the main valleys lie.
        for _ in range(iterations):
            steady = _steady_heights(heights, coarse_uplift, flow_bias, spacing * stride)
            heights = _slumped(_DAMPING * heights + (1 - _DAMPING) * steady, spacing * stride)
    return smoothed(heights)


def _dome(is_land: Mask) -> Floats:
    """Return first heights that rise from every shore, so that all the land drains to the sea."""
    heights: Floats = is_land.astype(np.float32)
    for _ in range(len(is_land) // 2):
        heights = smoothed(heights + 1) * is_land
    return heights


def _steady_heights(heights: Floats, uplift: Floats, flow_bias: Floats, spacing: float) -> Floats:
    """Return the heights at which erosion balances uplift, for the rivers that the present heights have."""
    is_land = uplift > 0
    drainage = _drainage(heights, is_land, flow_bias)
    jumps = _jumps_downstream(drainage.receivers)

    drained_points = np.ones(heights.size)
    for jump in jumps:
        drained_points += np.bincount(jump, drained_points, heights.size)
    hectares = drained_points * spacing**2 / _HECTARE
    slope = np.minimum(uplift.ravel() * hectares**-_CONCAVITY, _MAX_RIVER_SLOPE)

    above_outlet = slope * drainage.distances * spacing
    for jump in jumps:
        above_outlet += above_outlet[jump]
    outlet_heights = (heights * is_land).ravel()[jumps[-1]]
    return (outlet_heights + above_outlet).reshape(heights.shape).astype(np.float32)


def _jumps_downstream(receivers: Ints) -> list[Ints]:
    """Return the point that lies 1, 2, 4 and so on points downstream of each. The last array holds the outlets.

    With these a sum along every river takes one pass for each doubling of its length, which is called pointer jumping.
    """
    jumps = [receivers]
    while True:
        farther = jumps[-1][jumps[-1]]
        if np.array_equal(farther, jumps[-1]):
            return jumps
        jumps.append(farther)


def _drainage(heights: Floats, is_land: Mask, flow_bias: Floats) -> _Drainage:
    """Send each point's water down its steepest slope. The (8, n, n) random bias keeps rivers off the grid's axes."""
    slopes = np.stack([(heights - _shifted(heights, dx, dy)) / math.hypot(dx, dy) for dx, dy in _NEIGHBOURS])
    biased_slopes = slopes * flow_bias
    steepest = biased_slopes.argmax(axis=0).ravel()
    flows = ((biased_slopes.max(axis=0) > 0) & is_land).ravel()
    dx, dy = np.array(_NEIGHBOURS).T
    index_offsets = dy * len(heights) + dx
    return _Drainage(
        receivers=np.arange(heights.size) + index_offsets[steepest] * flows,
        distances=np.hypot(dx, dy)[steepest] * flows,
    )


def _slumped(heights: Floats, spacing: float) -> Floats:
    """Wear down the cliffs where two basins meet, and fill single pits."""
    limits = [_shifted(heights, dx, dy) + math.hypot(dx, dy) * spacing * _MAX_SLOPE for dx, dy in _NEIGHBOURS]
    limited = np.minimum(heights, np.min(limits, axis=0))
    worn: Floats = (1 - _SLUMP_SMOOTHING) * limited + _SLUMP_SMOOTHING * smoothed(heights)
    return worn


def _shifted(grid: Floats, dx: int, dy: int) -> Floats:
    """Return each point's neighbour at this offset. Past an edge, that edge repeats."""
    return np.pad(grid, 1, "edge")[1 + dy : 1 + dy + len(grid), 1 + dx : 1 + dx + len(grid)]
