"""How far from the camera each band of the arc is drawn. The ground's error decides that, place by place.

A band's *range* at a vertex is the distance, in the band's own edges, at which its morph ends there. It is the distance
from which the next band would miss the ground nearby by no more than the allowed angle. Ranges are fixed to the
world, so a vertex's height depends on nothing but where the camera is.

They are kept in tables, with an entry for each corner of a band's patches, and are interpolated across a patch.
"""

import math
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.terrain.arc import LAST_BAND, MAIN_BANDS, SPARE_REACH, Arc
from farshore.terrain.arc_fit import Fit
from farshore.terrain.filters import highest_around, smoothed

MORPH_START = 0.92  # the share of its range at which a vertex begins to morph

_MAX_RANGE = 4  # times n; a sheer cliff would ask for the finest band at any distance
_MEAN_RANGE = 1.4  # times n; on ground that asks for this much, meshes draw ring 1, and leave its share to ring 0
_UNDERFOOT_SHRINK = 0.88  # ground gets smoother toward the scale of its samples, so each finer band can be narrower
_LEEWAY_METRES = 6.0  # With less, choosing would cost more than the spare patches that it saves.


class Ranges(NamedTuple):
    """The tables of all bands, end to end. A corner outside a table takes the nearest entry."""

    morph_ends: Floats  # (entries,) edges in whole quarters, so that two patches interpolate them alike
    weld_ranges: Floats  # (entries,) beyond this, a vertex and all its neighbours have morphed
    finest_band: int
    firsts: Ints  # (2, bands): the i and j of the first corner of each band's table, from the finest band on
    sizes: Ints  # (2, bands): its columns and rows
    starts: Ints  # (bands,): its first entry

    def entries_at(self, corners: Ints, bands: Ints) -> Ints:
        """Return the (k, n) entries of (2, k, n) corners, counted in patches. `bands` is (n,), or (1,) for all."""
        tables = bands - self.finest_band
        sizes = self.sizes[:, None, tables]
        column, row = np.minimum(np.maximum(corners - self.firsts[:, None, tables], 0), sizes - 1)
        entries: Ints = self.starts[tables] + row * sizes[0] + column
        return entries


class _Table(NamedTuple):
    first: Ints  # (2,) the i and j of its first corner, in patches of its band
    ranges: Floats  # (rows, columns) edges of its band

    @classmethod
    def uniform(cls, edges: float) -> "_Table":
        return cls(np.zeros(2, np.int64), np.full((1, 1), edges, np.float32))


def leeway(arc: Arc, band: int) -> float:
    """Return the edges of a band by which the camera may move before its patches must be chosen again."""
    return min(max(_LEEWAY_METRES / arc.spacing / arc.edge_of(band), arc.patch / 2), 3 * arc.patch)


def ranges_over(arc: Arc, fit: Fit) -> Ranges:
    """Return the ranges over the ground that was fitted."""
    by_error = _tables_by_error(arc, fit)
    morph_ends = []
    weld_ranges: list[_Table] = []
    for band in range(arc.finest_band, LAST_BAND + 1):
        first, wanted = by_error.get(band) or _Table.uniform(_plain_range(arc, fit, band))
        if band >= MAIN_BANDS - 1 and not arc.endless:
            wanted = np.maximum(wanted, SPARE_REACH * arc.n / MORPH_START)
        if weld_ranges:
            needed = _room_for(weld_ranges[-1].ranges, arc, band - 1)
            wanted = np.maximum(wanted, needed if needed.shape == wanted.shape else needed.max())
        ends = _rounded_up(wanted)
        morph_ends.append(ends)
        # A neighbour is up to an edge nearer, and its range is longer by up to the table's slope.
        weld_ranges.append(_Table(first, _rounded_up(ends + 1 + _largest_differences(ends) / arc.patch)))

    counts = [ends.size for ends in morph_ends]
    return Ranges(
        morph_ends=np.concatenate(morph_ends, axis=None, dtype=np.float32),
        weld_ranges=np.concatenate([table.ranges for table in weld_ranges], axis=None, dtype=np.float32),
        finest_band=arc.finest_band,
        firsts=np.array([table.first for table in weld_ranges]).T,
        sizes=np.array([ends.shape[::-1] for ends in morph_ends]).T,
        starts=np.cumsum(counts) - counts,
    )


def _rounded_up(edges: Floats) -> Floats:
    rounded: Floats = np.ceil(edges * 4) / 4
    return rounded


