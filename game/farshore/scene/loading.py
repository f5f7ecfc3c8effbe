"""Assets into arrays that are ready for the engine. This runs on workers, and touches no node."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image

from farshore.common.arrays import Bytes, Floats
from farshore.common.errors import FarshoreError
from farshore.scene.extra_maps import ExtraMaps, load_extra_maps
from farshore.scene.textures import Mipmapped, Stack
from farshore.terrain.arc import Arc
from farshore.terrain.arc_fit import Fit, fit_arc
from farshore.terrain.bounds import HeightBounds
from farshore.terrain.pyramid import Grid, join_pages
from farshore.terrain.relief import level_maps
from farshore.terrain.skirts import SEA_FLOOR, Outskirts, Skirted, crack_depth, with_skirts
from farshore.terrain.tin import triangulate
from farshore.terrain.walls import without_walls
from farshore.terrain.woods import tree_stands
from farshore.world import catalog
from farshore.world.catalog import TileInfo
from farshore.world.cells import CELL, SIDES, Block, Cell
from farshore.world.ground_mesh import GroundMesh, unpack_grades
from farshore.world.heights import Land
from farshore.world.packing import unpack_maps, unpack_picture
from farshore.world.records import Level
from farshore.world.steps import Border, borders_after
from farshore.world.store import AssetId
from farshore.world.world import World

_EXACT = 0.005  # metres
_SUNK = 1.5
_MOST_LOD_WITH_NEIGHBOURS = 3  # a larger tile is too far away for the water at its walls to show
_PLAIN_COLOUR, _PLAIN_RELIEF = np.full((CELL, CELL, 3), (112, 122, 84), np.uint8), level_maps(np.array(-9.0))


class LoadedTile(NamedTuple):
    tile_info: TileInfo
    children: list[TileInfo]
    colour: Mipmapped
    relief: Mipmapped
    low: float  # the meshes' origin, and the top of their bounds
    high: float
    grades: dict[Level, list[Skirted]]
    own_maps: dict[Level, tuple[Mipmapped, ...]]  # the colour and relief of a level that has its own
    extra_maps: ExtraMaps
    faults: list[FarshoreError]


class Pages(NamedTuple):
    """The arc's cells side by side."""

    block: Block
    waters: dict[Cell, float]  # of the cells that exist
    wet: bool  # whether any ground lies under water
    steps: list[Border]  # between those cells, which are counted from the block's corner
    waters_beside: dict[Cell, tuple[float, ...]]  # metres, on each of a cell's SIDES
    floor: float  # metres; below all ground in the block and around it
    heights: Floats  # each cell's (CELL + 1)² points, so both sides of a step; in a wrapping world, `points`
    points: Floats  # one grid of all the cells, which is nowhere above the ground
    fit: Fit
    bounds: HeightBounds
    colour: Mipmapped
    relief: Mipmapped
    trees: Floats  # (n, 4): each one's foot from the block's corner, and its height
    extra_maps: ExtraMaps
    faults: list[FarshoreError]


