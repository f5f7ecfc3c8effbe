"""Corrections that make the arc's coarse bands fit the ground between their vertices.

A triangle through three exact heights cuts under every crest and bridges every hollow. Moving each vertex
toward the least-squares fit removes a fifth to a third of that error, with no more triangles. The lattice is
fixed to the world, so a vertex's correction never changes and can be worked out when its page is loaded.
So can the error that is left, which decides how far each band is drawn.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.common.sampling import between_rows
from farshore.terrain.arc import Arc
from farshore.terrain.filters import doubled
from farshore.terrain.lattice import NEIGHBOURS, ROW_HEIGHT
from farshore.terrain.tin import TOLERANCES
from farshore.terrain.walls import around_steps
from farshore.world.steps import Border

FITTED_BANDS = 5  # the number of bands that get corrections
_MIN_FITTED_EDGE = 1.9  # samples; finer bands are close to exact as they are, and their tables would be large
# The weights of the midpoints and the far ends of a vertex's six edges, by regression on fractal and on real ground.
_MIDPOINT_WEIGHT = 0.95
_FAR_END_WEIGHT = -0.58
_RING_1_BAND = 2  # the band that draws most of ring 1


class Fit(NamedTuple):
    """The corrections to the heights of the arc's vertices, over one set of pages."""

    first_band: int  # the finest band that is corrected
    origin: tuple[int, int]  # the lattice point of each table's [0, 0], in edges of band 0
    corrections: list[Floats]  # a table of metres, [j, i], for each band from the first; each is half the one before
    errors: list[Floats]  # likewise: the most by which the middles of three of a point's edges miss the ground
    largest: Floats  # metres: the greatest correction up to each of those bands

    def slack(self, bands: Ints) -> Floats:
        """Return the metres by which a vertex of each of these bands, morphed or not, may lie off the ground."""
        return np.interp(bands + 1 - self.first_band, np.arange(len(self.largest)), self.largest, left=0)

    @classmethod
    def none(cls) -> "Fit":
        """Return a fit that corrects nothing."""
        corrections = [np.zeros((1, 1), np.float32)]
        return cls(first_band=0, origin=(0, 0), corrections=corrections, errors=[], largest=np.zeros(1))


def fit_arc(arc: Arc, points: Floats, west: float, south: float, borders: Collection[Border] = ()) -> Fit:
    """Work out the corrections over a grid of heights whose corner lies at (west, south) samples.

    `points` is (rows, columns) metres, and NaN where there is no ground. `borders` are those with a step in the
    ground, in cells from the same corner. No vertex is fitted across a step.
    """
    # The band that a walker stands on keeps the exact heights.
    first_band = max(arc.finest_band + 1, math.ceil(math.log2(_MIN_FITTED_EDGE / arc.edge)))
    # A band is fitted to the heights at the next finer one, which has points at the middles of its edges.
    scale = 2.0 ** (first_band - 1)
    start, size = _lattice_around(arc, points, west, south, scale)
    x, y = arc.to_samples(*(start * scale))

    corrections = []
    errors = []
    for doublings in range(FITTED_BANDS):
        # Without steps, each band can take every other height of the band before it.
        if borders or doublings == 0:
            edge = arc.edge * scale * 2**doublings
            unbroken = _without_steps(points, borders, edge)
            heights = _on_lattice(unbroken, x - west, y - south, edge, size >> doublings)
        corrections.append(_corrections(heights))
        errors.append(_errors(heights, corrections[-1]))
        heights = heights[::2, ::2]

    largest = np.maximum.accumulate([np.abs(table).max() for table in corrections])
    origin = (int(start[0] * scale), int(start[1] * scale))
    return Fit(first_band, origin, corrections, errors, largest)


