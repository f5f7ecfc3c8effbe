"""The rows that a bake writes into the index."""

from collections.abc import Sequence
from typing import NamedTuple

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


def replace_bake(
    world: World,
    cells: Sequence[BakedCellRow],
    impostors: Sequence[BakedImpostorRow],
    *,
    baked: int,
    bakes_small: bool,
    bakes: int,
) -> None:
    """Put these rows in place of the last bake's, and set the named properties, all in one transaction."""
    with world.index.atomic():
        world.run(BakedCellTable.delete())
        world.run(ImpostorTable.delete())
        world.put_rows([getattr(BakedCellTable, name) for name in BakedCellRow._fields], cells)
        world.put_rows([getattr(ImpostorTable, name) for name in BakedImpostorRow._fields], impostors)
        world.set_properties(baked=baked, bakes_small=bakes_small, bakes=bakes)
