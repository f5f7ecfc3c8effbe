"""Finding the stored mesh of one cell's impostor."""

from farshore.world.cells import Cell
from farshore.world.records import Level
from farshore.world.schema import ImpostorTable
from farshore.world.store import AssetId
from farshore.world.world import World


def impostor_mesh(world: World, cell: Cell, level: Level) -> AssetId | None:
    """Return the derived asset that holds a cell's mesh at this level, or None if the cell has no such impostor."""
    col, row = cell
    query = ImpostorTable.select(ImpostorTable.mesh).where(
        ImpostorTable.level == level, ImpostorTable.lod == 0, ImpostorTable.col == col, ImpostorTable.row == row
    )
    return next((mesh for (mesh,) in world.rows(query)), None)
