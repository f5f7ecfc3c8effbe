"""The water levels of many cells at once."""

import numpy as np

from farshore.common.arrays import Floats
from farshore.world.cells import Block
from farshore.world.schema import RegionTable
from farshore.world.world import World


def water_levels(world: World, block: Block, group: int | None, sea: float) -> Floats:
    """Return the metres of water level in a block's cells, as (rows, cols) float32.

    A cell outside the group's regions has the level `sea`. A `group` of None stands for all groups.
    """
    region = RegionTable
    query = region.select(region.col, region.row, region.cols, region.rows, region.water).where(
        region.water != sea,
        region.col < block.col + block.cols,
        region.row < block.row + block.rows,
        region.col + region.cols > block.col,
        region.row + region.rows > block.row,
    )
    if group is not None:
        query = query.where(region.group == group)
    levels = np.full((block.rows, block.cols), sea, np.float32)
    for col, row, cols, rows, water in world.rows(query):
        west = col - block.col
        south = row - block.row
        levels[max(south, 0) : south + rows, max(west, 0) : west + cols] = water
    return levels
