"""The rows that a bake writes into the index."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from farshore.world.cells import Tile
from farshore.world.records import GroundLayers, ImpostorFace, Level, MeshedObjects, ViewerData
from farshore.world.schema import BakedCellTable, ImpostorTable
from farshore.world.store import AssetId
from farshore.world.world import World


class BakedCellRow(NamedTuple):
    """A row of the table of baked cells."""

    col: int
    row: int
    colour: AssetId
    relief: AssetId
    ground_layers: GroundLayers | None
    meshed_objects: MeshedObjects | None


class BakedImpostorRow(NamedTuple):
    """A row of the impostor table. Its unit mesh is scaled to `cols` by `rows` cells, from `low` to `high` metres."""

    group: int
    level: Level
    lod: int
    col: int
    row: int
    cols: int
    rows: int
    low: float
    high: float
    water: float
    top: bool  # whether it is the one tile that covers its group
    mesh: AssetId
    faces: tuple[ImpostorFace, ...]
    viewer_data: ViewerData


def delete_bake(world: World, tiles: Collection[Tile] | None = None) -> None:
    """Delete the rows of some tiles, or of all. A cell's include those of a varregion that starts there."""
    if tiles is None:
        world.run(BakedCellTable.delete())
        world.run(ImpostorTable.delete())
        return
    world.delete_rows([BakedCellTable.col, BakedCellTable.row], (tile.corner for tile in tiles if tile.lod == 0))
    world.delete_rows([getattr(ImpostorTable, name) for name in Tile._fields], tiles)


def put_bake(world: World, cells: Sequence[BakedCellRow], impostors: Sequence[BakedImpostorRow]) -> None:
    """Add a bake's rows. Call this in the transaction that deletes those which they replace."""
    world.put_rows([getattr(BakedCellTable, name) for name in BakedCellRow._fields], cells)
    world.put_rows([getattr(ImpostorTable, name) for name in BakedImpostorRow._fields], impostors)
