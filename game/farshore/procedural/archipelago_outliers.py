"""The small islands beside the archipelago, which show the other kinds of region that a world can hold."""

import io

import numpy as np
from PIL import Image

from farshore.common.arrays import Floats
from farshore.formats.maptiles import WATER as MAP_WATER
from farshore.importing.cutting import cutter, rounded
from farshore.importing.source import GRID, Contents, Gives, Source, SourceRegion, cell_name
from farshore.procedural.archipelago import CELLS, COVER, WATER
from farshore.terrain.colour import MARGIN, ground_colour
from farshore.terrain.noise import noise
from farshore.world.cells import CELL, Block, Cell

# One varregion touches the archipelago only at a corner, and the other not at all.
_VARREGIONS = {
    "Corner Isle": Block(col=CELLS, row=CELLS, cols=3, rows=2),
    "Hermitage": Block(col=CELLS + 3, row=CELLS // 2, cols=2, rows=1),
}
_MAPPED = Block(col=CELLS, row=5, cols=3, rows=3)  # regions that are known only from their map tiles

_ISLET_RADIUS = 0.72  # a share of the way from a block's middle to its sides
_ISLET_HEIGHT = 26  # metres for each cell of a block's shorter side


def varregions_source() -> Source:
    """Return the source of two varregions, each of which is a group of its own."""
    regions = [SourceRegion(name, block) for name, block in _VARREGIONS.items()]
    contents = [Contents(cutter(_islet(block), 1, 1, wrap=False), cover=COVER) for block in _VARREGIONS.values()]
    return Source("its outliers", regions, lambda _: contents, GRID)


def map_tiles_source() -> Source:
    """Return the source of an island that has pictures and no heights, as if it came from a grid's map."""
    regions = [SourceRegion(cell_name(cell), Block(*cell, cols=1, rows=1)) for cell in _MAPPED.cells()]
    return Source("its map tiles", regions, lambda _: _map_tiles(), GRID, Gives.PICTURES, named=False)


def _islet(block: Block) -> Floats:
    """Return the heights in metres of a bumpy cone in the middle of a block of at most 4 x 4 cells."""
    rows = block.rows * CELL
    cols = block.cols * CELL
    y, x = np.mgrid[-1 : 1 : rows * 1j, -1 : 1 : cols * 1j]
    cone = 1 - np.hypot(x, y) / _ISLET_RADIUS
    bumps = 0.11 * noise(seed=block.row, size=4 * CELL, longest=400, shortest=6, falloff=2.1)[:rows, :cols]
    above_water = (cone + bumps).clip(-0.5) * _ISLET_HEIGHT * min(block.cols, block.rows)
    return rounded(WATER + above_water).astype(np.float32)


def _map_tiles() -> list[Contents]:
    heights = np.pad(_islet(_MAPPED), MARGIN, "edge")
    cells = Block(0, 0, _MAPPED.cols, _MAPPED.rows).cells()
    return [Contents(picture=_map_tile(heights, cell).getvalue) for cell in cells]


def _map_tile(heights: Floats, cell: Cell) -> io.BytesIO:
    """Draw one cell of an island, whose heights have a margin, as a JPEG like those that a grid serves."""
    x, y = (place * CELL for place in cell)
    near = heights[y : y + CELL + 2 * MARGIN, x : x + CELL + 2 * MARGIN]
    land_colour = ground_colour(near, cell, spacing=1.0, water=WATER, cover=COVER)
    is_wet = near[MARGIN:-MARGIN, MARGIN:-MARGIN, None] < WATER
    pixels = np.where(is_wet, MAP_WATER, land_colour).astype(np.uint8)
    jpeg = io.BytesIO()
    Image.fromarray(pixels[::-1]).save(jpeg, "JPEG", quality=90)
    return jpeg