def _plain_range(arc: Arc, fit: Fit, band: int) -> float:
    """Return the range of a band whose error is not known: one underfoot, or any in a wrapping world."""
    finest_with_table = fit.first_band - 1
    shrinks = max(-band, 0) if arc.endless else max(finest_with_table - band + 1, 0)
    return arc.n * _UNDERFOOT_SHRINK**shrinks


def _largest_differences(table: Floats) -> Floats:
    """Return for each corner the largest difference along any side of the patches around it, or a little more."""
    padded = np.pad(table, 1, "edge")
    own = padded[:-1, :-1]
    along_i = padded[:-1, 1:]
    along_j = padded[1:, :-1]
    opposite = padded[1:, 1:]
    sides = (own - along_i, own - along_j, along_i - along_j, opposite - along_i, opposite - along_j)
    by_rhombus = np.abs(sides).max(axis=0)
    largest: Floats = np.max(
        [by_rhombus[:-1, :-1], by_rhombus[:-1, 1:], by_rhombus[1:, :-1], by_rhombus[1:, 1:]], axis=0
    )
    return largest


def _room_for(finer_welds: Floats, arc: Arc, finer_band: int) -> Floats:
    """Return the least ranges of the next band, with which none of its patches morphs while it is split.

    The finer band morphs into the unmorphed form of this one, so the two would otherwise part.
    """
    within_a_patch = highest_around(highest_around(finer_welds))[::2, ::2]
    # A patch is split up to one leeway early, and the camera may then move away by another.
    return (within_a_patch / 2 + arc.patch + leeway(arc, finer_band)) / MORPH_START


def _tables_by_error(arc: Arc, fit: Fit) -> dict[int, _Table]:
    """Return the ranges that the fitted bands' errors ask of the bands before them, within the budget.

    The tables cover the same ground, so each has every other corner of the one before.
    """
    if not fit.errors:
        return {}
    last_band = fit.first_band + len(fit.errors) - 2
    largest_patch = arc.patch * 2**last_band  # edges of band 0
    rows, cols = fit.errors[0].shape
    start = np.floor_divide(fit.origin, largest_patch)
    stop = np.ceil(np.add(fit.origin, np.multiply((cols, rows), 2.0**fit.first_band)) / largest_patch).astype(np.int64)

    tables = {}
    for band, errors in enumerate(fit.errors, fit.first_band - 1):
        patches = 2 ** (last_band - band)
        offset = ((fit.origin - start * largest_patch) / 2.0 ** (band + 1)).astype(np.int64)
        worst = _worst_around_corners(errors, offset, (stop - start) * patches, arc.patch // 2)
        # Smoothing keeps the morphs narrow, and lowers no entry that was widened first.
        ranges = smoothed(highest_around(worst)) / (arc.spacing * arc.error_angle * arc.edge_of(band))
        tables[band] = _Table(start * patches, _within_budget(np.minimum(ranges, _MAX_RANGE * arc.n), arc))
    return tables


def _worst_around_corners(errors: Floats, offset: Ints, size: Ints, side: int) -> Floats:
    """Return the largest error in the patches around each corner.

    There are `size` patches along i and j, of `side` errors each, and the errors begin `offset` from the first corner.
    """
    cols, rows = size.tolist()
    first_col, first_row = offset.tolist()
    # There is a patch with no error on every side, for the outermost corners.
    padded = np.zeros(((rows + 2) * side, (cols + 2) * side), np.float32)
    padded[side + first_row :, side + first_col :][: errors.shape[0], : errors.shape[1]] = errors
    for _ in range(2):  # Each pass shrinks the rows, and transposes.
        by_patch = padded.reshape(-1, side, padded.shape[1]).max(axis=1)
        padded = np.ascontiguousarray(np.maximum(by_patch[:-1], by_patch[1:]).T)
    return padded


def _within_budget(ranges: Floats, arc: Arc) -> Floats:
    """Shorten the ranges wherever a band would have more triangles than its share of the budget.

    Triangles go by the square of the range. So a crag among meadows gets all it needs, and a field of crags does not.
    """
    radius = math.ceil(arc.n / arc.patch)
    width = 2 * radius + 1
    means = (ranges / (_MEAN_RANGE * arc.n)).astype(np.float64) ** 2
    for _ in range(2):  # Each pass averages along the columns, and transposes.
        sums = np.pad(means, ((radius + 1, radius), (0, 0))).cumsum(axis=0)
        means = (sums[width:] - sums[:-width]).T / width
    shortened: Floats = ranges / np.sqrt(np.maximum(means, 1))
    return shortened
