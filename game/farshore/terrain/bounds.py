"""Quick bounds on the heights within any square of a grid. They may be loose, but never cut off any ground."""

import numpy as np

from farshore.common.arrays import Floats

_BIN = 8  # samples along the side of the smallest square whose extremes are kept
_CLEARANCE_POWER = 2  # a clearance is measured to squares of 2**this bins a side


class HeightBounds:
    """A sparse table of a grid's heights: the extremes of every window of 2**k bins a side.

    Four overlapping windows then cover any square, whatever its size.
    """

    def __init__(self, points: Floats, wrap: bool) -> None:
        """`points` is (rows, columns) metres. Each side is a multiple of 8, plus one unless the grid wraps."""
        self._wrap = wrap
        if wrap:
            points = np.pad(points, ((0, 1), (0, 1)), "wrap")
        # Lows are kept negated, so that one maximum finds both extremes.
        tables = [np.stack([_bin_maxima(-points), _bin_maxima(points)])]
        while 2 ** len(tables) <= 2 * max(tables[0].shape):
            tables.append(self._with_doubled_windows(tables[-1], 2 ** (len(tables) - 1)))
        self._tables = np.stack(tables, axis=1)  # [negated low or high, k, row, column]
        stride = 2**_CLEARANCE_POWER
        self._coarse_highs = self._tables[1, _CLEARANCE_POWER, ::stride, ::stride]

    def within(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Return (n,) metres below and above all the ground of n squares, given their (2, n) corners in samples."""
        _, powers, rows, cols = self._tables.shape
        size = np.array([[cols], [rows]])
        first = np.floor(low / _BIN).astype(np.intp)
        last = np.floor(high / _BIN).astype(np.intp)
        if not self._wrap:
            first, last = np.minimum(np.maximum([first, last], 0), size - 1)

        # The largest window that fits is put into each of a square's four corners.
        bins_across = (last - first).max(axis=0) + 1
        power = np.minimum(np.log2(bins_across).astype(np.intp), powers - 1)
        starts = np.array([first, np.maximum(last + 1 - (1 << power), first)])
        if self._wrap:
            starts %= size
        x, y = starts.swapaxes(0, 1)
        windows = ((power * rows + y) * cols + x[:, None]).reshape(4, -1)
        negated_lowest, highest = self._tables.reshape(2, -1).take(windows, axis=1).max(axis=1)
        return -negated_lowest, highest

    def clearance(self, x: float, y: float, z: float, spacing: float) -> float:
        """Return the samples from a point to the nearest ground, or a little less. This is continuous in the point.

        x and y are in samples, z in metres, and `spacing` in metres to a sample.
        """
        rows, cols = self._coarse_highs.shape
        above = np.maximum((z - self._coarse_highs) / spacing, 0)
        squared_distances = above * above + self._squared_gaps(y, rows)[:, None] + self._squared_gaps(x, cols)
        return float(np.sqrt(squared_distances.min()))

    def _squared_gaps(self, position: float, count: int) -> Floats:
        """Return the squares of the samples from a position to each of the coarse squares along one axis."""
        side = 2**_CLEARANCE_POWER * _BIN
        offsets = (np.arange(count, dtype=np.float32) + 0.5) * side - position
        if self._wrap:
            period = count * side
            offsets = (offsets + period / 2) % period - period / 2
        squared: Floats = np.maximum(np.abs(offsets) - side / 2, 0) ** 2
        return squared

    def _with_doubled_windows(self, table: Floats, width: int) -> Floats:
        """Turn a (2, rows, columns) table of windows `width` bins wide into one of windows twice as wide."""
        for axis in (1, 2):
            beyond = table.take(np.arange(table.shape[axis]) + width, axis, mode="wrap" if self._wrap else "clip")
            table = np.maximum(table, beyond)
        return table


def _bin_maxima(points: Floats) -> Floats:
    """Return the highest point of each bin. A bin includes the points on all four of its edges."""
    for _ in range(2):  # Each pass shrinks the rows, and transposes.
        inside = points[:-1].reshape(-1, _BIN, points.shape[1]).max(axis=1)
        points = np.ascontiguousarray(np.maximum(inside, points[_BIN::_BIN]).T)
    return points
