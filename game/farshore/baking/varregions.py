"""The impostor of a whole varregion, which has the region's own proportions and serves only for export."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from farshore.baking.baked_tile import BakedTile, Pyramids
from farshore.baking.grids import GridSource, GroundMeshes, load_cell_grid
from farshore.baking.ground_jobs import MAX_GROUND_TRIANGLES
from farshore.baking.job import Assets, Job, OneAsset, Stores
from farshore.baking.runner import Runner
from farshore.baking.sources import BakeSources
from farshore.baking.steps import Steps
from farshore.baking.walls import WalledMeshes, Walls
from farshore.common.arrays import Floats
from farshore.terrain.tin import TOLERANCES, triangulate
from farshore.world.bake_rows import BakedImpostorRow
from farshore.world.cells import CELL, Tile
from farshore.world.ground_mesh import pack_grades
from farshore.world.packing import pack_picture, unpack_picture
from farshore.world.records import ImpostorFace, Level, RegionRow, ViewerData

_MAX_PICTURE_SIDE = 1024  # pixels; every grid accepts a texture of this size


class _Summit(NamedTuple):
    height: float  # metres
    y: int  # its point in the varregion's grid
    x: int


class VarregionMeshes(Job[GroundMeshes], frozen=True):
    """Shrink the grids of a varregion's cells into one grid, and make its meshes."""

    version: ClassVar[int] = 1
    result_type: ClassVar[type] = GroundMeshes
    grids: tuple[GridSource, ...]  # of its cells, row by row
    cols: int
    has_buildings: bool  # whether its heights include some

    @property
    def rows(self) -> int:
        return len(self.grids) // self.cols

    def run(self, stores: Stores) -> GroundMeshes:
        points = self._shrunk_points(stores)
        covered = np.ones((CELL, CELL), bool)
        tolerances = [tolerance * max(self.rows, self.cols) for tolerance in TOLERANCES]
        grades, errors = triangulate(points, covered, tolerances, MAX_GROUND_TRIANGLES, self.has_buildings)
        return GroundMeshes(
            low=float(points.min()),
            high=float(points.max()),
            tile=stores.derived.put(pack_grades(grades)),
            errors=tuple(errors),
        )

    def _shrunk_points(self, stores: Stores) -> Floats:
        """Return (CELL + 1, CELL + 1) metres, picked evenly from the whole region. Its highest point is kept."""
        points = np.zeros((CELL + 1, CELL + 1), np.float32)
        summits = []
        for number, source in enumerate(self.grids):
            row, col = divmod(number, self.cols)
            cell_points = load_cell_grid(stores, source).points
            # These say where each line of the result lies, in samples from this cell's corner.
            ys = np.arange(CELL + 1) * self.rows - row * CELL
            xs = np.arange(CELL + 1) * self.cols - col * CELL
            ys_inside = (ys >= 0) & (ys <= CELL)
            xs_inside = (xs >= 0) & (xs <= CELL)
            points[np.ix_(ys_inside, xs_inside)] = cell_points[np.ix_(ys[ys_inside], xs[xs_inside])]
            summits.append(self._summit_of(cell_points, col, row))
        summit = max(summits)
        points[summit.y, summit.x] = summit.height
        return points

    def _summit_of(self, cell_points: Floats, col: int, row: int) -> _Summit:
        y, x = divmod(int(cell_points.argmax()), CELL + 1)
        return _Summit(
            height=float(cell_points.max()),
            y=round((row * CELL + y) / self.rows),
            x=round((col * CELL + x) / self.cols),
        )


