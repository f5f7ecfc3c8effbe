"""A tile's objects from the store into batches. This runs on workers, and touches no node."""

import numpy as np

from farshore.common.arrays import Floats, Ints
from farshore.geometry.model_editing import only_runs
from farshore.lod.grades import at_one_grade, triangles_needed
from farshore.scene.batches import BatchedModel, batch_model
from farshore.world import catalog
from farshore.world.catalog import TileInfo
from farshore.world.cells import Cell
from farshore.world.models import in_metres, unpack_model
from farshore.world.records import Level
from farshore.world.world import World


def load_real_objects(world: World, cell: Cell, texture_bytes: float, triangles: int | None = None) -> BatchedModel:
    """Load a cell's prims at every grade or, given a budget of triangles, each at the one grade that this allows."""
    meshed_objects = catalog.meshed_objects_at(world, cell)
    model = unpack_model(world.derived.get(meshed_objects.model))
    if triangles is not None:
        model = at_one_grade(model, triangles)
    return batch_model(world.derived, model, meshed_objects.textures, texture_bytes)


def measure_real_objects(world: World, cell: Cell, distances: Floats) -> Ints:
    """Return the triangles that a cell's prims need, as seen from each of these distances in metres."""
    meshed_objects = catalog.meshed_objects_at(world, cell)
    return triangles_needed(unpack_model(world.derived.get(meshed_objects.model)), distances)


def load_structures(world: World, tile_info: TileInfo, level: Level, texture_bytes: float) -> BatchedModel:
    """Load the structures of one of a tile's impostors."""
    structures = tile_info.structures[level]
    unit_model = unpack_model(world.derived.get(structures.model))
    model = in_metres(unit_model, structures.low, structures.high, tile_info.tile.span)
    # Texture 0 is the impostor's ground, which the arc or the tile's own mesh draws.
    without_ground = only_runs(model, np.flatnonzero(model.run_texture))
    return batch_model(world.derived, without_ground, structures.textures, texture_bytes)
