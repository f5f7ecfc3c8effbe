"""What the viewer asks of the index. It reads tile by tile, so a huge world opens as fast as a small one."""

from typing import Any, NamedTuple

from game.world.cells import SIDES, Block, Cell, Tile
from game.world.groups import SMALLEST_WITH_IMPOSTORS
from game.world.heights import HEIGHTS
from game.world.records import Hints, Level
from game.world.schema import Estate, Impostor, Layer, Region, Surface
from game.world.store import AssetId
from game.world.world import World


class Shape(NamedTuple):
    mesh: AssetId | None  # None: made from the cell's heights when it is loaded
    errors: tuple[float, ...]  # metres, for each grade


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


def top_pieces(world: World) -> list[Piece]:
    """The top of each group's pyramid, and every cell of the groups too small to need one."""
    small = Estate.cells < SMALLEST_WITH_IMPOSTORS
    tops = _impostors(world, Impostor.top == 1, Impostor.estate.not_in(Estate.select(Estate.id).where(small)))
    return tops + _real_cells(world, small)


def every_cell(world: World) -> list[Piece]:
    return _real_cells(world, Estate.cells > 0)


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


def surfaces_in(world: World, block: Block) -> dict[Cell, tuple[AssetId, AssetId]]:
    """Each cell's colour and relief."""
    query = Surface.select(Surface.col, Surface.row, Surface.colour, Surface.relief).where(
        Surface.col.between(block.col, block.col + block.cols - 1),
        Surface.row.between(block.row, block.row + block.rows - 1),
    )
    return {(col, row): (colour, relief) for col, row, colour, relief in world.rows(query)}


def _impostors(world: World, *conditions: Any) -> list[Piece]:
    i = Impostor
    query = i.select(i.estate, i.lod, i.col, i.row, i.level, i.low, i.high, i.water, i.mesh, i.faces, i.hints)
    pieces: dict[Tile, Piece] = {}
    hints: Hints
    for *place, level, low, high, water, mesh, faces, hints in world.rows(query.where(*conditions)):
        piece = Piece(Tile(*place), low, high, water, faces[0].colour, hints.relief, hints.coast, {})
        pieces.setdefault(piece.tile, piece).shapes[Level(level)] = Shape(mesh, hints.errors)
    return list(pieces.values())


def _real_cells(world: World, condition: Any) -> list[Piece]:
    fields = (Estate.id, Layer.col, Layer.row, Layer.low, Layer.high, Region.water, Surface.colour, Surface.relief)
    estates = Estate.select(Estate.id).where(condition)
    query = (
        Layer.select(*fields)
        .join(Region)
        .join(Estate)
        .join_from(Layer, Surface, on=(Surface.col == Layer.col) & (Surface.row == Layer.row))
        .where(Layer.kind == HEIGHTS, Region.estate.in_(estates))
    )
    coast, shapes = (True,) * len(SIDES), {Level.FULL: Shape(None, (0.0,))}
    return [
        Piece(Tile(group, 0, col, row), low, high, water, colour, relief, coast, shapes)
        for group, col, row, low, high, water, colour, relief in world.rows(query)
    ]
