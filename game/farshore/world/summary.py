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
from farshore.world.schema import BakedCellTable, CellTable, GroupTable, ImpostorTable, RegionTable, RetiredTable
from farshore.world.world import World


class Extent(NamedTuple):
    block: Block
    low: float
    high: float
    summit: Cell  # the cell that holds the highest ground
    water: float  # the commonest level, which the open sea takes too


class GroupSummary(NamedTuple):
    id: int
    name: str | None
    regions: int
    cells: int
    example: str  # one of its regions


def groups_of(world: World) -> list[GroupSummary]:
    """The largest first."""
    query = (
        GroupTable.select(
            GroupTable.id, GroupTable.name, fn.COUNT(RegionTable.id), GroupTable.cells, fn.MIN(RegionTable.name)
        )
        .join(RegionTable)
        .group_by(GroupTable.id)
    )
    return [GroupSummary(*row) for row in world.rows(query.order_by(GroupTable.cells.desc(), GroupTable.id))]


def main_group(world: World) -> int:
    largest = world.rows(
        GroupTable.select(GroupTable.id)
        .where(GroupTable.cells > 0)
        .order_by(GroupTable.cells.desc(), GroupTable.id)
        .limit(1)
    )
    if not largest:
        raise FarshoreError(f"{world.folder}: this world is empty. Add land with `farshore import`.")
    return int(largest[0][0])


def nearest_group(world: World, cell: Cell) -> int:
    east, north = CellTable.col - cell[0], CellTable.row - cell[1]
    nearest = CellTable.select(CellTable.region).order_by(east * east + north * north).limit(1)
    found = world.rows(RegionTable.select(RegionTable.group).where(RegionTable.id == nearest))
    return int(found[0][0]) if found else main_group(world)


def extent_of(world: World, group: int) -> Extent:
    inside = RegionTable.group == group
    cell_rows = CellTable.select().join(RegionTable).where(inside)
    bounds = (
        fn.MIN(CellTable.col),
        fn.MIN(CellTable.row),
        fn.MAX(CellTable.col),
        fn.MAX(CellTable.row),
        fn.MIN(fn.IFNULL(CellTable.low, RegionTable.water)),
    )
    ((west, south, east, north, low),) = world.rows(cell_rows.select(*bounds))
    if west is None:
        raise FarshoreError(f"{world.folder}: it has no group {group} any more. Open it again.")
    ((high, col, row),) = world.rows(
        cell_rows.select(fn.MAX(fn.IFNULL(CellTable.high, RegionTable.water)), CellTable.col, CellTable.row)
    )
    levels = RegionTable.select(RegionTable.water).where(inside).group_by(RegionTable.water)
    ((water,),) = world.rows(levels.order_by(fn.COUNT(RegionTable.id).desc(), RegionTable.water).limit(1))
    return Extent(Block.around([(west, south), (east, north)]), low, high, (col, row), water)


def land_box(world: World, block: Block) -> tuple[float, ...]:
    """The two corners, in metres, of the ground and water of these cells."""
    heights = (
        fn.MIN(fn.MAX(fn.IFNULL(CellTable.low, RegionTable.water), RegionTable.water)),
        fn.MAX(fn.MAX(fn.IFNULL(CellTable.high, RegionTable.water), RegionTable.water)),
    )
    ((low, high),) = world.rows(CellTable.select(*heights).join(RegionTable).where(within(CellTable, block)))
    west, south, cols, rows = (count * CELL * world.properties.spacing for count in block)
    return west, south, low, west + cols, south + rows, high


def built_up_box(world: World, block: Block) -> tuple[float, ...] | None:
    """The same of all that is built there, but for skyboxes."""
    boxes = built_cells(world, block)
    return (*np.min(boxes, axis=(0, 1)).tolist(), *np.max(boxes, axis=(0, 1)).tolist()) if boxes else None


def built_cells(world: World, block: Block) -> list[np.ndarray]:
    """The two corners of what is built on each."""
    query = BakedCellTable.select(BakedCellTable.col, BakedCellTable.row, BakedCellTable.meshed_objects).where(
        within(BakedCellTable, block), BakedCellTable.meshed_objects.is_null(False)
    )
    return [
        np.reshape(own.box, (2, 3)) + np.array([col * CELL, row * CELL, 0])
        for col, row, own in world.rows(query)
        if own.box
    ]


def describe(world: World, places: Iterable[tuple[float, float]]) -> dict[str, Any]:
    """The object that `info --json` prints."""
    width = CELL * world.properties.spacing
    r = RegionTable
    regions = world.rows(r.select(r.name, r.col, r.row, r.cols, r.rows, r.water, r.group).order_by(r.id))
    counts = dict(
        world.rows(
            ImpostorTable.select(ImpostorTable.level, fn.COUNT(ImpostorTable.level)).group_by(ImpostorTable.level)
        )
    )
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
        "retired": [name for (name,) in world.rows(RetiredTable.select(RetiredTable.name))],
        "groups": [group._asdict() for group in groups_of(world)],
        "impostors": {level.value: counts.get(level, 0) for level in Level if level is not Level.FULL},
        "points": [_point(land, x, y) for x, y in places],
    }


def _point(land: Land, x: float, y: float) -> dict[str, Any]:
    cell_info = land.cell_info_at(x, y)
    return {
        "x": x,
        "y": y,
        "ground": land.height_at(x, y),
        "water": cell_info and cell_info.water,
        "region": cell_info and cell_info.region,
    }
