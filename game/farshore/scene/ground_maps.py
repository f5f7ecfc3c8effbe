"""What the loaders of tiles and of pages share: a cell's maps, heights and water. This runs on workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes, Floats
from farshore.common.errors import FarshoreError
from farshore.scene.textures import Mipmapped
from farshore.terrain.relief import DEPTH_CHANNEL, level_maps
from farshore.world.cells import CELL, Block, Cell
from farshore.world.heights import Land
from farshore.world.packing import unpack_maps, unpack_picture
from farshore.world.store import AssetId
from farshore.world.world import World

UNDERLAP = 1.5  # metres by which a surface is sunk, so that it stays under ground that is drawn with some error

# Flat, dry grass stands in for maps that cannot be read.
_PLAIN_COLOUR = np.full((CELL, CELL, 3), (112, 122, 84), np.uint8)
_PLAIN_RELIEF = level_maps(np.array(-9.0))


class MipmappedMaps(NamedTuple):
    """`GroundMaps` that are ready for the engine."""

    colour: Mipmapped
    relief: Mipmapped


class GroundMaps(NamedTuple):
    """The two (rows, columns, 4) maps of ground.glsl."""

    colour: Bytes  # sRGB, then the coded depth of water
    relief: Bytes  # the normal's x and y, then the east and west horizons

    def mipmapped(self) -> MipmappedMaps:
        return MipmappedMaps(Mipmapped(self.colour), Mipmapped(self.relief))


def load_ground_maps(world: World, colour_id: AssetId, relief_id: AssetId, faults: list[FarshoreError]) -> GroundMaps:
    """Read a colour and a relief. One that is damaged is added to `faults`, and a plain one stands in."""
    colour = _PLAIN_COLOUR
    with collecting_faults(faults):
        colour = unpack_picture(world.derived.get(colour_id))
    relief = _PLAIN_RELIEF
    with collecting_faults(faults):
        relief = unpack_maps(world.derived.get(relief_id))
    depth = Image.fromarray(relief[..., DEPTH_CHANNEL]).resize(colour.shape[:2], Image.Resampling.BILINEAR)
    return GroundMaps(colour=np.dstack([colour, np.asarray(depth)]), relief=relief[..., :DEPTH_CHANNEL])


def required_points(world: World, land: Land, cell: Cell) -> Floats:
    """Return the (CELL + 1, CELL + 1) heights in metres of a cell that is known to have had some."""
    points = land.points(cell)
    if points is None:
        raise FarshoreError(f"{world.folder}: cell {cell[0]},{cell[1]} has lost its heights. Open it again.")
    return points


def water_at(land: Land, cell: Cell, default: float) -> float:
    """Return a cell's water level in metres, or the default where there is no region."""
    cell_info = land.cell_info(cell)
    return cell_info.water if cell_info else default


def floor_under(land: Land, block: Block) -> float:
    """Return a height in metres that is below all ground in a block and around it."""
    return land.lowest_around(block) - UNDERLAP


@contextmanager
def collecting_faults(faults: list[FarshoreError]) -> Iterator[None]:
    """Add an error to `faults` and carry on, so that the land around a damaged asset still shows."""
    try:
        yield
    except FarshoreError as error:
        faults.append(error)
