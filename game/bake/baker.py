"""A world's sources into its surfaces and impostors."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from game.bake import jobs
from game.bake.jobs import BAKER_VERSION, Assets, Picture, Shapes
from game.bake.runner import Runner
from game.terrain.colour import NOISE_PERIOD
from game.terrain.relief import HORIZON_REACH
from game.world.cells import AROUND, SIDES, Cell, Tile
from game.world.groups import SMALLEST_WITH_IMPOSTORS
from game.world.heights import HEIGHTS, quad_of
from game.world.records import Cover, Face, Hints, Level
from game.world.schema import Impostor, Layer, Region, Surface
from game.world.store import AssetId
from game.world.world import World


class BakeReport(NamedTuple):
    """Counts of jobs."""

    built: int
    reused: int
    removed: int


class _Source(NamedTuple):
    heights: AssetId
    outline: AssetId
    group: int
    water: float
    cover: Cover


class _Baked(NamedTuple):
    colour: Picture
    relief: Picture
    shapes: Shapes
    grid: AssetId | Assets  # what the parent's shape is made from
    waters: Counter[float]  # cells at each level


def bake(world: World, processes: int | None = None, small_groups: bool = False) -> BakeReport:
    """Bring everything derived up to date. Until the last step, readers see the previous bake whole."""
    with world.writing(), Runner(world, processes) as runner:
        cells = CellJobs(world)
        sizes = Counter(source.group for source in cells.sources.values())
        least = 1 if small_groups else SMALLEST_WITH_IMPOSTORS
        groups = set() if world.properties.wrap else {group for group, size in sizes.items() if size >= least}
        surfaces, tiles = cells.bake(runner, groups)
        tops = _bake_pyramids(runner, tiles, world.properties.spacing)
        with world.index.atomic():
            world.run(Surface.delete())
            world.run(Impostor.delete())
            world.put_rows([Surface.col, Surface.row, Surface.colour, Surface.relief], surfaces)
            world.put_rows(_IMPOSTOR_FIELDS, list(_impostor_rows(tiles, tops)))
            world.set_properties(baked=BAKER_VERSION)
        return BakeReport(runner.built, runner.reused, runner.forget_the_rest())


def bake_if_stale(world: World) -> None:
    if world.properties.baked != BAKER_VERSION:
        bake(world)


class CellJobs:
    """The jobs of single cells."""

    def __init__(self, world: World) -> None:
        self._spacing, self._wrap = world.properties.spacing, world.properties.wrap
        fields = Layer.col, Layer.row, Layer.asset, Layer.outline, Region.estate, Region.water, Region.cover
        query = Layer.select(*fields).join(Region).where(Layer.kind == HEIGHTS).order_by(Layer.row, Layer.col)
        self.sources = {(col, row): _Source(*rest) for col, row, *rest in world.rows(query)}
        # In blocks of 4 x 4, so that a batch decodes few cells beyond its own.
        self.order = sorted(self.sources, key=lambda cell: (cell[1] // 4, cell[0] // 4))
        self._heights = {cell: source.heights for cell, source in self.sources.items()}
        self._outlines = {cell: source.outline for cell, source in self.sources.items()}

    def bake(self, runner: Runner, groups: set[int]) -> tuple[list[tuple[Any, ...]], dict[Tile, _Baked]]:
        """Every cell's row of the surface table, and the tiles of the cells in `groups`."""
        results = iter(runner.run((job for cell in self.order for job in self.of(cell, groups)), "Baking cells"))
        surfaces, tiles = [], {}
        for cell in self.order:
            source, colour, relief = self.sources[cell], next(results), next(results)
            surfaces.append((*cell, colour.asset, relief.asset))
            if source.group in groups:
                quad, waters = self._assets(self._heights, quad_of(cell)), Counter([source.water])
                tiles[Tile(source.group, 0, *cell)] = _Baked(colour, relief, next(results), quad, waters)
        return surfaces, tiles

    def of(self, cell: Cell, groups: set[int]) -> Iterator[jobs.Job[Any]]:
        (col, row), source = cell, self.sources[cell]
        around = self._assets(self._heights, [(col + dx, row + dy) for dx, dy in AROUND])
        reach = range(col - HORIZON_REACH, col + HORIZON_REACH + 1)
        outlines = tuple(self._assets(self._outlines, [(x, row + dy) for x in reach]) for dy in (-1, 0, 1))
        phase = col % NOISE_PERIOD, row % NOISE_PERIOD
        yield jobs.CellColour(around, phase, self._spacing, source.water, source.cover)
        yield jobs.CellRelief(around, outlines, self._spacing, source.water)
        if source.group in groups:
            yield jobs.CellShapes(self._assets(self._heights, quad_of(cell)), self._spacing)

    def _assets(self, assets: Mapping[Cell, AssetId], cells: list[Cell]) -> Assets:
        return tuple(map(assets.get, map(self._wrap.wrapped, cells) if self._wrap else cells))


def _bake_pyramids(runner: Runner, tiles: dict[Tile, _Baked], spacing: float) -> set[Tile]:
    """Add parents to `tiles` until one covers each group. Returns those."""
    tops: set[Tile] = set()
    layer = list(tiles)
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
            tiles[tile] = _Baked(colour, relief, shapes, shapes.grid, waters)


def _parent_jobs(family: list[_Baked | None], texel: float) -> Iterator[jobs.Job[Any]]:
    yield jobs.TileColour(tuple(child.colour.asset if child else None for child in family))
    yield jobs.TileRelief(tuple(child.relief.asset if child else None for child in family))
    inherited = max(child.shapes.grid_error for child in family if child)
    yield jobs.TileShapes(tuple(child.grid if child else None for child in family), inherited, texel)


_IMPOSTOR_FIELDS = [
    getattr(Impostor, name)
    for name in ("estate", "lod", "col", "row", "cols", "rows", "low", "high", "water", "top", "faces")
] + [Impostor.level, Impostor.mesh, Impostor.hints]


def _impostor_rows(tiles: Mapping[Tile, _Baked], tops: set[Tile]) -> Iterator[tuple[Any, ...]]:
    whole = {tile for tile, baked in tiles.items() if baked.waters.total() == tile.span**2}
    for tile, (colour, relief, shapes, _, waters) in tiles.items():
        water = max(sorted(waters), key=waters.__getitem__)
        # A tile has one water level, so it must split before another could be told from it.
        misfit = max(abs(level - water) for level in waters)
        coast = tuple(not whole.issuperset((tile, tile.beside(side))) for side in SIDES)
        common = (*tile, tile.span, tile.span, shapes.low, shapes.high, water, tile in tops, (Face(colour.asset),))
        errors = tuple(max(error, misfit) for error in shapes.errors)
        yield *common, Level.TILE, shapes.tile, Hints(errors, coast, relief.asset)
        if shapes.medium:
            yield *common, Level.MEDIUM, shapes.medium, Hints(shapes.medium_errors, coast, relief.asset)
