"""What the viewer asks of the index. It reads tile by tile, so a huge world opens as fast as a small one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from peewee import fn

from farshore.common.errors import FarshoreError
from farshore.world.cells import CELL, SIDES, Block, Cell, Tile
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.heights import AFLOAT
from farshore.world.records import GroundLayers, Landmark, Level, MeshedObjects, Structures, ViewerData
from farshore.world.schema import AdditionTable, BakedCellTable, CellTable, GroupTable, ImpostorTable, RegionTable
from farshore.world.store import AssetId
from farshore.world.world import World

_LAMPS = fn.json_extract(BakedCellTable.meshed_objects, "$.lamps").coerce(False)


class GroundInfo(NamedTuple):
    mesh: AssetId | None  # None: made when it is loaded, from the cell's heights if it has any
    errors: tuple[float, ...]  # metres, for each grade
    span: tuple[float, float] = (0.0, 0.0)  # the mesh's lowest and highest metres
    maps: tuple[AssetId, AssetId] | None = None  # its colour and relief, if they are not its piece's


class TileInfo(NamedTuple):
    """A tile, with all that is needed to choose and to load it."""

    tile: Tile
    low: float
    high: float
    water: float
    colour: AssetId
    relief: AssetId
    coast: tuple[bool, ...]
    grounds: dict[Level, GroundInfo]
    built_on: bool = False
    facades: AssetId | None = None
    structures: Mapping[Level, Structures] = {}
    steps: tuple[bool, ...] = (True,) * len(SIDES)  # for each of SIDES, whether a step may lie there


class CellMaps(NamedTuple):
    colour: AssetId
    relief: AssetId
    ground_layers: GroundLayers | None
    lamps: AssetId | None


def top_tiles(
    world: World, group: int | None, coarse_errors: tuple[float, ...], smallest: int = SMALLEST_WITH_IMPOSTORS
) -> list[TileInfo]:
    """The top of a group's pyramid, or every cell of one that is too small to need it. None: of all groups."""
    shown = GroupTable.select(GroupTable.id).where(GroupTable.cells > 0 if group is None else GroupTable.id == group)
    large = shown.where(GroupTable.cells >= smallest)
    tops = _impostors(world, ImpostorTable.top == 1, (ImpostorTable.group + 0).in_(large))  # + 0: by the index of tops
    return tops + _real_cells(world, shown.where(GroupTable.cells < smallest), coarse_errors)


def every_cell(world: World, group: int | None, focus: Block | None) -> list[TileInfo]:
    tile_infos = _real_cells(
        world,
        GroupTable.select(GroupTable.id).where(GroupTable.cells > 0 if group is None else GroupTable.id == group),
        (0.0,),
    )
    return [tile_info for tile_info in tile_infos if not focus or focus.holds(tile_info.tile[2:])]


def beacons(world: World) -> list[tuple[int, float, float, float]]:
    """Each lighthouse's group, and the place of its light."""
    query = AdditionTable.select(
        RegionTable.group, RegionTable.col, RegionTable.row, AdditionTable.content, AdditionTable.placement
    ).join(RegionTable)
    return [
        (group, col * CELL + at.x, row * CELL + at.y, at.z + content.beacon)
        for group, col, row, content, at in world.rows(query)
        if isinstance(content, Landmark) and content.beacon is not None
    ]


def children_of(world: World, tile: Tile) -> list[TileInfo]:
    if tile.lod == 0:
        return []
    half = tile.span // 2
    return _impostors(
        world,
        ImpostorTable.group == tile.group,
        ImpostorTable.lod == tile.lod - 1,
        ImpostorTable.col.in_([tile.col, tile.col + half]),
        ImpostorTable.row.in_([tile.row, tile.row + half]),
    )


def cell_maps_in(world: World, block: Block) -> dict[Cell, CellMaps]:
    query = BakedCellTable.select(
        BakedCellTable.col,
        BakedCellTable.row,
        BakedCellTable.colour,
        BakedCellTable.relief,
        BakedCellTable.ground_layers,
        _LAMPS,
    ).where(within(BakedCellTable, block))
    return {(col, row): CellMaps(*maps) for col, row, *maps in world.rows(query)}


