"""A source's heights, cut into cells at the world's spacing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from game.arrays import Floats
from game.errors import FarshoreError
from game.formats.heightmap import ReadOptions
from game.formats.readers import read_heights, split_name
from game.terrain.filters import resample, smoothed
from game.world.cells import CELL, Cell
from game.world.records import Cover, Rules

MAX_CELLS = 100_000  # in one source; all of Second Life has 28,000
_INTERPOLATED_STEP = 1 / 512  # metres; finer digits of made-up heights would only fill the disk


@dataclass(frozen=True)
class ImportOptions:
    cell: Cell | None = None
    spacing: float | None = None
    resample: float | None = None
    range: tuple[float, float] | None = None
    samples: tuple[int, int] | None = None
    water: float | None = None
    rules: Rules | None = None
    wrap: bool = False
    replace: bool = False


@dataclass(frozen=True)
class Sheet:
    """A rectangle of land, ready to be put anywhere on the grid."""

    origin: str  # what to call it in a message
    name: str
    cols: int
    rows: int
    spacing: float
    water: float
    samples: Callable[[int, int], Floats]  # (CELL, CELL) for a column and row of the sheet
    cover: Cover = field(default_factory=Cover)
    notes: tuple[str, ...] = ()


def read_sheet(path: Path, options: ImportOptions) -> Sheet:
    heightmap = read_heights(path, ReadOptions(options.range, options.samples))
    heights = smoothed(heightmap.heights, options.wrap) if heightmap.terraced else heightmap.heights
    own_spacing = options.spacing or heightmap.spacing
    spacing = options.resample or own_spacing
    rows, cols = (_cells_along(count, own_spacing / spacing) for count in heights.shape)
    if rows * cols > MAX_CELLS:
        raise FarshoreError(
            f"{path}: at {spacing:g} m a sample it would be {cols} x {rows} cells, and the limit is "
            f"{MAX_CELLS:,}. Choose a coarser --resample."
        )
    water = heightmap.water if options.water is None else options.water
    notes = list(heightmap.notes)
    if (heights < water).mean() > 0.98:
        notes.append(f"nearly all of it lies under the water at {water:g} m; --water changes the level")
    stride = spacing / own_spacing
    strides = [stride, stride]
    if options.wrap:
        strides = [_period(heights.shape[1]) / (cols * CELL), _period(heights.shape[0]) / (rows * CELL)]
        heights = heights[: _period(heights.shape[0]), : _period(heights.shape[1])]
        if not np.allclose(strides, stride):
            notes.append("it was stretched to whole cells, so that it can wrap")
    samples = cutter(heights, strides[0], strides[1], options.wrap)
    return Sheet(str(path), split_name(path)[0], cols, rows, spacing, water, samples, notes=tuple(notes))


def cutter(heights: Floats, stride_x: float, stride_y: float, wrap: bool) -> Callable[[int, int], Floats]:
    """Cuts cells whose samples lie a stride of the grid's own apart. A partial cell repeats its edge."""

    def copy(col: int, row: int) -> Floats:
        part = heights[row * CELL : (row + 1) * CELL, col * CELL : (col + 1) * CELL]
        return np.pad(part, [(0, CELL - size) for size in part.shape], "edge")

    def interpolate(col: int, row: int) -> Floats:
        steps = np.arange(CELL)
        return rounded(resample(heights, (col * CELL + steps) * stride_x, (row * CELL + steps) * stride_y, wrap))

    return copy if stride_x == stride_y == 1 else interpolate


def rounded(heights: Floats) -> Floats:
    steps: Floats = np.rint(heights / _INTERPOLATED_STEP)
    return steps * _INTERPOLATED_STEP


def _cells_along(count: int, scale: float) -> int:
    """A last sample that falls on a cell's far edge starts no new cell."""
    return max(1, math.ceil((count - 1) * scale / CELL - 1e-9))


def _period(count: int) -> int:
    """In a wrapping file with a side of 2**k + 1, the last sample repeats the first."""
    return count - 1 if count > 2 and (count - 1).bit_count() == 1 else count