def load_tile(world: World, land: Land, tile_info: TileInfo) -> LoadedTile:
    texel, cell, faults = tile_info.tile.span * world.properties.spacing, tile_info.tile[2:], list[FarshoreError]()
    shaped: dict[Level, tuple[list[GroundMesh], tuple[float, float]]] = {}
    for level, shape in tile_info.grounds.items():
        with _noting(faults):
            if shape.mesh:
                shaped[level] = list(map(without_walls, unpack_grades(world.derived.get(shape.mesh)))), shape.span
        if level not in shaped:
            points = land.points(cell) if tile_info.tile.lod == 0 else None
            points = (
                Grid.level(tile_info.low if tile_info.tile.lod else tile_info.high).points if points is None else points
            )
            meshes, _ = triangulate(points, np.ones((CELL, CELL), bool), [max(error, _EXACT) for error in shape.errors])
            shaped[level] = meshes, (float(points.min()), float(points.max()))
    low, high = min(span[0] for _, span in shaped.values()), max(span[1] for _, span in shaped.values())
    outskirts = _outskirts(land, tile_info)
    grades: dict[Level, list[Skirted]] = {}
    for level, (meshes, span) in shaped.items():
        errors = tile_info.grounds[level].errors
        meets_arc = level is not Level.TILE
        grades[level] = [
            with_skirts(mesh, CELL * texel, span, crack_depth(errors, grade, texel), meets_arc, outskirts).raised(-low)
            for grade, mesh in enumerate(meshes)
        ]
    own_maps = {
        level: tuple(map(Mipmapped, _page(world, *shape.maps, faults)))
        for level, shape in tile_info.grounds.items()
        if shape.maps
    }
    colour, relief = map(Mipmapped, _page(world, tile_info.colour, tile_info.relief, faults))
    real = Level.FULL in tile_info.grounds
    extra_maps: ExtraMaps = {}
    with _noting(faults):
        extra_maps = load_extra_maps(world, land, Block(*cell, 1, 1), real) if real or tile_info.built_on else {}
        if tile_info.facades:
            layers = np.split(unpack_maps(world.derived.get(tile_info.facades)), 3, axis=2)
            extra_maps["built"] = {"facade_map": Stack(list(map(Mipmapped, layers)))}
    if Level.HIGH in tile_info.structures and tile_info.structures[Level.HIGH].owns_ground:
        grades[Level.HIGH] = [_underlay(_points(world, land, cell), outskirts).raised(-low)]
    children = catalog.children_of(world, tile_info.tile)
    return LoadedTile(tile_info, children, colour, relief, low, high, grades, own_maps, extra_maps, faults)


def load_pages(world: World, land: Land, arc: Arc, block: Block) -> Pages | None:
    """None where the block has no heights."""
    surfaces = catalog.cell_maps_in(world, block)
    waters = {
        cell: cell_info.water
        for cell in block.cells()
        if cell in surfaces and (cell_info := land.cell_info(cell)) and cell_info.heights
    }
    if not waters:
        return None
    points = np.full((block.rows * CELL + 1, block.cols * CELL + 1), np.nan, np.float32)
    heights = np.zeros((block.rows, CELL + 1, block.cols, CELL + 1), np.float32)
    # South-west first, so that a cell's own samples replace an edge that its neighbour repeated.
    for col, row in waters:
        i, j = col - block.col, row - block.row
        heights[j, :, i] = _points(world, land, (col, row))
        points[j * CELL : (j + 1) * CELL + 1, i * CELL : (i + 1) * CELL + 1] = heights[j, :, i]
    steps = [
        Border(*((col - block.col, row - block.row) for col, row in border))
        for cell in waters
        for border in borders_after(cell)
        if border.after in waters and not land.is_smooth(border)
    ]
    waters_beside = {
        (col, row): tuple(_water_at(land, (col + dx, row + dy), water) for dx, dy in SIDES)
        for (col, row), water in waters.items()
    }
    highest_water = max(*waters.values(), *map(max, waters_beside.values()))
    wet = np.nanmin(points) < highest_water or len(waters) < block.cols * block.rows
    fit = Fit.none() if arc.endless else fit_arc(arc, points, block.col * CELL, block.row * CELL, steps)
    points = points[:-1, :-1] if arc.endless else _with_margin(points)
    bounds = HeightBounds(points, arc.endless)
    _lower_steps(points, steps)
    faults: list[FarshoreError] = []
    extra_maps: ExtraMaps = {}
    with _noting(faults):
        extra_maps = load_extra_maps(world, land, block)
    pages = {cell: _page(world, *surfaces[cell][:2], faults) for cell in waters}
    stands = [
        tree_stands(cell, pages[cell][0], _points(world, land, cell), clearings)
        + np.array([*np.subtract(cell, block[:2]) * CELL, 0, 0])
        for cell, clearings in catalog.wooded_in(world, block).items()
        if cell in pages
    ]
    trees = np.concatenate([np.empty((0, 4)), *stands], dtype=np.float32)
    rows = [[pages.get((block.col + i, block.row + j)) for i in range(block.cols)] for j in range(block.rows)]
    colour, relief = (Mipmapped(join_pages([[page and page[k] for page in row] for row in rows])) for k in (0, 1))
    return Pages(
        block=block,
        waters=waters,
        wet=bool(wet),
        steps=steps,
        waters_beside=waters_beside,
        floor=land.lowest_around(block) - _SUNK,
        heights=points if arc.endless else heights.reshape(block.rows * (CELL + 1), -1),
        points=points,
        fit=fit,
        bounds=bounds,
        colour=colour,
        relief=relief,
        trees=trees,
        extra_maps=extra_maps,
        faults=faults,
    )


