"""Merges the heights and the maps of four tiles into those of their parent, which has half the resolution.

The four are called quarters. They come in the order of `Tile.children`, and a missing one is None.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farshore.common.arrays import Bytes, Floats, Mask, corners_of_fours
from farshore.terrain.filters import doubled, highest_around, lowest_around
from farshore.terrain.relief import DEEPEST, DEPTH_CHANNEL, DRY
from farshore.terrain.walls import Cuts
from farshore.world.cells import CELL

NO_FACADES = (0, 0, 0, 128, 0, 0, 0, 0, 0, 0, 0, 128)  # a texel of a facade map where nothing is built

# A tile's error is not its maximum, as one notch in a cliff would make the viewer split the tile at any distance.
_ERROR_PERCENTILE = 99.5
_BANDS = 32  # A grid is cut into so many, which are laid on each other to find its highest values.
_MIRRORED_MARGIN = 4  # texels of a missing quarter that keep their mirrored shore, for the sake of filtering


class HeightGrid(NamedTuple):
    """The heights of a cell or a tile, at the corners of its CELL x CELL squares."""

    points: Floats  # (CELL + 1, CELL + 1) metres, NaN away from covered squares
    covered: Mask  # (CELL, CELL) the squares that have ground

    @classmethod
    def level(cls, height: float) -> "HeightGrid":
        """Return a grid that is wholly covered by level ground, at `height` metres."""
        return cls(np.full((CELL + 1, CELL + 1), height, np.float32), np.ones((CELL, CELL), bool))


class TileGrid(NamedTuple):
    """A grid that may have steps inside. A point on a step has the height of the step's top."""

    points: Floats  # as in Grid
    covered: Mask
    corners: Floats | None = None  # (2, 2, CELL, CELL): each square's own corners, [north, east]; None with no step


class _PlacedQuarter(NamedTuple):
    grid: TileGrid
    x: int  # its corner within the parent
    y: int


def merge_grids(quarters: Sequence[TileGrid | None], cuts: Cuts | None) -> tuple[TileGrid, float]:
    """Return the parent of four grids, and the error in metres that halving them adds.

    `cuts` marks the steps that the parent keeps, in its own squares.
    """
    fine = _side_by_side(quarters)
    points = _halve_keeping_peaks(fine.points)
    misfit = doubled(points)
    misfit -= fine.points
    np.abs(misfit, out=misfit)
    corners = None
    if cuts:
        on_step = cuts.points()
        misfit[doubled(on_step.astype(np.float32)) > 0] = 0  # no triangle will join a step's top to the ground below
        own_corners = _halved_corners(quarters)
        is_foot_of_step = _corners_of(on_step) & (own_corners < _corners_of(fine.points[::2, ::2]))
        corners = np.where(is_foot_of_step, own_corners, _corners_of(points))
    error = _high_percentile(misfit, _ERROR_PERCENTILE)
    covered = reduce(np.logical_or, corners_of_fours(fine.covered))
    return TileGrid(points, covered, corners), error


