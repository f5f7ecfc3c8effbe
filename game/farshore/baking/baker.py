"""A world's sources into its surfaces and impostors."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from farshore.baking import jobs
from farshore.baking.cells import SURFACE_FIELDS, Baked, CellJobs
from farshore.baking.jobs import BAKER_VERSION
from farshore.baking.overflight.jobs import StoredImpostor, TileFacades, TileFrames
from farshore.baking.runner import Runner, WorkerOptions
from farshore.baking.steps import Steps, WalledShapes, Walls
from farshore.baking.varregions import RegionPicture, RegionShapes
from farshore.world.cells import SIDES, Block, Tile
from farshore.world.checking import without_damage
from farshore.world.groups import SMALLEST_WITH_IMPOSTORS
from farshore.world.records import ImpostorFace, Level, RegionRow, ViewerData
from farshore.world.schema import BakedCellTable, ImpostorTable
from farshore.world.steps import Border
from farshore.world.store import AssetId
from farshore.world.world import UnwritableError, World

log = logging.getLogger(__name__)


class BakeReport(NamedTuple):
    """Counts of jobs."""

    built: int
    reused: int
    removed: int


def bake(
    world: World,
    worker_options: WorkerOptions | None = None,
    small_groups: bool = False,
    verify: bool = False,
    opening_view_only: bool = False,
) -> BakeReport:
    """Bring everything derived up to date. Until the last step, readers see the previous bake whole.

    hurry: fly over only what looms largest in the opening view, and leave the world in need of another bake.
    """
    with world.writing(), without_damage(world, verify), Runner(world, worker_options or WorkerOptions()) as runner:
        cells = CellJobs(world)
        small_groups |= world.properties.bakes_small
        least = 1 if small_groups else SMALLEST_WITH_IMPOSTORS
        groups = set() if world.properties.wrap else {group for group, size in cells.sizes.items() if size >= least}
        surfaces, tiles = cells.bake(runner, groups, opening_view_only)
        tops = _bake_pyramids(runner, tiles, groups, world.properties.spacing, cells.steps)
        _add_walls(runner, tiles, cells.steps)
        rows = [*_impostor_rows(tiles, tops), *_varregion_rows(runner, cells.regions, tiles, groups, cells.steps)]
        with world.index.atomic():
            world.run(BakedCellTable.delete())
            world.run(ImpostorTable.delete())
            world.put_rows(SURFACE_FIELDS, surfaces)
            world.put_rows(_IMPOSTOR_FIELDS, rows)
            changed = runner.built > 0 or world.properties.baked != BAKER_VERSION
            world.set_properties(
                bakes_small=small_groups,
                baked=0 if cells.postponed else BAKER_VERSION,
                bakes=world.properties.bakes + changed,
            )
        world.sweep()
        return BakeReport(runner.built, runner.reused, 0 if cells.postponed else runner.forget_the_rest())


def bake_if_stale(world: World) -> None:
    if world.properties.baked != BAKER_VERSION:
        bake(world)


def bake_for_viewing(world: World) -> None:
    """If that cannot be done now, the previous bake will do."""
    try:
        bake_if_stale(world)
    except UnwritableError as error:
        if not world.properties.bakes:
            raise
        log.warning("%s Showing it as it was last baked.", error)


def _bake_pyramids(
    runner: Runner, tiles: dict[Tile, Baked], groups: set[int], spacing: float, steps: Steps
) -> set[Tile]:
    """Add parents to `tiles` until one covers each group. Returns those."""
    tops: set[Tile] = set()
    layer = [tile for tile in tiles if tile.group in groups]
    while True:
        sizes = Counter(tile.group for tile in layer)
        tops.update(tile for tile in layer if sizes[tile.group] == 1)
        layer = sorted({tile.parent() for tile in layer if sizes[tile.group] > 1})
        if not layer:
            return tops
        families = [[tiles.get(child) for child in tile.children()] for tile in layer]
        span = layer[0].span
        inside = steps.inside_tiles(layer[0].lod)
        todo = (
            job
            for tile, family in zip(layer, families, strict=True)
            for job in _parent_jobs(family, span, spacing, inside.get(tile, ()))
        )
        results = iter(runner.run(todo, f"Baking tiles of {span * span} cells"))
        for tile, family in zip(layer, families, strict=True):
            colour, relief, shapes = next(results), next(results), next(results)
            waters = sum((child.waters for child in family if child), Counter[float]())
            afloat = any(child.afloat for child in family if child)
            facades = next(results) if any(child and child.facades for child in family) else None
            frames = next(results).structures() if any(child and child.frames for child in family) else None
            tiles[tile] = Baked(
                colour,
                relief,
                shapes,
                shapes.grid,
                waters,
                afloat=afloat,
                facades=facades,
                frames=frames,
                has_steps_inside=tile in inside,
            )


def _parent_jobs(
    family: list[Baked | None], span: int, spacing: float, steps: tuple[Border, ...]
) -> Iterator[jobs.Job[Any]]:
    yield jobs.TileColour(tuple(child.colour.asset if child else None for child in family))
    yield jobs.TileRelief(tuple(child.relief.asset if child else None for child in family))
    facade_maps = tuple(child.facades.maps if child and child.facades else None for child in family)
    inherited = max(child.shapes.grid_error for child in family if child)
    grids = tuple(child.grid if child else None for child in family)
    yield jobs.TileShapes(grids, inherited, span * spacing, any(facade_maps), span, steps)
    if any(facade_maps):
        yield TileFacades(facade_maps)
    if any(frames := tuple(child.frames if child else None for child in family)):
        yield TileFrames(frames)


def _add_walls(runner: Runner, tiles: dict[Tile, Baked], steps: Steps) -> None:
    """Close the steps in the meshes of each tile that has any, inside it or along its sides."""
    needed: dict[Tile, Walls] = {}
    for tile, baked in tiles.items():
        lows_beside = {side: tiles[tile.beside(side)].shapes.low for side in SIDES if tile.beside(side) in tiles}
        feet = steps.feet_around(tile.group, Block(tile.col, tile.row, tile.span, tile.span), lows_beside)
        if (walls := Walls(feet, baked.has_steps_inside)).are_needed:
            needed[tile] = walls
    todo = []
    for tile, walls in needed.items():
        todo.append(WalledShapes(tiles[tile].shapes, walls))
        if medium := tiles[tile].medium:
            _, ground, _ = medium
            todo.append(WalledShapes(ground, walls))
    results = iter(runner.run(todo, "Closing steps"))
    for tile, walls in needed.items():
        tiles[tile] = tiles[tile]._replace(shapes=next(results), steps=walls.sides)
        if medium := tiles[tile].medium:
            structures, _, relief = medium
            tiles[tile] = tiles[tile]._replace(medium=(structures, next(results), relief))


_IMPOSTOR_FIELDS = [
    getattr(ImpostorTable, name)
    for name in ("group", "lod", "col", "row", "cols", "rows", "low", "high", "water", "top", "faces")
] + [ImpostorTable.level, ImpostorTable.mesh, ImpostorTable.viewer_data]


def _impostor_rows(tiles: Mapping[Tile, Baked], tops: set[Tile]) -> Iterator[tuple[Any, ...]]:
    whole = {tile for tile, baked in tiles.items() if baked.waters.total() == tile.span**2 and not baked.afloat}
    for tile, baked in tiles.items():
        shapes, waters, facades, high = baked.shapes, baked.waters, baked.facades, baked.high
        emissive = facades.emissive if facades else None
        water = max(sorted(waters), key=waters.__getitem__)
        # A tile has one water level, so it must split before another could be told from it.
        misfit = max(abs(level - water) for level in waters)
        coast = tuple(not whole.issuperset((tile, tile.beside(side))) for side in SIDES)
        viewer_data = ViewerData(
            shapes.medium_errors,
            coast,
            baked.relief.asset,
            baked.built_on,
            facades.maps if facades else None,
            steps=baked.steps,
        )
        place, picture = (*tile, tile.span, tile.span), (ImpostorFace(baked.colour.asset, emissive),)
        common = (*place, shapes.low, shapes.high, water, tile in tops, picture)
        yield (
            *common,
            Level.TILE,
            shapes.tile,
            replace(
                viewer_data,
                errors=tuple(max(e, misfit) for e in shapes.errors),
                structures=baked.frames,
                sloped=shapes.sloped,
            ),
        )
        if shapes.medium:
            yield *common, Level.MEDIUM, shapes.medium, viewer_data
        if baked.medium:
            large, ground, relief = baked.medium
            own = ViewerData(
                ground.medium_errors,
                coast,
                relief.asset,
                baked.built_on,
                structures=large.structures(),
                steps=baked.steps,
            )
            yield (
                *place,
                ground.low,
                ground.high,
                water,
                tile in tops,
                _faces(large, emissive),
                Level.MEDIUM,
                ground.medium,
                own,
            )
        if high:
            own = replace(viewer_data, errors=(), structures=high.structures())
            yield *place, high.low, high.high, water, tile in tops, _faces(high, emissive), Level.HIGH, high.mesh, own


def _faces(miniature: StoredImpostor, ground_emissive: AssetId | None) -> tuple[ImpostorFace, ...]:
    ground, *structures = (texture.asset for texture in miniature.textures)
    return ImpostorFace(ground, ground_emissive), *(ImpostorFace(asset, miniature.emissive) for asset in structures)


def _varregion_rows(
    runner: Runner, regions: Sequence[RegionRow], tiles: Mapping[Tile, Baked], groups: set[int], steps: Steps
) -> Iterator[tuple[Any, ...]]:
    wide = [region_row for region_row in regions if region_row.block[2:] != (1, 1) and region_row.group in groups]
    todo: list[jobs.Job[Any]] = []
    for region_row in wide:
        own, cols = (
            [tiles[Tile(region_row.group or 0, 0, *cell)] for cell in region_row.block.cells()],
            region_row.block.cols,
        )
        todo.append(RegionShapes(tuple(cell.grid for cell in own), cols, any(cell.facades for cell in own)))
        todo.append(RegionPicture(tuple(cell.colour.asset for cell in own), cols))
        todo.append(RegionPicture(tuple(cell.facades.emissive if cell.facades else None for cell in own), cols))
    results = runner.run(todo, "Baking varregions")
    walled = {
        number: WalledShapes(results[3 * number], walls)
        for number, region_row in enumerate(wide)
        if (walls := Walls(steps.feet_around(region_row.group or 0, region_row.block))).are_needed
    }
    for number, shapes in zip(walled, runner.run(walled.values(), "Closing steps"), strict=True):
        results[3 * number] = shapes
    for number, region_row in enumerate(wide):
        shapes, colour, emissive = results[3 * number : 3 * number + 3]
        shines = any(todo[3 * number + 2].pictures)  # type: ignore[attr-defined]
        faces, viewer_data = (
            (ImpostorFace(colour.asset, emissive.asset if shines else None),),
            ViewerData(shapes.errors, (), ""),
        )
        place = region_row.group, 0, *region_row.block, shapes.low, shapes.high, region_row.water
        yield *place, False, faces, Level.MEDIUM, shapes.tile, viewer_data
