"""The stages of a bake that decode textures, find skyboxes, and mesh the objects of each cell."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping

from farshore.baking.job import Job
from farshore.baking.objects.jobs import CellGround, CellModel
from farshore.baking.objects.placement import ObjectPlacement
from farshore.baking.objects.prim_sets import ONE_CELL, PrimSet, texture_slots
from farshore.baking.objects.skyboxes import FindSkyboxes, with_neighbours
from farshore.baking.objects.textures import MAX_TEXTURE_SIDE, GridTexture, StockTexture
from farshore.baking.overflight import atlas
from farshore.baking.runner import Runner
from farshore.baking.sources import BakeSources
from farshore.formats.objects.object_warnings import ObjectWarning
from farshore.geometry.stock_textures import STOCK
from farshore.terrain.cell_models import MAX_CUT_CELLS
from farshore.world.cells import Block, Cell
from farshore.world.records import BakedTexture, MeshedObjects
from farshore.world.store import AssetId

log = logging.getLogger(__name__)


def bake_textures(runner: Runner, placement: ObjectPlacement) -> dict[str, BakedTexture]:
    """Make every texture in use ready to be drawn. One that the world lacks is left out of the result.

    The key of a texture on prims or on the ground is the grid's UUID. That of a supplied model's is its asset.
    """
    grid_assets = placement.sources.grid_assets
    jobs: dict[str, Job[BakedTexture]] = {}
    for uuid in sorted(_texture_uuids(placement)):
        if uuid in grid_assets:
            jobs[uuid] = GridTexture(grid_assets[uuid], MAX_TEXTURE_SIDE)
        elif uuid in STOCK:
            jobs[uuid] = StockTexture(STOCK[uuid])
    for model in placement.supplied.values():
        jobs.update({asset: GridTexture(asset, atlas.MAX_ATLAS_SIDE) for asset in model.textures})
    return runner.run_named(jobs, "Decoding textures")


def mesh_objects(
    runner: Runner, placement: ObjectPlacement, textures: Mapping[str, BakedTexture]
) -> dict[Cell, MeshedObjects]:
    """Mesh the objects of every cell that any reach into, and warn of what had to be reduced."""
    skybox_prims = _find_skyboxes(runner, placement)
    jobs = {cell: _model_job(placement, cell, skybox_prims) for cell in sorted(placement.built_on)}
    objects = {}
    for cell, stored in runner.run_named(jobs, "Meshing objects").items():
        for reduction in stored.reductions:
            _warn(placement, cell, reduction)
        if stored.model:
            objects[cell] = stored.with_textures(textures.get(uuid) for uuid in texture_slots(jobs[cell].prim_sets))
    return objects


def ground_of(sources: BakeSources, cell: Cell) -> CellGround:
    """Return the heights and the water level of a cell."""
    return CellGround(sources.cell_rows[cell].heights, sources.region_at(cell).water)


def _texture_uuids(placement: ObjectPlacement) -> set[str]:
    uuids = {uuid for placed in placement.placed for uuid in placed.objects.textures}
    for region in placement.sources.regions.values():
        if region.cover.textures:
            uuids.update(region.cover.textures.uuids)
    return uuids


def _find_skyboxes(runner: Runner, placement: ObjectPlacement) -> dict[int, set[int]]:
    """Return the numbers of the prims that are in a skybox, for each number in `placement.placed`.

    Each cell is judged by itself first. If a build in doubt crosses a border, the next round sees more cells.
    """
    found: dict[int, set[int]] = defaultdict(set)
    extents = dict.fromkeys(sorted(placement.built_on), ONE_CELL)
    while extents:
        jobs = {cell: _skybox_job(placement, cell, extent) for cell, extent in extents.items()}
        wider_extents = {}
        for cell, skyboxes in runner.run_named(jobs, "Finding skyboxes").items():
            needed = _within_reach(skyboxes.needed_extent)
            if needed != extents[cell]:
                wider_extents[cell] = needed
                continue
            for number, prims in zip(placement.numbers_reaching(cell, needed), skyboxes.prims, strict=True):
                found[number].update(prims)
        extents = wider_extents
    return found


def _within_reach(extent: Block) -> Block:
    """Cut a block that is counted from a cell down to the distance to which an object is followed."""
    return Block.around([(col, row) for col, row in extent.cells() if max(abs(col), abs(row)) <= MAX_CUT_CELLS])


def _skybox_job(placement: ObjectPlacement, cell: Cell, extent: Block) -> FindSkyboxes:
    sources = placement.sources
    prim_sets = tuple(placement.prim_set(number, cell) for number in placement.numbers_reaching(cell, extent))
    open_sea = CellGround(heights=None, water=sources.region_at(cell).water)
    grounds = tuple(
        ground_of(sources, other) if sources.in_same_group(cell, other) else open_sea
        for other in with_neighbours(extent).moved(cell).cells()
    )
    return FindSkyboxes(extent, prim_sets, _shape_assets(sources, prim_sets), grounds)


def _model_job(placement: ObjectPlacement, cell: Cell, skybox_prims: Mapping[int, set[int]]) -> CellModel:
    numbers = placement.numbers_reaching(cell)
    prim_sets = tuple(placement.prim_set(number, cell, skybox_prims.get(number, ())) for number in numbers)
    return CellModel(
        prim_sets=prim_sets,
        neighbours=placement.neighbours_reached(cell),
        shape_assets=_shape_assets(placement.sources, prim_sets),
        ground=ground_of(placement.sources, cell),
    )


def _shape_assets(sources: BakeSources, prim_sets: Iterable[PrimSet]) -> dict[str, AssetId]:
    """Return the meshes and sculpt maps that these prims use and the world holds, by the grid's UUID."""
    uuids = (uuid for prim_set in prim_sets for uuid in prim_set.objects.shapes)
    return {uuid: sources.grid_assets[uuid] for uuid in uuids if uuid in sources.grid_assets}


def _warn(placement: ObjectPlacement, cell: Cell, reduction: ObjectWarning) -> None:
    sources = placement.sources
    name = sources.region_names[sources.region_at(cell).id]
    edges = placement.region_edges(cell)
    log.warning("In %r, %s.", name, reduction.described(-edges.west, -edges.south))