def _high_percentile(grid: Floats, percent: float) -> float:
    """Do as np.nanpercentile does, ten times as fast, by sorting only the values that can be near the top."""
    place_from_top = (grid.size - np.count_nonzero(np.isnan(grid)) - 1) * (1 - percent / 100)
    wanted = int(place_from_top) + 2
    # Enough of the stacked bands' tops reach this threshold, and so enough of the grid's values do.
    tops = np.fmax.reduce(grid[: len(grid) // _BANDS * _BANDS].reshape(_BANDS, -1), axis=0)
    tops = tops[~np.isnan(tops)]
    threshold = np.partition(tops, -wanted)[-wanted] if wanted <= len(tops) else -np.inf
    descending = np.append(np.sort(grid[grid > threshold])[::-1], threshold)
    return float(np.interp(place_from_top, np.arange(len(descending)), descending))


def _placed(quarters: Sequence[TileGrid | None], side: int) -> Iterator[_PlacedQuarter]:
    """Yield the quarters that are present, with their corners in a parent where each is `side` squares wide."""
    for index, quarter in enumerate(quarters):
        if quarter is not None:
            yield _PlacedQuarter(quarter, x=index % 2 * side, y=index // 2 * side)


def _side_by_side(quarters: Sequence[TileGrid | None]) -> HeightGrid:
    """Join four grids into one of 2 * CELL squares a side. Where two share a point, it gets the greater height."""
    points = np.full((2 * CELL + 1, 2 * CELL + 1), np.nan, np.float32)
    covered = np.zeros((2 * CELL, 2 * CELL), bool)
    for quarter, x, y in _placed(quarters, CELL):
        target = points[y : y + CELL + 1, x : x + CELL + 1]
        np.fmax(target, quarter.points, out=target)
        covered[y : y + CELL, x : x + CELL] = quarter.covered
    return HeightGrid(points, covered)


def _corners_of(points: NDArray[Any]) -> NDArray[Any]:
    """Return the (2, 2, CELL, CELL) corners of the squares of a grid of points."""
    return np.lib.stride_tricks.sliding_window_view(points, (CELL, CELL))


def _halved_corners(quarters: Sequence[TileGrid | None]) -> Floats:
    """Return the corners of the parent's squares, each from the quarter that the square lies in."""
    half = CELL // 2
    halved = np.full((2, 2, CELL, CELL), np.nan, np.float32)
    for quarter, x, y in _placed(quarters, half):
        corners = _corners_of(quarter.points) if quarter.corners is None else quarter.corners
        for north, east in np.ndindex(2, 2):
            halved[north, east, y : y + half, x : x + half] = corners[north, east, north::2, east::2]
    return halved


def _halve_keeping_peaks(fine: Floats) -> Floats:
    """Return every other point, except that a point which tops its neighbours rises to the peak beside it."""
    points = fine[::2, ::2]
    highest_nearby = highest_around(fine, stride=2)
    is_near_peak = highest_nearby >= highest_around(highest_nearby)
    # A peak between points is near several of them, and only the highest of those rises.
    candidates = np.where(is_near_peak, points, np.nan)
    rises = (candidates >= highest_around(candidates)) | np.isnan(points)
    halved = np.where(rises, highest_nearby, points)
    summit = np.nanmax(highest_nearby)
    if not np.nanmax(halved) >= summit:
        halved.flat[np.nanargmax(highest_nearby)] = summit
    return halved


def join_pages(pages: Sequence[Sequence[Bytes | None]]) -> Bytes:
    """Join rows of (side, side, channels) pictures into one. The south row comes first.

    A missing page mirrors the one beside it, so that filtering at a coast mixes in no strange colour.
    """
    rows = len(pages)
    cols = len(pages[0])
    filled = {(row, col): page for row in range(rows) for col, page in enumerate(pages[row]) if page is not None}
    # The queue grows while it is read, so mirroring spreads outward from the real pages.
    queue = list(filled)
    for row, col in queue:
        for beside_row, beside_col in ((row, col + 1), (row, col - 1), (row + 1, col), (row - 1, col)):
            if (beside_row, beside_col) not in filled and 0 <= beside_row < rows and 0 <= beside_col < cols:
                filled[beside_row, beside_col] = np.flip(filled[row, col], axis=1 if beside_row == row else 0)
                queue.append((beside_row, beside_col))

    first = filled[queue[0]]
    side, _, channels = first.shape
    joined = np.empty_like(first, shape=(rows * side, cols * side, channels))  # Its channels lie as the pages' do.
    for (row, col), page in filled.items():
        joined[row * side : (row + 1) * side, col * side : (col + 1) * side] = page
    is_real = np.array([[page is not None for page in line] for line in pages])
    _mirror_margins(joined, is_real)
    _mirror_margins(joined.swapaxes(0, 1), is_real.T)
    return joined


def _mirror_margins(joined: Bytes, is_real: Mask) -> None:
    """Mirror the south and north edges of the real pages, in place, into any missing page beyond them.

    That page may mirror another of its neighbours, whose land would show as a sliver along this one's coast.
    """
    side = len(joined) // len(is_real)
    margin = side * _MIRRORED_MARGIN // (CELL // 2)
    for row, col in np.argwhere(is_real[:-1] != is_real[1:]).tolist():
        border = (row + 1) * side
        before, after = np.split(joined[border - margin : border + margin, col * side : (col + 1) * side], 2)
        source, target = (before, after) if is_real[row, col] else (after, before)
        target[:] = source[::-1]


def merge_maps(quarters: Sequence[Bytes | None]) -> Bytes:
    """Merge four (CELL, CELL, channels) maps into one of that shape, whose texels are means of four."""
    return join_quarters([None if quarter is None else _halved(quarter) for quarter in quarters])


def _halved(maps: Bytes) -> Bytes:
    pairs = np.ascontiguousarray(maps.transpose(2, 0, 1)).view(np.uint16)  # Each holds two neighbours in a row.
    row_sums = (pairs & 0xFF) + (pairs >> 8)
    sums = row_sums[:, ::2] + row_sums[:, 1::2]
    sums += 2  # This rounds the means.
    sums >>= 2
    return sums.astype(np.uint8).transpose(1, 2, 0)


def merge_relief(quarters: Sequence[Bytes | None]) -> Bytes:
    """Merge four relief maps as `merge_maps` does, but keep dry a rock or an islet that the mean would drown."""
    merged = merge_maps(quarters)
    depth = merged[..., DEPTH_CHANNEL]
    if depth.max() > DRY:
        _raise_drowned_islets(depth, quarters)

    # Land that was mirrored into a missing quarter would show as a sliver beside the next tile's sea.
    if any(quarter is None for quarter in quarters):
        depth[~_near_present_quarters(quarters)] = DEEPEST
    return merged


def _raise_drowned_islets(depth: Bytes, quarters: Sequence[Bytes | None]) -> None:
    """Change the merged depths in place, wherever a dry texel of the quarters has left no land around it."""
    quarter_depths = [None if quarter is None else quarter[..., DEPTH_CHANNEL, None] for quarter in quarters]
    driest = reduce(np.minimum, corners_of_fours(join_quarters(quarter_depths)[..., 0]))
    is_drowned_islet = (driest <= DRY) & (lowest_around(depth.astype(np.float32)) > DRY)
    depth[is_drowned_islet] = np.minimum(driest[is_drowned_islet], DRY // 2)


def _near_present_quarters(quarters: Sequence[Bytes | None]) -> Mask:
    """Return the (CELL, CELL) texels of the parent that lie in a quarter that is present, or in a margin around it."""
    present = np.array([quarter is not None for quarter in quarters], np.float32).reshape(2, 2)
    margins_across = CELL // 2 // _MIRRORED_MARGIN
    widened = highest_around(present.repeat(margins_across, axis=0).repeat(margins_across, axis=1))
    return widened.repeat(_MIRRORED_MARGIN, axis=0).repeat(_MIRRORED_MARGIN, axis=1) > 0


def join_quarters(quarters: Sequence[Bytes | None]) -> Bytes:
    """Join four pictures as `join_pages` does."""
    south_west, south_east, north_west, north_east = quarters
    return join_pages([[south_west, south_east], [north_west, north_east]])


def emissive_picture(facades: Bytes) -> Bytes:
    """Return the (rows, columns, 3) light that a facade map gives off, for a viewer that has only a picture from above.

    The rims of buildings shine there as their walls do.
    """
    from_above = facades[..., 0:3]
    from_walls = facades[..., 8:11]
    picture: Bytes = np.maximum(from_above, from_walls)
    return picture
