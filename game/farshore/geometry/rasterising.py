"""Finding the points of a square grid that triangles cover."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats, Ints, ranges

_MAX_POINTS_AT_ONCE = 100_000  # So many stay in the processor's cache, whatever the triangles' sizes.
_MIN_DOUBLE_AREA = 1e-9  # square grid units; a smaller triangle is a line
_MIN_SLOPE = 1e-12  # Dividing by this in place of 0 gives an edge that is level a limit far outside any row.


class Fragments(NamedTuple):
    """Grid points that lie in triangles. Each array is (n,)."""

    triangles: Ints  # the number of the triangle
    cols: Ints  # int32, as are the rows
    rows: Ints
    second: Floats  # the barycentric weights of that triangle's second and third corners
    third: Floats

    def interpolate(self, corner_values: Floats) -> Floats:
        """Return the value at each point, from the (3, triangles) values at the triangles' corners."""
        first, second, third = corner_values.take(self.triangles, axis=1)
        values: Floats = first + (second - first) * self.second + (third - first) * self.third
        return values


def rasterise(xs: Floats, ys: Floats) -> Iterator[Fragments]:
    """Yield the whole-numbered points in some triangles, a batch at a time. xs and ys are (3, triangles)."""
    first_rows = np.ceil(ys.min(axis=0))
    row_counts = np.floor(ys.max(axis=0)) - first_rows + 1
    col_counts = np.floor(xs.max(axis=0)) - np.ceil(xs.min(axis=0)) + 1
    # Most triangles of a fine mesh fall between the points, and cost no more than this.
    boxed = row_counts * col_counts
    candidates = np.flatnonzero(boxed > 0)
    batches = np.cumsum(boxed[candidates], dtype=np.float64) // _MAX_POINTS_AT_ONCE
    for batch in np.split(candidates, np.flatnonzero(np.diff(batches)) + 1):
        rows = first_rows[batch].astype(np.int32)
        fragments = _scan(xs[:, batch], ys[:, batch], rows, row_counts[batch].astype(np.int32))
        yield fragments._replace(triangles=batch[fragments.triangles])


def _scan(xs: Floats, ys: Floats, first_rows: Ints, row_counts: Ints) -> Fragments:
    """Find where each row enters and leaves each triangle, and return the points between."""
    x_origin = xs[0].astype(np.float64)
    y_origin = ys[0].astype(np.float64)
    x_second, x_third = xs[1:] - x_origin
    y_second, y_third = ys[1:] - y_origin
    double_areas = x_second * y_third - x_third * y_second
    has_area = np.abs(double_areas) > _MIN_DOUBLE_AREA
    double_areas[~has_area] = 1
    row_counts = row_counts * has_area

    # Along a row, each barycentric weight is `start + slope * (x - x_origin)`, and must not be negative.
    triangles = np.repeat(np.arange(len(row_counts)), row_counts)
    rows = ranges(first_rows, row_counts)
    rise = rows - y_origin[triangles]
    second_slope = (y_third / double_areas)[triangles]
    third_slope = (-y_second / double_areas)[triangles]
    second_start = (-x_third / double_areas)[triangles] * rise
    third_start = (x_second / double_areas)[triangles] * rise
    weights = (
        (1 - second_start - third_start, -second_slope - third_slope),
        (second_start, second_slope),
        (third_start, third_slope),
    )
    left = (xs.min(axis=0) - x_origin)[triangles]
    right = (xs.max(axis=0) - x_origin)[triangles]
    for start, slope in weights:
        crossing = -start / np.where(slope == 0, _MIN_SLOPE, slope)
        left = np.where(slope >= 0, np.maximum(left, crossing), left)
        right = np.where(slope < 0, np.minimum(right, crossing), right)

    row_origins = x_origin[triangles]
    first_cols = np.ceil(np.minimum(left, right + 1) + row_origins)
    col_counts = (np.floor(right + row_origins) - first_cols + 1).clip(0).astype(np.int32)
    spans = np.repeat(np.arange(len(rows)), col_counts)
    cols = ranges(first_cols.astype(np.int32), col_counts)
    run = cols - row_origins[spans]
    return Fragments(
        triangles=triangles[spans],
        cols=cols.astype(np.int32),
        rows=rows.astype(np.int32)[spans],
        second=(second_start[spans] + second_slope[spans] * run).astype(np.float32),
        third=(third_start[spans] + third_slope[spans] * run).astype(np.float32),
    )