def _outskirts(land: Land, tile_info: TileInfo) -> Outskirts:
    tile = tile_info.tile
    floor = tile_info.water - SEA_FLOOR
    if tile.lod == 0:  # a baked tile's lowest point is under its neighbours already, but this may be no baked one
        floor = min(floor, land.lowest_around(Block(tile.col, tile.row, 1, 1)) - _SUNK)

    def water_rise(shares: Floats) -> Floats:
        if tile.lod > _MOST_LOD_WITH_NEIGHBOURS:
            return np.zeros(len(shares))
        cells = np.add(np.floor(shares * tile.span).astype(np.int64), (tile.col, tile.row))
        return np.array([_water_at(land, (col, row), tile_info.water) - tile_info.water for col, row in cells.tolist()])

    return Outskirts(
        floor, [coast or step for coast, step in zip(tile_info.coast, tile_info.steps, strict=True)], water_rise
    )


def _water_at(land: Land, cell: Cell, otherwise: float) -> float:
    cell_info = land.cell_info(cell)
    return cell_info.water if cell_info else otherwise


def _lower_steps(points: Floats, steps: list[Border]) -> None:
    """Bring the points on each step down to its foot, so that the slope up to its top lies under the ground."""
    for step in steps:
        x, y = (place * CELL for place in step.after)
        lines = (
            points[y : y + CELL + 1, x - 1 : x + 1].T if step.runs_north else points[y - 1 : y + 1, x : x + CELL + 1]
        )
        lines[1] = lines.min(axis=0)


def _underlay(points: Floats, outskirts: Outskirts) -> Skirted:
    """Ground a little below a supplied model's own, which fills its holes and closes its borders."""
    (mesh,), _ = triangulate(points, np.ones((CELL, CELL), bool), [_SUNK / 3])
    span = float(points.min()) - _SUNK, float(points.max()) - _SUNK
    return with_skirts(mesh, CELL, span, _SUNK, True, outskirts._replace(walls=(True,) * len(SIDES)))


def _points(world: World, land: Land, cell: Cell) -> Floats:
    points = land.points(cell)
    if points is None:
        raise FarshoreError(f"{world.folder}: cell {cell[0]},{cell[1]} has lost its heights. Open it again.")
    return points


def _with_margin(points: Floats) -> Floats:
    """Makes the open sea too low to hide anything, except beside a coast, where filtering reads past the edge."""
    if np.isnan(points).any():
        for view in (points, points.T):
            for ahead, behind in ((view[1:], view[:-1]), (view[:-1], view[1:])):
                np.copyto(ahead, behind, where=np.isnan(ahead))
        np.nan_to_num(points, copy=False, nan=-1e6)
    return points


def _page(world: World, colour: AssetId, relief: AssetId, faults: list[FarshoreError]) -> tuple[Bytes, Bytes]:
    """The two RGBA pictures of ground.glsl."""
    picture, maps = _PLAIN_COLOUR, _PLAIN_RELIEF
    with _noting(faults):
        picture = unpack_picture(world.derived.get(colour))
    with _noting(faults):
        maps = unpack_maps(world.derived.get(relief))
    shore = Image.fromarray(maps[..., 4]).resize(picture.shape[:2], Image.Resampling.BILINEAR)
    return np.dstack([picture, np.asarray(shore)]), maps[..., :4]


@contextmanager
def _noting(faults: list[FarshoreError]) -> Iterator[None]:
    """A damaged asset leaves a plain stand-in, so that the land around it still shows."""
    try:
        yield
    except FarshoreError as error:
        faults.append(error)
