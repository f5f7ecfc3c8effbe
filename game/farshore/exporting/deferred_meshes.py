"""Making the ground meshes that a bake has deferred, for an export that does not bake them into the world."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from farshore.baking.ground_jobs import triangulate_cell
from farshore.baking.job import Stores
from farshore.baking.walls import WalledMeshes, Walls
from farshore.common.errors import FarshoreError
from farshore.common.workers import map_with_progress
from farshore.exporting.miniatures import Miniature
from farshore.terrain.pyramid import HeightGrid
from farshore.world.cells import CELL
from farshore.world.heights import Land
from farshore.world.records import DEFERRED, Level
from farshore.world.world import World, derived_store


def with_meshes(world: World, miniatures: Sequence[Miniature]) -> list[Miniature]:
    """Return the miniatures with the very meshes, and so the names, that `bake --all` would give them."""
    lacking = [miniature for miniature in miniatures if _is_deferred(miniature)]
    made = iter(list(map_with_progress(partial(_with_own_meshes, world.folder), lacking, "Meshing ground")))
    return [next(made) if _is_deferred(miniature) else miniature for miniature in miniatures]


def _is_deferred(miniature: Miniature) -> bool:
    return any(impostor.mesh == DEFERRED for impostor in miniature.impostors.values())


def _with_own_meshes(folder: Path, miniature: Miniature) -> Miniature:
    """Make the meshes of one bare cell. This may run in a worker process."""
    with World(folder) as world, tempfile.TemporaryDirectory() as scratch:
        points = Land(world).points(miniature.block.corner)
        if points is None:
            raise FarshoreError(f"{folder}: {miniature.name} has lost its heights. Export it again.")
        store = derived_store(Path(scratch))
        meshes = triangulate_cell(store, HeightGrid(points, np.ones((CELL, CELL), bool)), world.properties.spacing)
        walls = Walls(miniature.impostors[Level.TILE].viewer_data.feet)
        if walls.are_needed:
            meshes = WalledMeshes(meshes, walls).run(Stores(world.sources, store))
        assert meshes.medium is not None
        assets = {Level.TILE: meshes.tile, Level.MEDIUM: meshes.medium}
        return miniature._replace(
            impostors={level: impostor._replace(mesh=assets[level]) for level, impostor in miniature.impostors.items()},
            unstored_meshes={asset: store.get(asset) for asset in assets.values()},
        )
