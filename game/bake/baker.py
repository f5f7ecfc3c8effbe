"""A world's sources into its surfaces and impostors."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from game.bake import jobs
from game.bake.cells import SURFACE_FIELDS, Baked, CellJobs
from game.bake.jobs import BAKER_VERSION
from game.bake.runner import Runner
from game.world.cells import SIDES, Tile
from game.world.groups import SMALLEST_WITH_IMPOSTORS
from game.world.records import Face, Hints, Level
from game.world.schema import Impostor, Surface
from game.world.world import World


class BakeReport(NamedTuple):
    """Counts of jobs."""

    built: int
    reused: int
    removed: int


def bake(world: World, processes: int | None = None, small_groups: bool = False) -> BakeReport:
    """Bring everything derived up to date. Until the last step, readers see the previous bake whole."""
    with world.writing(), Runner(world, processes) as runner:
        cells = CellJobs(world)
        least = 1 if small_groups else SMALLEST_WITH_IMPOSTORS
        groups = set() if world.properties.wrap else {group for group, size in cells.sizes.items() if size >= least}
        surfaces, tiles = cells.bake(runner, groups)
        tops = _bake_pyramids(runner, tiles, groups, world.properties.spacing)
        with world.index.atomic():
            world.run(Surface.delete())
            world.run(Impostor.delete())
            world.put_rows(SURFACE_FIELDS, surfaces)
            world.put_rows(_IMPOSTOR_FIELDS, list(_impostor_rows(tiles, tops)))
            world.set_properties(baked=BAKER_VERSION)
        return BakeReport(runner.built, runner.reused, runner.forget_the_rest())


def bake_if_stale(world: World) -> None:
    if world.properties.baked != BAKER_VERSION:
        bake(world)


def _bake_pyramids(runner: Runner, tiles: dict[Tile, Baked], groups: set[int], spacing: float) -> set[Tile]:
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
        todo = (job for family in families for job in _parent_jobs(family, span * spacing))
        results = iter(runner.run(todo, f"Baking tiles of {span * span} cells"))
        for tile, family in zip(layer, families, strict=True):
            colour, relief, shapes = next(results), next(results), next(results)
            waters = sum((child.waters for child in family if child), Counter[float]())
            afloat = any(child.afloat for child in family if child)
            tiles[tile] = Baked(colour, relief, shapes, shapes.grid, waters, afloat=afloat)


def _parent_jobs(family: list[Baked | None], texel: float) -> Iterator[jobs.Job[Any]]:
    yield jobs.TileColour(tuple(child.colour.asset if child else None for child in family))
    yield jobs.TileRelief(tuple(child.relief.asset if child else None for child in family))
    inherited = max(child.shapes.grid_error for child in family if child)
    yield jobs.TileShapes(tuple(child.grid if child else None for child in family), inherited, texel)


_IMPOSTOR_FIELDS = [
    getattr(Impostor, name)
    for name in ("estate", "lod", "col", "row", "cols", "rows", "low", "high", "water", "top", "faces")
] + [Impostor.level, Impostor.mesh, Impostor.hints]


def _impostor_rows(tiles: Mapping[Tile, Baked], tops: set[Tile]) -> Iterator[tuple[Any, ...]]:
    whole = {tile for tile, baked in tiles.items() if baked.waters.total() == tile.span**2 and not baked.afloat}
    for tile, (colour, relief, shapes, _, waters, built_on, _) in tiles.items():
        water = max(sorted(waters), key=waters.__getitem__)
        # A tile has one water level, so it must split before another could be told from it.
        misfit = max(abs(level - water) for level in waters)
        coast = tuple(not whole.issuperset((tile, tile.beside(side))) for side in SIDES)
        common = (*tile, tile.span, tile.span, shapes.low, shapes.high, water, tile in tops, (Face(colour.asset),))
        errors = tuple(max(error, misfit) for error in shapes.errors)
        yield *common, Level.TILE, shapes.tile, Hints(errors, coast, relief.asset, built_on)
        if shapes.medium:
            yield *common, Level.MEDIUM, shapes.medium, Hints(shapes.medium_errors, coast, relief.asset, built_on)
