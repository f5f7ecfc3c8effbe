"""Facts about a whole world."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from peewee import fn

from farshore.common.errors import FarshoreError
from farshore.world.catalog import within
from farshore.world.cells import CELL, Block, Cell
from farshore.world.heights import Land
from farshore.world.records import Level
from farshore.world.schema import Estate, Impostor, Plot, Region, Retired, Surface
from farshore.world.world import World


class Extent(NamedTuple):
    block: Block
    low: float
    high: float
    summit: Cell  # the cell that holds the highest ground
    water: float  # the commonest level, which the open sea takes too


class Group(NamedTuple):
    id: int
    name: str | None
    regions: int
    cells: int
    example: str  # one of its regions


def groups_of(world: World) -> list[Group]:
    """The largest first."""
    query = (
        Estate.select(Estate.id, Estate.name, fn.COUNT(Region.id), Estate.cells, fn.MIN(Region.name))
        .join(Region)
        .group_by(Estate.id)
    )
    return [Group(*row) for row in world.rows(query.order_by(Estate.cells.desc(), Estate.id))]


def main_group(world: World) -> int:
    largest = world.rows(
        Estate.select(Estate.id).where(Estate.cells > 0).order_by(Estate.cells.desc(), Estate.id).limit(1)
    )
    if not largest:
        raise FarshoreError(f"{world.folder}: this world is empty. Add land with `farshore import`.")
    return int(largest[0][0])


def nearest_group(world: World, cell: Cell) -> int:
    east, north = Plot.col - cell[0], Plot.row - cell[1]
    nearest = Plot.select(Plot.region).order_by(east * east + north * north).limit(1)
    found = world.rows(Region.select(Region.estate).where(Region.id == nearest))
    return int(found[0][0]) if found else main_group(world)


def extent_of(world: World, group: int) -> Extent:
    inside = Region.estate == group
    plots = Plot.select().join(Region).where(inside)
    bounds = (
        fn.MIN(Plot.col),
        fn.MIN(Plot.row),
        fn.MAX(Plot.col),
        fn.MAX(Plot.row),
        fn.MIN(fn.IFNULL(Plot.low, Region.water)),
    )
    ((west, south, east, north, low),) = world.rows(plots.select(*bounds))
    if west is None:
        raise FarshoreError(f"{world.folder}: it has no group {group} any more. Open it again.")
    ((high, col, row),) = world.rows(plots.select(fn.MAX(fn.IFNULL(Plot.high, Region.water)), Plot.col, Plot.row))
    levels = Region.select(Region.water).where(inside).group_by(Region.water)
    ((water,),) = world.rows(levels.order_by(fn.COUNT(Region.id).desc(), Region.water).limit(1))
    return Extent(Block.around([(west, south), (east, north)]), low, high, (col, row), water)


def land_box(world: World, block: Block) -> tuple[float, ...]:
    """The two corners, in metres, of the ground and water of these cells."""
    heights = (
        fn.MIN(fn.MAX(fn.IFNULL(Plot.low, Region.water), Region.water)),
        fn.MAX(fn.MAX(fn.IFNULL(Plot.high, Region.water), Region.water)),
    )
    ((low, high),) = world.rows(Plot.select(*heights).join(Region).where(within(Plot, block)))
    west, south, cols, rows = (count * CELL * world.properties.spacing for count in block)
    return west, south, low, west + cols, south + rows, high


def built_up_box(world: World, block: Block) -> tuple[float, ...] | None:
    """The same of all that is built there, but for skyboxes."""
    boxes = built_cells(world, block)
    return (*np.min(boxes, axis=(0, 1)).tolist(), *np.max(boxes, axis=(0, 1)).tolist()) if boxes else None


def built_cells(world: World, block: Block) -> list[np.ndarray]:
    """The two corners of what is built on each."""
    query = Surface.select(Surface.col, Surface.row, Surface.scenery).where(
        within(Surface, block), Surface.scenery.is_null(False)
    )
    return [
        np.reshape(own.box, (2, 3)) + np.array([col * CELL, row * CELL, 0])
        for col, row, own in world.rows(query)
        if own.box
    ]


def describe(world: World, places: Iterable[tuple[float, float]]) -> dict[str, Any]:
    """The object that `info --json` prints."""
    width = CELL * world.properties.spacing
    r = Region
    regions = world.rows(r.select(r.name, r.col, r.row, r.cols, r.rows, r.water, r.estate).order_by(r.id))
    counts = dict(world.rows(Impostor.select(Impostor.level, fn.COUNT(Impostor.level)).group_by(Impostor.level)))
    land = Land(world)
    return {
        "spacing": world.properties.spacing,
        "wrap": world.properties.wrap is not None,
        "regions": [
            {
                "name": name,
                "x": col * width,
                "y": row * width,
                "width": cols * width,
                "height": rows * width,
                "water": water,
                "group": group,
            }
            for name, col, row, cols, rows, water, group in regions
        ],
        "retired": [name for (name,) in world.rows(Retired.select(Retired.name))],
        "groups": [group._asdict() for group in groups_of(world)],
        "impostors": {level.value: counts.get(level, 0) for level in Level if level is not Level.FULL},
        "points": [_point(land, x, y) for x, y in places],
    }


def _point(land: Land, x: float, y: float) -> dict[str, Any]:
    spot = land.spot_at(x, y)
    return {
        "x": x,
        "y": y,
        "ground": land.height_at(x, y),
        "water": spot and spot.water,
        "region": spot and spot.region,
    }
