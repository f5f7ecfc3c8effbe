"""Four tiles into one of half the resolution."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from farshore.common.arrays import Bytes, Floats, Mask
from farshore.terrain.filters import doubled, highest_around
from farshore.terrain.relief import DRY
from farshore.terrain.walls import Cuts
from farshore.world.cells import CELL

NO_FACADES = (0, 0, 0, 128, 0, 0, 0, 0, 0, 0, 0, 128)  # a bare texel of the town map of ground.glsl


class Grid(NamedTuple):
    points: Floats  # (CELL + 1, CELL + 1) metres, NaN away from covered squares
    covered: Mask  # (CELL, CELL)

    @classmethod
    def level(cls, height: float) -> "Grid":
        return cls(np.full((CELL + 1, CELL + 1), height, np.float32), np.ones((CELL, CELL), bool))


class TileGrid(NamedTuple):
    """A grid that may have steps inside. A point on a step has the height of its top."""

    points: Floats  # as in Grid
    covered: Mask
    corners: Floats | None = None  # (2, 2, CELL, CELL): each square's own corners, [north, east]; None with no step


def merge_grids(quarters: Sequence[TileGrid | None], cuts: Cuts | None) -> tuple[TileGrid, float]:
    """The parent of four grids (in the order of Tile.children), and the error in metres that halving adds.

    cuts: the steps that the parent keeps, in its own squares.
    """
    fine = np.full((2 * CELL + 1, 2 * CELL + 1), np.nan, np.float32)
    covered = np.zeros((2 * CELL, 2 * CELL), bool)
    for index, quarter in enumerate(quarters):
        if quarter is not None:
            y, x = index // 2 * CELL, index % 2 * CELL
            target = fine[y : y + CELL + 1, x : x + CELL + 1]
            np.fmax(target, quarter.points, out=target)
            covered[y : y + CELL, x : x + CELL] = quarter.covered
    points = _halve_keeping_peaks(fine)
    misfit = np.abs(doubled(points) - fine)
    corners = None
    if cuts:
        on_step = cuts.points()
        misfit[doubled(on_step.astype(np.float32)) > 0] = 0  # no triangle will join a step's top to the ground below
        own = _halved_corners(quarters)
        is_foot = _corners_of(on_step) & (own < _corners_of(fine[::2, ::2]))
        corners = np.where(is_foot, own, _corners_of(points))
    # Not the maximum: one notch in a cliff would make the viewer split the tile at any distance.
    error = float(np.percentile(misfit[misfit >= 0], 99.5))
    covered = covered[::2, ::2] | covered[1::2, ::2] | covered[::2, 1::2] | covered[1::2, 1::2]
    return TileGrid(points, covered, corners), error


def _corners_of(points: NDArray[Any]) -> NDArray[Any]:
    """Return the (2, 2, CELL, CELL) corners of the squares of a grid of points."""
    return np.lib.stride_tricks.sliding_window_view(points, (CELL, CELL))


def _halved_corners(quarters: Sequence[TileGrid | None]) -> Floats:
    """Return the corners of the parent's squares, each from the quarter that the square lies in."""
    half = CELL // 2
    halved = np.full((2, 2, CELL, CELL), np.nan, np.float32)
    for index, quarter in enumerate(quarters):
        if quarter is not None:
            y, x = index // 2 * half, index % 2 * half
            corners = _corners_of(quarter.points) if quarter.corners is None else quarter.corners
            for north, east in np.ndindex(2, 2):
                halved[north, east, y : y + half, x : x + half] = corners[north, east, north::2, east::2]
    return halved


def _halve_keeping_peaks(fine: Floats) -> Floats:
    """Every other point, except that a point which tops its neighbours rises to the peak beside it."""
    points, nearby = fine[::2, ::2], highest_around(fine)[::2, ::2]
    is_peak = nearby >= highest_around(nearby)
    # A peak between points is near several of them: only the highest of those rises.
    contest = np.where(is_peak, points, np.nan)
    rises = (contest >= highest_around(contest)) | np.isnan(points)
    halved = np.where(rises, nearby, points)
    if not np.nanmax(halved) >= np.nanmax(fine):
        halved.flat[np.nanargmax(nearby)] = np.nanmax(fine)
    return halved


def join_pages(pages: Sequence[Sequence[Bytes | None]]) -> Bytes:
    """Rows of (CELL, CELL, channels) pictures as one, south row first.

    A missing page mirrors the one beside it, so that filtering at a coast mixes in no strange colour.
    """
    filled = {(j, i): page for j, row in enumerate(pages) for i, page in enumerate(row) if page is not None}
    places = list(filled)
    for j, i in places:
        for dj, di, axis in ((0, 1, 1), (0, -1, 1), (1, 0, 0), (-1, 0, 0)):
            place = j + dj, i + di
            if place not in filled and 0 <= place[0] < len(pages) and 0 <= place[1] < len(pages[0]):
                filled[place] = np.flip(filled[j, i], axis)
                places.append(place)
    joined = np.empty((len(pages) * CELL, len(pages[0]) * CELL, filled[places[0]].shape[2]), np.uint8)
    for (j, i), page in filled.items():
        joined[j * CELL : (j + 1) * CELL, i * CELL : (i + 1) * CELL] = page
    return joined


def merge_relief(quarters: Sequence[Bytes | None]) -> Bytes:
    """As merge_pictures, but a rock or an islet that the mean would drown stays dry."""
    merged = merge_pictures(quarters)
    fine = join_pages([[q if q is None else q[..., 4:] for q in row] for row in (quarters[:2], quarters[2:])])[..., 0]
    driest = np.minimum(np.minimum(fine[::2, ::2], fine[1::2, ::2]), np.minimum(fine[::2, 1::2], fine[1::2, 1::2]))
    alone = (driest <= DRY) & (-highest_around(-merged[..., 4].astype(np.float32)) > DRY)
    merged[..., 4][alone] = np.minimum(driest[alone], DRY // 2)
    # Land that was mirrored into a missing quarter would show as a sliver beside the next tile's sea.
    present = np.array([quarter is not None for quarter in quarters], np.float32).reshape(2, 2)
    near = present.repeat(CELL // 8, axis=0).repeat(CELL // 8, axis=1)
    merged[..., 4][highest_around(near).repeat(4, axis=0).repeat(4, axis=1) == 0] = 255
    return merged


def merge_pictures(quarters: Sequence[Bytes | None]) -> Bytes:
    joined = join_pages([quarters[:2], quarters[2:]])
    channels = (Image.fromarray(joined[..., channel]).reduce(2) for channel in range(joined.shape[2]))
    return np.stack([np.asarray(channel) for channel in channels], axis=-1)


def emissive_picture(facades: Bytes) -> Bytes:
    """For a viewer that knows only the picture from above: the rims of buildings shine as their walls do."""
    picture: Bytes = np.maximum(facades[..., :3], facades[..., 8:11])
    return picture
