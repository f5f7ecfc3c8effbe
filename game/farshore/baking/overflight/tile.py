"""A cell's `tile`: a height field that includes its buildings, with pictures and maps of how they look."""

import numpy as np

from farshore.baking.ground_jobs import triangulate_cell
from farshore.baking.overflight.built_cell import BuiltCell
from farshore.baking.overflight.facades import photograph_facades
from farshore.baking.overflight.height_field import HeightField, make_height_field
from farshore.baking.overflight.photographs import (
    PIXELS_PER_METRE,
    TopView,
    block_means,
    leafy_picture_from_above,
    photograph_top_view,
    picture_from_above,
    to_bytes,
)
from farshore.baking.overflight.results import BakedImpostor, StoredTile, store_facades, store_impostor
from farshore.baking.overflight.tile_structures import MAX_TRIANGLES, runs_in_the_air, with_plain_colours
from farshore.baking.overflight.visibility import Visibility
from farshore.common.arrays import Bytes
from farshore.scene.model_camera import ModelCamera
from farshore.terrain.relief import coded_depth
from farshore.world.packing import pack_maps, pack_picture

_SPACING = 1.0  # metres; only a world of this spacing can have objects


def make_tile(cell: BuiltCell, visibility: Visibility, camera: ModelCamera) -> StoredTile:
    """Make and store a cell's `tile`. The camera is from `open_camera`."""
    store = cell.store
    top_view = photograph_top_view(cell, camera)
    field = make_height_field(cell, top_view)
    return StoredTile(
        colour=store.put(pack_picture(_picture(cell, camera))),
        meshes=triangulate_cell(store, cell.ground._replace(points=field.points), _SPACING, has_buildings=True),
        roofs=store.put(pack_maps(_roof_map(top_view, field, cell.water))),
        facades=store_facades(store, photograph_facades(cell, camera)),
        structures=_structures(cell, visibility, field),
    )


def _picture(cell: BuiltCell, camera: ModelCamera) -> Bytes:
    """Return the picture from above. Only leaves need a camera of their own."""
    objects = cell.photographed.model
    if cell.is_leafy[objects.run_texture].any():
        return leafy_picture_from_above(cell, objects)
    return picture_from_above(camera)


def _roof_map(top_view: TopView, field: HeightField, water: float) -> Bytes:
    """Return the (CELL, CELL, 4) map that `StoredTile.roofs` describes."""
    is_built = top_view.is_built
    cover = block_means(is_built, PIXELS_PER_METRE)
    # Only what is built on counts in each mean, so that a pier's edge is no deeper than the sea beside it.
    means = [
        block_means(values * is_built, PIXELS_PER_METRE) / (cover + 1e-6)
        for values in (top_view.normal_east, top_view.normal_north, coded_depth(water - top_view.heights))
    ]
    # A square lies between points, and counts as open below if either end of its diagonal does.
    is_open_below = field.is_open_below[1:, 1:] | field.is_open_below[:-1, :-1]
    return to_bytes(np.dstack([*means, cover * ~is_open_below * 255]))


def _structures(cell: BuiltCell, visibility: Visibility, field: HeightField) -> BakedImpostor:
    """Store a few plain faces for what shows high up, and is not in the height field."""
    exterior = visibility.exterior
    is_in_the_air = np.zeros(cell.reducer.face_count, bool)
    is_in_the_air[exterior.faces[runs_in_the_air(exterior.model, field.is_raised, cell.floor)]] = True
    chosen = cell.reducer.reduced(visibility.pixels * is_in_the_air, MAX_TRIANGLES)
    model, textures = with_plain_colours(cell.store, chosen.model, cell.textures)
    return store_impostor(cell.store, model, textures)
