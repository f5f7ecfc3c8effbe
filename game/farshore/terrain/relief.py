"""A cell's relief maps: normals, the two horizons, and the shore.

Texels lie at the centres of the cell's CELL x CELL squares, so cells tile and halve exactly.
"""

from collections.abc import Sequence

import numpy as np

from farshore.common.arrays import Bytes, Floats
from farshore.terrain.filters import centres, doubled, gaussian, ramp
from farshore.world.cells import CELL, Cell
from farshore.world.heights import OUTLINE_STRIDE

HORIZON_REACH = 32  # cells to the east and to the west
MARGIN_X, MARGIN_Y = CELL, 2 * OUTLINE_STRIDE
DRY = 127  # the depth channel is at most this on land
SHORE_SCALE = 4.0  # metres of depth at half the channel's range; also in ground.glsl

# Stride of the grid, and the distances in strides that are searched on it. Farther ridges cast
# softer shadows, so they need fewer points.
_BANDS = ((4, range(7, 57)), (2, range(4, 14)), (1, range(1, 8)))
_FIRST_FAR_STEP = 15
_SHELF = 70  # samples


def relief_maps(
    near: Floats,
    own: Floats,
    far: Floats,
    spacing: float,
    water: float,
    open_sea: Sequence[Cell] = (),
    steps: Sequence[Cell] = (),
) -> Bytes:
    """(CELL, CELL, 5): normal x and y, sine of the east and west horizon, depth of water.

    near: the cell with MARGIN_X and MARGIN_Y samples around it. It is what casts shadows.
    own: the same, but with the cell's edge repeated beyond a step. It is what they fall on.
    far: outlines of three rows of cells, HORIZON_REACH cells to each side.
    open_sea, steps: the offsets to the neighbours that are missing, and to those beyond a step.
    """
    points = _window(own, 1, 0)
    maps = np.empty((5, CELL, CELL), np.float32)
    maps[:2] = normals(points, spacing)[:2] * 127 + 128
    # Under water, the shadow that shows is the one on the surface.
    surface = np.float32(water)
    horizons = _horizons(np.maximum(near, surface), np.maximum(own, surface), far, steps)
    rise = gaussian(centres(horizons)) * np.float32(1 / spacing)
    maps[2:4] = rise / np.sqrt(1 + rise * rise) * 255
    maps[4] = coded_depth(_shelving(water - centres(points[1:-1, 1:-1]), open_sea))
    return (maps + 0.5).astype(np.uint8).transpose(1, 2, 0)


def _shelving(depth: Floats, open_sea: Sequence[Cell]) -> Floats:
    """Water looks ever deeper toward the open sea, which has no floor."""
    nearest, middles = np.full((1, 1), np.inf, np.float32), np.arange(CELL, dtype=np.float32) + 0.5
    for dx, dy in open_sea:
        across, along = ((CELL - middles if step > 0 else middles) * abs(step) for step in (dx, dy))
        nearest = np.minimum(nearest, np.hypot(across, along[:, None]))
    deeper: Floats = depth + 45 * ramp(nearest, _SHELF, 0) ** 3 * ramp(depth, 0.1, 2.0)
    return deeper


def level_maps(depth: Floats) -> Bytes:
    """The same for a cell that is drawn flat."""
    maps = np.full((CELL, CELL, 5), (128, 128, 0, 0, 0), np.uint8)
    maps[..., 4] = coded_depth(depth)
    return maps


def coded_depth(depth: Floats) -> Floats:
    """Rounded away from zero, so that land a finger's breadth above the water stays dry."""
    coded: Floats = np.ceil(depth / (np.abs(depth) + SHORE_SCALE) * 127) + DRY
    return coded


def normals(points: Floats, spacing: float) -> Floats:
    """(3, n - 3, n - 3) smoothed unit normals at the centres of an n x n grid's inner squares."""
    smooth = gaussian(points)
    falls_east, falls_north = smooth[:, :-1] - smooth[:, 1:], smooth[:-1] - smooth[1:]
    x = (falls_east[:-1] + falls_east[1:]) * np.float32(0.5 / spacing)
    y = (falls_north[:, :-1] + falls_north[:, 1:]) * np.float32(0.5 / spacing)
    z = 1 / np.sqrt(1 + x * x + y * y)
    return np.stack([x * z, y * z, z])


def _horizons(near: Floats, own: Floats, far: Floats, steps: Sequence[Cell]) -> Floats:
    """(2, CELL + 3, CELL + 3): the steepest rise, in metres a sample, to the east and to the west."""
    near = _within_rows(near, MARGIN_Y, steps)
    far = _within_rows(far, CELL // OUTLINE_STRIDE, steps)
    stride = OUTLINE_STRIDE
    rise = _far_horizons(_window(own, stride, 0), far)
    for finer, distances in _BANDS:
        while stride > finer:
            rise, stride = doubled(rise)[:, 1:-1, 1:-1], stride // 2
        _search(rise, _window(own, stride, 0), _window(near, stride, distances[-1]), stride, distances)
    if (1, 0) in steps:
        rise[..., -1] = rise[..., -2]  # the last column lies behind the wall
    return rise


def _within_rows(grid: Floats, margin: int, steps: Sequence[Cell]) -> Floats:
    """Repeat the cell's own rows into a margin that lies beyond a step: the sun never shines from there."""
    south, north = (margin if side in steps else 0 for side in ((0, -1), (0, 1)))
    return np.pad(grid[south : len(grid) - north], ((south, north), (0, 0)), "edge") if south or north else grid


def _window(near: Floats, stride: int, reach: int) -> Floats:
    """The cell's points at this stride, with one more all round and `reach` more to east and west."""
    side = stride * (1 + reach)
    rows = slice(MARGIN_Y - stride, MARGIN_Y + CELL + stride + 1, stride)
    return np.ascontiguousarray(near[rows, MARGIN_X - side : MARGIN_X + CELL + side + 1 : stride])


def _search(rise: Floats, own: Floats, grid: Floats, stride: int, distances: range) -> None:
    width, start = rise.shape[2], distances[-1]
    for distance in distances:
        for steepest, first in zip(rise, (start + distance, start - distance), strict=True):
            slope = grid[:, first : first + width] - own
            slope *= np.float32(1 / (distance * stride))
            np.maximum(steepest, slope, out=steepest)


def _far_horizons(own: Floats, far: Floats) -> Floats:
    per_cell = CELL // OUTLINE_STRIDE
    rows = far[per_cell - 1 : 2 * per_cell + 2]
    steps = np.arange(_FIRST_FAR_STEP, HORIZON_REACH * per_cell - 1)
    per_sample = (1 / (steps * OUTLINE_STRIDE)).astype(np.float32)
    rise = np.empty((2, *own.shape), np.float32)
    for side, (strip, heights) in enumerate(((rows, own), (rows[:, :0:-1], own[:, ::-1]))):
        first = HORIZON_REACH * per_cell - 1 - side + _FIRST_FAR_STEP
        ahead = np.lib.stride_tricks.sliding_window_view(np.ascontiguousarray(strip), len(steps), axis=1)
        slopes = (ahead[:, first : first + len(own)] - heights[..., None]) * per_sample
        rise[side] = slopes.max(axis=2, initial=0)[:, :: 1 - 2 * side]
    return rise
