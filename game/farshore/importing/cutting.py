"""Cutting a grid of heights into cells."""

from collections.abc import Callable
from functools import partial

import numpy as np

from farshore.common.arrays import Floats
from farshore.common.sampling import resample
from farshore.importing.source import Contents, Source, SourceRegion
from farshore.world.cells import CELL, Block
from farshore.world.records import GroundCover

_INTERPOLATED_PRECISION = 1 / 512  # metres; finer digits of made-up heights would only fill the disk

Cutter = Callable[[int, int], Floats]  # from a column and a row to that cell's heights, (CELL, CELL) metres


def cutter(heights: Floats, stride_x: float, stride_y: float, wrap: bool) -> Cutter:
    """Return a cutter of cells whose samples lie so many of the grid's own apart. A partial cell repeats its edge."""

    def copy(col: int, row: int) -> Floats:
        part = heights[row * CELL : (row + 1) * CELL, col * CELL : (col + 1) * CELL]
        return np.pad(part, [(0, CELL - size) for size in part.shape], "edge")

    def interpolate(col: int, row: int) -> Floats:
        xs = (col * CELL + np.arange(CELL)) * stride_x
        ys = (row * CELL + np.arange(CELL)) * stride_y
        return rounded(resample(heights, xs, ys, wrap))

    return copy if stride_x == stride_y == 1 else interpolate


def rounded(heights: Floats) -> Floats:
    """Round made-up heights to about two millimetres, so that they compress well."""
    units: Floats = np.rint(heights / _INTERPOLATED_PRECISION)
    return units * _INTERPOLATED_PRECISION


def cells_source(name: str, block: Block, cut: Cutter, cover: GroundCover | None = None) -> Source:
    """Return a source with one region for each cell of a block."""
    has_one_cell = block.cols * block.rows == 1
    regions = [
        SourceRegion(name if has_one_cell else f"{name} {col},{row}", Block(col, row, 1, 1))
        for col, row in block.cells()
    ]

    def contents(_: object) -> list[Contents]:
        return [Contents(partial(_cut_within, cut, region.block), cover=cover) for region in regions]

    return Source(name, regions, contents, named=False)


def _cut_within(cut: Cutter, block: Block, col: int, row: int) -> Floats:
    return cut(block.col + col, block.row + row)
