"""The cells that a zoomed view brings into a nearer ring."""

from collections.abc import Sequence

import numpy as np

from farshore.lod.eye import Eye
from farshore.lod.rings import ring_of
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, Tile

# How many cells may be brought into rings 1 and 2. A view along the ground meets dozens, and each costs an atlas.
_MAX_CELLS = {1: 4, 2: 8}


def zoomed_rings(tile_infos: Sequence[TileInfo], eye: Eye) -> dict[Tile, int]:
    """Return the ring that each built-up cell in a zoomed view seems to be in, for those that have room there.

    The cells on the line of sight go first, the nearest of them before the others.
    """
    cells = [info for info in tile_infos if info.tile.lod == 0 and info.structures and ring_of(info.tile, eye.centre)]
    if eye.gaze is None or not cells:
        return {}
    width = CELL * eye.spacing
    position = np.array([eye.x, eye.y, eye.z])
    lows = np.array([(cell.tile.col * width, cell.tile.row * width, cell.low) for cell in cells]) - position
    highs = lows + [(width, width, _top_of(cell) - cell.low) for cell in cells]
    angles = eye.gaze.angles_to(lows, highs)
    distances = np.linalg.norm((lows + highs) / 2, axis=1)
    thirds_of_the_view = (3 * angles / eye.gaze.half_angle).astype(int)

    rings: dict[Tile, int] = {}
    room = dict(_MAX_CELLS)
    for index in np.lexsort((distances, thirds_of_the_view))[: np.count_nonzero(eye.gaze.holds(angles))]:
        tile = cells[index].tile
        seeming_ring = int(distances[index] / eye.gaze.zoom / width)
        for ring in range(max(seeming_ring, 1), min(ring_of(tile, eye.centre), max(room)) + 1):
            if room[ring]:
                room[ring] -= 1
                rings[tile] = ring
                break
    return rings


def _top_of(tile_info: TileInfo) -> float:
    return max(tile_info.high, *(structures.high for structures in tile_info.structures.values()))
