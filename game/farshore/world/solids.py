"""The triangles of a world's solid objects, for rays and collisions."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from farshore.common.arrays import Floats
from farshore.geometry.model_editing import only_runs
from farshore.world.cells import CELL, Block, Cell
from farshore.world.models import unpack_model
from farshore.world.schema import BakedCellTable
from farshore.world.world import World

_GRADE = 1  # The second finest, which the game's walker also meets.
_IS_SOLID = 4  # The column of `Model.spheres` that says so.
_MAX_CACHED_CELLS = 32  # Enough for the cells around a few bodies.


class _CellSolids(NamedTuple):
    corners: Floats  # (n, 3, 3) float32 metres from the cell's south-west corner.
    lows: Floats  # (n, 3): the lowest x, y and z of each triangle.
    highs: Floats


class Solids:
    """Finds the solid triangles in a part of a baked world. A cell is read when it is first needed."""

    def __init__(self, world: World) -> None:
        self._cell_width = CELL * world.properties.spacing
        self._solids_of = lru_cache(_MAX_CACHED_CELLS)(partial(_load, world))

    def within(self, low: Floats, high: Floats) -> Floats:
        """Return the (n, 3, 3) corners of the triangles that reach into a box. All are in the world's metres."""
        found = [np.empty((0, 3, 3))]
        for col, row in self._cells_around(low, high).cells():
            solids = self._solids_of((col, row))
            if solids is not None:
                corner = np.array([col, row, 0]) * self._cell_width
                overlaps = (solids.lows <= high - corner) & (solids.highs >= low - corner)
                found.append(solids.corners[overlaps.all(axis=1)] + corner)
        return np.concatenate(found)

    def _cells_around(self, low: Floats, high: Floats) -> Block:
        """Return the cells under a box and their neighbours, since a prim may overhang its own cell."""
        west, south = np.floor(low[:2] / self._cell_width).astype(int).tolist()
        east, north = np.floor(high[:2] / self._cell_width).astype(int).tolist()
        return Block.around([(west - 1, south - 1), (east + 1, north + 1)])


def _load(world: World, cell: Cell) -> _CellSolids | None:
    col, row = cell
    table = BakedCellTable
    query = table.select(table.meshed_objects).where(
        table.col == col, table.row == row, table.meshed_objects.is_null(False)
    )
    found = world.rows(query)
    if not found:
        return None
    ((meshed_objects,),) = found
    model = unpack_model(world.derived.get(meshed_objects.model))
    has_grade = model.run_grades & (1 << _GRADE) > 0
    is_solid = model.spheres[model.run_prim, _IS_SOLID] > 0
    solid = only_runs(model, np.flatnonzero(has_grade & is_solid))
    corners = solid.positions[solid.triangles]
    return _CellSolids(corners, corners.min(axis=1), corners.max(axis=1))