def wooded_in(world: World, block: Block) -> dict[Cell, bytes]:
    """The cells that have woods, each with its clearings."""
    query = CellTable.select(CellTable.col, CellTable.row, RegionTable.cover, BakedCellTable.meshed_objects).join(
        RegionTable
    )
    query = query.join_from(
        CellTable, BakedCellTable, on=(BakedCellTable.col == CellTable.col) & (BakedCellTable.row == CellTable.row)
    ).where(within(CellTable, block))
    return {
        (col, row): meshed_objects.clearings if meshed_objects else b""
        for col, row, cover, meshed_objects in world.rows(query)
        if cover.woods
    }


def within(table: Any, block: Block) -> Any:
    col, row, cols, rows = block
    return table.col.in_(list(range(col, col + cols))) & table.row.between(row, row + rows - 1)


def meshed_objects_at(world: World, cell: Cell) -> MeshedObjects:
    found = world.rows(
        BakedCellTable.select(BakedCellTable.meshed_objects).where(
            BakedCellTable.col == cell[0], BakedCellTable.row == cell[1]
        )
    )
    if not (found and found[0][0]):
        raise FarshoreError(f"{world.folder}: cell {cell[0]},{cell[1]} has lost its objects. Open it again.")
    meshed_objects: MeshedObjects = found[0][0]
    return meshed_objects


def _impostors(world: World, *conditions: Any) -> list[TileInfo]:
    i = ImpostorTable
    query = i.select(i.group, i.lod, i.col, i.row, i.level, i.low, i.high, i.water, i.mesh, i.faces, i.viewer_data)
    tile_infos: dict[Tile, TileInfo] = {}
    viewer_data: ViewerData
    # A varregion's own impostor is for export: it is shown cell by cell. Descending, `tile` comes first.
    query = query.where(*conditions, (i.lod > 0) | (i.cols * i.rows == 1)).order_by(i.level.desc())
    for *place, level, low, high, water, mesh, faces, viewer_data in world.rows(query):
        tile, maps = Tile(*place), (faces[0].colour, viewer_data.relief)
        if tile not in tile_infos:
            tile_infos[tile] = TileInfo(
                tile,
                low,
                high,
                water,
                *maps,
                viewer_data.coast,
                {},
                viewer_data.built_on,
                viewer_data.facades,
                {},
                viewer_data.steps,
            )
        tile_info = tile_infos[tile]
        if viewer_data.structures:
            assert isinstance(tile_info.structures, dict)
            tile_info.structures[Level(level)] = viewer_data.structures
        if level != Level.HIGH:
            tile_info.grounds[Level(level)] = GroundInfo(
                mesh, viewer_data.errors, (low, high), maps if tile_info.facades != viewer_data.facades else None
            )
    return list(tile_infos.values())


def _real_cells(world: World, groups: Any, errors: tuple[float, ...]) -> list[TileInfo]:
    fields = (
        GroupTable.id,
        CellTable.col,
        CellTable.row,
        CellTable.low,
        CellTable.high,
        RegionTable.water,
        BakedCellTable.colour,
        BakedCellTable.relief,
    )
    query = (
        CellTable.select(*fields, BakedCellTable.meshed_objects.is_null(False))
        .join(RegionTable)
        .join(GroupTable)
        .join_from(
            CellTable, BakedCellTable, on=(BakedCellTable.col == CellTable.col) & (BakedCellTable.row == CellTable.row)
        )
        .where(RegionTable.group.in_(groups))
    )
    tile_infos = []
    for group, col, row, low, high, water, colour, relief, built_on in world.rows(query):
        level, span = (Level.TILE, (water + AFLOAT,) * 2) if low is None else (Level.FULL, (low, high))
        coast, grounds = (True,) * len(SIDES), {level: GroundInfo(None, errors)}
        tile_infos.append(
            TileInfo(Tile(group, 0, col, row), *span, water, colour, relief, coast, grounds, bool(built_on))
        )
    return tile_infos
