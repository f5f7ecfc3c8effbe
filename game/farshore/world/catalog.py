"""What the viewer asks of the index. It reads tile by tile, so a huge world opens as fast as a small one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from peewee import fn

from farshore.common.errors import FarshoreError
from farshore.world.cells import CELL, SIDES, Block, Cell, Tile
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.heights import AFLOAT
from farshore.world.records import Hints, Landmark, Layering, Level, Scenery, Structures
from farshore.world.schema import Addition, Estate, Impostor, Plot, Region, Surface
from farshore.world.store import AssetId
from farshore.world.world import World

_LAMPS = fn.json_extract(Surface.scenery, "$.lamps").coerce(False)


class Shape(NamedTuple):
    mesh: AssetId | None  # None: made when it is loaded, from the cell's heights if it has any
    errors: tuple[float, ...]  # metres, for each grade
    span: tuple[float, float] = (0.0, 0.0)  # the mesh's lowest and highest metres
    maps: tuple[AssetId, AssetId] | None = None  # its colour and relief, if they are not its piece's


class Piece(NamedTuple):
    """A tile, with all that is needed to choose and to load it."""

    tile: Tile
    low: float
    high: float
    water: float
    colour: AssetId
    relief: AssetId
    coast: tuple[bool, ...]
    shapes: dict[Level, Shape]
    built_on: bool = False
    town: AssetId | None = None
    structures: Mapping[Level, Structures] = {}
    steps: tuple[bool, ...] = (True,) * len(SIDES)  # for each of SIDES, whether a step may lie there


class Maps(NamedTuple):
    colour: AssetId
    relief: AssetId
    layering: Layering | None
    lamps: AssetId | None


def top_pieces(
    world: World, group: int | None, coarse_errors: tuple[float, ...], smallest: int = SMALLEST_WITH_IMPOSTORS
) -> list[Piece]:
    """The top of a group's pyramid, or every cell of one that is too small to need it. None: of all groups."""
    shown = Estate.select(Estate.id).where(Estate.cells > 0 if group is None else Estate.id == group)
    large = shown.where(Estate.cells >= smallest)
    tops = _impostors(world, Impostor.top == 1, (Impostor.estate + 0).in_(large))  # + 0: by the index of tops
    return tops + _real_cells(world, shown.where(Estate.cells < smallest), coarse_errors)


def every_cell(world: World, group: int | None, focus: Block | None) -> list[Piece]:
    pieces = _real_cells(
        world, Estate.select(Estate.id).where(Estate.cells > 0 if group is None else Estate.id == group), (0.0,)
    )
    return [piece for piece in pieces if not focus or focus.holds(piece.tile[2:])]


def beacons(world: World) -> list[tuple[int, float, float, float]]:
    """Each lighthouse's group, and the place of its light."""
    query = Addition.select(Region.estate, Region.col, Region.row, Addition.content, Addition.placement).join(Region)
    return [
        (group, col * CELL + at.x, row * CELL + at.y, at.z + content.beacon)
        for group, col, row, content, at in world.rows(query)
        if isinstance(content, Landmark) and content.beacon is not None
    ]


def children_of(world: World, tile: Tile) -> list[Piece]:
    if tile.lod == 0:
        return []
    half = tile.span // 2
    return _impostors(
        world,
        Impostor.estate == tile.group,
        Impostor.lod == tile.lod - 1,
        Impostor.col.in_([tile.col, tile.col + half]),
        Impostor.row.in_([tile.row, tile.row + half]),
    )


def surfaces_in(world: World, block: Block) -> dict[Cell, Maps]:
    query = Surface.select(Surface.col, Surface.row, Surface.colour, Surface.relief, Surface.layering, _LAMPS).where(
        within(Surface, block)
    )
    return {(col, row): Maps(*maps) for col, row, *maps in world.rows(query)}


def wooded_in(world: World, block: Block) -> dict[Cell, bytes]:
    """The cells that have woods, each with its clearings."""
    query = Plot.select(Plot.col, Plot.row, Region.cover, Surface.scenery).join(Region)
    query = query.join_from(Plot, Surface, on=(Surface.col == Plot.col) & (Surface.row == Plot.row)).where(
        within(Plot, block)
    )
    return {
        (col, row): scenery.clearings if scenery else b""
        for col, row, cover, scenery in world.rows(query)
        if cover.woods
    }


def within(table: Any, block: Block) -> Any:
    col, row, cols, rows = block
    return table.col.in_(list(range(col, col + cols))) & table.row.between(row, row + rows - 1)


def scenery_at(world: World, cell: Cell) -> Scenery:
    found = world.rows(Surface.select(Surface.scenery).where(Surface.col == cell[0], Surface.row == cell[1]))
    if not (found and found[0][0]):
        raise FarshoreError(f"{world.folder}: cell {cell[0]},{cell[1]} has lost its objects. Open it again.")
    scenery: Scenery = found[0][0]
    return scenery


def _impostors(world: World, *conditions: Any) -> list[Piece]:
    i = Impostor
    query = i.select(i.estate, i.lod, i.col, i.row, i.level, i.low, i.high, i.water, i.mesh, i.faces, i.hints)
    pieces: dict[Tile, Piece] = {}
    hints: Hints
    # A varregion's own impostor is for export: it is shown cell by cell. Descending, `tile` comes first.
    query = query.where(*conditions, (i.lod > 0) | (i.cols * i.rows == 1)).order_by(i.level.desc())
    for *place, level, low, high, water, mesh, faces, hints in world.rows(query):
        tile, maps = Tile(*place), (faces[0].colour, hints.relief)
        if tile not in pieces:
            pieces[tile] = Piece(
                tile, low, high, water, *maps, hints.coast, {}, hints.built_on, hints.town, {}, hints.steps
            )
        piece = pieces[tile]
        if hints.structures:
            assert isinstance(piece.structures, dict)
            piece.structures[Level(level)] = hints.structures
        if level != Level.HIGH:
            piece.shapes[Level(level)] = Shape(
                mesh, hints.errors, (low, high), maps if piece.town != hints.town else None
            )
    return list(pieces.values())


def _real_cells(world: World, groups: Any, errors: tuple[float, ...]) -> list[Piece]:
    fields = (Estate.id, Plot.col, Plot.row, Plot.low, Plot.high, Region.water, Surface.colour, Surface.relief)
    query = (
        Plot.select(*fields, Surface.scenery.is_null(False))
        .join(Region)
        .join(Estate)
        .join_from(Plot, Surface, on=(Surface.col == Plot.col) & (Surface.row == Plot.row))
        .where(Region.estate.in_(groups))
    )
    pieces = []
    for group, col, row, low, high, water, colour, relief, built_on in world.rows(query):
        level, span = (Level.TILE, (water + AFLOAT,) * 2) if low is None else (Level.FULL, (low, high))
        coast, shapes = (True,) * len(SIDES), {level: Shape(None, errors)}
        pieces.append(Piece(Tile(group, 0, col, row), *span, water, colour, relief, coast, shapes, bool(built_on)))
    return pieces
