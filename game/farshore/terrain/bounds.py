"""Quick, safe bounds on the heights within any square of a grid."""

import numpy as np

from farshore.common.arrays import Floats

BLOCK = 8  # samples


class HeightBounds:
    """Sparse tables: the extremes of every window of 2**k blocks, so that four windows cover any square."""

    def __init__(self, points: Floats, wrap: bool) -> None:
        """points: (rows, cols) metres; sides are multiples of BLOCK, plus one unless it wraps."""
        self._wrap = wrap
        if wrap:
            points = np.pad(points, ((0, 1), (0, 1)), "wrap")
        tables = [np.stack([_block_maxima(-points), _block_maxima(points)])]
        while 2 ** len(tables) <= 2 * max(tables[0].shape):
            tables.append(self._widen(tables[-1], 2 ** (len(tables) - 1)))
        self._tables = np.stack(tables, axis=1)  # negated lows, and highs
        self._coarse = self._tables[1, 2, ::4, ::4]

    def within(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Heights that bound the ground between (2, n) corners, in samples."""
        _, levels, rows, cols = self._tables.shape
        size = np.array([[cols], [rows]])
        first, last = (np.floor(corner / BLOCK).astype(np.intp) for corner in (low, high))
        if not self._wrap:
            first, last = np.minimum(np.maximum([first, last], 0), size - 1)
        level = np.minimum(np.log2((last - first).max(axis=0) + 1).astype(np.intp), levels - 1)
        starts = np.array([first, np.maximum(last + 1 - (1 << level), first)])
        x, y = (starts % size if self._wrap else starts).swapaxes(0, 1)
        windows = ((level * rows + y) * cols + x[:, None]).reshape(4, -1)
        found = self._tables.reshape(2, -1).take(windows, axis=1).max(axis=1)
        return -found[0], found[1]

    def clearance(self, x: float, y: float, z: float, spacing: float) -> float:
        """Samples from a point to the nearest ground, or a little less. It is continuous in the point."""
        side = 4 * BLOCK

        def gaps(position: float, count: int) -> Floats:
            offsets = (np.arange(count, dtype=np.float32) + 0.5) * side - position
            if self._wrap:
                offsets = (offsets + count * side / 2) % (count * side) - count * side / 2
            squares: Floats = np.maximum(np.abs(offsets) - side / 2, 0) ** 2
            return squares

        rows, cols = self._coarse.shape
        above = np.maximum((z - self._coarse) / spacing, 0)
        return float(np.sqrt((above * above + gaps(y, rows)[:, None] + gaps(x, cols)).min()))

    def _widen(self, table: Floats, shift: int) -> Floats:
        for axis in (1, 2):
            beyond = table.take(np.arange(table.shape[axis]) + shift, axis, mode="wrap" if self._wrap else "clip")
            table = np.maximum(table, beyond)
        return table


def _block_maxima(points: Floats) -> Floats:
    """Each block includes the points on all four of its edges."""
    for _ in range(2):
        inside = points[:-1].reshape(-1, BLOCK, points.shape[1]).max(axis=1)
        points = np.ascontiguousarray(np.maximum(inside, points[BLOCK::BLOCK]).T)
    return points
