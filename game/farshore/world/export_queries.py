"""What an export asks of the index. One region or group is read without reading the others."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from peewee import fn

from farshore.world.bake_rows import BakedCellRow
from farshore.world.cells import Block, Cell
from farshore.world.records import DEFERRED, ImpostorFace, Level, ViewerData
from farshore.world.schema import BakedCellTable, CellTable, ImpostorTable, RegionTable
from farshore.world.store import AssetId
from farshore.world.world import World


class RegionExtent(NamedTuple):
    """Where a region lies."""

    name: str
    group: int
    block: Block
    water: float  # metres


class ImpostorPlace(NamedTuple):
    """What a set of impostors stands for: a cell or a varregion at lod 0, or else a tile of a group's pyramid."""

    lod: int
    group: int
    block: Block


class StoredImpostor(NamedTuple):
    """The impostor of one level. Its unit mesh reaches from `low` to `high` metres."""

    low: float
    high: float
    water: float
    mesh: AssetId
    faces: tuple[ImpostorFace, ...]
    viewer_data: ViewerData


ImpostorsByPlace = dict[ImpostorPlace, dict[Level, StoredImpostor]]


def regions_in_group(world: World, group: int | None) -> list[RegionExtent]:
    """Return the regions of one group or of all, ordered by group, row and column."""
    return _regions_where(world, True if group is None else RegionTable.group == group)


def regions_named(world: World, name: str) -> list[RegionExtent]:
    """Return the region of exactly this name, or else those whose names differ only in the case of ASCII letters."""
    exact = _regions_where(world, RegionTable.name == name)
    return exact or _regions_where(world, RegionTable.name.collate("NOCASE") == name)


def regions_with_assumed_places(world: World) -> list[RegionExtent]:
    """Return the regions that no source and no user gave a place."""
    return _regions_where(world, RegionTable.assumed_place)


def emptiest_grid_region(world: World) -> RegionExtent | None:
    """Return the levellest region of those with the fewest built-up cells. Only one with a grid's settings counts."""
    from_a_grid = fn.json_extract(RegionTable.cover, "$.textures").is_null(False)
    unevenness = fn.MAX(CellTable.high) - fn.MIN(CellTable.low)
    query = RegionTable.select(RegionTable.name).join(CellTable).where(from_a_grid).group_by(RegionTable.id)
    name = world.value(query.order_by(fn.COUNT(CellTable.objects), unevenness, RegionTable.name).limit(1))
    return regions_named(world, name)[0] if name else None


def name_in_source(world: World, name: str) -> str:
    """Return the name that a region had when it was imported."""
    source_name: str | None = world.value(RegionTable.select(RegionTable.source_name).where(RegionTable.name == name))
    return source_name or name


def impostors_in_group(world: World, group: int | None) -> ImpostorsByPlace:
    """Return the impostors of one group or of all."""
    return _impostors_where(world, True if group is None else ImpostorTable.group == group)


def impostors_at_corner(world: World, region: RegionExtent) -> ImpostorsByPlace:
    """Return the impostors of lod 0 that start at a region's south-west cell. The region's own are among them."""
    return _impostors_where(
        world,
        ImpostorTable.group == region.group,
        ImpostorTable.lod == 0,
        ImpostorTable.col == region.block.col,
        ImpostorTable.row == region.block.row,
    )


def with_bare_ground(levels: Mapping[Level, StoredImpostor]) -> StoredImpostor:
    """Return that one of a place's impostors whose ground goes under the structures of any level."""
    return levels.get(Level.MEDIUM) or levels[Level.TILE]


def heights_of_cells(world: World) -> dict[Cell, AssetId | None]:
    """Return the source asset of each cell's heights."""
    return {(col, row): heights for col, row, heights in world.columns(CellTable.col, CellTable.row, CellTable.heights)}


def has_deferred_meshes(world: World) -> bool:
    """Return whether the last bake left the meshes of any cell until they are needed."""
    return world.value(ImpostorTable.select(ImpostorTable.lod).where(ImpostorTable.mesh == DEFERRED)) is not None


def baked_cells_in_column(world: World, col: int) -> list[BakedCellRow]:
    """Return the rows of the last bake for one column of cells."""
    columns = [getattr(BakedCellTable, name) for name in BakedCellRow._fields]
    return list(map(BakedCellRow._make, world.rows(BakedCellTable.select(*columns).where(BakedCellTable.col == col))))


def built_up_cells(world: World) -> list[Cell]:
    """Return the cells in which the last bake found objects."""
    table = BakedCellTable
    query = table.select(table.col, table.row).where(table.meshed_objects.is_null(False))
    return [(col, row) for col, row in world.rows(query)]


def tile_picture(world: World, cell: Cell) -> AssetId | None:
    """Return the picture from above of one cell's `tile`, or None if it has no impostors."""
    col, row = cell
    table = ImpostorTable
    is_cell = (table.lod == 0) & (table.col == col) & (table.row == row) & (table.cols * table.rows == 1)
    faces = world.value(table.select(table.faces).where(is_cell, table.level == Level.TILE))
    return faces[0].colour if faces else None


def _regions_where(world: World, condition: Any) -> list[RegionExtent]:
    table = RegionTable
    query = table.select(table.name, table.group, table.water, table.col, table.row, table.cols, table.rows)
    query = query.where(condition).order_by(table.group, table.row, table.col)
    return [
        RegionExtent(name=name, group=group or 0, block=Block(col, row, cols, rows), water=water)
        for name, group, water, col, row, cols, rows in world.rows(query)
    ]


def _impostors_where(world: World, *conditions: Any) -> ImpostorsByPlace:
    table = ImpostorTable
    place_columns = [table.lod, table.group, table.col, table.row, table.cols, table.rows]
    impostor_columns = [getattr(table, name) for name in StoredImpostor._fields]
    query = table.select(*place_columns, table.level, *impostor_columns).where(*conditions)
    found: ImpostorsByPlace = {}
    for lod, group, col, row, cols, rows, level, *values in world.rows(query):
        place = ImpostorPlace(lod, group, Block(col, row, cols, rows))
        found.setdefault(place, {})[Level(level)] = StoredImpostor._make(values)
    return found
