"""Corrections that make the arc's coarse steps fit the ground between their vertices.

A triangle through three exact heights cuts under every crest and bridges every hollow. Moving each vertex
toward the least-squares fit removes a fifth to a third of that error, with no more triangles. The lattice is
fixed to the world, so a vertex's correction never changes and can be worked out when its page is loaded.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.terrain.arc import Arc
from farshore.terrain.walls import around_steps
from farshore.world.steps import Border

FITTED_STEPS = 5  # also in arc.vert.glsl
_LEAST_EDGE = 2.0  # samples; finer steps are close to exact as they are
_NEIGHBOURS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
# Weights of the edges' midpoints and far ends, by regression on fractal and on surveyed ground.
_MIDPOINTS, _ENDS = 0.95, -0.58


class Fit(NamedTuple):
    first_step: int
    origin: tuple[int, int]  # the lattice point of [0, 0], in edges of step 0
    corrections: list[Floats]  # metres, [j, i], for each step from the first; each is half the one before
    largest: Floats  # the greatest correction up to each of those steps

    def slack(self, step: Floats) -> Floats:
        """Metres by which a vertex of each step, morphed or not, may lie off the ground."""
        return np.interp(step + 1 - self.first_step, np.arange(len(self.largest)), self.largest, left=0)

    @classmethod
    def none(cls) -> "Fit":
        return cls(0, (0, 0), [np.zeros((1, 1), np.float32)], np.zeros(1))


def fit_arc(arc: Arc, points: Floats, west: float, south: float, borders: Collection[Border] = ()) -> Fit:
    """points: heights, NaN where there is no ground, whose corner lies at (west, south) samples.

    borders: those with a step in the ground, in cells from that corner. No vertex is fitted across one.
    """
    # The step that a walker stands on keeps the exact heights.
    first = max(arc.ground_steps[0] + 1, math.ceil(math.log2(_LEAST_EDGE / arc.edge)))
    scale, whole = 2.0 ** (first - 1), 2**FITTED_STEPS
    rows, cols = points.shape
    corners = np.array([arc.to_lattice(west + x, south + y) for x in (0, cols) for y in (0, rows)]) / scale
    start = (np.floor(corners.min(axis=0) / whole) - 1).astype(np.int64) * whole
    size = (np.ceil(corners.max(axis=0) / whole) + 2).astype(np.int64) * whole - start
    x, y = arc.to_samples(*(start * scale))
    corrections = []
    for level in range(FITTED_STEPS):
        if borders or level == 0:
            edge = arc.edge * scale * 2**level
            ground = _without_borders(points, borders, edge)
            heights = _on_lattice(ground, x - west, y - south, edge, (size >> level).tolist())
        corrections.append(_corrections(heights))
        heights = heights[::2, ::2]
    largest = np.maximum.accumulate([np.abs(table).max() for table in corrections])
    return Fit(first, (int(start[0] * scale), int(start[1] * scale)), corrections, largest)


def _without_borders(points: Floats, borders: Collection[Border], edge: float) -> Floats:
    """Return the points with NaN along these borders, in bands that no lattice edge of this length can span."""
    if borders:
        points = points.copy()
    for window in around_steps(borders, math.ceil(edge / 2)):
        points[window] = np.nan
    return points


def _on_lattice(points: Floats, x: float, y: float, edge: float, size: list[int]) -> Floats:
    """Bilinear heights at [j, i] of a lattice that starts at (x, y)."""
    columns, rows = size
    # Every row's points are among those half an edge apart, so two passes of lines serve them all.
    across = _lerp_rows(np.ascontiguousarray(points.T), x + np.arange(2 * columns + rows) * edge / 2).T
    fine = _lerp_rows(np.ascontiguousarray(across), y + np.arange(rows) * edge * math.sqrt(3) / 2)
    down, along = fine.strides
    return np.lib.stride_tricks.as_strided(fine, (rows, columns), (down + along, 2 * along))


def _lerp_rows(grid: Floats, positions: Floats) -> Floats:
    lines = np.full((len(positions), grid.shape[1]), np.nan, np.float32)
    inside = (positions >= 0) & (positions < len(grid) - 1)
    first = positions[inside].astype(np.intp)
    share = (positions[inside] - first).astype(np.float32)[:, None]
    lines[inside] = grid[first] * (1 - share) + grid[first + 1] * share
    return lines


def _corrections(heights: Floats) -> Floats:
    """For every other point of the lattice."""
    rows, cols = heights.shape
    padded = np.pad(heights, 2, constant_values=np.nan)
    phases = [[np.ascontiguousarray(padded[j::2, i::2]) for i in (0, 1)] for j in (0, 1)]
    own = heights[::2, ::2].copy()
    total, lowest, highest = own * -(_MIDPOINTS + _ENDS), own.copy(), own.copy()
    for reach, weight in ((1, _MIDPOINTS), (2, _ENDS)):
        for di, dj in _NEIGHBOURS:
            (i, odd_i), (j, odd_j) = divmod(2 + di * reach, 2), divmod(2 + dj * reach, 2)
            tap = phases[odd_j][odd_i][j : j + rows // 2, i : i + cols // 2]
            total += tap * (weight / len(_NEIGHBOURS))
            np.minimum(lowest, tap, out=lowest)
            np.maximum(highest, tap, out=highest)
    # No new extreme: a peak keeps its height, and no ditch opens at the foot of a cliff.
    held: Floats = np.clip(total, lowest - own, highest - own)
    return np.nan_to_num(held)
