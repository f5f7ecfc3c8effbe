"""Sheets into a world. All checks come before the first write, and the index changes in one transaction."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from game.bake.placement import Placed, place_sheets
from game.bake.sheets import ImportOptions, Sheet
from game.errors import FarshoreError
from game.progress import track
from game.world.cells import Block, Cell
from game.world.groups import regroup
from game.world.heights import HEIGHTS, HeightsLayer, store_heights
from game.world.records import Properties
from game.world.schema import Layer, Region
from game.world.world import World, is_world


def plan_import(folder: Path, sheets: Sequence[Sheet], options: ImportOptions) -> list[Placed]:
    """Where the sheets would go. Raises if they cannot be imported."""
    if not is_world(folder):
        return _plan(Properties(sheets[0].spacing), {}, sheets, options)
    with World(folder) as world:
        return _plan(world.properties, _regions(world), sheets, options)


def import_sheets(folder: Path, sheets: Sequence[Sheet], options: ImportOptions) -> list[Placed]:
    if not is_world(folder):
        plan_import(folder, sheets, options)
        World.create(folder, Properties(sheets[0].spacing)).index.close()
    with World(folder) as world, world.writing():
        regions = _regions(world)
        spacing = world.properties.spacing if regions else sheets[0].spacing
        placed = _plan(world.properties if regions else Properties(spacing), regions, sheets, options)
        layers = [_store(world, sheet) for sheet in placed]
        before = _heights_assets(world)
        with world.index.atomic():
            for sheet, sheet_layers in zip(placed, layers, strict=True):
                _record(world, sheet, sheet_layers, keep_water=options.water is None)
            wrap = _wrap_block(world) if options.wrap or world.properties.wrap else None
            world.set_properties(spacing=spacing, rules=options.rules or world.properties.rules, wrap=wrap, baked=0)
            regroup(world)
        world.sources.remove(before - _heights_assets(world))
    return placed


def _plan(
    properties: Properties, regions: dict[str, Block], sheets: Sequence[Sheet], options: ImportOptions
) -> list[Placed]:
    for sheet in sheets:
        if not math.isclose(sheet.spacing, properties.spacing, rel_tol=1e-6):
            raise FarshoreError(
                f"{sheet.origin}: its samples are {sheet.spacing:g} m apart, and the world's "
                f"{properties.spacing:g} m. Add --resample {properties.spacing}."
            )
    placed = place_sheets(sheets, regions, options)
    if options.wrap or properties.wrap:
        new = {name for sheet in placed for name in sheet.names.values()}
        blocks = [block for name, block in regions.items() if name not in new] + [sheet.block for sheet in placed]
        _check_wraps(sheets[0].origin, {cell for block in blocks for cell in block.cells()})
    return placed


_MAX_WRAP_CELLS = 32  # a side; the arc holds a wrapping world in one texture


def _check_wraps(origin: str, cells: set[Cell]) -> None:
    block = Block.around(cells)
    if len(cells) != block.cols * block.rows:
        raise FarshoreError(f"{origin}: a wrapping world must be a full rectangle. Choose --cell to complete it.")
    if max(block.cols, block.rows) > _MAX_WRAP_CELLS:
        raise FarshoreError(
            f"{origin}: a wrapping world has at most {_MAX_WRAP_CELLS} cells a side, and this would have "
            f"{block.cols} x {block.rows}. Choose a coarser --resample."
        )


def _regions(world: World) -> dict[str, Block]:
    query = Region.select(Region.name, Region.col, Region.row, Region.cols, Region.rows)
    return {name: Block(*block) for name, *block in world.rows(query)}


def _wrap_block(world: World) -> Block:
    return Block.around([cell for block in _regions(world).values() for cell in block.cells()])


def _heights_assets(world: World) -> set[str]:
    rows = world.rows(Layer.select(Layer.asset, Layer.outline).where(Layer.kind == HEIGHTS))
    return {asset for row in rows for asset in row}


def _store(world: World, placed: Placed) -> list[HeightsLayer]:
    def store(cell: Cell) -> HeightsLayer:
        samples = placed.sheet.samples(cell[0] - placed.block.col, cell[1] - placed.block.row)
        return store_heights(world.sources, samples)

    pool = ThreadPoolExecutor(2)
    try:
        return list(track(pool.map(store, placed.names), "Storing heights", len(placed.names)))
    finally:
        pool.shutdown(cancel_futures=True)


def _record(world: World, placed: Placed, layers: list[HeightsLayer], keep_water: bool) -> None:
    sheet = placed.sheet
    old = {name: rest for name, *rest in world.rows(Region.select(Region.name, Region.id, Region.col, Region.row))}
    fields = [Region.name, Region.col, Region.row, Region.cols, Region.rows, Region.water, Region.cover]
    new = [(name, *cell, 1, 1, sheet.water, sheet.cover) for cell, name in placed.names.items() if name not in old]
    world.put_rows(fields, new)
    for (col, row), name in placed.names.items():
        if name in old:
            region, *place = old[name]
            # A bare height file says nothing of water, so a level that was set before stays.
            water = Region.water if keep_water else sheet.water
            world.run(Region.update(col=col, row=row, water=water).where(Region.id == region))
            if place != [col, row]:
                world.run(Layer.delete().where(Layer.region == region))
    ids = dict(world.rows(Region.select(Region.name, Region.id)))
    world.put_rows(
        [Layer.kind, Layer.col, Layer.row, Layer.region, Layer.asset, Layer.outline, Layer.low, Layer.high],
        [(HEIGHTS, *cell, ids[name], *layer) for (cell, name), layer in zip(placed.names.items(), layers, strict=True)],
    )