class VarregionPicture(Job[OneAsset], frozen=True):
    """Join the pictures of a varregion's cells."""

    version: ClassVar[int] = 1
    pictures: Assets  # of its cells, row by row; None is black
    cols: int

    def run(self, stores: Stores) -> OneAsset:
        rows = len(self.pictures) // self.cols
        side = min(CELL, _MAX_PICTURE_SIDE // max(rows, self.cols)) or 1  # pixels for each cell
        pixels = np.zeros((rows, side, self.cols, side, 3), np.uint8)
        for number, asset in enumerate(self.pictures):
            if asset:
                row, col = divmod(number, self.cols)
                pixels[row, :, col] = unpack_picture(stores.derived.get(asset), side)
        return OneAsset(stores.derived.put(pack_picture(pixels.reshape(rows * side, -1, 3))))


class _VarregionJobs(NamedTuple):
    meshes: VarregionMeshes
    colour: VarregionPicture
    emissive: VarregionPicture


def bake_varregions(
    runner: Runner, sources: BakeSources, pyramids: Pyramids, groups: set[int], steps: Steps
) -> list[BakedImpostorRow]:
    """Bake an impostor for each varregion in `groups` whose south-west cell was planned afresh, and return the rows."""
    starting = {tile: sources.region_at(tile.corner) for tile in pyramids.planned if tile.lod == 0}
    owners = {
        region.id: tile
        for tile, region in starting.items()
        if region.block.corner == tile.corner and _is_varregion(region) and region.group in groups
    }
    regions = [sources.regions[number] for number in owners]
    job_sets = [_jobs_of(region, pyramids.tiles) for region in regions]
    results = runner.run_sets(job_sets, "Baking varregions", owners.values())
    meshes_by_region = {}
    faces = {}
    for region, jobs, (meshes, colour, emissive) in zip(regions, job_sets, results, strict=True):
        shines = any(jobs.emissive.pictures)
        meshes_by_region[region.id] = meshes
        faces[region.id] = ImpostorFace(colour.asset, emissive.asset if shines else None)
    wall_jobs = _wall_jobs(regions, meshes_by_region, steps)
    walled = runner.run_sets(([job] for job in wall_jobs.values()), "Closing steps", (owners[key] for key in wall_jobs))
    meshes_by_region |= {number: meshes for number, (meshes,) in zip(wall_jobs, walled, strict=True)}
    return [_row(region, meshes_by_region[region.id], faces[region.id]) for region in regions]


def _is_varregion(region: RegionRow) -> bool:
    return region.block.cols * region.block.rows > 1


def _jobs_of(region: RegionRow, tiles: Mapping[Tile, BakedTile]) -> _VarregionJobs:
    cells = [tiles[Tile(region.group or 0, 0, *cell)] for cell in region.block.cells()]
    cols = region.block.cols
    grids = tuple(cell.grid_with_buildings or cell.grid for cell in cells)
    return _VarregionJobs(
        meshes=VarregionMeshes(grids, cols, has_buildings=any(cell.grid_with_buildings for cell in cells)),
        colour=VarregionPicture(tuple(cell.colour for cell in cells), cols),
        emissive=VarregionPicture(tuple(cell.facades.emissive if cell.facades else None for cell in cells), cols),
    )


def _wall_jobs(
    regions: Sequence[RegionRow], meshes_by_region: Mapping[int, GroundMeshes], steps: Steps
) -> dict[int, WalledMeshes]:
    """Return a job for each region that has a step along a side, by the region's id."""
    jobs = {}
    for region in regions:
        walls = Walls(steps.feet_around(region.group or 0, region.block, lows_beside={}))
        if walls.are_needed:
            jobs[region.id] = WalledMeshes(meshes_by_region[region.id], walls)
    return jobs


def _row(region: RegionRow, meshes: GroundMeshes, face: ImpostorFace) -> BakedImpostorRow:
    return BakedImpostorRow(
        group=region.group or 0,
        level=Level.MEDIUM,
        lod=0,
        col=region.block.col,
        row=region.block.row,
        cols=region.block.cols,
        rows=region.block.rows,
        low=meshes.low,
        high=meshes.high,
        water=region.water,
        top=False,
        mesh=meshes.tile,
        faces=(face,),
        viewer_data=ViewerData(meshes.errors, coast=(), relief=""),  # The viewer draws a varregion cell by cell.
    )