def is_rough(arc: Arc, points: Floats) -> bool:
    """Return whether the arc would miss a cell of ring 1 by twice as much as the cell's finest mesh may."""
    stride = 2 ** math.ceil(math.log2(arc.edge_of(_RING_1_BAND)))
    misses = doubled(points[::stride, ::stride]) - points[:: stride // 2, :: stride // 2]
    return bool(np.abs(misses).max() > 2 * TOLERANCES[0] * arc.spacing)


def _lattice_around(arc: Arc, points: Floats, west: float, south: float, scale: float) -> tuple[Ints, Ints]:
    """Return the first (i, j) and the size of a piece of lattice that covers the grid, in units of `scale` edges.

    Both can be halved once for each fitted band, and leave a margin at the coarsest.
    """
    multiple = 2**FITTED_BANDS
    rows, cols = points.shape
    corners = np.array([arc.to_lattice(west + x, south + y) for x in (0, cols) for y in (0, rows)]) / scale
    start = (np.floor(corners.min(axis=0) / multiple) - 1).astype(np.int64) * multiple
    end = (np.ceil(corners.max(axis=0) / multiple) + 2).astype(np.int64) * multiple
    return start, end - start


def _without_steps(points: Floats, borders: Collection[Border], edge: float) -> Floats:
    """Return the points with NaN along these borders, in strips that no lattice edge of this length can span."""
    if borders:
        points = points.copy()
    for strip in around_steps(borders, math.ceil(edge / 2)):
        points[strip] = np.nan
    return points


def _on_lattice(points: Floats, x: float, y: float, edge: float, size: Ints) -> Floats:
    """Return the heights at [j, i] of a piece of lattice that starts at (x, y) samples. Outside they are NaN."""
    columns, rows = size.tolist()
    along_rows = between_rows(points, y + np.arange(rows) * edge * ROW_HEIGHT)
    heights = np.full((rows, columns), np.nan, np.float32)
    last_column = points.shape[1] - 1
    # Every other row has its points at the same xs, and starts one further east than the row two below.
    for parity in (0, 1):
        west = x + parity * edge / 2
        places = np.arange(math.ceil(-west / edge), math.ceil((last_column - west) / edge))
        xs = (west + places * edge).clip(0, np.nextafter(last_column, 0))
        before = xs.astype(np.intp)
        own_rows = along_rows[parity::2]
        on_rows = own_rows.take(before, axis=1)
        on_rows += (own_rows.take(before + 1, axis=1) - on_rows) * (xs - before).astype(np.float32)
        for number in np.flatnonzero(~np.isnan(on_rows).all(axis=1)).tolist():
            first = places[0] - number
            heights[2 * number + parity, first : first + len(places)] = on_rows[number]
    return heights


def _corrections(heights: Floats) -> Floats:
    """Return the metres to add at every other point of a lattice of heights, as (rows / 2, columns / 2)."""
    rows, cols = heights.shape
    padded = np.pad(heights, 2, constant_values=np.nan)
    # The lattice is split by odd and even j and i, so that all reads below are of contiguous rows.
    by_parity = {(j, i): np.ascontiguousarray(padded[j::2, i::2]) for j in (0, 1) for i in (0, 1)}

    def heights_at_offset(di: int, dj: int) -> Floats:
        i, odd_i = divmod(2 + di, 2)
        j, odd_j = divmod(2 + dj, 2)
        return by_parity[odd_j, odd_i][j : j + rows // 2, i : i + cols // 2]

    own = heights[::2, ::2].copy()
    correction = own * -(_MIDPOINT_WEIGHT + _FAR_END_WEIGHT)
    lowest = own.copy()
    highest = own.copy()
    for distance, weight in ((1, _MIDPOINT_WEIGHT), (2, _FAR_END_WEIGHT)):
        for di, dj in NEIGHBOURS:
            neighbour = heights_at_offset(di * distance, dj * distance)
            correction += neighbour * (weight / len(NEIGHBOURS))
            np.minimum(lowest, neighbour, out=lowest)
            np.maximum(highest, neighbour, out=highest)
    # No new extreme is made: a peak keeps its height, and no ditch opens at the foot of a cliff.
    clamped: Floats = np.clip(correction, lowest - own, highest - own)
    return np.nan_to_num(clamped)


def _errors(heights: Floats, corrections: Floats) -> Floats:
    """Return a table of `Fit.errors` for every other point of a lattice of heights. It is 0 where those are NaN."""
    halves = (heights[::2, ::2] + corrections) * 0.5
    along_i = halves[:-1, :-1] + halves[:-1, 1:] - heights[:-2:2, 1:-2:2]
    along_j = halves[:-1, :-1] + halves[1:, :-1] - heights[1:-2:2, :-2:2]
    across = halves[:-1, 1:] + halves[1:, :-1] - heights[1:-2:2, 1:-2:2]
    errors = np.zeros_like(halves)
    for miss in (along_i, along_j, across):
        np.fmax(errors[:-1, :-1], np.abs(miss), out=errors[:-1, :-1])
    return errors
